"""Calls of a tool that tell conditions and totals apart, for witnesses."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_FLOOR, Decimal
from itertools import islice, pairwise, product
from typing import NamedTuple

from planbound.algebra.amounts import EXACT, ZERO, Totals
from planbound.algebra.budget import Budget, Grant
from planbound.algebra.conditions import Condition, Constant, Member, Range, Text, midpoint, samples_of
from planbound.algebra.effect import Effect
from planbound.algebra.names import NameScope
from planbound.algebra.restrictions import Restriction
from planbound.algebra.tool_scopes import amounts_of, conditions_of, unknown_amount, with_conditions

_MOST_CALLS = 2000  # That are tried, for one name.
_MOST_VALUES = 200  # Of other lines, for one argument.
_MOST_SHARES = 5
_ONE, _CENT = Decimal(1), Decimal("0.01")


class Around(NamedTuple):
    """What else has a say about the calls in a scope."""

    grants: Sequence[Grant]
    lines: Sequence[Restriction]
    own: Totals  # Of the grant whose scope it is.


def tool_calls(scope: Effect, names: Iterable[Effect], around: Around) -> Iterator[Effect]:
    """Calls inside `scope`, with a value for each argument that anything names. The least granted come first."""
    grants, lines, own = around
    patterns = [pattern for line in lines for pattern in (line.pattern, *line.exceptions)]
    for tool in dict.fromkeys(with_conditions(name, {}) for name in names if isinstance(name, NameScope)):
        near = [grant for grant in grants if _is_of(grant.effect, tool)]
        reached = [sample for pattern in patterns for sample in pattern.samples() if _is_of(sample, tool)]
        totals = [*own, *(total for grant in near for total in grant.budget.totals)]
        others = [conditions_of(each) for each in (*(grant.effect for grant in near), *reached)]
        arguments = sorted({*conditions_of(scope), *dict(totals), *(key for each in others for key in each)})
        choices = [
            _values(
                conditions_of(scope).get(argument),
                [each[argument] for each in others if argument in each],
                [limit for name, limit in totals if name == argument],
            )
            for argument in arguments
        ]
        for values in islice(_nearest_first(choices), _MOST_CALLS):
            call = with_conditions(tool, dict(zip(arguments, values, strict=True)))
            if scope.contains(call):
                yield call


def times_payable(budget: Budget, call: Effect) -> int | None:
    """How often the budget pays for this call without a doubt. None is without end."""
    if unknown_amount(call, budget.totals) is not None:
        return 0
    amounts = amounts_of(call, budget.totals)
    shares = [int(EXACT.divide_int(limit, amounts[name])) for name, limit in budget.totals if amounts[name]]
    return min(shares if budget.calls is None else [*shares, budget.calls], default=None)


def _is_of(scope: Effect, tool: NameScope) -> bool:
    return isinstance(scope, NameScope) and with_conditions(scope, {}).contains(tool)


def _nearest_first(choices: list[list[Condition]]) -> Iterator[tuple[Condition, ...]]:
    """Every combination, and first those that differ from the best in one place."""
    best = tuple(values[0] for values in choices)
    for at, values in enumerate(choices):
        yield from ((*best[:at], value, *best[at + 1 :]) for value in values)
    yield from product(*choices)


def _values(own: Condition | None, others: list[Condition], totals: list[Decimal]) -> list[Condition]:
    if own is not None and own.is_one_value:
        return [own]
    others = list(dict.fromkeys(others))
    members = [*(own.members if own else ()), *islice((m for each in others for m in each.members), _MOST_VALUES)]
    singles: list[Member] = [Range(number, number) for number in _numbers(members, totals)]
    singles += [each for member in members for fresh in ("a", "x1", "") for each in samples_of(member, fresh)]
    singles += [Text(("a",)), Text(("x1",)), *Constant]
    inside = [each for each in dict.fromkeys(singles) if own is None or own.has(each)]
    values = [Condition([each]) for each in inside]
    # Under a total, a call that it can count says more than one that it cannot.
    values.sort(key=lambda each: (bool(totals) and not each.amount()[1], sum(o.contains(each) for o in others)))
    # Two grants may share the values between them, and neither allow a list of both.
    return [*values, Condition(inside, is_list=True)] if own and len(inside) > 1 else values


def _numbers(members: list[Member], totals: list[Decimal]) -> list[Decimal]:
    """One in each gap between the ends of the ranges, a round one if there is any, and what would use up a total."""
    ends = sorted({end for member in members if isinstance(member, Range) for end in member if end.is_finite()})
    numbers = [EXACT.add(limit, _ONE) for limit in totals]
    for limit, calls in product(totals, range(1, _MOST_SHARES + 1)):
        numbers.append(EXACT.divide(limit, calls).quantize(_CENT, ROUND_FLOOR, EXACT) if calls > 1 else limit)
    for low, high in pairwise(ends):
        whole = EXACT.add(low.to_integral_value(ROUND_FLOOR), _ONE)
        numbers.append(whole if whole < high else midpoint(low, high))
    if ends:
        numbers += [EXACT.add(ends[-1], _ONE), EXACT.subtract(ends[0], _ONE)]
    return [*numbers, *reversed(ends), *((_ONE, _CENT, ZERO) if totals else ())]
