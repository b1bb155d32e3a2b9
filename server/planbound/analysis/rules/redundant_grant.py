from collections.abc import Iterator
from functools import partial

from planbound.analysis.diagnostic import Diagnostic, Example, Related, Rule
from planbound.analysis.grant_facts import shadowed_grants
from planbound.analysis.narrowing import removals
from planbound.analysis.snapshot import PlanSnapshot, location_in
from planbound.base.text import shown


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for agent, number, _, wider in shadowed_grants(snapshot.plan, limited=False):
        yield RULE.at(
            number,
            snapshot.document.lines[number].span,
            f"`{shown(wider)}` already grants this",
            related=[Related(location_in(snapshot.plan, agent.line_of[wider.text]), "the wider grant")],
            fixes=partial(removals, snapshot.document, number),
        )


RULE = Rule(
    "redundant-grant",
    "Containment",
    "hint",
    "A grant lies inside an uncounted grant of the same block that expires no earlier, and adds nothing.",
    Example("allow read-tree:src\nallow read:src/main.py\n"),
    "allow read-tree:src\n",
    _check,
    fades=True,
)
