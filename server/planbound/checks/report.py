"""What a check says of one run, of one `trace` line, and of a whole plan."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from planbound.algebra.effect import Effect
from planbound.base.masking import mask_credentials
from planbound.base.text import count
from planbound.checks.contracts import policy_json
from planbound.checks.evidence import Evidence, Group
from planbound.monitor.ruling import Ruling
from planbound.plans.plan import Origin, Plan
from planbound.runs.run import Call, Finding, Run
from planbound.syntax.run_statements import Gate

LineKey = tuple[str, str]  # A permit's id, and the text of a grant or of a permitting `ask`.
SEVERITIES = ("error", "warning", "info")
_FINDING_KEYS = ("rule", "code", "severity", "path", "line", "event_index", "call_id", "effect", "reason", "message")
# How a headline counts each rule: one, and several.
_PHRASES = {
    "not-permitted": ("not permitted", "not permitted"),
    "effect-not-permitted": ("not permitted", "not permitted"),
    "expectation-failed": ("not as expected", "not as expected"),
    "unproven": ("unproven", "unproven"),
    "blocked-attempt": ("blocked attempt", "blocked attempts"),
    "unreadable-record": ("unreadable record", "unreadable records"),
    "syntax": ("syntax error", "syntax errors"),
    "audit": ("audit error", "audit errors"),
    "retry-limit": ("attempt too many", "attempts too many"),
    "duplicate-side-effect": ("repeated side effect", "repeated side effects"),
    "tool-not-allowed": ("call of an unlisted tool", "calls of unlisted tools"),
    "missing-result": ("call with no result", "calls with no result"),
    "failed-result": ("failed call", "failed calls"),
}


class Refusal(NamedTuple):
    call: Call
    ruling: Ruling


@dataclass(slots=True)
class Usage:
    """What one run drew on one line."""

    calls: int = 0
    bytes: int = 0
    effects: dict[Effect, tuple[str, int]] = field(default_factory=dict)  # With the first path and line of each.
    totals: dict[str, Decimal] = field(default_factory=dict)  # Of the arguments that the line sums.


@dataclass(slots=True)
class RunReport:
    """The result of one run. Public: `path`, `format`, `name`, `status`, `passed`, `calls`, `notes`, `findings`."""

    path: str
    format: str
    name: str = ""
    run: int = 0  # Its index in the file.
    status: str = "passed"  # passed, unproven or failed
    calls: int = 0
    notes: list[str] = field(default_factory=list)
    expect_fail: bool = False
    evidence: list[Evidence] = field(default_factory=list, repr=False)  # One for each finding.
    usage: dict[LineKey, Usage] = field(default_factory=dict, repr=False)
    maybe_used: set[LineKey] = field(default_factory=set, repr=False)
    # For each grant whose limit was in the way: the calls and bytes that it refused, and the time of the last.
    shortfalls: dict[LineKey, tuple[int, int, int]] = field(default_factory=dict, repr=False)
    refused_totals: dict[LineKey, dict[str, Decimal]] = field(default_factory=dict, repr=False)
    gate: Gate = field(default_factory=Gate, repr=False)
    gate_failures: list[str] = field(default_factory=list, repr=False)
    files: Sequence[str] = field(default=(), repr=False)  # All that was read, sub-agents' too.
    recorded: Run | None = field(default=None, repr=False, compare=False)  # Only where the store keeps it anyway.
    malformed: bool = False  # A typo in a negative test must not satisfy it.

    @property
    def passed(self) -> bool:
        """Whether the scenario is met: the gate lets the run through, or it failed and was meant to."""
        if self.malformed or self.status == "failed":
            return self.expect_fail and not self.malformed
        return not self.expect_fail and not self.gate_failures

    @property
    def verdict(self) -> str:
        """The status as the scenario sees it: a negative test that holds has passed."""
        if self.expect_fail:
            return "passed" if self.passed else "failed"
        return self.status

    @property
    def findings(self) -> list[Finding]:
        return [each.finding for each in self.evidence]

    @property
    def refusals(self) -> list[Refusal]:
        """Each effect that is not permitted, in order."""
        refused = (each for each in self.evidence if each.rule in ("not-permitted", "effect-not-permitted"))
        return [Refusal(each.call, each.ruling) for each in refused if each.call and each.ruling]

    def __bool__(self) -> bool:
        return self.passed

    def groups(self) -> list[Group]:
        """Errors first, then in the order of their first findings."""
        groups: dict[object, list[Evidence]] = {}
        for each in self.evidence:
            groups.setdefault((each.rule, each.severity, each.likeness), []).append(each)
        return sorted(map(Group, groups.values()), key=lambda group: SEVERITIES.index(group.members[0].severity))

    def headline(self) -> str:
        return _headline([self])


@dataclass(slots=True)
class ScenarioReport:
    """One `trace` line, or the files that were given in place of the plan's own."""

    line: int | None  # From 1.
    pattern: str
    files: list[str] = field(default_factory=list)  # A sub-agent's file is part of its parent's, and not listed.
    reports: list[RunReport] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    required: bool = False
    tags: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        """passed, unproven, failed, error (a file cannot be read) or empty (no file, and the line is optional)."""
        if self.errors:
            return "error"
        if not self.reports:
            return "failed" if self.required else "empty"
        return _status(self.reports)

    @property
    def passed(self) -> bool:
        return not self.errors and bool(self.reports) and all(report.passed for report in self.reports)

    def headline(self) -> str:
        if not self.reports and not self.errors:
            return "Failed: no file matches" if self.required else "No file matches"
        unread = f"{count(len(self.errors), 'file')} could not be read"
        if not self.reports:
            return f"Not checked: {unread}"
        return f"Incomplete: {unread}. {_headline(self.reports)}" if self.errors else _headline(self.reports)


@dataclass(slots=True, repr=False)
class SuiteReport:
    """The result of a check. `status`, `passed`, `traces` and `to_json` are public."""

    plan: Plan
    scenarios: list[ScenarioReport]
    selection: str = "the plan has no `trace` line"  # Why there are no scenarios, if there are none.

    @property
    def traces(self) -> list[RunReport]:
        return [report for scenario in self.scenarios for report in scenario.reports]

    @property
    def errors(self) -> list[str]:
        """Why the check is not complete. Checking nothing is never a pass."""
        if not self.scenarios:
            return [f"nothing was checked: {self.selection}"]
        if all(scenario.status == "empty" for scenario in self.scenarios):
            patterns = ", ".join(f"`{scenario.pattern}`" for scenario in self.scenarios)
            return [f"nothing was checked: no file matches {patterns}"]
        return list(dict.fromkeys(error for scenario in self.scenarios for error in scenario.errors))

    @property
    def status(self) -> str:
        """passed, unproven, failed, or error when something could not be checked."""
        statuses = {scenario.status for scenario in self.scenarios}
        return "error" if self.errors else next((word for word in ("failed", "unproven") if word in statuses), "passed")

    @property
    def passed(self) -> bool:
        return not self.errors and all(each.passed or each.status == "empty" for each in self.scenarios)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<SuiteReport: {'; '.join(scenario.headline() for scenario in self.scenarios) or self.status}>"

    def summary(self) -> dict[str, Any]:
        traces = self.traces
        unchecked = sum(len(each.errors) or (each.required and not each.reports) for each in self.scenarios)
        passed = sum(report.passed for report in traces)
        rules = Counter((finding.code, finding.rule) for report in traces for finding in report.findings)
        return {
            "scenario_count": len(traces) + unchecked,
            "passed_count": passed,
            "failed_count": len(traces) + unchecked - passed,
            "violation_count": rules.total(),
            "rules": [{"code": code, "rule": rule, "count": total} for (code, rule), total in rules.items()],
        }

    def to_json(self) -> dict[str, Any]:
        contract, grants = self.plan.contract, _grant_lines(self.plan)
        return {
            "schema_version": 1,
            "status": self.status,
            **({"message": "\n".join(errors)} if (errors := self.errors) else {}),
            "policy_source": self.plan.path,
            "policy": policy_json(contract.attempts, contract.only_tools),
            "summary": self.summary(),
            "scenarios": [_scenario_json(scenario) for scenario in self.scenarios],
            "traces": [_run_json(report, each.line, grants) for each in self.scenarios for report in each.reports],
        }


def _status(reports: Sequence[RunReport]) -> str:
    if any(report.verdict == "failed" for report in reports):
        return "failed"
    return "unproven" if any(report.verdict == "unproven" for report in reports) else "passed"


def _headline(reports: Sequence[RunReport]) -> str:
    status, size = _status(reports), count(sum(report.calls for report in reports), "call")
    size = size if len(reports) == 1 else f"{count(len(reports), 'run')}, {size}"
    if surprises := sum(report.expect_fail and report.status != "failed" for report in reports):
        subject = "it" if len(reports) == 1 else count(surprises, "run")
        return f"Failed: {subject} should fail, and did not ({size})"
    word = "Failed as expected" if status != "failed" and reports[0].expect_fail else status.capitalize()
    if status == "unproven" and all(report.passed for report in reports):
        word = "Unproven, as the gate allows"
    tally = _tally(
        finding
        for report in reports
        for finding in report.evidence
        if finding.severity != "info" or (report.gate.findings is not None and report.status == "failed")
    )
    return f"{word}: {tally} ({size})" if tally else f"{word} ({size})"


def _tally(findings: Iterable[Evidence]) -> str:
    totals = Counter((finding.severity, finding.rule) for finding in findings)
    phrases: Counter[tuple[str, str]] = Counter()
    for (severity, rule), total in sorted(totals.items(), key=lambda item: (SEVERITIES.index(item[0][0]), -item[1])):
        phrases[_PHRASES.get(rule, (f"contract {severity}", f"contract {severity}s"))] += total
    return ", ".join(f"{total:,} {phrase[total > 1]}" for phrase, total in phrases.items())


def _grant_lines(plan: Plan) -> list[tuple[int, str, str, LineKey]]:
    return sorted(
        (origin.line, mask_credentials(grant.effect.text), "/".join(chain), (permit.id, grant.text))
        for chain, permit in plan.permit.family().items()
        for grant in permit.grants
        if (origin := plan.origin(permit, grant.text))
    )


def _scenario_json(scenario: ScenarioReport) -> dict[str, object]:
    keys = ("line", "pattern", "required", "status", "passed", "files", "errors")
    return {key: getattr(scenario, key) for key in keys} | {"tags": [*scenario.tags], "headline": scenario.headline()}


def _run_json(report: RunReport, line: int | None, grants: list[tuple[int, str, str, LineKey]]) -> dict[str, object]:
    keys = ("path", "format", "run", "name", "status", "expect_fail", "passed", "calls", "notes")
    unused = Usage()
    return {
        **{key: getattr(report, key) for key in keys},
        "trace_line": line,
        "headline": report.headline(),
        "gate": {**report.gate._asdict(), "failures": report.gate_failures},
        "findings": [_finding_json(each.finding, each.origin) for each in report.evidence],
        "grants": [
            {"line": number, "effect": effect, "agent": agent, "calls": used.calls, "bytes": used.bytes}
            for number, effect, agent, key in grants
            for used in (report.usage.get(key, unused),)
        ],
    }


def _finding_json(finding: Finding, origin: Origin | None) -> dict[str, object]:
    plan_path, plan_line = origin or (None, None)
    return {key: getattr(finding, key) for key in _FINDING_KEYS} | {"plan_path": plan_path, "plan_line": plan_line}
