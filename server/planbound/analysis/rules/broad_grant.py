from collections.abc import Iterator

from planbound.analysis.diagnostic import Diagnostic, Example, Rule
from planbound.analysis.grant_facts import notable_grants
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import shown


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for _, number, grant, facts in notable_grants(snapshot.plan):
        if facts.breadth and not facts.overruled_by:
            message = f"`{shown(grant.effect)}` reaches {facts.breadth}"
            yield RULE.at(number, snapshot.document.lines[number].subject, message)


RULE = Rule(
    "broad-grant",
    "Over-authority",
    "warning",
    "A grant reaches all of the home folder or the machine, a whole top-level domain, or every tool.",
    Example("allow read-tree:~\n"),
    "allow read-tree:~/.cache/uv\n",
    _check,
)
