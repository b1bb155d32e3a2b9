"""What a person must be told about an inferred plan: where it is wide, and why a trace still fails."""

from collections.abc import Iterable, Iterator

from planbound.algebra.budget import Grant
from planbound.algebra.effect import Effect
from planbound.analysis.hazards import runs_arbitrary_code, too_broad
from planbound.analysis.inference.commands import least_scope, script_kind
from planbound.analysis.inference.scopes import can_be_written, generalize
from planbound.base.text import count, shown
from planbound.checks.evidence import Evidence
from planbound.checks.report import RunReport
from planbound.monitor.ruling import Status

_MOST_CAUSES = 3


def wide_grants(grants: Iterable[Grant]) -> Iterator[str]:
    for scope in (grant.effect for grant in grants):
        if phrase := too_broad(scope):
            yield f"`{shown(scope)}` is {phrase}, because a call reached that far; narrow or remove it"
        elif runs_arbitrary_code(scope) or script_kind(scope) == "input":
            yield f"`{shown(scope)}` runs any code, and nothing narrower covers the call; prefer an `ask` line"


def withheld_grants(asks: Iterable[Effect]) -> Iterator[str]:
    for scope in dict.fromkeys(asks):
        why = "it holds credentials" if scope.family == "read" else "its arguments may be any code"
        yield f"`{shown(scope)}` is asked for and not granted, because {why}"


def causes_of_failure(reports: Iterable[RunReport], *, cured: bool = False) -> Iterator[str]:
    """Why runs do not pass. With `cured`, the missing lines are taken to be added."""
    for report in reports:
        if report.status == "unproven" and not report.passed:
            yield _why_unproven(report)
        if report.status != "failed":
            continue
        left = [group for group in report.groups() if not (cured and _is_curable(group.members[0]))]
        # Only a gate stricter than the default is failed by less than an error.
        has_errors = any(finding.severity == "error" for finding in report.findings)
        causes = [group for group in left if group.finding.severity == "error" or not has_errors]
        for group in causes[:_MOST_CAUSES]:
            finding = group.finding
            place = (finding.path or report.path) + (f":{finding.line}" if finding.line else "")
            more = f" (and {group.count - 1:,} more)" * (group.count > 1)
            reason = _why_unwritten(group.members[0])
            yield f"{place} still fails, and no grant can cure it: {finding.message}{reason}{more} [{finding.rule}]"
        if rest := causes[_MOST_CAUSES:]:
            yield f"{report.path} fails for {count(len(rest), 'more reason')}; `planbound trace` lists them"


def _why_unproven(report: RunReport) -> str:
    warnings = [each for each in report.evidence if each.finding.severity == "warning"]
    first = min(warnings, key=lambda each: each.rule != "unproven")
    if first.ruling and first.ruling.status is Status.REFUSED:
        advice = "only a call that is known to have run gets a line"
    else:
        advice = "no grant can prove it, and a `gate unproven N` line accepts N such findings"
    return f"{report.path} is unproven: {first.finding.message}; {advice}"


def _is_curable(evidence: Evidence) -> bool:
    ruling = evidence.ruling
    is_refusal = evidence.finding.rule in ("not-permitted", "effect-not-permitted")
    return is_refusal and ruling is not None and ruling.restriction is None and not _why_unwritten(evidence)


def _why_unwritten(evidence: Evidence) -> str:
    ruling = evidence.ruling
    effect = least_scope(ruling.effect, ruling.view) if ruling and ruling.effect else None
    if effect is None or all(map(can_be_written, generalize((effect,)))):
        return ""
    return ", and its exact grant would hold a credential or be too long for a line"
