"""A list of grants as it is edited. Each version takes over what the last worked out, and mends what changed."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar

from planbound.algebra.budget import Grant
from planbound.algebra.effect import Effect
from planbound.algebra.fitting import Fit, fit
from planbound.algebra.index import GrantIndex, Step
from planbound.algebra.name_patterns import CROWDED
from planbound.algebra.permit import index_grants
from planbound.algebra.restrictions import Restrictions

S = TypeVar("S", str, list[str], list[Grant])
_ORDER = attrgetter("order")
_SCOPE = attrgetter("effect.text")
_MOST_CHANGES = 50  # Past this, starting afresh is as quick.


class _Selection(NamedTuple):
    restrictions: Restrictions
    wanted: list[Grant]
    untried: Collection[Grant]


class Revision:
    def __init__(self, written: list[Grant], earlier: Revision | None = None) -> None:
        self.written = written
        self._selection: _Selection | None = None
        self.index: GrantIndex
        self.twins: dict[str, list[Grant]]  # Each scope that is granted more than once, with all its grants.
        head, tail = shared_ends(earlier.written, written) if earlier else (0, 0)
        self.texts: list[str] = [grant.text for grant in written[head : len(written) - tail]]
        if earlier:
            self.texts = earlier.texts[:head] + self.texts + earlier.texts[len(earlier.texts) - tail :]
        if earlier and (revised := _revised(earlier, written, head, tail)):
            self.index, self.twins = revised
            self._take_over(earlier)
        else:
            self.index, self.twins = index_grants(written), _twins(written)

    def containing(self, effect: Effect) -> list[Grant]:
        """As the index finds them, without the tables that it builds anew for each version."""
        filed = self._filed
        if any(len(filed.get(key, ())) >= CROWDED for key in effect.lookup_keys):
            return [self.index.grants[position] for position in self.index.containing(effect)]
        near = (grant for key in effect.lookup_keys for grant in filed.get(key, ()))
        return sorted((grant for grant in near if grant.effect.contains(effect)), key=_ORDER)

    def lend(self, inner: list[Grant]) -> Fit:
        """`fit` into these grants. For a few, that does not need the index's tables either."""
        if len(inner) > _MOST_CHANGES:
            return fit(inner, self.index)
        able = ([each for each in self.containing(loan.effect) if each.budget.contains(loan.budget)] for loan in inner)
        return fit(inner, self.index, options=[list(map(self.index.place_for, grants)) for grants in able])

    def select(
        self,
        restrictions: Restrictions,
        wanted: Callable[[Grant], object],
        affected: Callable[[Restrictions], Iterable[Grant]],
    ) -> list[Grant]:
        """The grants that are `wanted` under these restrictions. There is one selection, and so one meaning of wanted.

        `affected` is given earlier restrictions, and gives at least each grant that only the new ones make wanted.
        """
        known = self._selection or _Selection(restrictions, [], self.index.grants)
        if known.restrictions is not restrictions:
            known = _Selection(restrictions, [], {*known.wanted, *known.untried, *affected(known.restrictions)})
        if known.untried:
            known = _Selection(restrictions, sorted([*known.wanted, *filter(wanted, known.untried)], key=_ORDER), ())
        self._selection = known  # In one piece, because threads share a revision.
        return known.wanted

    @cached_property
    def maybe_nested(self) -> list[Grant]:
        """At least every grant that lies inside another, uncounted one."""
        wide = {grant.effect.lookup_keys[-1] for grant in self.index.grants if _may_shadow(grant)}
        crowded = {key for key in wide if len(self._filed[key]) > 1}
        keyed = ((grant, grant.effect.lookup_keys) for grant in self.index.grants)
        return [grant for grant, keys in keyed if keys[-1] in crowded or not wide.isdisjoint(keys[:-1])]

    @cached_property
    def _filed(self) -> dict[str, list[Grant]]:
        filed: dict[str, list[Grant]] = {}
        for grant in self.index.grants:
            filed.setdefault(grant.effect.lookup_keys[-1], []).append(grant)
        return filed

    def _take_over(self, earlier: Revision) -> None:
        step = self.index.step
        assert step is not None
        self._removed, self._added = ([grant for _, grant in changes] for changes in (step.removed, step.added))
        if known := earlier._selection:
            untried = self._mended(known.untried, self._added)
            self._selection = _Selection(known.restrictions, self._mended(known.wanted, []), untried)
        if "_filed" in vars(earlier):
            filed = self._filed = earlier._filed.copy()
            for key in {grant.effect.lookup_keys[-1] for grant in (*self._removed, *self._added)}:
                added = [grant for grant in self._added if grant.effect.lookup_keys[-1] == key]
                if staying := self._mended(filed.pop(key, []), added):
                    filed[key] = staying
        if "maybe_nested" in vars(earlier):
            wide = {grant.effect.lookup_keys[-1] for grant in self._added if _may_shadow(grant)}
            below = [each for each in self.index.grants if not wide.isdisjoint(each.effect.lookup_keys)] if wide else []
            self.maybe_nested = self._mended(earlier.maybe_nested, [*self._added, *below])

    def _mended(self, grants: Iterable[Grant], added: list[Grant]) -> list[Grant]:
        gone = {grant.text for grant in (*self._removed, *added)}
        return sorted([*(grant for grant in grants if grant.text not in gone), *dict.fromkeys(added)], key=_ORDER)


def shared_ends(old: S, new: S) -> tuple[int, int]:
    """How much the two share at the start, and then at the end. By halves, so that the comparing is done in C."""

    def longest(most: int, same: Callable[[int, int], bool]) -> int:
        low = 0
        while low < most:
            middle = (low + most + 1) // 2
            low, most = (middle, most) if same(low, middle) else (low, middle - 1)
        return low

    shortest = min(len(old), len(new))
    head = longest(shortest, lambda start, end: old[start:end] == new[start:end])
    tail = longest(shortest - head, lambda a, b: old[len(old) - b : len(old) - a] == new[len(new) - b : len(new) - a])
    return head, tail


def _revised(
    earlier: Revision, written: list[Grant], head: int, tail: int
) -> tuple[GrantIndex, dict[str, list[Grant]]] | None:
    """None when too much has changed."""
    gone, new = earlier.written[head : len(earlier.written) - tail], written[head : len(written) - tail]
    if len(gone) + len(new) > _MOST_CHANGES:
        return None
    # Grants of one scope are merged, so each scope that the edit touches is taken out and put back whole.
    twins, counted, granted = earlier.twins.copy(), list[Grant](), list(new)
    for scope in dict.fromkeys(map(_SCOPE, (*gone, *new))):
        counted += (own := earlier.index.of_scope(scope))
        granted += twins.pop(scope, own)
    for grant in gone:
        granted.remove(grant)
    grants, step = list(earlier.index.grants), Step(earlier.index.fits, [], [])
    for grant in counted:
        position = bisect_left(grants, grant.order, key=_ORDER)
        step.removed.append((position, grants.pop(position)))
    for grant in index_grants(granted).grants:
        position = bisect_left(grants, grant.order, key=_ORDER)
        grants.insert(position, grant)
        step.added.append((position, grant))
    return GrantIndex(tuple(grants), step), twins | _twins(granted)


def _twins(grants: list[Grant]) -> dict[str, list[Grant]]:
    twins: dict[str, list[Grant]] = {scope: [] for scope, times in Counter(map(_SCOPE, grants)).items() if times > 1}
    for grant in grants if twins else ():
        if grant.effect.text in twins:
            twins[grant.effect.text].append(grant)
    return twins


def _may_shadow(grant: Grant) -> bool:
    return not grant.counted and (grant.effect.is_set or grant.effect.family in ("net", "tool"))
