"""Builds a run from the calls and results that a reader finds, and keeps none of their large text."""

import heapq
from collections import deque
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from planbound.actions.argument_values import compact
from planbound.actions.identity import identity_of
from planbound.actions.named_files import files_named_in
from planbound.actions.output import SearchOutput, after_output
from planbound.actions.path_text import path_of_uri
from planbound.actions.places import Places, places_for
from planbound.actions.tools import Fields, ToolTable, summary_of
from planbound.base import limits
from planbound.base.text import count, quoted
from planbound.runs.recorded_values import parsed_arguments, seconds_of, text_id
from planbound.runs.records import Broken
from planbound.runs.refusals import is_refusal
from planbound.runs.run import Call, Event, Finding, Outcome, Run

_OK_OF_OUTCOME = {Outcome.OK: True, Outcome.UNKNOWN: None}  # Every other answer is a failure.

# Its moment, its kind, the id, the call (None for a result that answers none), the file and the line.
_Step = tuple[float, str, str, Call | None, str, int]


class Mention(NamedTuple):
    """A call as some other record names it. Either part may be empty."""

    id: str
    tool: str


class _LazyCall(Call):
    """Masking costs as much as parsing the record, so it waits until somebody asks for the summary."""

    __slots__ = ("subject",)
    subject: Fields | str  # As much of the arguments as the summary needs, and then the summary.

    @property
    def summary(self) -> str:
        if not isinstance(self.subject, str):
            self.subject = summary_of(self.subject, self.action.credentials)
        return self.subject

    @summary.setter
    def summary(self, text: str) -> None:
        self.subject = text


class Recorder:
    """A reader sets `folder`, `agent` and `prompts_bypassed` as it goes; each call takes their current values."""

    def __init__(self, path: str, format_name: str, root: str | None, tools: ToolTable, name: str = "") -> None:
        self.tools = tools
        self.run = Run(path, format_name, name, places_for(root), files=[path])
        self.path = path
        self.folder: str | None = None
        self.agent: tuple[str, ...] = ()
        self.prompts_bypassed = False
        self._root = root
        self._placed = False
        self._start: float | None = None
        self._moment = float("-inf")
        self._steps: list[list[_Step]] = [[]]  # One list a file.
        self._open: dict[str, deque[Call]] = {}
        self._shared_ids: set[str] = set()
        self._odd_arguments: list[tuple[Call, str]] = []
        self._echoes: set[tuple[str, str]] = set()
        self._echoed_ids: set[str] = set()
        self._mentions: list[tuple[list[Mention], Finding]] = []

    def begin_file(self, path: str) -> None:
        self.path = path
        self.run.files.append(path)
        self._steps.append([])
        self._moment = float("-inf")

    def enter(self, folder: object) -> None:
        """Note the working folder. The first one before any call is the run's root."""
        if not isinstance(folder, str) or not folder or folder == self.folder:
            return
        self.folder = path_of_uri(folder)
        if not self._placed and (self._root is None or not self.run.calls):
            self._placed = True
            self.run.places = _places(self.folder, self._root)

    def tick(self, timestamp: object) -> None:
        """Note the time of the current record: ISO 8601, or seconds."""
        if (moment := seconds_of(timestamp)) is not None:
            self._moment = moment
            if self._start is None:
                self._start = moment

    @property
    def has_started(self) -> bool:
        return self._start is not None

    def call(
        self, line: int, call_id: object, tool: object, arguments: object, *, free_text: bool = False
    ) -> Call | None:
        """Add a call. Its arguments are an object or the JSON text of one, unless the tool takes `free_text`."""
        if not isinstance(tool, str) or not tool.strip():
            self.unreadable(line, "it is a tool call with no name")
            return None
        fields, cause = parsed_arguments(arguments, free_text=free_text)
        fingerprint = identity_of(tool, fields if cause is None else arguments)
        identifier = text_id(call_id)
        if self._echoes and (identifier, fingerprint) in self._echoes:
            self._echoes.remove((identifier, fingerprint))
            if identifier not in self._open:
                self._echoed_ids.add(identifier)
            return None
        self._echoed_ids.discard(identifier)
        time = None
        if self._start is not None:
            time = int(max(0, self._moment - self._start))
        call = _LazyCall(
            identifier or f"#{len(self.run.calls) + 1}",
            tool,
            self.path,
            line,
            0,
            self.tools.action_of(tool, fields, self.run.places, self.folder),
            "",
            fingerprint,
            self.agent,
            time,
            None,
            self.prompts_bypassed,
            None if self.tools.is_fixed(tool) else fields,
            self.folder,
        )
        if arguments is not None and cause is None:
            call.fields = compact(fields) if call.arguments is None else fields
        call.subject = self.tools.subject_of(tool, fields)
        if cause is not None:
            self._odd_arguments.append((call, cause))
        if identifier in self._open:
            self._shared_ids.add(identifier)
            self._open[identifier].append(call)
        else:
            self._open[identifier] = deque((call,))
        self.run.calls.append(call)
        self._steps[-1].append((self._moment, "call", call.id, call, self.path, line))
        return call

    def awaiting(self, call_id: object) -> Call | None:
        """The call that a result with this id answers: the oldest that is still open."""
        waiting = self._open.get(text_id(call_id))
        return waiting[0] if waiting else None

    def result(self, line: int, call_id: object, outcome: Outcome, text: str | None = None) -> None:
        identifier = text_id(call_id)
        waiting = self._open.get(identifier)
        if not waiting:
            if identifier not in self._echoed_ids:
                self._steps[-1].append((self._moment, "result", identifier, None, self.path, line))
            return
        call = waiting.popleft()
        if not self.tools.is_fixed(call.tool) and is_refusal(text or "", call.tool, identifier):
            outcome = Outcome.REFUSED
        is_shared = identifier in self._shared_ids
        if is_shared and outcome in (Outcome.REFUSED, Outcome.NOT_FOUND):
            outcome = Outcome.FAILED  # Nothing tells which of the calls with this id never ran.
        if not waiting:
            del self._open[identifier]
            self._shared_ids.discard(identifier)
        call.outcome = outcome
        if outcome is Outcome.UNKNOWN:
            half = limits.RESULT_TEXT_CHARACTERS // 2
            call.result_text = (text or "") if not text or len(text) <= 2 * half else f"{text[:half]}\n{text[-half:]}"
        if outcome not in (Outcome.REFUSED, Outcome.NOT_FOUND):
            self.add_output(call, text)
        if is_shared:
            call.search_output = None  # It may be the other call's.
        self._steps[-1].append((self._moment, "result", call.id, call, self.path, line))

    def add_output(self, call: Call, text: str | None) -> None:
        if (call.action.searches or _may_be_shell(call)) and text is not None:
            call.search_output = call.search_output or SearchOutput(is_bare=self.tools.is_fixed(call.tool))
            call.search_output.add(text)
        if text:
            call.result_size += len(text) if text.isascii() else len(text.encode(errors="surrogatepass"))
            call.named_files += tuple(files_named_in(text, call.action, self.run.places, call.folder))
            call.action = after_output(call.action, text)

    def expect_again(self, calls: list[Call]) -> None:
        """A request repeats the reply before it; these calls, and any results that they hold, then count once."""
        self._echoes = {(call.id, call.fingerprint) for call in calls}

    def pass_over_result(self, call_id: str) -> None:
        """A result with this id may come that answers no open call, and that is no fault."""
        self._echoed_ids.add(call_id)

    def unreadable(self, line: int, cause: str | Broken) -> None:
        self.run.problems.append(unreadable_record(self.path, line, cause))

    def missing(self, line: int | None, sentence: str) -> None:
        """The recording shows that calls were made which it does not hold, so the run is unproven."""
        self.run.problems.append(Finding("unproven", "warning", sentence, self.path, line))

    def unless_read(self, mentions: list[Mention], problem: Finding) -> None:
        """A problem, unless each of these calls is read, before now or after."""
        self._mentions.append((mentions, problem))

    def finish(self) -> Run:
        run = self.run
        run.calls = []
        # A sub-agent's file is woven in by time, since budgets and data classes depend on the order.
        for index, (_, kind, call_id, call, path, line) in enumerate(heapq.merge(*self._steps, key=itemgetter(0))):
            if call is None:
                event = Event(kind, "", call_id, None, None, path, line)
            elif kind == "call":
                call.event_index = index
                run.calls.append(call)
                event = Event(kind, call.tool, call_id, operation_id_of(call), None, path, line)
            else:
                call.result_index = index
                event = Event(kind, call.tool, call_id, operation_id_of(call), succeeded(call), path, line)
            run.events.append(event)
        self._steps = [[]]
        run.problems += (*self._argument_problems(), *self._unread_mentions())
        run.problems.sort(key=lambda problem: (problem.path != run.path, problem.path, problem.line or 0))
        if unknown := sum(call.outcome is Outcome.UNKNOWN for call in run.calls):
            run.notes.append(
                f"no outcome is recorded for {count(unknown, 'result')}; "
                "such a result counts as failed only when a `fails-when` line matches its text"
            )
        return run

    def _unread_mentions(self) -> Iterator[Finding]:
        tools: dict[str, set[str]] = {}
        for call in self.run.calls if self._mentions else ():
            tools.setdefault(call.id, set()).add(call.tool)
        for mentions, problem in self._mentions:
            # A tool's name may have gained a prefix: its namespace, or its server.
            if not all(any(tool.endswith(each.tool) for tool in tools.get(each.id, ())) for each in mentions):
                yield problem

    def _argument_problems(self) -> Iterator[Finding]:
        for call, cause in self._odd_arguments:
            if call.outcome is not Outcome.REFUSED:
                problem = unreadable_record(call.path, call.line, f"the arguments of {quoted(call.tool)} {cause}")
                yield problem._replace(event_index=call.event_index, call_id=call.id)


def unreadable_record(path: str, line: int | None, cause: str | Broken) -> Finding:
    if isinstance(cause, str):
        cause = Broken(cause)
    rule, severity = ("unproven", "warning") if cause.cut_off else ("unreadable-record", "error")
    return Finding(rule, severity, f"a record cannot be read: {cause.cause}", path, line)


def operation_id_of(call: Call) -> str:
    """A recording has no operation ids, so identical calls share one."""
    return f"{call.tool}#{call.fingerprint[:8]}"


def succeeded(call: Call) -> bool | None:
    return _OK_OF_OUTCOME.get(call.outcome, False)


def _may_be_shell(call: Call) -> bool:
    """Whether a `define` line could make a search or a `cd` of some argument."""
    values = call.arguments.values() if call.arguments else ()
    return any(" " in value if isinstance(value, str) else isinstance(value, list | dict) for value in values)


def _places(folder: str, root: str | None) -> Places:
    recorded = places_for(folder)
    if root is None:
        return recorded
    if recorded.home and (root == "~" or root.startswith(("~/", "~\\"))):
        root = recorded.home + root[1:]
    return places_for(recorded.join(folder, path_of_uri(root)), recorded.home)
