"""Looking into JSON of unknown shape."""

import json
from collections.abc import Container
from typing import Any

from planbound.base.text import quoted
from planbound.runs.recorder import Recorder
from planbound.runs.records import Broken

Fields = dict[str, Any]

_CALL_KEYS = frozenset(
    ("tool_calls", "toolCalls", "tool_call", "function_call", "functionCall", "toolUse", "tool_use", "toolInvocations")
)
_CALL_TYPES = ("tool_use", "_call", "-call", "ToolCall", "toolCall", "tool-invocation")
_NAME_KEYS = frozenset(("name", "tool", "tool_name", "toolName", "function"))
_ARGUMENT_KEYS = frozenset(("input", "arguments", "args", "tool_input"))


def object_of(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string_of(value: object) -> str:
    return value if isinstance(value, str) else ""


def text_of(content: object) -> str:
    """The text of a result: a string, the text of its blocks, or else its JSON."""
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    blocks: list[Any] = content if isinstance(content, list) else [content]
    if all(isinstance(block, dict) and "type" in block for block in blocks):
        return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))
    try:
        return json.dumps(content, ensure_ascii=False)
    except RecursionError:
        return ""


def is_object(recorder: Recorder, line: int, value: object) -> bool:
    """Whether a record is an object. Anything else is reported."""
    if isinstance(value, dict):
        return True
    recorder.unreadable(line, value if isinstance(value, Broken) else "it is not a JSON object")
    return False


def skip_unless_call(recorder: Recorder, line: int, value: object, known_ids: Container[object] = ()) -> None:
    """Producers keep adding kinds of record. Those that look like a call are reported, and the rest passed over."""
    if _might_hold_call(value, known_ids):
        kind = object_of(value).get("type")
        shape = f"type {quoted(kind)}" if isinstance(kind, str) else "shape"
        recorder.unreadable(line, f"it may be a tool call, but its {shape} is not known in {recorder.run.format}")


def _might_hold_call(value: object, known_ids: Container[object]) -> bool:
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict) and (string_of(value.get("id")) or None) not in known_ids:
            kind = string_of(value.get("type"))
            held = (value[key] for key in _CALL_KEYS.intersection(value))
            if kind.endswith(_CALL_TYPES) or any(calls and not _are_known(calls, known_ids) for calls in held):
                return True
            if not _NAME_KEYS.isdisjoint(value) and not _ARGUMENT_KEYS.isdisjoint(value):
                return True
            if "command" in value and not {"call_id", "id"}.isdisjoint(value):
                return True
            pending += value.values()
    return False


def _are_known(calls: object, known_ids: Container[object]) -> bool:
    return isinstance(calls, list) and all((string_of(object_of(one).get("id")) or None) in known_ids for one in calls)
