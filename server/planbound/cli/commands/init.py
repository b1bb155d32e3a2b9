"""`planbound init`: a first plan from this project's recorded agent runs."""

import argparse
import os
import shlex
import sys

from planbound.base.terminal import shown_path
from planbound.base.text import count, listing, printable
from planbound.cli.output import paint, progress
from planbound.guard.first_plan import initialize
from planbound.hosts.registry import HOSTS

EXAMPLE = """\
planbound init        # writes agent.plan at the top of the project, and overwrites nothing"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="FOLDER", help="the project; default: this folder")


def run(arguments: argparse.Namespace) -> int:
    with progress() as line:
        result = initialize(arguments.folder, lambda path: line.show(f"reading {os.path.basename(path)}"))
    for note in result.notes:
        print(f"note: {printable(note)}", file=sys.stderr)
    path = printable(shown_path(result.path))
    name = paint(path, "bold")
    if not result.created:
        print(f"{name} already exists, and was left as it is.")
    elif result.runs:
        print(f"Wrote {name} from {count(result.runs, 'recorded run')}. Review it before you enforce it:")
        print(f"\n  planbound lint {shlex.quote(path)}\n  planbound runs {shlex.quote(path)}")
    else:
        print(f"Found no {listing([host.title for host in HOSTS])} run of this project, so {name} is a starter plan.")
    print("\nTo put it in force in your agents, run:\n\n  planbound install")
    return 0
