"""LangChain's messages, as `model_dump`, `messages_to_dict` and `dumpd` give them."""

from collections.abc import Iterator
from typing import Any

from planbound.runs.readers import anthropic_messages, openai_chat, openai_responses
from planbound.runs.readers.conversations import read_conversations
from planbound.runs.readers.text_calls import note_text_calls
from planbound.runs.readers.values import Fields, list_of, object_of, skip_unless_call, string_of, text_of
from planbound.runs.readers.wrappers import messages_in
from planbound.runs.recorded_values import text_id
from planbound.runs.recorder import Recorder
from planbound.runs.records import Source
from planbound.runs.run import Outcome, Run

NAME = "langchain"
_REPLIES = ("ai", "AIMessageChunk")
_LISTS = ("content", "tool_calls", "invalid_tool_calls", "tool_call_chunks")
_ANSWERS = ("tool", "ToolMessageChunk", "function")


def recognises(value: Any) -> bool:
    return any(
        message.get("type") in ("human", *_REPLIES) and "content" in message and "role" not in message
        for message in map(_unwrapped, messages_in(value))
    )


def read(source: Source) -> Iterator[Run]:
    return read_conversations(source, NAME, _read_message)


def _unwrapped(message: Fields) -> Fields:
    if "lc" in message and isinstance(message.get("kwargs"), dict):
        return object_of(message["kwargs"])
    if "type" in message and "content" not in message and isinstance(message.get("data"), dict):
        return {**message["data"], "type": message["type"]}
    return message


def _read_message(recorder: Recorder, line: int, message: Fields, source: Source) -> None:
    message = _unwrapped(message)
    if message.get("type") in _REPLIES:
        _read_reply(recorder, line, message, source)
    elif message.get("type") in _ANSWERS:
        outcome = {"success": Outcome.OK, "error": Outcome.FAILED}.get(string_of(message.get("status")))
        recorder.result(line, message.get("tool_call_id"), outcome or Outcome.UNKNOWN, text_of(message.get("content")))
    else:
        openai_chat.read_message(recorder, line, message, source)  # LangChain takes these among its own.


def _read_reply(recorder: Recorder, line: int, message: Fields, source: Source) -> None:
    calls = list_of(message.get("tool_calls"))
    # Those whose arguments could not be parsed are never run.
    invalid = {text_id(object_of(call).get("id")) for call in list_of(message.get("invalid_tool_calls"))}
    listed = invalid | {text_id(object_of(call).get("id")) for call in calls}
    for block in map(object_of, list_of(message.get("content"))):
        if text_id(openai_responses.id_of(block)) not in listed - {""}:
            _read_block(recorder, source.line_of(block, line), block, source)
    for call in calls:
        openai_chat.read_call(recorder, source.line_of(call, line), call)
    for call_id in invalid:
        recorder.pass_over_result(call_id)
    note_text_calls(recorder, line, message.get("content"), len(calls))
    # The provider's own form of the calls. Some give it no id, so only its presence is checked.
    extra = dict(object_of(message.get("additional_kwargs")))
    if listed:
        extra.pop("function_call", None)
    rest = {key: value for key, value in message.items() if not (key in _LISTS and isinstance(value, list))}
    skip_unless_call(recorder, line, {**rest, "additional_kwargs": extra}, invalid)


def _read_block(recorder: Recorder, line: int, block: Fields, source: Source) -> None:
    """The tools that a provider runs itself are only in the content, in its form or in LangChain's."""
    kind = block.get("type")
    if kind == "server_tool_call":
        recorder.call(line, block.get("id"), block.get("name"), block.get("args"))
    elif kind == "server_tool_result":
        outcome = Outcome.FAILED if block.get("status") == "error" else Outcome.OK
        recorder.result(line, block.get("tool_call_id"), outcome, text_of(block.get("output")))
    elif openai_responses.is_call(block) or openai_responses.is_output(block):
        openai_responses.read_item(recorder, line, block, source)
    else:
        anthropic_messages.read_block(recorder, line, block)
