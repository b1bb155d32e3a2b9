"""`planbound diff`: what a requested plan, or a whole branch, needs approval for."""

import argparse
import os
import sys

from planbound.analysis.loading import usable
from planbound.analysis.programs import CATALOGUE
from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.cli.branch_review import review_branch
from planbound.cli.output import masked_json, print_json
from planbound.cli.permits import add_format_flag, is_expression, read_expression, read_plan_file
from planbound.cli.review import Review, markdown_lines, text_lines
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
        paths = list(map(os.path.abspath, arguments.operands))
        reviews = review_branch(arguments.base, paths, from_top=arguments.format == "markdown")
    elif len(arguments.operands) == 2:
        both = map(_as_plan, arguments.operands, ("approved", "requested"))
        reviews = [Review(diff_plans(*both, programs=CATALOGUE))]
    else:
        raise InputError("give APPROVED and REQUESTED, or `--base REF` to review a branch")
    requires_approval = any(review.diff.requires_approval for review in reviews)
    if arguments.format != "json":
        print("\n".join((text_lines if arguments.format == "text" else markdown_lines)(reviews, arguments.base)))
    elif arguments.base is None:
        print_json(masked_json(reviews[0].diff.to_json()))
    else:
        plans = [review.to_json() for review in reviews]
        print_json(masked_json({"base": arguments.base, "requires_approval": requires_approval, "plans": plans}))
    errors = [review.error for review in reviews if review.error]
    for error in errors:
        print("error: " + "\n".join(shown(line, None) for line in error.split("\n")), file=sys.stderr)
    return 2 if errors else int(requires_approval)


def _as_plan(operand: str, name: str) -> ResolvedPlan:
    if not is_expression(operand):
        return read_plan_file(operand)
    return usable(ResolvedPlan(name, "", Document(f"allow {read_expression(operand)}", "plan"), None, None))
