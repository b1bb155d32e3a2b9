"""Many name patterns in one folder share an index key. This finds the few that could contain an effect."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from planbound.algebra.effect import Effect
from planbound.algebra.globs import Glob
from planbound.algebra.paths import PathScope

T = TypeVar("T")
CROWDED = 16  # Fewer are quicker to try one by one.


class NamePatternIndex(Generic[T]):
    def __init__(self, entries: Iterable[tuple[Effect | Glob | None, T]]) -> None:
        self._plain: list[T] = []
        self._by_ends: dict[tuple[str, str], list[T]] = {}
        for scope, item in entries:
            name = scope.name if isinstance(scope, PathScope) else scope
            if isinstance(name, tuple):
                self._by_ends.setdefault((name[0], name[-1]), []).append(item)
            else:
                self._plain.append(item)
        self._lengths = {(len(head), len(tail)) for head, tail in self._by_ends}

    def candidates(self, effect: Effect) -> list[T]:
        name = (effect.name or effect.segments[-1:]) if isinstance(effect, PathScope) else ()
        return [*self._plain, *self._matching(name)]

    def candidates_above(self, effect: Effect) -> list[T]:
        """Also those that could contain a folder on the way to this one path."""
        return self.candidates_for_any(effect.segments if isinstance(effect, PathScope) else ())

    def candidates_for_any(self, names: Iterable[str]) -> list[T]:
        return [*self._plain, *(item for name in set(names) for item in self._matching((name,)))]

    def _matching(self, name: Glob) -> list[T]:
        ends = {(name[0][:head], name[-1][-tail:] if tail else "") for head, tail in self._lengths} if name else ()
        return [item for key in ends for item in self._by_ends.get(key, ())]
