"""Many grants of one tool share an index key. This finds the few whose conditions a call could meet."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import Generic, TypeVar

from planbound.algebra.conditions import Member, Range, Text, is_single
from planbound.algebra.effect import Effect
from planbound.algebra.tool_scopes import conditions_of

T = TypeVar("T")


class ConditionIndex(Generic[T]):
    """Each scope is filed under one of its conditions: the one that is shared with the fewest others."""

    def __init__(self, entries: Iterable[tuple[Effect | None, T]]) -> None:
        listed = [(conditions_of(scope), item) for scope, item in entries]
        columns: dict[str, list[tuple[Member, int]]] = {}
        for number, (conditions, _) in enumerate(listed):
            for argument, condition in conditions.items():
                columns.setdefault(argument, []).extend((member, number) for member in condition.members)
        rivals = {argument: _rivals(column) for argument, column in columns.items()}
        filed: dict[str, list[tuple[Member, T]]] = {}
        self._plain: list[T] = []
        for number, (conditions, item) in enumerate(listed):
            choices = [(rivals[name][number], name) for name, each in conditions.items() if each.members]
            if choices:
                argument = min(choices)[1]
                filed.setdefault(argument, []).extend((member, item) for member in conditions[argument].members)
            else:
                self._plain.append(item)
        self._columns = [(argument, _Column(members)) for argument, members in filed.items()]

    def candidates(self, effect: Effect) -> list[T]:
        found, conditions = self._plain.copy(), conditions_of(effect)
        for argument, column in self._columns:
            # A scope that contains the effect has all its members, and so its first.
            if (condition := conditions.get(argument)) is not None and condition.members:
                found += column.having(condition.members[0])
        return found


class _Column(Generic[T]):
    def __init__(self, entries: list[tuple[Member, T]]) -> None:
        self._exact: dict[Member, list[T]] = {}
        self._by_ends: dict[tuple[str, str], list[T]] = {}
        self._ranges: list[tuple[Range, T]] = []
        for member, item in entries:
            if is_single(member):
                self._exact.setdefault(member, []).append(item)
            elif isinstance(member, Range):
                self._ranges.append((member, item))
            elif isinstance(member, Text):
                self._by_ends.setdefault((member.glob[0], member.glob[-1]), []).append(item)
        self._lengths = {(len(head), len(tail)) for head, tail in self._by_ends}
        self._ranges.sort(key=lambda entry: entry[0])
        self._lows = [each.low for each, _ in self._ranges]
        self._highest_so_far = list(accumulate((each.high for each, _ in self._ranges), max))

    def having(self, member: Member) -> Iterable[T]:
        found = self._exact.get(member, [])
        if self._ranges and type(member) is Range:
            found, at = found.copy(), bisect_right(self._lows, member.low)
            while (at := at - 1) >= 0 and self._highest_so_far[at] >= member.high:
                if self._ranges[at][0].high >= member.high:
                    found.append(self._ranges[at][1])
        elif self._lengths and type(member) is Text:
            first, last = member.glob[0], member.glob[-1]
            ends = {(first[:head], last[-tail:] if tail else "") for head, tail in self._lengths}
            return dict.fromkeys((*found, *(item for key in ends for item in self._by_ends.get(key, ()))))
        return found


def _rivals(column: list[tuple[Member, int]]) -> Counter[int]:
    """For each scope, about how many of the others a value of its own would bring up."""
    alike = Counter(member for member, _ in column)
    ranges = [member for member, _ in column if isinstance(member, Range)]
    lows, highs = sorted(each.low for each in ranges), sorted(-each.high for each in ranges)
    rivals = Counter[int]()
    for member, number in column:
        if isinstance(member, Range):
            rivals[number] += bisect_right(lows, member.high) + bisect_right(highs, -member.low) - len(ranges)
        else:
            rivals[number] += alike[member]
    return rivals
