"""What the permit commands share: operands that are an effect or a plan file, number flags, and printing permits."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from planbound.algebra.budget import KEYWORDS, UNBOUNDED, Budget, Grant
from planbound.algebra.effect import Effect
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import KINDS, parse_effect
from planbound.algebra.permit import Permit, compile_plan, name_grant
from planbound.analysis.loading import usable
from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.cli.output import masked_json, paint, print_json
from planbound.plans.contract import NO_CONTRACT
from planbound.plans.disk import DiskSource
from planbound.plans.plan import Plan
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.resolver import Resolver
from planbound.syntax.values import read_quantity

EXPRESSION_ID = "command-line"
_LIMITS = (("NUMBER", 1, "N", "most calls"), ("SIZE", 0, "SIZE", "most bytes"), ("TIME", 0, "TIME", "expiry"))
_STYLES = {"Allow": "green", "Deny": "red", "NeedsApproval": "yellow", "Pass": "green", "Fail": "red", "Skipped": "dim"}


def is_expression(operand: str) -> bool:
    kind, colon, _ = operand.strip().partition(":")
    return bool(colon) and kind.lower() in KINDS


def read_expression(operand: str) -> Effect:
    try:
        return parse_effect(operand)
    except ScopeError as error:
        advice = f"; try `{shown(error.suggestion, 120)}`" if error.suggestion and "?" not in error.message else ""
        raise InputError(f"`{shown(operand, 120)}` is not an effect: {error}{advice} [{error.code}]") from None


def read_plan_file(operand: str) -> ResolvedPlan:
    if re.match(r"[\w-]{2,}:", operand) and not os.path.exists(operand):
        read_expression(operand)  # A misspelled kind is likelier than a file of that name.
    return usable(Resolver(DiskSource()).resolve(os.path.abspath(operand)))


def read_operand(operand: str, budget: Budget = UNBOUNDED, permit_id: str = EXPRESSION_ID) -> Plan:
    """A plan file, or the plan that grants one effect expression within `budget`."""
    if is_expression(operand):
        permit = compile_plan(permit_id, [Grant(read_expression(operand), budget)])
        project = DiskSource().project_of(os.path.abspath("expression.plan"))
        return Plan(
            path="",
            project=project,
            permit=permit,
            contract=NO_CONTRACT,
            origins={permit.id: {}},
            named_secrets=frozenset(grant.effect.text for grant in permit.grants if grant.effect.family == "secret"),
        )
    plan = read_plan_file(operand).plan
    if budget != UNBOUNDED:
        raise InputError(f"budget flags go with an effect expression; {operand} is a plan, which has its own budgets")
    return plan


def add_budget_flags(parser: argparse.ArgumentParser, whose: str = "") -> None:
    group = parser.add_argument_group(f"{whose} budget, with an expression only (unbounded if left out)".strip())
    for keyword, (kind, lowest, metavar, summary) in zip(KEYWORDS, _LIMITS, strict=True):
        flag = f"--{whose}-{keyword}" if whose else f"--{keyword}"
        group.add_argument(flag, type=quantity(kind, lowest), metavar=metavar, help=summary)


def budget_of(arguments: argparse.Namespace, whose: str = "") -> Budget:
    return UNBOUNDED.with_numbers(getattr(arguments, f"{whose}_{word}" if whose else word) for word in KEYWORDS)


def quantity(kind: str, lowest: int = 0, highest: int | None = None) -> Callable[[str], int]:
    """A flag's number, with the units that a plan takes."""

    def read(text: str) -> int:
        try:
            number = read_quantity(text, kind, lowest)
        except InputError as error:
            raise argparse.ArgumentTypeError(f"`{shown(text, 40)}`: {error}") from None
        if highest is not None and number > highest:
            raise argparse.ArgumentTypeError(f"the number must be at most {highest}")
        return number

    return read


def add_format_flag(parser: argparse.ArgumentParser, default: str, *others: str) -> None:
    parser.add_argument("--format", choices=(default, *others), default=default, help=f"default: {default}")


def print_permit_json(data: dict[str, Any]) -> None:
    """A permit that is masked is another permit, and says so."""
    hidden = masked_json(data)
    if hidden != data:
        hidden["masked"] = True
        print("note: credentials are masked, so this is not the exact permit", file=sys.stderr)
    print_json(hidden)


def painted(word: str, width: int = 0) -> str:
    """A verdict or a check's status."""
    return paint(word.ljust(width), _STYLES[word])


def permit_lines(permit: Permit, heading: str = "permit") -> Iterator[str]:
    yield paint(f"{heading} {shown(permit.id, None)}", "bold")
    for position, grant in enumerate(permit.grants):
        left = permit.kept.get(position)
        yield f"  {name_grant(position)}  {shown(grant, None)}" + (f"  (after its delegates: {left})" if left else "")
    yield from (f"  {shown(line, None)}" for line in permit.restrictions.lines)
    for _, child in sorted(permit.delegates.items()):
        yield from (f"  {line}" for line in permit_lines(child, "delegate"))
