"""Finding the grants that contain or meet an effect, in time that does not grow with their number."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from planbound.algebra.budget import Grant
from planbound.algebra.condition_index import ConditionIndex
from planbound.algebra.effect import Effect
from planbound.algebra.name_patterns import CROWDED, NamePatternIndex
from planbound.algebra.view import View

if TYPE_CHECKING:
    from planbound.algebra.fitting import Fit


class Step(NamedTuple):
    """From the last version of an index to this one: each removal and then each insertion, with its position."""

    earlier_fits: dict[GrantIndex, Fit]
    removed: list[tuple[int, Grant]]
    added: list[tuple[int, Grant]]


class GrantIndex:
    """Grants in canonical order. Answers are positions in `grants`, in that order."""

    def __init__(self, grants: tuple[Grant, ...], step: Step | None = None) -> None:
        self.grants = grants
        self.step = step
        self.fits: dict[GrantIndex, Fit] = {}  # Into each outer index; `fitting.fit_index` keeps them.
        self._able: dict[str, list[int]] = {}
        self._name_indexes: dict[str, NamePatternIndex[int] | ConditionIndex[int]] = {}
        self._fills_key = bytearray(len(grants))  # Learnt on a grant's first use, so that an edit does not pay for it.

    def containing(self, effect: Effect) -> list[int]:
        buckets, grants, keys = self.buckets, self.grants, effect.lookup_keys
        found = []
        # In a large index each probe misses the processor's cache, so skip the depths at which nothing is filed.
        for depth in self._depths:
            if depth >= len(keys):
                break
            bucket = buckets.get(keys[depth], ())
            for position in bucket if len(bucket) < CROWDED else self._name_index(keys[depth]).candidates(effect):
                if self._fills_key[position]:
                    found.append(position)
                elif (scope := grants[position].effect).contains(effect):
                    found.append(position)
                    self._fills_key[position] = scope.fills_key
        found.sort()
        return found

    def paying(self, effect: Effect, view: View) -> list[int]:
        """The grants that contain the effect in some spelling that grants see."""
        if view.command is None and not view.passed_by:
            return self.containing(effect)
        return sorted({position for spelling in view.granted_as(effect) for position in self.containing(spelling)})

    def nearby(self, effect: Effect) -> list[int]:
        """The grants filed above or below `effect`. Only these can meet it."""
        keys, below = self._sorted_keys, effect.lookup_keys[-1]
        related = [*effect.lookup_keys, *keys_below(keys, below)]
        if effect.family in ("tool", "secret") and effect.is_set:
            related += keys[bisect_left(keys, effect.family + ":") : bisect_left(keys, effect.family + ";")]
        return sorted({position for key in related for position in self.buckets.get(key, ())})

    def meeting(self, effect: Effect) -> list[int]:
        return [position for position in self.nearby(effect) if self.grants[position].effect.intersect(effect)]

    def maybe_paying(self, effect: Effect, view: View) -> list[int]:
        """The grants that hold part of the effect and not all of it."""
        near = {position for spelling in view.granted_as(effect) for position in self.nearby(spelling)}
        near -= set(self.paying(effect, view))
        return [position for position in sorted(near) if view.may_be_in(self.grants[position].effect, effect)]

    def of_family(self, family: str) -> Sequence[int]:
        # Its kinds are spelled `family:` and `family-...:`, which sort together. Only `command:` stands apart.
        own = range(self._first_from(family + "-"), self._first_from(family + ";"))
        return [*self.of_family("command"), *own] if family == "exec" else own

    def of_scope(self, scope: str) -> Sequence[Grant]:
        """The grants of exactly this scope. In a grant's `order`, a NUL ends the scope."""
        return self.grants[self._first_from(scope + "\0") : self._first_from(scope + "\1")]

    def place_for(self, grant: Grant) -> int:
        """Its position, or the one that it would have."""
        return self._first_from(grant.order)

    def able_to_hold(self, grant: Grant) -> list[int]:
        """Those here that contain its scope and its whole budget."""
        return [at for at in self.containing(grant.effect) if self.grants[at].budget.contains(grant.budget)]

    def able_to_hold_each(self, grants: Sequence[Grant]) -> list[list[int]]:
        """Remembered between edits."""
        known = self._able
        if len(known) > 2 * len(grants) + 1000:
            known = self._able = {grant.text: known[grant.text] for grant in grants if grant.text in known}
        for grant in [grant for grant in grants if grant.text not in known]:
            known[grant.text] = self.able_to_hold(grant)
        return [known[grant.text] for grant in grants]

    def tightest(self, positions: list[int]) -> int:
        """The first of these with none of the others strictly inside it."""
        if len(positions) == 1:
            return positions[0]
        scopes = {self.grants[position].effect: position for position in reversed(positions)}
        return min(
            position
            for scope, position in scopes.items()
            if not any(other is not scope and scope.contains(other) for other in scopes)
        )

    def payer(self, positions: list[int]) -> int:
        """Which of these pays: an uncounted one if there is any, then the tightest."""
        if len(positions) == 1:
            return positions[0]
        return self.tightest([position for position in positions if not self.grants[position].counted] or positions)

    def _first_from(self, order: str) -> int:
        return bisect_left(self.grants, order, key=attrgetter("order"))

    def _name_index(self, key: str) -> NamePatternIndex[int] | ConditionIndex[int]:
        if key not in self._name_indexes:
            filed = [(self.grants[position].effect, position) for position in self.buckets[key]]
            self._name_indexes[key] = ConditionIndex(filed) if key.startswith("tool") else NamePatternIndex(filed)
        return self._name_indexes[key]

    @cached_property
    def buckets(self) -> dict[str, list[int]]:
        buckets: dict[str, list[int]] = {}
        for position, grant in enumerate(self.grants):
            buckets.setdefault(grant.effect.lookup_keys[-1], []).append(position)
        return buckets

    @cached_property
    def positions(self) -> dict[str, int]:
        """By the grant's text."""
        return {grant.text: position for position, grant in enumerate(self.grants)}

    @cached_property
    def _depths(self) -> list[int]:
        return sorted({len(grant.effect.lookup_keys) - 1 for grant in self.grants})

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self.buckets)


def keys_below(sorted_keys: list[str], key: str) -> list[str]:
    return sorted_keys[bisect_left(sorted_keys, key + "/") : bisect_left(sorted_keys, key + "0")]
