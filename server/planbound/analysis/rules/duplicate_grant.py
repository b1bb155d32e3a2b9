from collections.abc import Iterator
from functools import partial
from itertools import compress, count

from planbound.algebra.budget import Grant
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Related, Rule
from planbound.analysis.narrowing import removals
from planbound.analysis.snapshot import PlanSnapshot, location_in
from planbound.base.text import shown
from planbound.plans.used_files import UseLineNumber
from planbound.syntax.document import Document


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for agent in snapshot.plan.agents:
        twins = agent.revision.twins
        first: dict[str, tuple[int, Grant]] = {}
        texts = {grant.text for grants in twins.values() for grant in grants}
        places = compress(count(), map(texts.__contains__, agent.revision.texts)) if twins else ()
        lines = ((agent.grant_lines[at], agent.grants[at]) for at in places)
        # Used lines come first, so that the one to go is a line of this file.
        for number, grant in sorted(lines, key=lambda pair: not isinstance(pair[0], UseLineNumber)):
            earlier, twin = first.setdefault(grant.effect.text, (number, grant))
            if earlier == number:
                continue
            staying = agent.revision.index.of_scope(grant.effect.text)
            outcome = f"only `{shown(staying[0])}` counts" if len(staying) == 1 else "each keeps a budget of its own"
            idle = number if twin.budget.contains(grant.budget) or twin in staying else earlier
            yield RULE.at(
                number,
                snapshot.document.lines[number].subject,
                f"`{shown(grant.effect)}` is granted twice; {outcome}",
                related=[Related(location_in(snapshot.plan, earlier), "first granted here")],
                fixes=partial(_fixes, snapshot.document, number, idle),
            )


def _fixes(document: Document, number: int, idle: int) -> Iterator[Fix]:
    yield from removals(document, number)
    if idle != number and not isinstance(idle, UseLineNumber):
        yield from removals(document, idle, f"Remove line {idle + 1}, which has no effect")


RULE = Rule(
    "duplicate-grant",
    "Containment",
    "warning",
    "One block grants the same scope twice. Budgets do not add up: the one that contains the other stays, and if "
    "neither does, both stay.",
    Example("allow exec:make,test  calls 5\nallow exec:make,test  calls 3\n"),
    "allow exec:make,test  calls 8\n",
    _check,
)
