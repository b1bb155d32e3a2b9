"""`planbound compile`: the canonical permit of some effects, or of a plan."""

import argparse

from planbound.algebra.budget import Grant
from planbound.algebra.permit import compile_plan
from planbound.base.errors import InputError
from planbound.cli.permits import (
    add_budget_flags,
    add_format_flag,
    budget_of,
    is_expression,
    permit_lines,
    print_permit_json,
    read_expression,
    read_operand,
)

EXAMPLE = """\
planbound compile docs-reader --calls 2 read-tree:docs exec:moon,test,--deny-warn
planbound compile task.plan --format text"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subject", metavar="ID|PLAN", help="the permit's id, or with no EFFECT a plan file")
    parser.add_argument("effects", metavar="EFFECT", nargs="*", default=[], help="each is granted the whole budget")
    add_budget_flags(parser)
    add_format_flag(parser, "json", "text")


def run(arguments: argparse.Namespace) -> int:
    if is_expression(arguments.subject):
        raise InputError("the permit's id comes before its effects, as in `planbound compile reader read-tree:docs`")
    budget = budget_of(arguments)
    if arguments.effects:
        permit = compile_plan(arguments.subject, [Grant(read_expression(text), budget) for text in arguments.effects])
    else:
        permit = read_operand(arguments.subject, budget).permit
    if arguments.format == "json":
        print_permit_json(permit.to_json())
    else:
        print("\n".join(permit_lines(permit)))
    return 0
