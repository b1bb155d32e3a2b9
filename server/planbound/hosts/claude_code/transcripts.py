"""Claude Code: session transcripts, and the output of `--output-format stream-json`."""

import os
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from planbound.actions.identity import identity_of
from planbound.hosts.agent_recorder import AgentRecorder
from planbound.hosts.claude_code import own_folder
from planbound.hosts.claude_code.files import agent_files, inherited_agent_files, instance_of
from planbound.hosts.claude_code.open_calls import OpenCalls
from planbound.hosts.claude_code.results import decision_in, failure_of, rewrite_in
from planbound.hosts.claude_code.sub_agents import Agents
from planbound.hosts.claude_code.tools import TOOLS
from planbound.runs.readers.anthropic_messages import is_call_block, read_block
from planbound.runs.readers.values import (
    Fields,
    is_object,
    list_of,
    object_of,
    objects_in,
    skip_unless_call,
    string_of,
    text_of,
)
from planbound.runs.recorded_values import text_id
from planbound.runs.records import Broken, Source
from planbound.runs.run import Call, Outcome, Run

NAME = "claude-code"
_MESSAGES = ("user", "assistant")
# Records that never are a call, though some quote one.
_QUIET = ("file-history-snapshot", "summary", "queue-operation", "control_request", "api-request-shape")


def recognises(value: Any) -> bool:
    for record in objects_in(value):
        kind = record.get("type")
        if "sessionId" in record and "parentUuid" in record:
            return True
        if kind in _MESSAGES and isinstance(record.get("message"), dict):
            return True
        if kind == "system" and record.get("subtype") == "init" and "session_id" in record:
            return True
    return False


def read(source: Source) -> Iterator[Run]:
    session = _Session(source)
    for line, record in source.items():
        if type(record) is dict and record.get("subtype") == "init":
            name = string_of(record.get("session_id"))
            if session.recorder.run.name not in ("", name):
                yield session.finish()
                session = _Session(source)
            session.recorder.run.name = name
        session.read_record(line, record)
    yield session.finish()


class _Session:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.recorder = AgentRecorder(source.path, NAME, source.root, TOOLS, own_folder())
        self.open_calls = OpenCalls(self.recorder)
        self.records_decisions = False
        self.has_spoken = False
        self.agents = Agents()
        self.sessions: set[str] = set()  # Those whose main agent speaks here.
        self.file_agent = ""  # The sub-agent that the current file belongs to.
        self.threads: dict[str, str] = {}  # Early versions tie a sub-agent's records only by `parentUuid`.
        self.records: set[tuple[str, str]] = set()
        self.origins: dict[str, tuple[Call, str]] = {}  # The latest call with each id, and where it was found.
        self.announced: dict[str, int] = {}  # The lines where partial messages begin a call, by its id.

    def read_record(self, line: int, record: Any) -> None:
        recorder = self.recorder
        if type(record) is not dict:
            is_object(recorder, line, record)
            return
        if not recorder.has_started:
            recorder.tick(record.get("timestamp"))
        if (folder := record.get("cwd")) != recorder.folder:
            recorder.enter(folder)
        if "permissionMode" in record:
            recorder.prompts_bypassed = record["permissionMode"] == "bypassPermissions"
        kind = record.get("type")
        if kind == "call-started":
            self.open_calls.runs_alone(text_id(record.get("toolUseId")))
        self.records_decisions |= kind == "api-request-shape"
        self.has_spoken |= kind == "assistant"
        if kind in _MESSAGES:
            self._message(line, record, self._instance(record), recorder.path)
        elif kind == "progress":
            self._progress(line, record)
        elif kind == "declined-call":
            skip_unless_call(recorder, line, record.get("call"))
        elif kind == "attachment":
            attachment = object_of(record.get("attachment"))
            if arguments := rewrite_in(attachment):
                self.open_calls.rewrite(text_id(attachment.get("toolUseID")), arguments)
        elif kind == "system" and record.get("subtype") == "compact_boundary":
            if not self.has_spoken and not record.get("isSidechain"):
                recorder.missing(line, "the session starts from a summary, and the calls that it sums up are not here")
        elif kind == "stream_event":
            if is_call_block(block := object_of(record.get("event")).get("content_block")):
                self.announced[text_id(object_of(block).get("id"))] = line
        elif kind == "result":
            for denial in list_of(record.get("permission_denials")):
                call, _ = self.origins.get(text_id(object_of(denial).get("tool_use_id")), (None, ""))
                if call is not None and call.outcome is Outcome.FAILED:
                    call.outcome, call.result_size, call.named_files = Outcome.REFUSED, 0, ()
        elif kind not in _QUIET and (kind != "system" or isinstance(record.get("message"), dict)):
            skip_unless_call(recorder, line, record, self.origins)

    def finish(self) -> Run:
        recorder, path = self.recorder, self.source.path
        self.open_calls.end_turn()
        for call_id, line in self.announced.items():
            if call_id not in self.origins:
                recorder.unreadable(line, Broken("a tool call begins here, and no message completes it", cut_off=True))
        if not self.sessions:
            for instance in self.agents.calls:
                self.agents.describe(instance, path)
        due = agent_files(path, self.sessions) if self.sessions else []
        while due or (due := [file for file in self._inherited(path) if file not in recorder.run.files]):
            self._read_agent_file(due.pop(0))
        recorder.run.notes += self.agents.settle()
        folders = {os.path.basename(os.path.dirname(file)) for file in recorder.run.files[1:]}
        recorder.missing_agents(list(self.agents.unseen(folders)))
        return recorder.finish()

    def _inherited(self, path: str) -> list[str]:
        return inherited_agent_files(path, self.agents.awaited()) if self.sessions else []

    def _read_agent_file(self, path: str) -> None:
        self.recorder.begin_file(path)
        self.recorder.prompts_bypassed = False
        self.file_agent = instance_of(path)
        self.agents.describe(self.file_agent, path)
        with closing(self.source.beside(path)) as self.source:
            for line, record in self.source.items():
                self.read_record(line, record)

    def _instance(self, record: Fields) -> str:
        """Which sub-agent a record belongs to; empty for the main agent."""
        if self.file_agent:
            return self.file_agent
        if call_id := string_of(record.get("parent_tool_use_id")):
            self.agents.started_by[call_id] = call_id
            return call_id
        if not record.get("isSidechain"):
            self.sessions.add(string_of(record.get("sessionId") or record.get("session_id")))
            return ""
        if agent_id := string_of(record.get("agentId")):
            return agent_id
        uuid = string_of(record.get("uuid")) or "sidechain"
        self.threads[uuid] = self.threads.get(string_of(record.get("parentUuid")), uuid)
        return self.threads[uuid]

    def _progress(self, line: int, record: Fields) -> None:
        data = object_of(record.get("data"))
        nested = data.get("message")
        if isinstance(nested, dict) and nested.get("type") in _MESSAGES:
            call_id = string_of(record.get("parentToolUseID"))
            instance = string_of(data.get("agentId")) or call_id or "nested"
            if call_id:
                self.agents.started_by.setdefault(instance, call_id)
            self._message(line, {"timestamp": record.get("timestamp"), **nested}, instance, "progress")
        elif nested is not None:
            skip_unless_call(self.recorder, line, nested)

    def _message(self, line: int, record: Fields, instance: str, origin: str) -> None:
        message = record.get("message")
        content = message.get("content") if type(message) is dict else None
        if instance and instance not in self.agents.calls:
            self.agents.meet(instance, text_of(content))
        if type(content) is not list:
            if isinstance(message, str) and record.get("type") == "assistant":
                self.recorder.unreadable(line, "its `message` is not an object")
            elif type(content) is not str:
                skip_unless_call(self.recorder, line, record)
            return
        for block in content:
            kind = block.get("type") if type(block) is dict else None
            if kind == "text" or kind == "thinking":
                continue
            self.recorder.tick(record.get("timestamp"))
            block_line = self.source.line_of(block, line)
            if kind == "tool_result":
                self._result(block_line, block, record, origin)
            elif is_call_block(block):
                self._call(block_line, block, record, instance, origin)
            else:
                read_block(self.recorder, block_line, block)

    def _is_repeat(self, record: Fields, call_id: str) -> bool:
        """A resumed session writes its history again, under the same `uuid`s."""
        key = string_of(record.get("uuid")), call_id
        repeat = bool(key[0]) and key in self.records
        self.records.add(key)
        return repeat

    def _call(self, line: int, block: Fields, record: Fields, instance: str, origin: str) -> None:
        call_id = text_id(block.get("id"))
        repeated = self._is_repeat(record, call_id)
        if call_id and call_id in self.origins:
            earlier, earlier_origin = self.origins[call_id]
            # A sub-agent's call may be both in its own file and in its parent's progress records.
            if (repeated or origin != earlier_origin or origin == "progress") and _is_same(earlier, block):
                return
        if call := read_block(self.recorder, line, block):
            self.origins[call_id] = call, origin
            message = string_of(record["message"].get("id"))
            self.open_calls.begin(call, object_of(block.get("input")), message, is_main=not instance)
            if instance:
                self.agents.calls[instance].append(call)
            if call.tool in ("Task", "Agent"):
                self.agents.spawn(call, object_of(block.get("input")), instance)

    def _result(self, line: int, block: Fields, record: Fields, origin: str) -> None:
        call_id = text_id(block.get("tool_use_id"))
        repeated = self._is_repeat(record, "result of " + call_id)
        call = self.recorder.awaiting(call_id)
        if call is None:
            copied = call_id in self.origins and (origin == "progress" or origin != self.origins[call_id][1])
            if repeated or copied:
                return
        text = text_of(block.get("content"))
        details = record.get("toolUseResult") or record.get("tool_use_result")
        decision = decision_in(record, call_id)
        self.records_decisions |= decision.was_let_run is not None
        outcome = Outcome.OK
        if block.get("is_error"):
            outcome = failure_of(call.tool if call else "", text, details, decision.was_let_run, self.records_decisions)
        if call:
            self.open_calls.end(line, call, outcome, decision, record, text)
        self.recorder.result(line, call_id, outcome, text)
        if call:
            self.agents.answer(call, object_of(details))


def _is_same(call: Call, block: Fields) -> bool:
    try:
        return call.fingerprint == identity_of(string_of(block.get("name")), block.get("input") or {})
    except RecursionError:
        return False
