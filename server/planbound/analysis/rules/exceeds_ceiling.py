from collections.abc import Iterator
from functools import partial

from planbound.algebra.misfit import explain_misfit
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Related, Rule
from planbound.analysis.edits import remove_line
from planbound.analysis.narrowing import ask_fixes, example_note, misfit_fixes, span_at_fault
from planbound.analysis.snapshot import PlanSnapshot, location_in
from planbound.base.text import shown
from planbound.syntax.document import Document


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    plan, document = snapshot.plan, snapshot.document
    ceiling, fitted = plan.ceiling, plan.ceiling_fit
    if ceiling is None or fitted is None:
        return
    lead, outer = f"exceeds the ceiling `{shown(ceiling.name)}`", ceiling.top.permit
    for index in fitted.misfits:
        number, misfit = plan.top.line_of[fitted.inner[index].text], explain_misfit(fitted, index)
        related = []
        if misfit.nearest is not None:
            nearest = outer.grants[misfit.nearest]
            where = location_in(ceiling, ceiling.top.line_of[nearest.text])
            related.append(Related(where, f"the ceiling allows `{shown(nearest)}`"))
        yield RULE.at(
            number,
            span_at_fault(document.lines[number], misfit),
            f"{lead} in {misfit.dimension}: {shown(misfit.explanation, 400)}",
            related=related,
            notes=(example_note(fitted, index, plan.top.permit.restrictions), misfit.caveat),
            fixes=partial(misfit_fixes, document, number, fitted, index, outer),
        )
    for ask in plan.top.uncovered_asks(outer):
        number = plan.top.line_of[ask.text]
        message = f"{lead} in scope: no `ask` or unlimited grant there contains `{shown(ask.permits)}`"
        fixes = partial(ask_fixes, document, number, ask, outer)
        yield RULE.at(number, document.lines[number].subject, message, fixes=fixes)
    for number, define in plan.unapproved_defines:
        name = shown(define.tool)
        message = f"{lead}: it neither defines `{name}` this way nor allows `tool:{name}` without limits"
        yield RULE.at(number, document.lines[number].subject, message, fixes=partial(_drop_define, document, number))


def _drop_define(document: Document, number: int) -> list[Fix]:
    return [Fix("Remove this definition", (remove_line(document, number),))]


RULE = Rule(
    "exceeds-ceiling",
    "Containment",
    "error",
    "A grant does not fit the ceiling in scope, method, class, calls, bytes or expiry. Grants that draw on one line "
    "of the ceiling share its budget, and a limit that is left out never fits one that is set.",
    Example(
        'within "team.plan"\nallow write-tree:src  calls 200\n',
        others=(("team.plan", "allow write-tree:src  calls 100\n"),),
    ),
    'within "team.plan"\nallow write-tree:src  calls 100\n',
    _check,
)
