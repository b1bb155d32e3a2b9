"""What the patterns of all restrictions have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from planbound.algebra.effect import Effect


class Pattern(ABC):
    text: str
    family: str
    keys: tuple[str, ...]  # Where an index files it.

    @property
    def holding_keys(self) -> tuple[str, ...]:
        """Whatever it holds wholly has one of these among its lookup keys."""
        return self.keys

    @property
    def named_only(self) -> Pattern:
        """Without what lies under the paths that it names."""
        return self

    @property
    def for_aliases(self) -> Pattern:
        """As it applies to an effect's further spellings."""
        return self

    @abstractmethod
    def holds(self, effect: Effect) -> bool:
        """Whether all of `effect` is inside. A network effect carries exactly its class."""

    @abstractmethod
    def overlap(self, effect: Effect) -> list[Effect]:
        """Effects that hold all that the two share, and perhaps more; empty only when they share nothing."""

    @abstractmethod
    def covers(self, other: Pattern) -> bool: ...

    @abstractmethod
    def samples(self) -> list[Effect]:
        """Effects that are wholly inside, to draw a witness from."""

    def avoids(self, other: Pattern) -> bool:
        """Whether the two are sure to share nothing."""
        return self.family != other.family

    def may_lift(self, spellings: Sequence[Effect]) -> bool:
        """Whether this, as an exception, may hold part of the effect with these spellings."""
        return any(map(self.overlap, spellings))


class ScopePattern(Pattern):
    def __init__(self, text: str, scopes: tuple[Effect, ...]) -> None:
        self.text = text
        self.family = scopes[0].family
        self.scopes = scopes
        self.keys = tuple(scope.lookup_keys[-1] for scope in scopes)

    def holds(self, effect: Effect) -> bool:
        seen = self._as_compared(effect)
        return any(scope.contains(seen) for scope in self.scopes)

    def overlap(self, effect: Effect) -> list[Effect]:
        seen = self._as_compared(effect)
        return [piece for scope in self.scopes for piece in scope.intersect(seen)]

    def covers(self, other: Pattern) -> bool:
        return isinstance(other, ScopePattern) and all(map(self.holds, other.scopes))

    def samples(self) -> list[Effect]:
        return list(self.scopes)

    def avoids(self, other: Pattern) -> bool:
        return not isinstance(other, ScopePattern) or not any(map(self.overlap, other.scopes))

    def _as_compared(self, effect: Effect) -> Effect:
        return effect
