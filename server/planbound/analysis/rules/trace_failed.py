from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Location, Related, Rule
from planbound.analysis.snapshot import PlanSnapshot

if TYPE_CHECKING:
    from planbound.checks.report import RunReport

_MOST_FINDINGS = 20


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for number, said in snapshot.plan.scenarios:
        scenario = snapshot.checked.scenarios.get(said) if snapshot.checked else None
        unmet = [run for run in scenario.reports if not run.passed] if scenario else []
        if scenario is None or not unmet:
            continue
        span = snapshot.document.lines[number].subject
        if said.expect_fail and not any(run.malformed for run in unmet):
            related = [Related(Location(run.path, 0), "this run did not fail") for run in unmet[:_MOST_FINDINGS]]
            yield RULE.at(number, span, "a trace was expected to fail, but the plan lets it through", related=related)
            continue
        groups = [group for run in unmet for group in run.groups() if matters(run, group.finding.severity)]
        related = [
            Related(
                Location(group.finding.path, (group.finding.line or 1) - 1),
                group.finding.message + (f" (and {group.count - 1:,} more like it)" if group.count > 1 else ""),
            )
            for group in sorted(groups, key=lambda group: group.finding.severity != "error")[:_MOST_FINDINGS]
        ]
        yield RULE.at(number, span, scenario.headline(), related=related, fixes=partial(_fixes, snapshot, unmet))


def matters(run: "RunReport", severity: str) -> bool:
    """A call that merely failed is worth a reader's time only when the gate counts it."""
    return severity != "info" or (run.gate.findings is not None and not run.passed)


def _fixes(snapshot: PlanSnapshot, unmet: list["RunReport"]) -> Iterator[Fix]:
    from planbound.analysis.widening import trace_fixes  # The server starts without the inference behind it.

    return trace_fixes(snapshot, unmet)


RULE = Rule(
    "trace-failed",
    "Traces",
    "error",
    "A recorded run fails or is unproven beyond what the plan's `gate` allows, or one that is marked `expect fail` "
    "does not fail.",
    Example('allow read:README.md\ntrace "run.effects"\n', others=(("run.effects", "read:README.md\nexec:make\n"),)),
    'allow read:README.md\nallow exec:make\ntrace "run.effects"\n',
    _check,
)
