"""`planbound install`: put a plan in force in this project's agents."""

import argparse

from planbound.base.terminal import shown_path
from planbound.base.text import printable
from planbound.cli.enforcement_report import add_arguments, plan_in, print_changes, print_status
from planbound.guard.installing.changes import install

EXAMPLE = """\
planbound install              # agent.plan, in each agent that is set up here
planbound install --observe    # only log what the answers would be"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)
    parser.add_argument("--observe", action="store_true", help="log what the answers would be, and stop nothing")
    parser.add_argument(
        "--outside", choices=("ask", "deny"), help="for a call that the plan does not grant; default: as it was, or ask"
    )


def run(arguments: argparse.Namespace) -> int:
    changes = install(plan_in(arguments), arguments.host, observes=arguments.observe, outside=arguments.outside)
    print_changes(changes, arguments)
    status = changes.status
    if arguments.format == "text":
        print("\n" * bool(changes.changed) + printable(shown_path(status.plan)))
        print_status(status)
        if changes.changed:
            print("\nStart your agent again if it is running. `planbound doctor` checks all this at any time.")
    return 2 if changes.errors else int(any(agent.problems for agent in status.agents))
