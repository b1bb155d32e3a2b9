"""Counts over events: in all, for each tool and for each operation. Events are counted as they stand, unpaired."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planbound.runs.run import Event


class Statistics(NamedTuple):
    events: int
    calls: int
    results: int
    writes: int
    successes: int
    failures: int
    unknowns: int

    @property
    def success_rate(self) -> int:
        """A percentage of the results, rounded down; 0 without results."""
        return 100 * self.successes // self.results if self.results else 0

    @property
    def failure_rate(self) -> int:
        return 100 * self.failures // self.results if self.results else 0


class ToolMetrics(NamedTuple):
    tool: str
    calls: int
    results: int
    successes: int
    failures: int
    unknowns: int
    writes: int
    success_rate: int
    risky: bool  # Any failure or write.


class OperationMetrics(NamedTuple):
    operation_id: str
    attempts: int
    successes: int
    failures: int
    unknowns: int
    writes: int
    duplicate_writes: int
    risky: bool  # Any failure, unknown result or duplicate write.


class Metrics(NamedTuple):
    """Tools and operations are in the order of their first events."""

    statistics: Statistics
    tools: tuple[ToolMetrics, ...]
    operations: tuple[OperationMetrics, ...]


def statistics_of(events: Iterable[Event]) -> Statistics:
    total = calls = writes = 0
    results: dict[bool | None, int] = {True: 0, False: 0, None: 0}
    for event in events:
        total += 1
        calls += event.kind == "call"
        writes += event.kind == "write-complete"
        if event.kind == "result":
            results[event.ok] += 1
    return Statistics(total, calls, sum(results.values()), writes, results[True], results[False], results[None])


def metrics_of(events: Sequence[Event]) -> Metrics:
    tools, operations = defaultdict(list), defaultdict(list)
    for event in events:
        if event.tool:
            tools[event.tool].append(event)
        if event.operation_id is not None:
            operations[event.operation_id].append(event)
    return Metrics(
        statistics_of(events),
        tuple(_tool_metrics(tool, statistics_of(members)) for tool, members in tools.items()),
        tuple(_operation_metrics(operation, statistics_of(members)) for operation, members in operations.items()),
    )


def _tool_metrics(tool: str, counts: Statistics) -> ToolMetrics:
    outcomes = counts.successes, counts.failures, counts.unknowns
    risky = bool(counts.failures or counts.writes)
    return ToolMetrics(tool, counts.calls, counts.results, *outcomes, counts.writes, counts.success_rate, risky)


def _operation_metrics(operation: str, counts: Statistics) -> OperationMetrics:
    outcomes = counts.successes, counts.failures, counts.unknowns
    duplicates = max(0, counts.writes - 1)
    risky = bool(counts.failures or counts.unknowns or duplicates)
    return OperationMetrics(operation, counts.calls, *outcomes, counts.writes, duplicates, risky)
