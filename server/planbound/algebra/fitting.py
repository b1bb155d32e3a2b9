"""Fitting one list of grants into another: the one operation behind ceilings, delegation and diffs.

The promise: whatever sequence of calls the inner grants allow, the outer ones could pay for. A budget is never split
over two outer grants and the search is capped, so fitting may refuse a little more than that.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from planbound.algebra.amounts import ZERO, subtract
from planbound.algebra.budget import UNBOUNDED, Budget, Grant
from planbound.algebra.effect import Effect
from planbound.algebra.index import GrantIndex
from planbound.algebra.permit import Permit
from planbound.base import limits

_MOST_OUTERS = 4  # A ceiling and a baseline, with room for a version of each that is gone.


class Fit(NamedTuple):
    inner_index: GrantIndex
    outer: GrantIndex
    payers: list[int | None]  # For each inner grant, the position of the outer one that holds it.
    left: dict[int, Budget]  # What remains of each outer grant that was drawn on.
    gave_up: bool  # The search for another assignment reached its cap.
    easy: bool = False  # Each grant got its first choice or has none, so their order played no part.

    @property
    def inner(self) -> Sequence[Grant]:
        return self.inner_index.grants

    @property
    def misfits(self) -> list[int]:
        return self.paid_by(None)

    def paid_by(self, position: int | None) -> list[int]:
        found = [-1]
        for _ in range(self.payers.count(position)):
            found.append(self.payers.index(position, found[-1] + 1))
        return found[1:]

    def remaining(self, position: int) -> Budget:
        return self.left.get(position, self.outer.grants[position].budget)


def fit(
    inner: Sequence[Grant],
    outer: GrantIndex,
    left: Mapping[int, Budget] | None = None,
    expired: Collection[int] = (),
    *,
    options: list[list[int]] | None = None,
) -> Fit:
    """Reserve each inner grant, which come in canonical order, from one outer grant.

    `options` is what `able_to_hold_each` gives, where the caller has a quicker way to it.
    """
    if options is None:
        options = outer.able_to_hold_each(inner)
    if expired:
        options = [[position for position in able if position not in expired] for able in options]
    purse = _Purse(outer, left or {})
    payers: list[int | None] = [None] * len(inner)
    rest, easy = [], True
    # A table of all the outer grants is not worth making for a few inner ones.
    few = len(inner) < len(outer.grants) // 16
    twins = {outer.grants[at].text: at for able in options for at in able} if few else outer.positions
    for index, grant in enumerate(inner):
        # Identical grants pair first, so that an unchanged line is not blamed for a new one.
        twin = twins.get(grant.text)
        if twin is not None and twin not in expired and purse.take(twin, grant.budget):
            payers[index] = twin
        else:
            rest.append(index)
            easy &= twin is None
    stuck = []
    for index in rest:
        able, budget = options[index], inner[index].budget
        if able and purse.take(choice := outer.payer(able), budget):
            payers[index] = choice
        elif able:
            easy = False
            able = [position for position in able if purse.can_pay(position, budget)]
            if able and purse.take(choice := outer.payer(able), budget):
                payers[index] = choice
            else:
                stuck.append(index)
    gave_up = False
    for group in _rivals(stuck, rest, options, payers, outer):
        gave_up |= not _rearrange(group, inner, options, payers, purse)
    return Fit(GrantIndex(tuple(inner)), outer, payers, purse.left, gave_up, easy)


def fit_index(inner: GrantIndex, outer: GrantIndex) -> Fit:
    """`fit`, remembered, and after a small edit only mended."""
    fitted = inner.fits.get(outer)
    if fitted is None:
        earlier = inner.step.earlier_fits.get(outer) if inner.step else None
        fitted = (_refit(earlier, inner) or _refit_counted(earlier, inner)) if earlier else fit(inner.grants, outer)
        if len(inner.fits) >= _MOST_OUTERS:
            inner.fits.clear()
        inner.fits[outer] = fitted
    return fitted


def _refit(earlier: Fit, inner: GrantIndex) -> Fit | None:
    if not earlier.easy or inner.step is None:
        return None
    outer, payers = earlier.outer, earlier.payers.copy()
    purse = _Purse(outer, earlier.left)
    for index, grant in inner.step.removed:
        if (payer := payers.pop(index)) is not None:
            purse.take(payer, grant.budget, -1)
    for index, grant in inner.step.added:
        able = outer.able_to_hold(grant)
        payer = outer.positions.get(grant.text, outer.payer(able)) if able else None
        if payer is not None and not purse.take(payer, grant.budget):
            return None
        payers.insert(index, payer)
    return Fit(GrantIndex(inner.grants), outer, payers, purse.left, gave_up=False, easy=True)


def _refit_counted(earlier: Fit, inner: GrantIndex) -> Fit:
    """What an uncounted grant holds has no bearing on the rest, so only the rest is fitted again."""
    assert inner.step is not None
    outer, payers = earlier.outer, earlier.payers.copy()
    for index, _ in inner.step.removed:
        del payers[index]
    for index, _ in inner.step.added:
        payers.insert(index, None)
    uncounted = {payer for payer in set(payers) if payer is not None and not outer.grants[payer].counted}
    indexes = [index for index, payer in enumerate(payers) if payer not in uncounted]
    fitted = fit([inner.grants[index] for index in indexes], outer)
    for index, payer in zip(indexes, fitted.payers, strict=True):
        payers[index] = payer
    return fitted._replace(inner_index=GrantIndex(inner.grants), payers=payers)


def ask_cover(scope: Effect, outer: Permit) -> str | None:
    """The text of the outer line that lets a permitting `ask` stand: another one, or a grant with no limits."""
    if line := outer.restrictions.permitter(scope):
        return line.text
    grants = (outer.grants[position] for position in outer.index.containing(scope))
    return next((grant.text for grant in grants if grant.budget == UNBOUNDED), None)


class _Purse:
    """What is left of the outer grants."""

    def __init__(self, outer: GrantIndex, left: Mapping[int, Budget]) -> None:
        self._grants = outer.grants
        self.left = dict(left)

    def can_pay(self, position: int, budget: Budget) -> bool:
        calls, size, _, totals = self.left.get(position) or self._grants[position].budget
        if totals and any(left < ZERO for _, left in subtract(totals, dict(budget.totals))):
            return False
        return (calls is None or calls >= (budget.calls or 0)) and (size is None or size >= (budget.bytes or 0))

    def take(self, position: int, budget: Budget, times: int = 1) -> bool:
        """Reserve `budget`, which that grant's whole budget contains, or with `times=-1` give it back."""
        grant = self._grants[position]
        if not grant.counted:
            return True
        calls, size, expires, totals = self.left.get(position) or grant.budget
        if calls is not None and (calls := calls - times * (budget.calls or 0)) < 0:
            return False
        if size is not None and (size := size - times * (budget.bytes or 0)) < 0:
            return False
        if totals and min(dict(totals := subtract(totals, dict(budget.totals), times)).values()) < ZERO:
            return False
        self.left[position] = Budget(calls, size, expires, totals)
        return True


def _rivals(
    stuck: list[int], rest: list[int], options: list[list[int]], payers: list[int | None], outer: GrantIndex
) -> list[list[int]]:
    """Groups of inner grants that compete for the same outer ones, where one is stuck and another has a choice."""
    if not stuck or max(map(len, options)) == 1:
        return []
    wanted_by: dict[int, list[int]] = {}
    for index in rest:
        payer = payers[index]
        if payer is None or outer.grants[payer].counted:
            for position in options[index]:
                wanted_by.setdefault(position, []).append(index)
    groups = []
    for start in stuck:
        group: set[int] = set()
        pending = list(options[start])
        while pending:
            for index in wanted_by.pop(pending.pop(), ()):
                if index not in group:
                    group.add(index)
                    pending += options[index]
        if any(len(options[index]) > 1 for index in group):
            groups.append(sorted(group))
    return groups


def _rearrange(
    group: list[int], inner: Sequence[Grant], options: list[list[int]], payers: list[int | None], purse: _Purse
) -> bool:
    """Look for an assignment that fits the whole group, else leave it as it is. False when the cap was reached."""

    def move(assignment: Sequence[int | None], times: int) -> None:
        for index, position in zip(group, assignment, strict=False):
            if position is not None:
                purse.take(position, inner[index].budget, times)

    before = [payers[index] for index in group]
    move(before, -1)
    chosen: list[int] = []
    untried = [iter(options[group[0]])]
    steps = limits.FITTING_STEPS
    while untried and steps:
        steps -= 1
        position = next(untried[-1], None)
        if position is None:
            untried.pop()
            if chosen:
                purse.take(chosen.pop(), inner[group[len(chosen)]].budget, -1)
        elif purse.take(position, inner[group[len(chosen)]].budget):
            chosen.append(position)
            if len(chosen) == len(group):
                for index, payer in zip(group, chosen, strict=True):
                    payers[index] = payer
                return True
            untried.append(iter(options[group[len(chosen)]]))
    move(chosen, -1)
    move(before, 1)
    return not untried
