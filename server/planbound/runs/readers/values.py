"""Looking into JSON of unknown shape."""

import json
from collections.abc import Container, Iterator
from typing import Any

from planbound.actions.identity import identity_of
from planbound.base.text import quoted
from planbound.runs.recorded_values import parsed_arguments, text_id
from planbound.runs.recorder import Mention, Recorder, unreadable_record
from planbound.runs.records import Broken

Fields = dict[str, Any]

_LIST_KEYS = frozenset(("tool_calls", "toolCalls", "toolInvocations", "executed_tools"))
_CALL_KEYS = _LIST_KEYS | {"tool_call", "function_call", "functionCall", "toolUse", "tool_use"}
_CALL_TYPES = ("tool_use", "_call", "-call", "ToolCall", "toolCall", "tool-invocation")
_ID_KEYS = ("call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "toolUseID", "callId", "id")
_NAME_KEYS = ("name", "tool_name", "toolName", "tool", "function")
_ARGUMENT_KEYS = frozenset(("input", "arguments", "args", "tool_input"))
_OWN_KEYS = _ARGUMENT_KEYS | {"function", "tool_call"}


def object_of(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def objects_in(record: object) -> Iterator[Fields]:
    """The record, or its members if it is a list."""
    return map(object_of, record if isinstance(record, list) else [record])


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
    recorder.unreadable(line, why_no_object(value))
    return False


def why_no_object(value: object) -> str | Broken:
    return value if isinstance(value, Broken) else "it is not a JSON object"


def skip_unless_call(recorder: Recorder, line: int, value: object, known_ids: Container[object] = ()) -> None:
    """Producers keep adding kinds of record. One counts against the run only if it holds a call that is not read."""
    mentions = map(mention_of, calls_in(value))
    _report(recorder, line, value, [each for each in mentions if not each.id or each.id not in known_ids])


def report_calls_in(
    recorder: Recorder, line: int, value: object, read: Container[int] = (), *, is_sure: bool = False
) -> None:
    """The same for what lies beside the messages. `read` has the `id()` of each object to leave out."""
    _report(recorder, line, value, [mention_of(call) for call in calls_in(value, read, is_sure=is_sure)])


def _report(recorder: Recorder, line: int, value: object, mentions: list[Mention]) -> None:
    if mentions:
        kind = object_of(value).get("type")
        shape = f"type {quoted(kind)}" if isinstance(kind, str) else "shape"
        cause = f"it may be a tool call, but its {shape} is not known in {recorder.run.format}"
        recorder.unless_read(mentions, unreadable_record(recorder.path, line, cause))


def calls_in(value: object, left_out: Container[int] = (), *, is_sure: bool = False) -> Iterator[Fields]:
    """Whatever looks like a call, at any depth, in order. With `is_sure`, a name and arguments need an id too."""
    pending = [(value, False)]
    while pending:
        value, is_call = pending.pop()
        if isinstance(value, list):
            pending += ((member, is_call) for member in reversed(value))
        elif not isinstance(value, dict):
            if is_call and value:
                yield {}
        elif id(value) in left_out:
            continue
        elif (is_call and value) or _looks_like_call(value, is_sure):
            yield value
            # Its arguments are data, but other calls may lie beside them.
            pending += ((value[key], key in _LIST_KEYS) for key in value if key not in _OWN_KEYS)
        elif not _is_schema(value):
            pending += ((member, key in _CALL_KEYS) for key, member in value.items())


def mention_of(call: Fields) -> Mention:
    fields = _flattened(call)
    return Mention(_id_in(fields), next(filter(None, (string_of(fields.get(key)) for key in _NAME_KEYS)), ""))


def content_mark_of(call: Fields) -> str:
    """Equal for one call in a reply and in the next request, however each spells it. Empty if it has no id."""
    fields, mention = _flattened(call), mention_of(call)
    arguments = next((fields[key] for key in sorted(_ARGUMENT_KEYS) if key in fields), None)
    return mention.id and identity_of(mention.tool, [mention.id, parsed_arguments(arguments, free_text=True)[0]])


def _looks_like_call(fields: Fields, is_sure: bool) -> bool:
    if string_of(fields.get("type")).endswith(_CALL_TYPES) or ("command" in fields and _id_in(fields)):
        return True
    function = object_of(fields.get("function"))
    if _ARGUMENT_KEYS.isdisjoint(fields) and _ARGUMENT_KEYS.isdisjoint(function):
        return False
    has_name = any(isinstance(fields.get(key), str) for key in _NAME_KEYS) or "name" in function
    return has_name and (not is_sure or bool(_id_in(fields)))


def _is_schema(fields: Fields) -> bool:
    return "$schema" in fields or (fields.get("type") == "object" and isinstance(fields.get("properties"), dict))


def _flattened(call: Fields) -> Fields:
    fields = {**object_of(call.get("tool_call")), **call}
    return {**object_of(fields.get("function")), **fields}


def _id_in(fields: Fields) -> str:
    return next(filter(None, (text_id(fields.get(key)) for key in _ID_KEYS)), "")
