"""Claude Code's hook events, and the answers to them."""

import os
from typing import Any

from planbound.hosts.claude_code.tools import TOOLS
from planbound.hosts.hook_events import EventFields, answer_json, check_call, name_of
from planbound.hosts.host import HookEvent, HookNews

__all__ = ["TOOLS", "answer_json", "has_own_hook", "outcome_in", "read_event", "starting_folder"]

CALL_EVENTS = ("PreToolUse", "PreSkillShellCommand")
OUTCOME_EVENTS = {"PostToolUse": "succeeded", "PostToolUseFailure": "failed", "PermissionDenied": "refused"}
NEWS_EVENTS = ("SessionEnd", "Stop", "UserPromptSubmit")  # After these, the transcript may hold a person's no.
# The prompt is what these tools are for, and `allow` would skip it.
_PROMPTS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "exit_plan_mode")
# Nobody sees a question in these modes. In the first, the host has been seen to take `ask` for a yes.
_UNATTENDED = ("bypassPermissions", "dontAsk")


def read_event(fields: EventFields) -> HookEvent | HookNews | None:
    if (name := name_of(fields)) in (*OUTCOME_EVENTS, *NEWS_EVENTS):
        return _news(name, fields)
    check_call(fields, CALL_EVENTS)
    tool, arguments, mode = fields["tool_name"], fields["tool_input"], fields.get("permission_mode")
    return HookEvent(
        fields["session_id"],
        tool,
        arguments,
        fields.get("cwd"),
        fields.get("tool_use_id"),
        fields.get("agent_type"),
        why_nobody_is_asked=f"nobody can be asked in `{mode}` mode" if mode in _UNATTENDED else None,
        has_own_prompt=tool in _PROMPTS or bool(arguments.get("dangerouslyDisableSandbox")),
        only_looks=mode == "plan",
        recording=_recording_of(fields),
    )


def _news(name: str, fields: dict[str, Any]) -> HookNews | None:
    session, call_id = fields.get("session_id"), fields.get("tool_use_id")
    if not isinstance(session, str):
        return None
    # An interrupted call may have had its effect, so it is not known to have failed.
    if name in OUTCOME_EVENTS and isinstance(call_id, str) and not fields.get("is_interrupt"):
        return HookNews(session, OUTCOME_EVENTS[name], call_id)
    return HookNews(session, ends_session=name == "SessionEnd")


def _recording_of(fields: dict[str, Any]) -> str | None:
    path, agent = fields.get("transcript_path"), fields.get("agent_id")
    if not isinstance(path, str) or not os.path.isabs(path):
        return None
    if isinstance(agent, str) and agent.isalnum():
        return os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl")
    return path


def outcome_in(record: object, call_id: str, tool: str) -> str | None:
    message = record.get("message") if isinstance(record, dict) and record.get("type") == "user" else None
    content = message.get("content") if isinstance(message, dict) else None
    if not isinstance(content, list) or not isinstance(record, dict):
        return None
    for block in content:
        if isinstance(block, dict) and block.get("type") == "tool_result" and block.get("tool_use_id") == call_id:
            if not block.get("is_error"):
                return "succeeded"
            from planbound.hosts.claude_code.outcomes import outcome_of_error  # Slow to import, and seldom needed.

            return outcome_of_error(record, block, tool)
    return None


def has_own_hook() -> bool:
    return False  # A call that comes twice is known by its id.


def starting_folder() -> str:
    """Where the session began; empty if it is not known."""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")
