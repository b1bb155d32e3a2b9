from collections.abc import Iterator
from decimal import Decimal
from functools import partial

from planbound.algebra.amounts import EXACT, show_number
from planbound.algebra.budget import Budget, spell_limit
from planbound.algebra.fitting import Fit
from planbound.algebra.misfit import Misfit, explain_misfit, limit_index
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
        if not misfit.crowded or misfit.nearest is None or (limit is None and misfit.argument is None):
            continue
        source, number = parent.permit.grants[misfit.nearest], child.line_of[grant.text]
        has, left, own = (
            _limit(each, misfit) for each in (source.budget, fitted.remaining(misfit.nearest), grant.budget)
        )
        need = EXACT.add(EXACT.subtract(has, left), own)
        holder = f"`{shown(parent.name)}`" if parent.chain else "the plan"
        related = [
            Related(
                location_in(snapshot.plan, sibling.line_of[loan.text]),
                f"`{shown(sibling.name)}` already reserves {_spelled(loan.budget, misfit)}",
            )
            for loan, sibling in loans.get(source.text, [])[:_MOST_SIBLINGS]
        ]
        yield RULE.at(
            number,
            span_at_fault(snapshot.document.lines[number], misfit),
            f"delegates need {show_number(need)} {misfit.argument or misfit.dimension} of `{shown(source.effect)}`, "
            f"but {holder} has {show_number(has)}",
            related=related,
            notes=(misfit.caveat,),
            fixes=partial(misfit_fixes, snapshot.document, number, fitted, index, parent.permit),
        )


def _limit(budget: Budget, misfit: Misfit) -> Decimal:
    index = limit_index(misfit)
    return dict(budget.totals)[misfit.argument or ""] if index is None else Decimal(budget.numbers[index] or 0)


def _spelled(budget: Budget, misfit: Misfit) -> str:
    index = limit_index(misfit)
    return show_number(_limit(budget, misfit)) if index is None else spell_limit(index, budget.numbers[index])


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
