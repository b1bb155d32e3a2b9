"""`planbound doctor`: whether the plan really is in force in each agent, and if not, why."""

import argparse

from planbound.base.terminal import shown_path
from planbound.base.text import listing, printable
from planbound.cli.enforcement_report import add_arguments, plan_in, print_status, status_json
from planbound.cli.output import print_json
from planbound.guard.installing.doctor import doctor
from planbound.hosts.registry import HOSTS

EXAMPLE = """\
planbound doctor    # the exit status is 1 unless the plan is enforced in each agent that is set up here"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    status = doctor(plan_in(arguments), arguments.host)
    if arguments.format == "json":
        print_json(status_json(status))
    elif status.agents:
        print(printable(shown_path(status.plan)))
        print_status(status)
    else:
        print(f"Found no sign of {listing([host.title for host in HOSTS])} here, so nothing is enforced.")
    return 0 if status.is_enforced_everywhere else 1
