"""The contract rules, over the calls of an agent's own recording, which has no operation ids and no write events."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from planbound.algebra import globs
from planbound.base.text import quoted
from planbound.runs.event_rules import not_allowed, too_many_attempts, violation
from planbound.runs.run import Call, Finding, Outcome, Run

_FAILURES = {Outcome.FAILED: "failed", Outcome.REFUSED: "was refused", Outcome.NOT_FOUND: "found no such file"}
_CHANGES = ("write", "delete")


def call_findings(
    run: Run, attempts: int | None, only_tools: Collection[str] | None, once: Collection[str], fails_when: Sequence[str]
) -> Iterator[Finding]:
    calls = {index: call for call in run.calls for index in (call.event_index, call.result_index)}
    open_calls: dict[int, Call] = {}
    open_ids: dict[str, int] = {}  # Every id so far, with the number of its calls that await a result.
    failures: Counter[str] = Counter()
    completed: dict[str, Call] = {}
    for index, event in enumerate(run.events):
        call = calls.get(index)
        if call is None:
            if event.call_id in open_ids:
                yield violation("AGC007", index, event, f"call {quoted(event.call_id)} already has a result")
            else:
                message = f"no earlier call has this result's id, {quoted(event.call_id)}"
                yield violation("AGC001", index, event, message)
        elif event.kind == "call":
            if only_tools is not None and call.tool not in only_tools:
                yield violation("AGC012", index, event, not_allowed(call.tool))
            if open_ids.get(call.id):
                message = f"the id {quoted(call.id)} belongs to an earlier call that has no result yet"
                yield violation("AGC006", index, event, message)
            if attempts is not None and (attempt := failures[call.fingerprint] + 1) > attempts:
                yield violation("AGC003", index, event, too_many_attempts(_named(call), attempt, attempts))
            open_ids[call.id] = open_ids.get(call.id, 0) + 1
            open_calls[index] = call
        else:
            open_ids[call.id] -= 1
            del open_calls[call.event_index]
            if call_failed(call, fails_when):
                failures[call.fingerprint] += 1
                yield violation("AGC009", index, event, f"{_named(call)} {_FAILURES.get(call.outcome, 'failed')}")
                continue
            failures.pop(call.fingerprint, None)
            # After a change, trying the same thing again is progress and not a loop.
            if failures and (call.tool in once or _changes_files(call)):
                failures.clear()
            if call.tool in once and (first := completed.setdefault(call.fingerprint, call)) is not call:
                yield violation("AGC004", index, event, succeeded_again(call, first))
    for index, call in open_calls.items():
        yield violation("AGC002", index, run.events[index], f"{_named(call)} has no result")


def call_failed(call: Call, fails_when: Sequence[str]) -> bool:
    """Whether the call is known to have failed. In the globs of `fails_when`, only `*` is special."""
    if call.outcome is Outcome.UNKNOWN and call.result_text is not None:
        return any(globs.matches(tuple(glob.split("*")), call.result_text) for glob in fails_when)
    return call.outcome in _FAILURES


def succeeded_again(call: Call, first: Call) -> str:
    return f"{_named(call)} may succeed only once, and already did as call {quoted(first.id)}"


def _named(call: Call) -> str:
    return quoted(f"{call.tool} {call.summary}".rstrip())


def _changes_files(call: Call) -> bool:
    action = call.action
    return any(need.effect.family in _CHANGES for need in action.needs) or any(
        unknown.family in _CHANGES for unknown in action.unknowns
    )
