"""Anthropic's Messages API: `tool_use` blocks and their results, the server's own tools included."""

from collections.abc import Iterator
from typing import Any

from planbound.runs.readers.conversations import read_conversations
from planbound.runs.readers.text_calls import note_text_calls
from planbound.runs.readers.values import Fields, list_of, object_of, skip_unless_call, string_of, text_of
from planbound.runs.readers.wrappers import messages_in
from planbound.runs.recorder import Recorder
from planbound.runs.records import Source
from planbound.runs.run import Call, Outcome, Run

NAME = "anthropic-messages"
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")


def recognises(value: Any) -> bool:
    blocks = (block for message in messages_in(value) if "role" in message for block in list_of(message.get("content")))
    return any(is_call_block(block) or object_of(block).get("type") == "tool_result" for block in blocks)


def read(source: Source) -> Iterator[Run]:
    return read_conversations(source, NAME, _read_message)


def is_call_block(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") in _CALLS


def read_block(recorder: Recorder, line: int, block: Any) -> Call | None:
    if is_call_block(block):
        name, server = block.get("name"), block.get("server_name")
        if isinstance(server, str) and isinstance(name, str):
            name = f"mcp__{server}__{name}"
        elif isinstance(name, str):
            name = recorder.tools.name_in(string_of(block.get("toolset_name")), name)
        return recorder.call(line, block.get("id"), name, block.get("input"))
    if string_of(object_of(block).get("type")).endswith("tool_result"):
        content = block.get("content")
        details = object_of(content)
        failed = block.get("is_error") or block.get("status") in ("failed", "error")
        failed = failed or details.get("return_code") or "error_code" in details
        text = string_of(details.get("stdout")) or text_of(content)
        recorder.result(line, block.get("tool_use_id"), Outcome.FAILED if failed else Outcome.OK, text)
    else:
        skip_unless_call(recorder, line, block)
    return None


def _read_message(recorder: Recorder, line: int, message: Fields, source: Source) -> None:
    content = message.get("content")
    if message.get("role") == "assistant":
        calls = sum(map(is_call_block, list_of(content)))
        note_text_calls(recorder, line, content, calls)
        if message.get("stop_reason") == "tool_use" and not calls:
            recorder.missing(line, "this reply stops for a tool call, and does not record it")
        # What `max_tokens` cut short is no call yet.
        message = {**message, "incomplete_content": None}
    if isinstance(content, list):
        for block in content:
            read_block(recorder, source.line_of(block, line), block)
        message = {**message, "content": None}
    skip_unless_call(recorder, line, message)
