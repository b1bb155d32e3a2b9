"""Why a grant did not fit."""

from typing import NamedTuple

from planbound.algebra.budget import DIMENSIONS, Budget, within
from planbound.algebra.fitting import Fit


class Misfit(NamedTuple):
    dimension: str  # scope, method, class, calls, bytes, expiry or total
    nearest: int | None  # The outer grant that comes closest.
    available: Budget | None  # What is left of it, when it contains the scope.
    crowded: bool  # It would have fitted alone.
    explanation: str
    caveat: str | None  # Set when fitting may have refused more than it must.
    argument: str | None = None  # Whose total is at fault.


def explain_misfit(fitted: Fit, index: int) -> Misfit:
    grant, outer = fitted.inner[index], fitted.outer
    scoped = outer.containing(grant.effect)
    if not scoped:
        return _outside_every_scope(fitted, index)

    def shortfall(position: int) -> tuple[bool, int, int]:
        left = fitted.remaining(position)
        too_small = sum(not within(*pair) for pair in zip(grant.budget.numbers, left.numbers, strict=True))
        too_small += len(left.exceeded_totals(grant.budget))
        return not outer.grants[position].budget.contains(grant.budget), too_small, -(left.calls or 0)

    nearest = min(scoped, key=shortfall)
    whole, left = outer.grants[nearest], fitted.remaining(nearest)
    alone = whole.budget.why_not(grant.budget)
    mismatch = alone or left.why_not(grant.budget)
    caveat = None
    if fitted.gave_up:
        caveat = "the search for another way to share the budgets reached its limit"
    elif len(scoped) > 1:
        caveat = "a budget is never split over two grants"
    if mismatch is None:
        return Misfit("expiry", nearest, left, False, f"`{whole}` has expired", None)
    explanation = f"{mismatch.explanation} of `{whole.effect}`"
    if alone is None:
        explanation = f"{mismatch.explanation}, which is what is left of `{whole}`"
    exceeded = (whole.budget if alone else left).exceeded_totals(grant.budget)
    argument = exceeded[0] if mismatch.dimension == "total" else None
    return Misfit(mismatch.dimension, nearest, left, alone is None, explanation, caveat, argument)


def limit_index(misfit: Misfit) -> int | None:
    """Which of a budget's three numbers is at fault, if one is."""
    return DIMENSIONS.index(misfit.dimension) if misfit.dimension in DIMENSIONS else None


def _outside_every_scope(fitted: Fit, index: int) -> Misfit:
    scope, outer = fitted.inner[index].effect, fitted.outer
    if scope.family == "net":
        reasons = [(at, outer.grants[at].effect.why_not(scope)) for at in outer.nearby(scope)]
        for dimension in ("class", "method"):
            for position, mismatch in reasons:
                if mismatch and mismatch.dimension == dimension:
                    return Misfit(dimension, position, None, False, mismatch.explanation, None)
    nearest = next((at for at in outer.nearby(scope) if outer.grants[at].effect.intersect(scope)), None)
    if nearest is None:
        return Misfit("scope", None, None, False, f"no grant contains `{scope}`", None)
    return Misfit("scope", nearest, None, False, f"`{scope}` is not inside `{outer.grants[nearest].effect}`", None)
