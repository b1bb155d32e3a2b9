"""What the agents' hook events and answers have in common."""

from json import JSONDecodeError
from typing import Any

from planbound.base.errors import InputError
from planbound.base.json_numbers import DECODER
from planbound.base.text import shown
from planbound.hosts.host import HookAnswer

EventFields = dict[str, Any]


def fields_in(data: bytes) -> EventFields:
    try:
        fields = DECODER.decode(data.decode("utf-8-sig"))
    except (JSONDecodeError, UnicodeError):
        raise InputError("standard input is not JSON in UTF-8") from None
    except (ValueError, RecursionError):
        raise InputError("the event is nested too deeply, or has a number that is too long") from None
    if not isinstance(fields, dict):
        raise InputError("standard input is not a JSON object")
    return fields


def name_of(fields: EventFields) -> str:
    return str(fields.get("hook_event_name", "PreToolUse"))


def check_call(fields: EventFields, call_events: tuple[str, ...] = ("PreToolUse",)) -> None:
    """Raises `InputError` unless this is a whole event about a call to come."""
    if name_of(fields) not in call_events:
        raise InputError(f"the hook does not know the event `{shown(name_of(fields), 40)}`")
    if not isinstance(fields.get("tool_input"), dict):
        raise InputError("the event has no `tool_input` object")
    for key in ("session_id", "tool_name", "cwd", "permission_mode", "tool_use_id", "agent_type"):
        value = fields.get(key)
        is_missing = key in ("session_id", "tool_name") and not (isinstance(value, str) and value.strip())
        if is_missing or not isinstance(value, str | None):
            raise InputError(f"the event has no usable `{key}`")


def text_in(fields: EventFields, key: str) -> str | None:
    value = fields.get(key)
    return value if isinstance(value, str) and value else None


def answer_json(answer: HookAnswer) -> dict[str, object] | None:
    if answer.decision == "silent":
        return None
    output = {"hookEventName": "PreToolUse"}
    if answer.decision != "none":
        output |= {"permissionDecision": answer.decision, "permissionDecisionReason": f"Planbound: {answer.reason}."}
    return {"hookSpecificOutput": output}
