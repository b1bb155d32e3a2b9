from collections.abc import Iterator
from functools import partial

from planbound.algebra.misfit import explain_misfit
from planbound.analysis.diagnostic import Diagnostic, Example, Related, Rule
from planbound.analysis.narrowing import ask_fixes, example_note, misfit_fixes, span_at_fault
from planbound.analysis.snapshot import PlanSnapshot, location_in
from planbound.base.text import shown
from planbound.plans.agents import Agent


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    document = snapshot.document
    for parent in snapshot.plan.agents:
        yield from _grants(snapshot, parent)
        for child in parent.children:
            for ask in child.uncovered_asks(parent.permit):
                number = child.line_of[ask.text]
                message = f"{_lead(child)} in scope: no `ask` or unlimited grant there contains `{shown(ask.permits)}`"
                fixes = partial(ask_fixes, document, number, ask, parent.permit)
                yield RULE.at(number, document.lines[number].subject, message, fixes=fixes)


def _grants(snapshot: PlanSnapshot, parent: Agent) -> Iterator[Diagnostic]:
    fitted = parent.lending
    for index in fitted.misfits if fitted else ():
        assert fitted is not None
        (grant, child), misfit = parent.lent[index], explain_misfit(fitted, index)
        if misfit.crowded:
            continue
        number = child.line_of[grant.text]
        related = []
        if misfit.nearest is not None:
            nearest = parent.permit.grants[misfit.nearest]
            where = location_in(snapshot.plan, parent.line_of[nearest.text])
            related.append(Related(where, f"the parent holds `{shown(nearest)}`"))
        yield RULE.at(
            number,
            span_at_fault(snapshot.document.lines[number], misfit),
            f"{_lead(child)} in {misfit.dimension}: {shown(misfit.explanation, 400)}",
            related=related,
            notes=(example_note(fitted, index, child.permit.restrictions), misfit.caveat),
            fixes=partial(misfit_fixes, snapshot.document, number, fitted, index, parent.permit),
        )


def _lead(child: Agent) -> str:
    return f"`{shown(child.name)}` exceeds its parent"


RULE = Rule(
    "delegation-exceeds-parent",
    "Delegation",
    "error",
    "A delegate holds more than its parent does, in scope, budget or expiry.",
    Example("allow read-tree:src\n\ndelegate reviewer {\n  allow read-tree:.\n}\n"),
    "allow read-tree:src\n\ndelegate reviewer {\n  allow read-tree:src\n}\n",
    _check,
)
