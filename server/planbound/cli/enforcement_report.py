"""What `install`, `uninstall` and `doctor` take and print."""

import argparse
import os
import sys

from planbound.base.terminal import shown_path
from planbound.base.text import printable
from planbound.cli.output import paint, print_json
from planbound.guard.first_plan import default_plan
from planbound.guard.installing.changes import Changes
from planbound.guard.installing.status import PlanStatus, installed_plan
from planbound.hosts.registry import HOSTS

_STATES = {
    "enforced": ("enforced on tool calls", "green"),
    "observing": ("observing; calls are logged, and none is stopped", "yellow"),
    "off": ("not enforced", "red"),
    "broken": ("every call is blocked", "red"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", nargs="?", metavar="PLAN", help="default: the installed plan, else agent.plan")
    names = [host.name for host in HOSTS]
    parser.add_argument("--host", action="append", default=[], choices=names, help="only this agent; may be repeated")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="how to print the result")


def plan_in(arguments: argparse.Namespace) -> str:
    if arguments.plan:
        return str(arguments.plan)
    installed = installed_plan(".")
    return installed if installed and os.path.isfile(installed) else default_plan(".")


def status_json(status: PlanStatus) -> dict[str, object]:
    agents = [{**each._asdict(), "problems": [one._asdict() for one in each.problems]} for each in status.agents]
    return {**status._asdict(), "state": status.state, "agents": agents}


def print_status(status: PlanStatus) -> None:
    for agent in status.agents:
        print(f"{paint(agent.title, 'bold')}: {paint(*_STATES[agent.state])}")
        lines = [f"{problem.message}: {problem.remedy}" for problem in agent.problems]
        lines += (f"note: {note}" for note in agent.notes)
        lines += (f"not covered: a start {start}" for start in agent.uncovered_starts)
        lines += (f"limit: {limit}" for limit in agent.limits)
        for line in lines:
            print(f"  {printable(line)}")


def print_changes(changes: Changes, arguments: argparse.Namespace) -> None:
    if arguments.format == "json":
        print_json({**changes._asdict(), "status": status_json(changes.status)})
        return
    for path in changes.changed:
        print(f"{'Wrote' if os.path.lexists(path) else 'Removed'} {printable(shown_path(path))}")
    sys.stdout.flush()
    for kind, lines in (("note", changes.notes), ("error", changes.errors)):
        for line in lines:
            print(f"{kind}: {printable(line)}", file=sys.stderr)
