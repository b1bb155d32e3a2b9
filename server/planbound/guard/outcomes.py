"""Learning from an agent's own recording what became of the calls that the hook let through."""

import json
import os
import time
from contextlib import suppress
from functools import partial
from typing import Protocol

from planbound.algebra.network import DataClass
from planbound.algebra.recharge import PastCall
from planbound.algebra.records import Reason, Verdict
from planbound.base import limits
from planbound.guard.hooked_run import HookedRun
from planbound.guard.run_state import OpenCall, RunState
from planbound.hosts.host import HookProtocol
from planbound.monitor.ruling import Ruling

_SPENT = (Reason.CALL_BUDGET_EXHAUSTED, Reason.BYTE_BUDGET_EXHAUSTED, Reason.TOTAL_EXHAUSTED)
_SECONDS_BETWEEN_LOOKS = 0.02


class Learner(Protocol):
    state: RunState

    def record_outcome(self, call: OpenCall, outcome: str) -> None: ...


def end_of(recording: str) -> int:
    try:
        return os.path.getsize(recording)
    except (OSError, ValueError):
        return 0


def wait_for_outcomes(run: HookedRun, protocol: HookProtocol, rulings: list[Ruling]) -> bool:
    """Whether anything was learnt of the calls that these rulings may rest on. Each is waited for only once.

    An agent writes its recording a moment late, often after it has begun its next call.
    """
    objections = [ruling for ruling in rulings if ruling.status]
    awaited = {
        call.sequence
        for call in (run.state.open_calls if objections else ())
        if call.recording and call.decision != "deny" and call.sequence > run.state.last_awaited
        if any(map(partial(_may_rest_on, run.past(call)), objections))
    }
    if not awaited:
        return False
    run.state.last_awaited = max(awaited)
    left, deadline = awaited, time.monotonic() + limits.OUTCOME_SECONDS
    while left and time.monotonic() < deadline:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        learn_outcomes(run, protocol)
        left = awaited.intersection(call.sequence for call in run.state.open_calls)
    return left != awaited


def _may_rest_on(earlier: PastCall, ruling: Ruling) -> bool:
    details = earlier.record.details or {}
    if ruling.breach:
        return ruling.breach.line != "only-tools"
    if ruling.reason in _SPENT:
        return any(receipt.verdict is Verdict.ALLOW for receipt in earlier.receipts)
    if ruling.effect and ruling.effect.family == "net":
        return bool(details["reads"][1] != str(DataClass.PUBLIC))
    return ruling.is_final and bool(details["ceiling_draws"])


def learn_outcomes(run: Learner, protocol: HookProtocol) -> None:
    """Each file is read on from where the last look ended, so a call costs the same however long the run is."""
    for recording in {call.recording for call in run.state.open_calls} - {""}:
        calls = {call.id: call for call in run.state.open_calls if call.recording == recording}
        position, found = min(call.read_to for call in calls.values()), []
        if not os.path.isfile(recording):
            continue
        with suppress(OSError), open(recording, "rb") as file:
            file.seek(position)
            while calls and (line := file.readline(limits.TRACE_LINE_BYTES)).endswith(b"\n"):
                position += len(line)
                for call in [call for call in calls.values() if position > call.read_to and call.id.encode() in line]:
                    with suppress(ValueError, RecursionError):
                        if outcome := protocol.outcome_in(json.loads(line), call.id, call.tool):
                            found.append((calls.pop(call.id), outcome))
        for call, outcome in found:
            run.record_outcome(call, outcome)
        run.state.open_calls = [
            call._replace(read_to=max(position, call.read_to)) if call.recording == recording else call
            for call in run.state.open_calls
        ]
