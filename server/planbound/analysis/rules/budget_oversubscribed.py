from collections.abc import Iterator
from functools import partial

from planbound.algebra.budget import spell_limit
from planbound.algebra.fitting import Fit
from planbound.algebra.misfit import explain_misfit, limit_index
from planbound.analysis.diagnostic import Diagnostic, Example, Related, Rule
from planbound.analysis.grant_facts import lent_from
from planbound.analysis.narrowing import misfit_fixes, span_at_fault
from planbound.analysis.snapshot import PlanSnapshot, location_in
from planbound.base.text import shown
from planbound.plans.agents import Agent

_MOST_SIBLINGS = 10


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for parent in snapshot.plan.agents:
        if parent.lending and parent.lending.misfits:
            yield from _crowded(snapshot, parent, parent.lending)


def _crowded(snapshot: PlanSnapshot, parent: Agent, fitted: Fit) -> Iterator[Diagnostic]:
    loans = lent_from(parent)
    for index in fitted.misfits:
        (grant, child), misfit = parent.lent[index], explain_misfit(fitted, index)
        limit = limit_index(misfit)
        if not misfit.crowded or misfit.nearest is None or limit is None:
            continue
        source, number = parent.permit.grants[misfit.nearest], child.line_of[grant.text]
        has = source.budget[limit] or 0
        need = has - (fitted.remaining(misfit.nearest)[limit] or 0) + (grant.budget[limit] or 0)
        holder = f"`{shown(parent.name)}`" if parent.chain else "the plan"
        related = [
            Related(
                location_in(snapshot.plan, sibling.line_of[loan.text]),
                f"`{shown(sibling.name)}` already reserves {spell_limit(limit, loan.budget[limit])}",
            )
            for loan, sibling in loans.get(source.text, [])[:_MOST_SIBLINGS]
        ]
        yield RULE.at(
            number,
            span_at_fault(snapshot.document.lines[number], misfit),
            f"delegates need {need:,} {misfit.dimension} of `{shown(source.effect)}`, but {holder} has {has:,}",
            related=related,
            notes=(misfit.caveat,),
            fixes=partial(misfit_fixes, snapshot.document, number, fitted, index, parent.permit),
        )


_PLAN = """\
allow exec-prefix:pytest  calls 20

delegate tester {
  allow exec-prefix:pytest  calls 10
}
delegate reviewer {
  allow exec-prefix:pytest  calls %d
}
"""
RULE = Rule(
    "budget-oversubscribed",
    "Delegation",
    "error",
    "Each of the delegates' grants fits the parent alone, but together they reserve more than it has.",
    Example(_PLAN % 15),
    _PLAN % 10,
    _check,
)
