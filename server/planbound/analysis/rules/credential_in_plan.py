from collections.abc import Iterator

from planbound.analysis.diagnostic import Diagnostic, Example, Rule
from planbound.analysis.snapshot import PlanSnapshot

_MESSAGE = "this line seems to hold a credential, which whoever reads the plan or a run's log can see"
_NOTE = "end the scope before it, or write `*` in its place after `with`; if it is real, replace it with a new one"


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for number, line in enumerate(snapshot.document.lines):
        if span := line.credential:
            yield RULE.at(number, span, _MESSAGE, notes=(_NOTE,))


RULE = Rule(
    "credential-in-plan",
    "Over-authority",
    "warning",
    "A line or its comment holds what looks like a password or a token. Planbound masks it wherever it shows the line, "
    "but the plan is shared and committed, and each run's log keeps an exact copy of its rules.",
    Example("deny exec-prefix:mysql with -phunter2\n"),
    "deny exec-prefix:mysql with -p*\n",
    _check,
)
