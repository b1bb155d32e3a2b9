from collections.abc import Iterator

from planbound.analysis.diagnostic import Diagnostic, Example, Rule
from planbound.analysis.grant_facts import notable_grants
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import shown


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for _, number, _, facts in notable_grants(snapshot.plan):
        if facts.launcher and not facts.overruled_by:
            message = f"this prefix ends at `{shown(facts.launcher)}`, which runs whatever it is given"
            yield RULE.at(number, snapshot.document.lines[number].subject, message)


RULE = Rule(
    "runs-arbitrary-code",
    "Over-authority",
    "warning",
    "A command prefix ends at a shell, an interpreter or a launcher. The next argument can be any program, and the "
    "rest of the plan does not see what that does.",
    Example("allow exec-prefix:uv,run\n"),
    "allow exec-prefix:uv,run,pytest\n",
    _check,
)
