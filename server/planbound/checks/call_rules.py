"""The contract rules, over the calls of an agent's own recording, which has no operation ids and no write events."""

from collections.abc import Iterator

from planbound.base.text import quoted
from planbound.monitor.contract import ContractTracker, has_failed
from planbound.monitor.result_evidence import Endings, ResultEvidence, ending_of, monitored
from planbound.monitor.ruling import Breach
from planbound.plans.contract import Contract
from planbound.runs.event_rules import not_allowed, too_many_attempts, violation
from planbound.runs.run import Call, Finding, Outcome, Run

_FAILURES = {Outcome.REFUSED: "was refused", Outcome.NOT_FOUND: "found no such file"}


def shape_findings(run: Run, fails_when: tuple[str, ...]) -> Iterator[Finding]:
    """Whether each call is answered once, and which failed."""
    calls = {index: call for call in run.calls for index in (call.event_index, call.result_index)}
    open_calls: dict[int, Call] = {}
    open_ids: dict[str, int] = {}  # Every id so far, with the number of its calls that await a result.
    for index, event in enumerate(run.events):
        call = calls.get(index)
        if call is None:
            if event.call_id in open_ids:
                yield violation("AGC007", index, event, f"call {quoted(event.call_id)} already has a result")
            else:
                message = f"no earlier call has this result's id, {quoted(event.call_id)}"
                yield violation("AGC001", index, event, message)
        elif event.kind == "call":
            if open_ids.get(call.id):
                message = f"the id {quoted(call.id)} belongs to an earlier call that has no result yet"
                yield violation("AGC006", index, event, message)
            open_ids[call.id] = open_ids.get(call.id, 0) + 1
            open_calls[index] = call
        else:
            open_ids[call.id] -= 1
            del open_calls[call.event_index]
            if call.outcome is not Outcome.OK and (ending := ending_of(call)) and has_failed(ending, fails_when):
                yield violation("AGC009", index, event, f"{_named(call)} {_FAILURES.get(call.outcome, 'failed')}")
    for index, call in open_calls.items():
        yield violation("AGC002", index, run.events[index], f"{_named(call)} has no result")


def breach_findings(run: Run, contract: Contract) -> Iterator[Finding]:
    """The contract lines alone, for a run that is checked without a plan."""
    tracker = ContractTracker(contract)
    endings = Endings(tracker)
    for call in (call for call in run.calls if call.event_index < len(run.events)):
        endings.pass_on(call)
        attempt, evidence = monitored(call), ResultEvidence(call)
        for objection in tracker.objections(attempt, evidence):
            if not (evidence.was_refused and objection.breach.line.startswith("once ")):
                yield breach_finding(run, call, objection.breach)
        tracker.start(tracker.track(attempt), evidence)
        endings.expect(call, attempt)


def breach_finding(run: Run, call: Call, breach: Breach) -> Finding:
    index = call.event_index
    if breach.line == "only-tools":
        return violation("AGC012", index, run.events[index], not_allowed(call.tool))
    if breach.line == "attempts":
        message = too_many_attempts(_named(call), breach.attempt, breach.attempts)
        return violation("AGC003", index, run.events[index], message)
    index = index if call.result_index is None else call.result_index
    return violation("AGC004", index, run.events[index], succeeded_again(call, breach.earlier_call))


def succeeded_again(call: Call, first: str) -> str:
    return f"{_named(call)} may succeed only once, and already did" + f" as call {quoted(first)}" * bool(first)


def _named(call: Call) -> str:
    return quoted(f"{call.tool} {call.summary}".rstrip())
