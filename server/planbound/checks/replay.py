"""Walking through a trace one event at a time. Nothing is run again: a replay only moves a position."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from planbound.base.errors import InputError
from planbound.checks.contracts import Evaluation, evaluate
from planbound.runs.run import Event, Run
from planbound.runs.trace import Trace


class ReplayStep(NamedTuple):
    event_index: int
    event: Event
    remaining: int
    state: str


class Checkpoint(NamedTuple):
    position: int
    state: str
    reason: str | None


class Replay:
    """A position in a trace, as the trace stood when the replay was made."""

    def __init__(self, trace: Trace | Iterable[Event]) -> None:
        trace = trace if isinstance(trace, Trace) else Trace(trace)
        self._events = trace.events
        self._runs = trace.runs
        self._position = 0
        self._reason: str | None = None

    @property
    def position(self) -> int:
        """How many events have been consumed."""
        return self._position

    @property
    def remaining(self) -> int:
        return len(self._events) - self._position

    @property
    def reason(self) -> str | None:
        """Why the replay is halted, if it is."""
        return self._reason

    @property
    def state(self) -> str:
        """`before-start`, `running`, `finished` or `halted`."""
        if self._reason is not None:
            return "halted"
        return "finished" if not self.remaining else "running" if self._position else "before-start"

    def step(self) -> ReplayStep | None:
        """Consume one event. None once finished or halted."""
        if self._reason is not None or not self.remaining:
            return None
        self._position += 1
        return ReplayStep(self._position - 1, self._events[self._position - 1], self.remaining, self.state)

    def __iter__(self) -> Iterator[ReplayStep]:
        return iter(self.step, None)

    def pause(self, reason: str = "") -> None:
        self._reason = reason

    def resume(self) -> None:
        self._reason = None

    def seek(self, position: int) -> None:
        """Move, and resume. Raises `InputError`, and changes nothing, outside the trace."""
        if not 0 <= position <= len(self._events):
            raise InputError(f"position {position} is outside this trace, which runs from 0 to {len(self._events)}")
        self._position, self._reason = position, None

    def skip(self, count: int) -> None:
        """Move by `count` events, no further than the trace's ends, and resume."""
        self.seek(min(max(self._position + count, 0), len(self._events)))

    def reset(self) -> None:
        self.seek(0)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self._position, self.state, self._reason)

    def restore(self, checkpoint: Checkpoint) -> None:
        self.seek(checkpoint.position)
        self._reason = checkpoint.reason

    def check(self, *, attempts: int | None = None) -> Evaluation:
        """The contract rules on the events consumed so far. A call that is still open is `missing-result`."""
        runs: list[Run] = []
        left = self._position
        for run in self._runs:
            runs.append(replace(run, events=run.events[:left], problems=[]))
            left = max(0, left - len(run.events))
        return evaluate(Trace._of_runs(runs), attempts=attempts)
