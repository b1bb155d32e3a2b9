"""`planbound apply`: give a plan's runs in progress its new version."""

import argparse
import sys

from planbound.analysis.loading import load_plan
from planbound.base.errors import InputError
from planbound.base.terminal import shown_path
from planbound.base.text import count, printable, shown
from planbound.cli.enforcement_report import plan_in
from planbound.cli.output import paint
from planbound.cli.review import Review, text_lines
from planbound.guard.runs_in_progress import RunInProgress, apply, runs_in_progress

EXAMPLE = """\
planbound apply          # shows what agent.plan would newly allow, and asks
planbound apply --yes"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN", nargs="?", help="default: the installed plan, else agent.plan")
    parser.add_argument("--yes", action="store_true", help="do not ask")
    parser.add_argument("--log-dir", metavar="DIR", help="where the logs are, if the hook was given that option")


def run(arguments: argparse.Namespace) -> int:
    saved = load_plan(plan_in(arguments))
    name = printable(shown_path(saved.path))
    runs, errors = runs_in_progress(saved.path, arguments.log_dir)
    for error in errors:
        print(f"error: {printable(error)}", file=sys.stderr)
    by_change: dict[str, list[RunInProgress]] = {}
    for each in runs:
        if (diff := each.changes_in(saved)).requires_approval:
            by_change.setdefault("\n".join(text_lines([Review(diff)], None)), []).append(each)
    waiting = [each for group in by_change.values() for each in group]
    for change, group in by_change.items():
        sessions = ", ".join(f"{shown(each.session, 40)} ({count(each.calls, 'call')})" for each in group)
        print(f"{paint(f'{name} against the version in force', 'bold')} in {sessions}:\n{change}\n")
    if waiting and not arguments.yes and not _is_confirmed(f"Apply this to {count(len(waiting), 'run')}?"):
        print("Nothing was applied.")
        return 1
    for each in runs:
        try:
            apply(saved, each.log)
        except OSError as error:
            raise InputError(f"cannot write {each.log}: {str(error.strerror).lower()}") from None
    if runs:
        print(f"{name} is in force in {count(len(runs), 'run')}. What they have spent stays spent.")
    else:
        print(f"No run of {name} is in progress. A new one starts with the plan as it is saved.")
    return 2 if errors else 0


def _is_confirmed(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        raise InputError("nobody is there to ask; run it in a terminal, or add `--yes`") from None
