"""Learning from an agent's own recording what became of the calls that the hook let through."""

import json
import os
from contextlib import suppress
from typing import Protocol

from planbound.base import limits
from planbound.guard.run_state import OpenCall, RunState
from planbound.hosts.host import HookProtocol


class Learner(Protocol):
    state: RunState

    def record_outcome(self, call: OpenCall, outcome: str) -> None: ...


def end_of(recording: str) -> int:
    try:
        return os.path.getsize(recording)
    except (OSError, ValueError):
        return 0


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
