"""`planbound diff`: what a requested plan, or a whole branch, needs approval for."""

import argparse
import os
import sys

from planbound.algebra.diff import Loosening
from planbound.analysis.loading import usable
from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.cli.output import print_json, progress, shown_path
from planbound.cli.permits import add_format_flag, is_expression, masked, read_expression, read_plan_file
from planbound.cli.review import Review, markdown_lines, text_lines
from planbound.plans.branch import Branch, ChangedPlan, work_tree_around
from planbound.plans.changes import diff_plans
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.document import Document

EXAMPLE = """\
planbound diff read-tree:docs read:.env
planbound diff approved.plan task.plan
planbound diff --base origin/main --format markdown"""


def configure(parser: argparse.ArgumentParser) -> None:
    usage = "%(prog)s [--format FORMAT] APPROVED REQUESTED\n       %(prog)s [--format FORMAT] --base REF [PATH ...]"
    parser.usage = usage
    parser.add_argument(
        "operands",
        metavar="APPROVED REQUESTED | PATH",
        nargs="*",
        help="each an effect expression or a plan file; with --base, the plans or folders to review (default: all)",
    )
    parser.add_argument("--base", metavar="REF", help="review the work tree against where this branch left REF")
    add_format_flag(parser, "text", "json", "markdown")


def run(arguments: argparse.Namespace) -> int:
    if arguments.base is not None:
        reviews = _review_branch(arguments.base, list(map(os.path.abspath, arguments.operands)))
    elif len(arguments.operands) == 2:
        reviews = [Review(diff_plans(*map(_as_plan, arguments.operands, ("approved", "requested"))))]
    else:
        raise InputError("give APPROVED and REQUESTED, or `--base REF` to review a branch")
    requires_approval = any(review.diff.requires_approval for review in reviews)
    if arguments.format != "json":
        print("\n".join((text_lines if arguments.format == "text" else markdown_lines)(reviews, arguments.base)))
    elif arguments.base is None:
        print_json(masked(reviews[0].diff.to_json()))
    else:
        plans = [review.to_json() for review in reviews]
        print_json(masked({"base": arguments.base, "requires_approval": requires_approval, "plans": plans}))
    errors = [review.error for review in reviews if review.error]
    for error in errors:
        print("error: " + "\n".join(shown(line, None) for line in error.split("\n")), file=sys.stderr)
    return 2 if errors else int(requires_approval)


def _as_plan(operand: str, name: str) -> ResolvedPlan:
    if not is_expression(operand):
        return read_plan_file(operand)
    return usable(_plan_of(name, f"allow {read_expression(operand)}"))


def _plan_of(name: str, text: str) -> ResolvedPlan:
    return ResolvedPlan(name, "", Document(text, "plan"), None, None)


def _review_branch(base: str, paths: list[str]) -> list[Review]:
    reviews = []
    with progress() as line:
        for work_tree in dict.fromkeys(map(work_tree_around, paths or [os.getcwd()])):
            line.show(f"looking for changed plans in {work_tree}")
            branch = Branch(work_tree, base)
            changes = branch.changed_plans([path for path in paths if work_tree_around(path) == work_tree])
            reviews += [_review(branch, change) for change in changes]
    return reviews


def _review(branch: Branch, change: ChangedPlan) -> Review:
    approved = requested = _plan_of(change.path, "")
    error, doubts = None, []
    if change.previous_path:
        try:
            approved = usable(branch.before.resolve(change.previous_path))
        except InputError:
            doubts.append("its earlier version has errors, so nothing counts as approved")
    if change.status == "deleted":
        doubts.append("deleted, so it no longer holds its agent to anything")
    else:
        try:
            requested = usable(branch.after.resolve(change.path))
        except InputError as refusal:
            error, requested = str(refusal), approved
            doubts.append("it has errors, so it cannot be reviewed")
    diff = diff_plans(approved, requested, moved=change.status == "renamed")
    loosenings = (*(Loosening("plan", doubt) for doubt in doubts), *diff.loosenings)
    diff = diff._replace(entries=() if error else diff.entries, loosenings=loosenings)
    previous = shown_path(change.previous_path) if change.previous_path and change.status == "renamed" else None
    return Review(diff, shown_path(change.path), change.status, previous, error)
