"""A recorded run, reduced once to compact calls that do not depend on any plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from planbound.actions.action import Action, Need
from planbound.actions.output import SearchOutput
from planbound.actions.places import Places


class Outcome(StrEnum):
    OK = "ok"
    FAILED = "failed"  # It ran, and reported a failure.
    REFUSED = "refused"  # The host never ran it.
    NOT_FOUND = "not-found"  # A file tool found no such file.
    UNKNOWN = "unknown"  # Answered, in a format that records no outcome.
    PENDING = "pending"  # No result was recorded.


class Event(NamedTuple):
    """One step of a trace: a call, its result, or a write that it completed."""

    kind: str  # call, result or write-complete
    tool: str
    call_id: str  # Names one attempt.
    operation_id: str | None = None  # Names the logical action that attempts share.
    ok: bool | None = None  # Read on results only.
    path: str = ""
    line: int | None = None  # From 1.


@dataclass(slots=True)
class Call:
    id: str
    tool: str
    path: str  # The file that holds it: a sub-agent may have its own.
    line: int  # From 1.
    event_index: int
    action: Action
    summary: str  # One short line for people, with credentials masked.
    fingerprint: str  # Equal for the same tool with the same parsed arguments.
    agent: tuple[str, ...] = ()  # Sub-agent types, outermost first; empty for the main agent.
    time: int | None = None  # Seconds since the run's first record.
    operation_id: str | None = None
    prompts_bypassed: bool = False
    # Not kept for an agent's own tools, whose meaning no `define` line can change.
    arguments: Mapping[str, object] | None = None
    folder: str | None = None  # The working folder, where relative paths in those arguments land.
    outcome: Outcome = Outcome.PENDING
    result_size: int = 0
    result_text: str | None = None  # Kept only with `Outcome.UNKNOWN`, for `fails-when`.
    named_files: tuple[Need, ...] = ()  # Reads of the files that a search's output names.
    result_index: int | None = None  # The event that answers it.
    approved: bool = False  # A person was asked about this very call, and said yes.
    # For conditions and keys. An agent's own tool keeps only the small ones. None when they were not recorded.
    fields: Mapping[str, object] | None = None
    search_output: SearchOutput | None = field(default=None, compare=False)  # None unless a search's is recorded.


class Finding(NamedTuple):
    rule: str
    severity: str  # error, warning or info
    message: str
    path: str = ""
    line: int | None = None  # From 1.
    code: str | None = None  # AGC001 to AGC018, for contract rules.
    event_index: int | None = None
    call_id: str | None = None
    effect: str | None = None
    reason: str | None = None
    item_index: int | None = None  # Of an annotated item that could not become an event.


@dataclass(slots=True)
class Run:
    path: str
    format: str
    name: str  # Tells apart the runs of one file; empty when there is only one.
    places: Places
    calls: list[Call] = field(default_factory=list)
    problems: list[Finding] = field(default_factory=list)  # Unreadable records, and signs of missing calls.
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # Every file that was read, sub-agents' too.
    events: list[Event] = field(default_factory=list)
    # Written to be checked (`events`, `responses-annotated`): ids, operations and outcomes are taken as they stand.
    annotated: bool = False
