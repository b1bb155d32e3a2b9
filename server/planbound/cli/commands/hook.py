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
from planbound.hosts.registry import hook_protocol

EXAMPLE = hook_protocol.EXAMPLE

_OUTSIDE = ("ask", "deny")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN", help="the plan to enforce; the event comes on standard input")
    parser.add_argument("--outside", choices=_OUTSIDE, default="ask", help="for a call that the plan does not grant")
    parser.add_argument("--log-dir", metavar="DIR", help="where logs go, in place of the user's state folder")


def run(arguments: argparse.Namespace) -> int:
    watchdog = threading.Timer(limits.HOOK_SECONDS, _give_up)
    watchdog.start()
    try:
        data = sys.stdin.buffer.read(limits.TRACE_LINE_BYTES + 1)
        if len(data) > limits.TRACE_LINE_BYTES:
            raise InputError(f"the event is larger than the limit of {limits.TRACE_LINE_BYTES >> 20} MiB")
        print(
            json.dumps(
                hook_protocol.answer_json(answer_event(data, arguments.plan, arguments.outside, arguments.log_dir))
            ),
            flush=True,
        )
    except BrokenPipeError:
        os._exit(2)  # Python would flush again as it exits, and change the status.
    except (PlanboundError, OSError) as error:
        _say_blocked(str(error))
        return 2
    finally:
        watchdog.cancel()
    return 0


def _give_up() -> None:
    """The host takes its own time-out for a yes. The log is safe against an end at any moment."""
    try:
        _say_blocked(f"no answer within {limits.HOOK_SECONDS} s; another process may be holding this run's log")
    finally:
        os._exit(2)


def _say_blocked(why: str) -> None:
    lines = map(printable, shorten(mask_credentials(why), 4000).split("\n"))
    print("Planbound blocked the call: " + "\n".join(lines), file=sys.stderr, flush=True)
