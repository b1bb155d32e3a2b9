"""OpenAI's Chat Completions: `tool_calls` and `tool` messages, and the older `function_call` and `function`."""

from collections.abc import Iterator
from typing import Any

from planbound.runs.readers.conversations import messages_in, read_conversations
from planbound.runs.readers.values import Fields, is_object, object_of, skip_unless_call, text_of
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
    return read_conversations(source, NAME, _read_message)


def _read_message(recorder: Recorder, line: int, message: Fields, source: Source) -> None:
    if message.get("role") in _ANSWERS:
        outcome = Outcome.FAILED if message.get("error") or message.get("is_error") else Outcome.UNKNOWN
        recorder.result(line, message.get("tool_call_id"), outcome, text_of(message.get("content")))
        return
    rest = dict(message)
    if isinstance(message.get("tool_calls"), list):
        for call in rest.pop("tool_calls"):
            if is_object(recorder, source.line_of(call, line), call):
                _read_call(recorder, source.line_of(call, line), call)
    elif isinstance(message.get("function_call"), dict):
        _read_call(recorder, line, {"function": rest.pop("function_call")})
    skip_unless_call(recorder, line, rest)


def _read_call(recorder: Recorder, line: int, call: Fields) -> None:
    if custom := object_of(call.get("custom")):
        recorder.call(line, call.get("id"), custom.get("name"), custom.get("input"), free_text=True)
        return
    # Frameworks flatten the call: `name` or `function` is then the tool, beside `args`.
    function = object_of(call.get("function")) or call
    name = function.get("name", call.get("function"))
    recorder.call(line, call.get("id"), name, function.get("arguments", function.get("args")))
