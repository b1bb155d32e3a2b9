"""OpenAI's Chat Completions: `tool_calls` and `tool` messages, and the older `function_call` and `function`."""

from collections.abc import Iterator
from typing import Any

from planbound.runs.readers.conversations import read_conversations
from planbound.runs.readers.text_calls import note_text_calls
from planbound.runs.readers.values import Fields, is_object, list_of, object_of, skip_unless_call, text_of
from planbound.runs.readers.wrappers import messages_in
from planbound.runs.recorded_values import text_id
from planbound.runs.recorder import Recorder
from planbound.runs.records import Source
from planbound.runs.run import Outcome, Run

NAME = "openai-chat"
_ANSWERS = ("tool", "function")


def recognises(value: Any) -> bool:
    return any(
        message.get("role") in _ANSWERS or message.get("tool_calls") or message.get("function_call")
        for message in messages_in(value)
        if "role" in message
    )


def resembles(value: Any) -> bool:
    """A conversation without calls looks the same in every API."""
    return any(isinstance(message.get("role"), str) and "content" in message for message in messages_in(value))


def read(source: Source) -> Iterator[Run]:
    return read_conversations(source, NAME, read_message)


def read_message(recorder: Recorder, line: int, message: Fields, source: Source) -> None:
    if message.get("role") in _ANSWERS:
        failed = message.get("error") or message.get("is_error") or message.get("status") in ("failed", "error")
        outcome = Outcome.FAILED if failed else Outcome.UNKNOWN
        recorder.result(line, message.get("tool_call_id"), outcome, text_of(message.get("content")))
        return
    rest: Fields = {**message, "incomplete_content": None}
    calls = list(rest.pop("tool_calls")) if isinstance(message.get("tool_calls"), list) else []
    if isinstance(message.get("function_call"), dict):
        # Some proxies give one call in both forms.
        older = rest.pop("function_call")
        if all(object_of(call).get("function") != older for call in calls):
            calls.append({"function": older})
    for call in calls:
        read_call(recorder, source.line_of(call, line), call)
    if isinstance(message.get("executed_tools"), list):
        for call in rest.pop("executed_tools"):
            _read_executed(recorder, source.line_of(call, line), call)
    if message.get("role") == "assistant":
        note_text_calls(recorder, line, message.get("content"), len(calls))
        if not calls and (message.get("action") or message.get("stop_reason") == "tool_use"):
            recorder.missing(line, "this reply tells of an action, and does not record it as a tool call")
        if not message.get("executed_tools") and _cites_the_web(message):
            recorder.missing(line, "this reply cites a web search that is not recorded")
    skip_unless_call(recorder, line, rest)


def read_call(recorder: Recorder, line: int, call: Any) -> None:
    if not is_object(recorder, line, call):
        return
    if custom := object_of(call.get("custom")):
        recorder.call(line, call.get("id"), custom.get("name"), custom.get("input"), free_text=True)
        return
    # Frameworks flatten the call: `name` or `function` is then the tool, beside `args`.
    function = object_of(call.get("function")) or call
    name = function.get("name", call.get("function"))
    recorder.call(line, call.get("id"), name, function.get("arguments", function.get("args")))


def _read_executed(recorder: Recorder, line: int, call: Any) -> None:
    """Groq runs its own tools, and lists each with its output."""
    if is_object(recorder, line, call):
        call_id = f"executed#{text_id(call.get('index'))}"
        if recorder.call(line, call_id, call.get("name") or call.get("type"), call.get("arguments"), free_text=True):
            recorder.result(line, call_id, Outcome.UNKNOWN, text_of(call.get("output")))


def _cites_the_web(message: Fields) -> bool:
    holders = map(object_of, (message, *list_of(message.get("content"))))
    notes = (note for holder in holders for note in list_of(holder.get("annotations")))
    return any(object_of(note).get("type") == "url_citation" for note in notes)
