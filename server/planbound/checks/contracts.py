"""The contract rules AGC001 to AGC018: every call is answered once, retried within bounds and committed once."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from planbound.base.errors import InputError
from planbound.checks.call_rules import breach_findings, shape_findings, succeeded_again
from planbound.plans.contract import Contract
from planbound.runs.event_rules import event_findings, violation
from planbound.runs.run import Call, Event, Finding, Outcome, Run
from planbound.runs.trace import Trace

_POLICY = Event("", "", "")  # A fault of the policy belongs to no event.


class Evaluation(NamedTuple):
    """What the contract rules say of a trace."""

    violations: tuple[Finding, ...]
    unreadable: tuple[Finding, ...]  # Records of the file that could not become events.
    attempts: int | None
    only_tools: tuple[str, ...] | None
    policy_source: str | None

    @property
    def passed(self) -> bool:
        """Any finding fails the trace, whatever its severity."""
        return not self.violations and not self.unreadable

    def __bool__(self) -> bool:
        return self.passed

    def to_json(self) -> dict[str, object]:
        keys = ("code", "rule", "event_index", "message", "severity", "line", "call_id")
        return {
            "schema_version": 1,
            "policy_source": self.policy_source,
            "policy": policy_json(self.attempts, self.only_tools),
            "passed": self.passed,
            "violations": [{key: getattr(finding, key) for key in keys} for finding in self.violations],
            "mapping_issues": [
                {"item_index": finding.item_index, "line": finding.line, "message": finding.message}
                for finding in self.unreadable
            ],
        }


def evaluate(
    trace: Trace | Iterable[Event],
    *,
    attempts: int | None = None,
    only_tools: Iterable[str] | None = None,
    source: str | None = None,
) -> Evaluation:
    """Apply the contract rules alone, to each run of the trace.

    `attempts` is the most calls for one operation, the first included. `only_tools` lists the tools that may be
    called. None lifts either limit. `source` says in the report where this policy came from.
    """
    if isinstance(only_tools, str):
        raise InputError(f"`only_tools` is a list of names: write [{only_tools!r}]")
    tools = None if only_tools is None else tuple(dict.fromkeys(only_tools))
    runs = (trace if isinstance(trace, Trace) else Trace(trace)).runs
    violations = []
    if source == "":
        violations.append(violation("AGC017", -1, _POLICY, "the policy's source is empty; name it, or leave it out"))
    if attempts is not None and attempts < 0:
        violations.append(violation("AGC015", -1, _POLICY, f"`attempts` cannot be negative, but is {attempts}"))
    offset = 0
    for run in runs:
        findings = contract_findings(run, attempts=attempts, only_tools=tools, once=(), fails_when=())
        violations += (finding._replace(event_index=offset + (finding.event_index or 0)) for finding in findings)
        offset += len(run.events)
    unreadable = tuple(problem for run in runs for problem in run.problems)
    return Evaluation(tuple(violations), unreadable, attempts, tools, source)


def contract_findings(
    run: Run,
    *,
    attempts: int | None,
    only_tools: Sequence[str] | None,
    once: Collection[str],
    fails_when: Sequence[str],
) -> list[Finding]:
    """The findings of one run under a plan's policy, in report order. `run.problems` are not among them."""
    tools = None if only_tools is None else frozenset(only_tools)
    if not run.annotated:
        contract = Contract({}, frozenset(once), tuple(fails_when), None if tools is None else tuple(tools), attempts)
        found = (*breach_findings(run, contract), *shape_findings(run, contract.fails_when))
        return sorted(found, key=lambda finding: (finding.code == "AGC002", finding.event_index))
    findings = list(event_findings(run.events, attempts, tools))
    reported = {run.events[finding.event_index or 0].operation_id for finding in findings if finding.code == "AGC004"}
    return [*findings, *_repeated_successes(run, once, reported)]


def event_findings_under(run: Run, contract: Contract) -> list[tuple[Finding, Call | None]]:
    """What the monitor does not say of a run: its shape, and all about annotated events. Each comes with its call."""
    if run.annotated:
        tools, once = contract.only_tools, contract.once
        findings = contract_findings(run, attempts=contract.attempts, only_tools=tools, once=once, fails_when=())
    else:
        findings = list(shape_findings(run, contract.fails_when))
    calls = {index: call for call in run.calls for index in (call.event_index, call.result_index)} if findings else {}
    return [(each, None if each.event_index is None else calls.get(each.event_index)) for each in findings]


def policy_json(attempts: int | None, only_tools: Iterable[str] | None) -> dict[str, object]:
    return {
        "max_retries": attempts,
        "tool_allowlist": None if only_tools is None else list(dict.fromkeys(only_tools)),
        "restricted": only_tools is not None,
        "valid": attempts is None or attempts >= 0,
    }


def _repeated_successes(run: Run, once: Collection[str], reported: Collection[str | None]) -> Iterator[Finding]:
    """`once` holds for annotated events too, which need not record their writes."""
    completed: dict[tuple[str, str], Call] = {}
    for call in run.calls:
        if call.tool not in once or call.outcome is not Outcome.OK or call.result_index is None:
            continue
        operation = call.fingerprint if call.operation_id is None else call.operation_id
        first = completed.setdefault((call.tool, operation), call)
        if first is not call and call.operation_id not in reported:
            yield violation("AGC004", call.result_index, run.events[call.result_index], succeeded_again(call, first.id))
