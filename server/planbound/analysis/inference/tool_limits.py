"""The conditions and totals that a person would write for the calls of a tool."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_CEILING, Decimal

from planbound.algebra.amounts import EXACT, ZERO, Totals, sum_of
from planbound.algebra.conditions import Condition, Constant, Member, Range
from planbound.algebra.effect import Effect
from planbound.algebra.names import NameScope
from planbound.algebra.tool_scopes import ToolScope, conditions_of, with_conditions
from planbound.base import limits

_MUCH_MORE = 4


def as_granted(call: Effect) -> Effect:
    """The least that a grant can say to allow this call."""
    if not isinstance(call, ToolScope):
        return call
    return with_conditions(
        call, {name: Condition(each.members) if each.members else each for name, each in call.conditions.items()}
    )


def is_grantable(scope: ToolScope) -> bool:
    return not any(each.is_list or each.has(Constant.OTHER) for each in scope.conditions.values())


def tightened(scope: Effect, effects: Iterable[Effect]) -> list[Effect]:
    """`scope` for each tool among `effects`, with each range cut down that is far wider than their numbers need."""
    by_tool: dict[NameScope, list[Effect]] = {}
    for piece in (piece for effect in set(effects) for piece in scope.intersect(effect)):
        assert isinstance(piece, NameScope)
        by_tool.setdefault(with_conditions(piece, {}), []).append(piece)
    return [
        with_conditions(tool, {name: _tightened(each, name, calls) for name, each in conditions_of(scope).items()})
        for tool, calls in by_tool.items()
    ]


def widened(scope: Effect, call: Effect) -> Effect | None:
    """`scope` with room for `call`, if just one of its conditions is in the way."""
    if not isinstance(scope, ToolScope) or not scope.tool.contains(call) or len(unmet := scope.unmet_by(call)) != 1:
        return None
    [argument] = unmet
    condition, value = scope.conditions[argument], conditions_of(call).get(argument)
    if value is None or not value.members:
        return None
    members = [*condition.members, *(_joined(condition, member) for member in value.members)]
    return with_conditions(scope, {**scope.conditions, argument: Condition(members)})


def totals_with_room(totals: Totals, left: Totals, *amounts: Mapping[str, Decimal]) -> Totals:
    """`totals`, raised so that what is `left` of them would pay for all of `amounts`."""
    raised = []
    for (argument, limit), (_, rest) in zip(totals, left, strict=True):
        lack = EXACT.subtract(sum_of(each.get(argument, ZERO) for each in amounts), rest)
        raised.append((argument, min(round_up(EXACT.add(limit, lack)), Decimal(limits.NUMBER)) if lack > 0 else limit))
    return tuple(raised)


def round_up(number: Decimal) -> Decimal:
    """To one significant digit."""
    return number.quantize(Decimal((0, (1,), number.adjusted())), ROUND_CEILING, EXACT)


def _joined(condition: Condition, member: Member) -> Member:
    """A number stretches the nearest range, where the condition has one."""
    ranges = [each for each in condition.members if isinstance(each, Range) and each.low < each.high]
    if not isinstance(member, Range) or not ranges:
        return member
    nearest = next((each for each in reversed(ranges) if each.low <= member.low), ranges[0])
    return Range(min(nearest.low, member.low), max(nearest.high, member.high))


def _tightened(condition: Condition, argument: str, calls: list[Effect]) -> Condition:
    used = [member for call in calls for member in conditions_of(call)[argument].members if isinstance(member, Range)]
    return Condition(_cut(member, used) for member in condition.members)


def _cut(member: Member, used: list[Range]) -> Member:
    if not isinstance(member, Range):
        return member
    most = max((each.high for each in used if member.low <= each.high <= member.high), default=ZERO)
    if most <= 0 or not most.is_finite() or member.high < EXACT.multiply(most, _MUCH_MORE):
        return member
    return Range(member.low, round_up(EXACT.multiply(most, 2)))
