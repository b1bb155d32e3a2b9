"""`Trace`: a list of events, built by hand or read from a file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from planbound.base.errors import InputError
from planbound.runs.annotated import AnnotatedRun
from planbound.runs.comparison import TraceDiff, diff_of
from planbound.runs.run import Event, Run
from planbound.runs.statistics import Metrics, Statistics, metrics_of, statistics_of

__all__ = ["Event", "Trace"]


class Trace:
    """Events in order. A file with several runs gives one trace; `split` gives one for each run.

    >>> Trace().call("get_stock", "k1").result("get_stock", "k1", ok=True).statistics().successes
    1
    """

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._events: list[Event] = []
        self._frozen: tuple[Event, ...] | None = None
        self._runs: list[Run] | None = None
        self._is_read = False
        self._file: object = None  # An effect file or a receipt log, which says more than its events do.
        for event in events:
            self._add(event)

    @classmethod
    def _of_runs(cls, runs: Sequence[Run], file: object = None) -> Self:
        trace = cls()
        trace._file = file
        trace._events = [event for run in runs for event in run.events]
        trace._runs = list(runs)
        trace._is_read = True
        return trace

    def call(self, tool: str, call_id: str, operation_id: str | None = None) -> Self:
        """Add a call. `call_id` names this attempt, `operation_id` the action that all its attempts share."""
        return self._add(Event("call", tool, call_id, operation_id))

    def result(self, tool: str, call_id: str, operation_id: str | None = None, ok: bool | None = None) -> Self:
        """Add a call's result. With `ok` left out, the outcome is unknown."""
        return self._add(Event("result", tool, call_id, operation_id, ok))

    def write_complete(self, tool: str, call_id: str, operation_id: str | None = None) -> Self:
        """Add that a call's side effect has been committed."""
        return self._add(Event("write-complete", tool, call_id, operation_id))

    @property
    def events(self) -> tuple[Event, ...]:
        if self._frozen is None:
            self._frozen = tuple(self._events)
        return self._frozen

    @property
    def runs(self) -> list[Run]:
        """What a plan is checked against. A built trace is one run, in which each call needs `tool:NAME`."""
        if self._runs is None:
            built = AnnotatedRun("", "events")
            for event in self._events:
                built.add(event)
            self._runs = [built.run]
        return list(self._runs)

    def split(self) -> list["Trace"]:
        return [Trace._of_runs([run], self._file) for run in self.runs]

    def statistics(self) -> Statistics:
        return statistics_of(self._events)

    def metrics(self) -> Metrics:
        return metrics_of(self._events)

    def select(
        self,
        *,
        kind: str | None = None,
        tool: str | None = None,
        call_id: str | None = None,
        operation_id: str | None = None,
    ) -> list[Event]:
        """The events that have all the given values."""
        wanted = [
            (field, value) for field, value in enumerate((kind, tool, call_id, operation_id)) if value is not None
        ]
        return [event for event in self._events if all(event[field] == value for field, value in wanted)]

    def window(self, start: int, stop: int) -> list[Event]:
        """The events from `start` up to but not including `stop`, both clamped to the trace."""
        return self._events[max(0, start) : max(0, stop)]

    def call_ids(self) -> list[str]:
        return list(dict.fromkeys(event.call_id for event in self._events))

    def operation_ids(self) -> list[str]:
        return list(dict.fromkeys(event.operation_id for event in self._events if event.operation_id is not None))

    def pairs(self) -> list[tuple[Event, Event | None]]:
        """Each call with the first later result that has its id."""
        return [pair for run in self.runs for pair in _pairs(run)]

    def unresolved_calls(self) -> list[Event]:
        """The calls that no result answers."""
        return [call for run in self.runs for call in _unresolved(run)]

    def successful_calls(self) -> list[Event]:
        """The calls that a successful result answers."""
        return [call for run in self.runs for call in _successful(run)]

    def diff(self, actual: "Trace") -> TraceDiff:
        """How `actual` departs from this trace."""
        return diff_of(self.runs, actual.runs)

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events)

    def __len__(self) -> int:
        return len(self._events)

    def __repr__(self) -> str:
        return f"<Trace of {len(self._events)} events>"

    def _add(self, event: Event) -> Self:
        if self._is_read:
            raise InputError("a trace that was read from a file cannot grow; build on `Trace(trace.events)`")
        if not isinstance(event, Event) or not all(isinstance(text, str) for text in event[:3]):
            raise InputError(f"an event is an `Event` whose kind, tool and call id are strings, not {event!r}")
        if not isinstance(event.operation_id, str | None) or not isinstance(event.ok, bool | None):
            raise InputError(
                f"`operation_id` is a string or None, and `ok` is True, False or None, unlike in {event!r}"
            )
        self._events.append(event)
        self._frozen = self._runs = None
        return self


def _pairs(run: Run) -> list[tuple[Event, Event | None]]:
    if not run.annotated:
        answers = (None if call.result_index is None else run.events[call.result_index] for call in run.calls)
        return [(run.events[call.event_index], answer) for call, answer in zip(run.calls, answers, strict=True)]
    pairs = []
    next_result: dict[str, Event] = {}
    for event in reversed(run.events):
        if event.kind == "result":
            next_result[event.call_id] = event
        elif event.kind == "call":
            pairs.append((event, next_result.get(event.call_id)))
    return pairs[::-1]


def _unresolved(run: Run) -> list[Event]:
    answered = {event.call_id for event in run.events if event.kind == "result"} if run.annotated else set()
    return [call for call, result in _pairs(run) if result is None and call.call_id not in answered]


def _successful(run: Run) -> list[Event]:
    if not run.annotated:
        return [call for call, result in _pairs(run) if result and result.ok]
    succeeded: dict[str, bool] = {}  # Since the id's last call.
    for event in run.events:
        if event.kind == "call" or (event.kind == "result" and event.ok and event.call_id in succeeded):
            succeeded[event.call_id] = event.kind == "result"
    return [event for event in run.events if event.kind == "call" and succeeded[event.call_id]]
