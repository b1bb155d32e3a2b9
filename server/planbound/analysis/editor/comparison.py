"""How one grant stands to the baseline, the ceiling or parent, and the traces."""

from typing import NamedTuple

from planbound.algebra.amounts import EXACT, show_number
from planbound.algebra.budget import KEYWORDS, Budget, Grant, spell_limit, within
from planbound.algebra.fitting import Fit
from planbound.algebra.misfit import explain_misfit
from planbound.algebra.witness import Witness, find_witness
from planbound.analysis.programs import CATALOGUE
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import count
from planbound.plans.agents import Agent
from planbound.plans.resolved import ResolvedPlan


class Comparison(NamedTuple):
    """One grant against one outer side."""

    fits: bool
    outer: Grant | None  # The grant that holds it, or the nearest.
    remark: str
    witness: Witness | None


class Cover(NamedTuple):
    """The ceiling's top level or the parent's block, and this block's place in the fit there."""

    plan: ResolvedPlan
    agent: Agent
    fitted: Fit
    indexes: dict[str, int]  # By the text of each grant of the inner block.


def cover_of(plan: ResolvedPlan, agent: Agent) -> Cover | None:
    if parent := plan.parent_of(agent):
        indexes = {grant.text: index for index, (grant, child) in enumerate(parent.lent) if child is agent}
        return Cover(plan, parent, parent.lending, indexes) if parent.lending else None
    if plan.ceiling and plan.ceiling_fit:
        return Cover(plan.ceiling, plan.ceiling.top, plan.ceiling_fit, agent.permit.index.positions)
    return None


def against_baseline(snapshot: PlanSnapshot, agent: Agent, grant: Grant) -> Comparison | None:
    """For all the agents that hold this line, the worst."""
    found = [
        compare(pairing.fitted, index, agent, show_left=False)
        for pairing in snapshot.pairings
        for index, (name, declared) in enumerate(map(pairing.holder, range(len(pairing.fitted.inner))))
        if declared.text == grant.text and pairing.requested[name] is agent.permit
    ]
    return min(found, key=lambda comparison: comparison.fits, default=None)


def compare(fitted: Fit, index: int, agent: Agent, *, show_left: bool = True) -> Comparison:
    grant, payer = fitted.inner[index], fitted.payers[index]
    if payer is not None:
        outer = fitted.outer.grants[payer]
        if not show_left:
            return Comparison(True, outer, "unchanged" if outer == grant else "narrower", None)
        left = left_in_words(fitted.remaining(payer))
        return Comparison(True, outer, f"fits; {left} left" if left else "fits", None)
    misfit = explain_misfit(fitted, index)
    witness = find_witness(fitted, index, agent.permit.restrictions, CATALOGUE)
    if misfit.nearest is None:
        return Comparison(False, None, "nothing there contains it", witness)
    nearest = fitted.outer.grants[misfit.nearest]
    wider = {"scope": "wider scope", "method": "more methods", "class": "higher class"}.get(misfit.dimension)
    available = misfit.available if misfit.crowded and misfit.available else nearest.budget
    remarks = [*filter(None, [wider]), *_excess(grant.budget, available)]
    shared = " than the other grants leave" if misfit.crowded else ""
    return Comparison(False, nearest, ", ".join(remarks) + shared, witness)


def left_in_words(budget: Budget) -> str:
    calls = [] if budget.calls is None else [count(budget.calls, "call")]
    totals = [f"{show_number(limit)} {argument}" for argument, limit in budget.totals]
    return " and ".join(calls + ([] if budget.bytes is None else [count(budget.bytes, "byte")]) + totals)


def _excess(inner: Budget, outer: Budget) -> list[str]:
    remarks = []
    for index, (mine, theirs) in enumerate(zip(inner.numbers, outer.numbers, strict=True)):
        if theirs is None or within(mine, theirs):
            continue
        if mine is None:
            remarks.append("no expiry" if index == 2 else f"no limit on {KEYWORDS[index]}")
        elif index == 2:
            remarks.append(f"expires {spell_limit(2, mine - theirs)} later")
        else:
            remarks.append(count(mine - theirs, ("more call", "more byte")[index]))
    for argument in outer.exceeded_totals(inner):
        total, most = dict(inner.totals).get(argument), dict(outer.totals)[argument]
        more = total and show_number(EXACT.subtract(total, most))
        remarks.append(f"{more} more {argument}" if more else f"no total of {argument}")
    return remarks
