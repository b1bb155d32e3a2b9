"""What `check` and `explain` share: the request that their flags describe, and printing its receipt and proof."""

import argparse
from collections.abc import Iterable, Iterator

from planbound.algebra.amounts import show_number
from planbound.algebra.effect import Effect
from planbound.algebra.permit import Permit
from planbound.algebra.records import Check, Receipt, Request
from planbound.algebra.runtime import Runtime
from planbound.algebra.view import PLAIN
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.text import count, listing, shown
from planbound.cli.permits import add_budget_flags, add_format_flag, painted, quantity
from planbound.monitor.effect_steps import action_of_step
from planbound.monitor.local_places import local_places
from planbound.monitor.tool_arguments import as_call
from planbound.plans.plan import Plan
from planbound.syntax.statements import Step


def add_request_flags(parser: argparse.ArgumentParser) -> None:
    add_budget_flags(parser)
    group = parser.add_argument_group("the call")
    group.add_argument("--cost", type=quantity("SIZE"), metavar="SIZE", help="the bytes of each call (default: 0)")
    group.add_argument("--now", type=quantity("TIME"), default=0, metavar="TIME", help="since the start (default: 0)")
    repeats = quantity("NUMBER", 1, limits.EFFECT_REPEATS)
    group.add_argument("--repeat", type=repeats, default=1, metavar="N", help="make the call N times in one run")
    group.add_argument("--agent", metavar="NAME", help="decide for this delegate of the plan")
    add_format_flag(parser, "json", "text")


def acting_permit(plan: Plan, agent: str | None) -> Permit:
    """A run gives an unknown sub-agent its parent's permit. Here a typo would do the same, so it is refused."""
    named = plan.permit.nearest_delegates
    if agent is not None and agent not in named:
        known = listing([f"`{shown(name, None)}`" for name in sorted(named)], "and") or "none"
        raise InputError(f"there is no delegate `{shown(agent, None)}`; the plan has {known}")
    return plan.permit if agent is None else named[agent]


def prepare(plan: Plan, effect: Effect, arguments: argparse.Namespace) -> tuple[Runtime, list[Request]]:
    """A fresh runtime, and one request for each repeat."""
    permit = acting_permit(plan, arguments.agent)
    effect = as_call(effect, permit)
    # As in an effect file, a `deny` on `~/.ssh` also sees that folder spelled from the machine's root.
    view = action_of_step(Step(effect), local_places(plan.project)).needs[0].view
    if not view.command and permit.restrictions.judge(effect, view) == permit.restrictions.judge(effect):
        view = PLAIN
    numbers = range(1, arguments.repeat + 1)
    return Runtime(permit), [Request(f"call-{number}", effect, arguments.cost or 0, view) for number in numbers]


def receipt_line(receipt: Receipt) -> str:
    remainders = ((receipt.remaining_calls, "call"), (receipt.remaining_bytes, "byte"))
    totals = [f"{show_number(limit)} {argument}" for argument, limit in receipt.remaining_totals]
    left = listing([*(count(number, noun) for number, noun in remainders if number is not None), *totals], "and")
    details = (
        receipt.restriction and f"`{shown(receipt.restriction, None)}`",
        receipt.grant_id,
        left and f"{left} left",
    )
    notes = ", ".join(filter(None, details))
    return f"{painted(receipt.verdict)} {shown(receipt.effect, None)}: {receipt.message}" + (
        f" ({notes})" if notes else ""
    )


def check_lines(checks: Iterable[Check]) -> Iterator[str]:
    for check in checks:
        grant = f"{check.grant_id}: " if check.grant_id else ""
        yield f"  {painted(check.status, 7)}  {check.kind:<19}  {grant}{shown(check.explanation, None)}"
