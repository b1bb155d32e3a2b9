"""The `copilot` format: a session's `events.jsonl`, or the output of `copilot --output-format json`."""

from collections.abc import Iterator
from typing import Any

from planbound.hosts.agent_recorder import AgentRecorder
from planbound.hosts.copilot import own_folder
from planbound.hosts.copilot.tools import TOOLS
from planbound.runs.readers.values import Fields, is_object, list_of, object_of, objects_in, skip_unless_call, string_of
from planbound.runs.recorded_values import text_id
from planbound.runs.records import Source
from planbound.runs.run import Call, Outcome, Run

NAME = "copilot"

_KINDS = ("session.", "user.message", "assistant.", "tool.execution_")
_PLACES = ("session.start", "session.resume", "session.context_changed")
# These repeat calls, or parts of them, that have records of their own.
_ECHOES = ("hook.", "permission.", "model.", "assistant.", "tool.execution_p", "system.", "session.tools_updated")


def recognises(value: Any) -> bool:
    return any(
        {"data", "id", "parentId", "timestamp"} <= record.keys() and string_of(record.get("type")).startswith(_KINDS)
        for record in objects_in(value)
    )


def read(source: Source) -> Iterator[Run]:
    session = _Session(source)
    for line, record in source.items():
        if is_object(session.recorder, line, record):
            session.take(line, record)
    yield session.finish()


class _Session:
    def __init__(self, source: Source) -> None:
        self.recorder = AgentRecorder(source.path, NAME, source.root, TOOLS, own_folder())
        self._calls: dict[str, Call] = {}
        self._requested: dict[str, tuple[int, Fields, tuple[str, ...]]] = {}  # By the model, and not yet started.
        self._agents: dict[str, tuple[str, ...]] = {"": ()}
        self._agents_started = 0

    def take(self, line: int, record: Fields) -> None:
        recorder, kind, data = self.recorder, string_of(record.get("type")), object_of(record.get("data"))
        call_id = text_id(data.get("toolCallId"))
        # Older versions know a sub-agent only by the call that started it.
        agent_id = string_of(record.get("agentId")) or text_id(data.get("parentToolCallId"))
        recorder.tick(record.get("timestamp"))
        if kind == "subagent.started":
            starter = self._calls.get(call_id)
            agent_type = string_of(data.get("agentType") or data.get("agentName"))
            for name in filter(None, (agent_id, call_id)):
                self._agents[name] = (*(starter.agent if starter else ()), agent_type)
            self._agents_started += 1
        elif kind in _PLACES and not agent_id:
            recorder.enter((object_of(data.get("context")) or data).get("cwd"))
        elif kind == "assistant.message":
            for request in map(object_of, list_of(data.get("toolRequests"))):
                if (requested_id := text_id(request.get("toolCallId"))) not in self._calls:
                    self._requested[requested_id] = line, request, self._agents.get(agent_id, ())
        elif kind == "tool.execution_start":
            if agent_id not in self._agents:
                recorder.missing(line, "a sub-agent made this call, and its start is not in this file")
            self._requested.pop(call_id, None)
            self._add_call(line, data, self._agents.get(agent_id, ()))
        elif kind == "tool.execution_complete":
            if call_id in self._requested:
                self._add_call(*self._requested.pop(call_id))
            recorder.result(line, call_id, *_result_in(data))
        elif kind == "permission.completed" and call_id in self._calls:
            self._calls[call_id].approved |= _is_a_persons_yes(data)
        elif not kind.startswith(_ECHOES):
            skip_unless_call(recorder, line, record, self._calls)

    def finish(self) -> Run:
        for requested in self._requested.values():
            self._add_call(*requested)
        starts = [call for call in self._calls.values() if call.tool == "task" and call.outcome is Outcome.OK]
        self.recorder.missing_agents(starts[self._agents_started :])
        if self._calls and self.recorder.folder is None:
            self.recorder.missing(None, "this file does not say in which folder its calls ran; `events.jsonl` does")
        return self.recorder.finish()

    def _add_call(self, line: int, data: Fields, agent: tuple[str, ...]) -> None:
        tool, self.recorder.agent = data.get("toolName", data.get("name")), agent
        tool = "grep" if tool == "rg" else tool  # One tool, whose name depends on the model.
        call_id, is_patch = data.get("toolCallId"), tool == "apply_patch"
        if call := self.recorder.call(line, call_id, tool, data.get("arguments"), free_text=is_patch):
            self._calls[call.id] = call


def _result_in(data: Fields) -> tuple[Outcome, str | None]:
    error, content = object_of(data.get("error")), object_of(data.get("result")).get("content")
    text = content if isinstance(content, str) else None
    if data.get("success") is not True:
        return Outcome.REFUSED if error.get("code") in ("denied", "rejected") else Outcome.FAILED, text
    return Outcome.FAILED if object_of(data.get("shellExecution")).get("exitCode") else Outcome.OK, text


def _is_a_persons_yes(data: Fields) -> bool:
    is_yes = string_of(object_of(data.get("result")).get("kind")).startswith("approved")
    return is_yes and data.get("decisionSource") == "human_response"
