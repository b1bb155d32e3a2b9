"""Keeping credentials out of receipts, in such a way that the receipts still replay."""

from collections.abc import Iterator

from planbound.algebra.budget import Grant
from planbound.algebra.conditions import Condition, Range
from planbound.algebra.errors import ScopeError
from planbound.algebra.masked_view import masked_effect, masked_view
from planbound.algebra.names import NameScope
from planbound.algebra.permit import Permit
from planbound.algebra.records import Request
from planbound.algebra.tool_scopes import Conditions, conditions_of, with_conditions
from planbound.monitor.ruling import Ruling


def masked_request(permit: Permit, request: Request) -> Request | None:
    """The request with its credentials masked; None when the permit would decide that one differently."""
    effect, view = request.effect, request.view
    try:
        masked = masked_effect(effect)
        seen = masked_view(view, effect)
    except ScopeError:
        return None
    if (masked, seen) == (effect, view):
        return request
    paying = permit.index.paying(effect, view)
    totals = tuple(total for position in paying for total in permit.grants[position].budget.totals)
    same_amounts = all(conditions_of(masked).get(name) == conditions_of(effect).get(name) for name, _ in totals)
    same_grants = same_amounts and permit.index.paying(masked, seen) == paying
    same_lines = permit.restrictions.judge(masked, seen) == permit.restrictions.judge(effect, view)
    return request._replace(effect=masked, view=seen) if same_grants and same_lines else None


def stand_in(ruling: Ruling, position: int) -> Request:
    """A request that charges the same grant: its own scope, which says no more than the plan does."""
    grant = ruling.permit.grants[position]
    scope = grant.effect
    if isinstance(scope, NameScope) and grant.budget.totals:
        scope = with_conditions(scope, {**conditions_of(scope), **dict(_amounts(grant, conditions_of(ruling.effect)))})
    return Request("", scope, ruling.byte_cost, approved=True)


def _amounts(grant: Grant, conditions: Conditions) -> Iterator[tuple[str, Condition]]:
    """The numbers among the arguments that the grant sums."""
    for name, _ in grant.budget.totals:
        value = conditions.get(name)
        if value and (numbers := [member for member in value.members if isinstance(member, Range)]):
            yield name, Condition(numbers, is_list=value.is_list)
