"""Finding the few patterns that could hold the whole of an effect, in time that does not grow with their number."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from planbound.algebra.command_patterns import AbilityPattern, CommandPattern
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.condition_index import ConditionIndex
from planbound.algebra.effect import Effect
from planbound.algebra.globs import Glob
from planbound.algebra.name_patterns import CROWDED, NamePatternIndex
from planbound.algebra.path_patterns import PathPattern
from planbound.algebra.paths import PathScope
from planbound.algebra.pattern import Pattern, ScopePattern
from planbound.algebra.tool_patterns import ToolPattern, without_case
from planbound.algebra.tool_scopes import conditions_of

T = TypeVar("T")


class HolderIndex(Generic[T]):
    """It only rules out. Whether a candidate holds or covers anything is for its pattern to say."""

    def __init__(self, entries: Iterable[tuple[Pattern, T]]) -> None:
        self._by_key: dict[str, list[tuple[Pattern, T]]] = {}
        self._names: dict[str, NamePatternIndex[T]] = {}
        self._conditions: dict[str, ConditionIndex[T]] = {}
        for pattern, item in entries:
            for key in pattern.holding_keys:
                self._by_key.setdefault(key, []).append((pattern, item))

    def may_hold(self, effect: Effect) -> Iterator[T]:
        seen = effect.folded() if isinstance(effect, PathScope) else effect
        for key in seen.lookup_keys:
            is_crowded = len(filed := self._by_key.get(key, ())) >= CROWDED
            if is_crowded and isinstance(seen, PathScope):
                names = self._name_index(key)
                yield from (*names.candidates_above(seen), *(names.candidates(seen) if seen.name else ()))
            elif is_crowded and isinstance(seen, CommandScope | AbilityScope):
                yield from self._name_index(key).candidates_for_any(seen.argv)
            elif is_crowded and seen.family == "tool" and _has_plain_conditions(seen):
                yield from self._condition_index(key).candidates(without_case(seen))
            else:
                yield from (item for _, item in filed)

    def may_cover(self, pattern: Pattern) -> Iterable[T]:
        if isinstance(pattern, PathPattern):
            return self.may_hold(pattern.scopes[0])
        scopes = pattern.scopes if isinstance(pattern, ScopePattern) else pattern.samples()
        keys = scopes[0].lookup_keys if scopes else pattern.holding_keys
        return (item for key in keys for _, item in self._by_key.get(key, ()))

    def _name_index(self, key: str) -> NamePatternIndex[T]:
        if key not in self._names:
            self._names[key] = NamePatternIndex((_name_in(each), item) for each, item in self._by_key[key])
        return self._names[key]

    def _condition_index(self, key: str) -> ConditionIndex[T]:
        if key not in self._conditions:
            self._conditions[key] = ConditionIndex(
                (without_case(each.written) if isinstance(each, ToolPattern) else None, item)
                for each, item in self._by_key[key]
            )
        return self._conditions[key]


def _name_in(pattern: Pattern) -> Effect | Glob | None:
    if isinstance(pattern, CommandPattern | AbilityPattern):
        return pattern.argument
    return pattern.scopes[0] if isinstance(pattern, PathPattern) else None


def _has_plain_conditions(effect: Effect) -> bool:
    """A restriction holds a list for any one of its members, and the index looks only at the first."""
    return all(each.members and not each.is_list for each in conditions_of(effect).values())
