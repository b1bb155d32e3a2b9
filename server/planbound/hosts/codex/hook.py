"""Codex's hook events, and the answers to them."""

import os
from typing import Any

from planbound.hosts import hook_events
from planbound.hosts.codex.tools import NAMESPACES, TOOLS
from planbound.hosts.hook_events import EventFields, check_call, name_of, text_in
from planbound.hosts.host import HookAnswer, HookEvent, HookNews

__all__ = ["TOOLS", "answer_json", "has_own_hook", "outcome_in", "read_event", "starting_folder"]

# By the hook's name for it, a tool's name in a rollout, and that of the argument that the hook calls `command`.
_RENAMED = {"Bash": ("exec_command", "cmd"), "apply_patch": ("apply_patch", "input")}


def read_event(fields: EventFields) -> HookEvent | HookNews | None:
    if name_of(fields) in ("PostToolUse", "Stop", "SessionEnd"):
        return _news(fields)
    check_call(fields)
    tool, arguments = _call_in(fields["tool_name"], fields["tool_input"])
    recording = text_in(fields, "transcript_path")
    return HookEvent(
        fields["session_id"],
        tool,
        arguments,
        fields.get("cwd"),
        fields.get("tool_use_id"),
        fields.get("agent_type"),
        why_nobody_is_asked="Codex has no way to ask",  # It takes `ask` for a failed hook, and runs the call.
        has_own_prompt=False,
        only_looks=False,
        recording=recording if recording and os.path.isabs(recording) else None,
        doubts=("the call's files are on another machine",) if fields.get("tool_target_is_remote") else (),
        part_of=text_in(fields, "parent_tool_use_id") if tool == "apply_patch" else None,
    )


def _call_in(name: str, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    if name in _RENAMED:
        tool, key = _RENAMED[name]
        return tool, {key if each == "command" else each: value for each, value in arguments.items()}
    # A namespace is joined to its tool with nothing between.
    bare = (name.removeprefix(namespace) for namespace in NAMESPACES)
    return next((tool for tool in bare if tool in TOOLS.tools), name), arguments


def _news(fields: EventFields) -> HookNews | None:
    session, call_id = text_in(fields, "session_id"), text_in(fields, "tool_use_id")
    if session is None:
        return None
    # After a command the event comes whatever its exit status was, which only the rollout tells.
    if call_id and fields.get("tool_name") != "Bash":
        return HookNews(session, "succeeded", call_id)
    return HookNews(session, ends_session=name_of(fields) == "SessionEnd")


def outcome_in(record: object, call_id: str, tool: str) -> str | None:
    payload = record.get("payload") if isinstance(record, dict) else None
    item = payload.get("item") if isinstance(payload, dict) and payload.get("type") == "item_completed" else None
    if not isinstance(item, dict) or item.get("id") != call_id:
        return None
    from planbound.hosts.codex.items import report_in  # Slow to import.

    report = report_in(item)
    return report and {"ok": "succeeded", "refused": "refused"}.get(report.outcome, "failed")


def answer_json(answer: HookAnswer) -> dict[str, object] | None:
    """Codex takes `allow` for a failed hook. With no answer its own rules and its sandbox still apply."""
    return None if answer.decision in ("allow", "none") else hook_events.answer_json(answer)


def has_own_hook() -> bool:
    return False  # A call that comes twice is known by its id.


def starting_folder() -> str:
    return ""  # The hook's own working folder.
