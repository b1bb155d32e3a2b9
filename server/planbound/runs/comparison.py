"""Comparing two traces call by call, aligned so that one inserted call is one difference."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from planbound.runs.alignment import common_pairs
from planbound.runs.run import Call, Event, Run

_FIELDS = ("kind", "tool", "operation_id", "arguments", "outcome", "writes", "agent")


class Difference(NamedTuple):
    status: str  # match, changed, added (only in the actual trace) or removed (only in the expected one)
    expected: Event | None
    actual: Event | None
    fields: tuple[str, ...] = ()  # What changed.


class TraceDiff(NamedTuple):
    """One entry for each call, with its result and writes, and for each event that belongs to no call."""

    entries: tuple[Difference, ...]

    @property
    def differences(self) -> tuple[Difference, ...]:
        return tuple(entry for entry in self.entries if entry.status != "match")

    @property
    def distance(self) -> int:
        return len(self.differences)


class Step(NamedTuple):
    position: int  # Among the events of its run.
    event: Event
    call: Call | None
    values: tuple[Hashable, ...]  # One for each of `_FIELDS`. Call ids differ from run to run, so they are left out.


def diff_of(expected: Sequence[Run], actual: Sequence[Run]) -> TraceDiff:
    return TraceDiff(tuple(difference_of(*pair) for pair in aligned(steps_of(expected), steps_of(actual))))


def difference_of(expected: Step | None, actual: Step | None) -> Difference:
    if expected is None or actual is None:
        status = "added" if expected is None else "removed"
        return Difference(status, expected.event if expected else None, actual.event if actual else None)
    if expected.values == actual.values:
        return Difference("match", expected.event, actual.event)
    fields = (name for name, old, new in zip(_FIELDS, expected.values, actual.values, strict=True) if old != new)
    return Difference("changed", expected.event, actual.event, tuple(fields))


def steps_of(runs: Sequence[Run]) -> list[Step]:
    return [step for run in runs for step in _steps(run)]


def aligned(expected: list[Step], actual: list[Step], width: int = len(_FIELDS)) -> Iterator["_Pair"]:
    """Equal steps pair first; between those, steps of the same tool; between those, whatever is left, in order."""
    if not (width and expected and actual) or len(expected) == len(actual) == 1:
        yield from zip_longest(expected, actual)
        return
    pairs = common_pairs([step.values[:width] for step in expected], [step.values[:width] for step in actual])
    narrower = 2 if width > 2 else 0
    left = right = 0
    for x, y in pairs:
        if x > left or y > right:
            yield from aligned(expected[left:x], actual[right:y], narrower)
        yield expected[x], actual[y]
        left, right = x + 1, y + 1
    yield from aligned(expected[left:], actual[right:], narrower)


_Pair = tuple[Step | None, Step | None]


def _steps(run: Run) -> Iterator[Step]:
    calls = {call.event_index: call for call in run.calls}
    owners = {(call.id, call.tool, call.operation_id): call for call in reversed(run.calls)}
    folded = set()
    writes: Counter[int] = Counter()
    for call in run.calls:
        if call.result_index is not None:
            asked, answer = run.events[call.event_index], run.events[call.result_index]
            if (asked.tool, asked.operation_id) == (answer.tool, answer.operation_id):
                folded.add(call.result_index)
    for index, event in enumerate(run.events):
        if event.kind == "write-complete" and (owner := owners.get((event.call_id, event.tool, event.operation_id))):
            writes[owner.event_index] += 1
            folded.add(index)
    for index, event in enumerate(run.events):
        if found := calls.get(index):
            arguments = found.fingerprint if found.arguments or not run.annotated else None
            values = found.operation_id, arguments, found.outcome, writes[index], found.agent
            yield Step(index, event, found, (event.kind, event.tool, *values))
        elif index not in folded:
            yield Step(index, event, None, (event.kind, event.tool, event.operation_id, None, event.ok, 0, ()))
