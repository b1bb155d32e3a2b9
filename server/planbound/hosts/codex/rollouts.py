"""Codex: session rollouts of every age, and the output of `codex exec --json`."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

from planbound.actions.identity import identity_of
from planbound.base import limits
from planbound.base.text import count
from planbound.hosts.claude_code.sub_agents import report_missing_agents
from planbound.hosts.codex import exec_stream
from planbound.hosts.codex.items import report_in
from planbound.hosts.codex.results import SHELLS, answer_of
from planbound.hosts.codex.scripts import Scripts
from planbound.hosts.codex.sub_agents import began_before, role_of, rollouts_by_parent, spawn_of
from planbound.hosts.codex.tools import TOOLS
from planbound.runs.readers.openai_responses import id_of, is_call, is_output, read_call
from planbound.runs.readers.values import Fields, is_object, object_of, skip_unless_call, string_of, text_of
from planbound.runs.recorder import Recorder, parsed_arguments, text_id
from planbound.runs.records import Record, Source
from planbound.runs.run import Call, Outcome, Run

NAME = "codex"
_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_STREAM = (*exec_stream.STARTS, *exec_stream.ITEMS, "turn.started")
_FOLDER_IN_CONTEXT = re.compile(r"(?:<cwd>|Current working directory: )([^<\n]+)")


def recognises(value: Any) -> bool:
    return any(map(_is_codex_record, map(object_of, value if isinstance(value, list) else [value])))


def read(source: Source) -> Iterator[Run]:
    records = _records(source)
    head = []
    for record in records:
        head.append(record)
        if _is_codex_record(object_of(record[1])):
            break
    if head and object_of(head[-1][1]).get("type") in _STREAM:
        yield from exec_stream.read_stream(chain(head, records), source.path, source.root)
        return
    recorder = Recorder(source.path, NAME, source.root, TOOLS)
    main = _Rollout(recorder, set(), None)
    main.read(chain(head, records))
    if main.inherited:
        recorder.run.notes.append(
            f"this fork starts with {count(main.inherited, 'call')} of the session it came from, checked here too"
        )
    if missing := _read_sub_agents(source, main):
        report_missing_agents(recorder.run, missing)
    yield recorder.finish()


def folder_in_context(item: Fields) -> str | None:
    """The first versions tell the working folder only to the model."""
    text = text_of(item.get("content")) if item.get("role") == "user" else ""
    found = _FOLDER_IN_CONTEXT.search(text) if text.startswith("<environment_context>") else None
    return found[1] if found else None


def _is_codex_record(record: Fields) -> bool:
    kind = record.get("type")
    if kind is None:
        is_first_line = {"id", "timestamp", "instructions"} <= record.keys()
        return is_first_line or "record_type" in record or ("session" in record and "items" in record)
    return kind in _STREAM or (kind in _WRAPPERS and "payload" in record)


def _records(source: Source) -> Iterator[Record]:
    for line, record in source.items():
        if type(record) is dict and "session" in record and isinstance(record.get("items"), list):
            yield line, {"type": "session_meta", "payload": record["session"]}
            yield from ((source.line_of(item, line), item) for item in record["items"])
        else:
            yield line, record


def _read_sub_agents(source: Source, main: "_Rollout") -> int:
    """Read the rollouts of all that `main` started. Returns how many were not found."""
    children = rollouts_by_parent(source.path) if main.spawned else {}
    recorder, missing, parents = main.recorder, 0, [main]
    for parent in parents:
        paths = [path for path in children.pop(parent.session, []) if not os.path.samefile(path, source.path)]
        missing += max(0, parent.spawned - len(paths))
        for path in paths:
            recorder.begin_file(path)
            child = _Rollout(recorder, main.seen, parent)
            with closing(source.beside(path)) as child_source:
                child.read(_records(child_source))
            parents.append(child)
    return missing


class _Rollout:
    """One file."""

    def __init__(self, recorder: Recorder, seen: set[tuple[str, str]], parent: "_Rollout | None") -> None:
        self.recorder = recorder
        self.seen = seen  # The calls of the whole run, by id and fingerprint.
        self.parent = parent
        self.agent: tuple[str, ...] = parent.agent if parent else ()
        recorder.agent = self._parent_agent = self.agent
        self.session = ""
        self.spawned = 0
        self.inherited = 0
        self._is_fork = False
        self._has_history = False  # Until the fork's first turn of its own.
        self._in_history = False
        self._repeated: set[str] = set()  # Ids whose results are history too.
        self._known: set[str] = set()
        self._open_shells: set[str] = set()
        self._reported: dict[str, Outcome] = {}
        self._running: dict[str, Call] = {}
        self._polls: dict[str, str] = {}
        self._scripts = Scripts(recorder)

    def read(self, records: Iterable[Record]) -> None:
        recorder = self.recorder
        for line, record in records:
            if not is_object(recorder, line, record):
                continue
            if not recorder.has_started:
                recorder.tick(record.get("timestamp"))
            kind, payload = record.get("type"), record.get("payload")
            if type(payload) is not dict:
                if kind == "response_item":
                    recorder.unreadable(line, "its `payload` is not an object")
                else:
                    self._item(line, record, record.get("timestamp"))
            elif kind == "response_item":
                self._item(line, payload, record.get("timestamp"))
            elif kind == "event_msg":
                self._event(line, payload, record.get("timestamp"))
            elif kind == "session_meta":
                self._meta(payload)
            elif kind == "turn_context":
                self._turn(payload)
            elif kind != "compacted":
                skip_unless_call(recorder, line, record)
        self._scripts.finish()

    def _meta(self, meta: Fields) -> None:
        if self.session:
            self._is_fork = True
            return
        self.session = string_of(meta.get("id")) or "unnamed"
        self._is_fork = self._has_history = bool(meta.get("forked_from_id"))
        self.recorder.enter(meta.get("cwd"))
        if spawn_of(meta):
            self.agent = self.recorder.agent = (*self.agent, role_of(meta))[: limits.DELEGATE_DEPTH]

    def _turn(self, turn: Fields) -> None:
        if turn_id := string_of(turn.get("turn_id")):
            self._in_history = self._has_history = self._has_history and began_before(turn_id, self.session)
            self.recorder.agent = self._parent_agent if self._in_history else self.agent
        self.recorder.enter(turn.get("cwd"))
        if "approval_policy" in turn:
            self.recorder.prompts_bypassed = turn["approval_policy"] == "never"

    def _item(self, line: int, item: Fields, timestamp: object) -> None:
        if is_call(item):
            self.recorder.tick(timestamp)
            self._call(line, item)
        elif is_output(item):
            self.recorder.tick(timestamp)
            self._output(line, item)
        elif item.get("type") == "message":
            if self.recorder.folder is None or not self.session:
                self.recorder.enter(folder_in_context(item))
        elif item.get("type") != "reasoning":
            skip_unless_call(self.recorder, line, item)

    def _call(self, line: int, item: Fields) -> None:
        recorder, call_id = self.recorder, text_id(id_of(item))
        self._known.add(call_id)
        written = item.get("arguments", item.get("input", item.get("action")))
        key = call_id, identity_of(string_of(item.get("name")), written)
        # History that was not read in the parent's own file is judged here, or nobody would judge it.
        is_history = (self.parent and self._in_history) or (call_id and self._is_fork)
        if is_history and key in self.seen:
            self._repeated.add(call_id)
            return
        self.inherited += self._in_history
        self.seen.add(key)
        self._repeated.discard(call_id)
        if item.get("name") == "exec" and item["type"] == "custom_tool_call" and isinstance(written, str):
            self._scripts.open(line, call_id, written)
            return
        if recorder.folder is None or item.get("name") == "write_stdin":
            fields, _ = parsed_arguments(written)
            if recorder.run.places.is_anchored(folder := string_of(fields.get("workdir"))) and not recorder.folder:
                recorder.enter(folder)
            if "session_id" in fields:
                self._polls[call_id] = text_id(fields["session_id"])
        if (call := read_call(recorder, line, item)) and call.tool in (*SHELLS, "apply_patch"):
            self._open_shells.add(call_id)

    def _output(self, line: int, item: Fields) -> None:
        recorder, call_id = self.recorder, text_id(id_of(item))
        if call_id in self._repeated:
            return
        output = item.get("output")
        text = text_of(output["content"] if isinstance(output, dict) and "content" in output else output)
        if self._scripts.close(line, call_id, text):
            return
        self._open_shells.discard(call_id)
        call = recorder.awaiting(call_id)
        answer = answer_of(call.tool if call else "", text)
        outcome, reported = answer.outcome, self._reported.pop(call_id, None)
        if reported is not None and (
            outcome is Outcome.UNKNOWN or (outcome is Outcome.REFUSED and reported is Outcome.OK)
        ):
            outcome = reported
        session = self._polls.pop(call_id, "")
        if started := self._running.get(session):
            # What a poll returns belongs to the command that is polled.
            recorder.add_output(started, answer.output)
            if answer.session is None and answer.output != text:
                del self._running[session]
                started.outcome, outcome = Outcome.FAILED if outcome is Outcome.FAILED else Outcome.OK, Outcome.OK
        elif call and answer.session:
            self._running[answer.session] = call
        if call and call.tool == "spawn_agent":
            is_own_start = text.startswith("You are the newly spawned agent")  # The end of a fork's history.
            if not (text.startswith("{") or is_own_start or outcome is Outcome.REFUSED):
                outcome = Outcome.FAILED
            self.spawned += outcome is Outcome.OK and not (self._in_history or is_own_start)
        recorder.result(line, call_id, outcome, answer.output)

    def _event(self, line: int, event: Fields, timestamp: object) -> None:
        kind = event.get("type")
        if kind == "task_started" or kind == "turn_started":
            self._turn(event)
            return
        item = object_of(event.get("item")) if kind == "item_completed" else event
        if self._in_history and self.parent:
            return
        report = report_in(item)
        if report is None and item is not event and not self._scripts.any_seen:
            skip_unless_call(self.recorder, line, item, self._known)
        if report is None or report.tool == "web_search" or item.get("source") == "user_shell":
            return
        call_id = text_id(id_of(item))
        if call_id in self._known:
            if self.recorder.awaiting(call_id):
                self._reported[call_id] = report.outcome
        elif self._scripts.any_seen or not (self._open_shells and report.tool in ("exec_command", "file_change")):
            # No call announced it: a script ran it, or a reviewer did.
            self._known.add(call_id)
            self.recorder.tick(timestamp)
            self._scripts.witness(report)
            if self.recorder.call(line, call_id, report.tool, report.arguments):
                self.recorder.result(line, call_id, report.outcome, report.output)
