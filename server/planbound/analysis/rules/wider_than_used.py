from collections.abc import Iterator, Sequence
from functools import partial

from planbound.algebra.budget import Grant
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Rule
from planbound.analysis.edits import rewrite_grant
from planbound.analysis.grant_facts import lent_from
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import listing, shown
from planbound.syntax.document import Document


def check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    checked = snapshot.checked
    if checked is None or not checked.shows_need:
        return
    for agent in snapshot.plan.agents:
        lent = lent_from(agent)
        for grant in agent.permit.grants:
            tighter = checked.tighter(agent, grant, [loan for loan, _ in lent.get(grant.text, ())])
            if tighter:
                number = agent.line_of[grant.text]
                line = snapshot.document.lines[number]
                span = line.clause("CALLS") if tighter[0].effect == grant.effect else None
                fixes = partial(_fixes, snapshot.document, number, tighter)
                yield RULE.at(number, span or line.subject, f"the traces need only {_listed(tighter)}", fixes=fixes)


def _fixes(document: Document, number: int, tighter: Sequence[Grant]) -> list[Fix]:
    edit = rewrite_grant(document, number, tighter)
    return [Fix(f"Tighten to {_listed(tighter)}", (edit,), narrows=True, unsafe=True)]


def _listed(grants: Sequence[Grant]) -> str:
    return listing([f"`{shown(grant)}`" for grant in grants], "and")


RULE = Rule(
    "wider-than-used",
    "Over-authority",
    "info",
    "The traces need much less than this grant gives: a narrower scope or range, or at most a quarter of its calls. "
    "Its fix is unsafe, since a later run may need what these did not.",
    Example(
        'allow read-tree:.\ntrace "run.effects"\n',
        others=(("run.effects", "read:src/a.py\nread:src/b.py\n"),),
    ),
    'allow read-tree:src\ntrace "run.effects"\n',
    check,
)
