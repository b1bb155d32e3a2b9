"""`planbound hook`: enforce a plan in an agent. The host lets a call through on any failure but status 2."""

import argparse
import json
import os
import sys
import threading

from planbound.base import limits
from planbound.base.errors import InputError, PlanboundError
from planbound.base.masking import mask_credentials
from planbound.base.text import printable, shorten
from planbound.guard.hook import answer_event
from planbound.hosts.registry import DEFAULT_HOST, HOOK_EXAMPLE, HOSTS, hook_protocol_of

EXAMPLE = HOOK_EXAMPLE

_OUTSIDE = ("ask", "deny")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN", help="the plan to enforce; the event comes on standard input")
    hosts = [host.name for host in HOSTS]
    parser.add_argument("--host", choices=hosts, default=DEFAULT_HOST, help="the agent that calls the hook")
    parser.add_argument("--observe", action="store_true", help="log what the answer would be, and give none")
    parser.add_argument("--outside", choices=_OUTSIDE, default="ask", help="for a call that the plan does not grant")
    parser.add_argument("--log-dir", metavar="DIR", help="where logs go, in place of the user's state folder")


def run(arguments: argparse.Namespace) -> int:
    failure = 0 if arguments.observe else 2
    watchdog = threading.Timer(limits.HOOK_SECONDS, _give_up, [failure])
    watchdog.start()
    try:
        data = sys.stdin.buffer.read(limits.TRACE_LINE_BYTES + 1)
        if len(data) > limits.TRACE_LINE_BYTES:
            raise InputError(f"the event is larger than the limit of {limits.TRACE_LINE_BYTES >> 20} MiB")
        plan, host = arguments.plan, arguments.host
        answer = answer_event(data, plan, arguments.outside, arguments.log_dir, host, observes=arguments.observe)
        if not arguments.observe and (output := hook_protocol_of(host).answer_json(answer)) is not None:
            print(json.dumps(output), flush=True)
    except BrokenPipeError:
        os._exit(failure)  # Python would flush again as it exits, and change the status.
    except (PlanboundError, OSError) as error:
        _say_why(str(error), failure)
        return failure
    finally:
        watchdog.cancel()
    return 0


def _give_up(status: int) -> None:
    """The host takes its own time-out for a yes. The log is safe against an end at any moment."""
    try:
        _say_why(f"no answer within {limits.HOOK_SECONDS} s; another process may be holding this run's log", status)
    finally:
        os._exit(status)


def _say_why(why: str, status: int) -> None:
    lines = map(printable, shorten(mask_credentials(why), 4000).split("\n"))
    lead = "Planbound blocked the call: " if status else "Planbound could not observe the call: "
    print(lead + "\n".join(lines), file=sys.stderr, flush=True)
