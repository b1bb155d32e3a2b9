from collections.abc import Iterator
from functools import partial

from planbound.analysis.diagnostic import Diagnostic, Example, Related, Rule
from planbound.analysis.grant_facts import shadowed_grants
from planbound.analysis.narrowing import removals
from planbound.analysis.snapshot import PlanSnapshot, location_in
from planbound.base.text import shown
from planbound.syntax.statements import Span


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for agent, number, _, wider in shadowed_grants(snapshot.plan, limited=True):
        line = snapshot.document.lines[number]
        yield RULE.at(
            number,
            Span(line.words[2].span.start, line.span.end) if line.keyword == "allow" else line.subject,
            f"this limit has no effect: `{shown(wider)}` allows the same without it",
            related=[Related(location_in(snapshot.plan, agent.line_of[wider.text]), "the wider grant")],
            fixes=partial(removals, snapshot.document, number),
        )


RULE = Rule(
    "ineffective-limit",
    "Containment",
    "warning",
    "A wider grant with no limit on calls, bytes or a total pays first, so this line's limit holds nothing back.",
    Example("allow exec-prefix:make\nallow exec-prefix:make,deploy  calls 1\n"),
    "allow exec-prefix:make,test\nallow exec-prefix:make,deploy  calls 1\n",
    _check,
)
