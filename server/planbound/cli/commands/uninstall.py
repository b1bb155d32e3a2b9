"""`planbound uninstall`: take the hook out of this project's agents."""

import argparse

from planbound.cli.enforcement_report import add_arguments, print_changes
from planbound.guard.first_plan import default_plan
from planbound.guard.installing.changes import uninstall

EXAMPLE = """\
planbound uninstall    # the plan and the logs stay"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    changes = uninstall(arguments.plan or default_plan("."), arguments.host)
    print_changes(changes, arguments)
    if arguments.format == "text" and not changes.errors:
        print("The hook is uninstalled." if changes.changed else "The hook was not installed for this project.")
    return 2 if changes.errors else 0
