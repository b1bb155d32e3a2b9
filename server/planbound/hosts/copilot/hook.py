"""Copilot CLI's hook events, and the answers to them."""

import os
import re
from typing import Any

from planbound.base.errors import InputError
from planbound.hosts.copilot import hook_file_of, own_folder
from planbound.hosts.copilot.tools import TOOLS
from planbound.hosts.hook_events import EventFields, answer_json, check_call, name_of, text_in
from planbound.hosts.host import HookEvent, HookNews
from planbound.plans.disk import read_bytes
from planbound.plans.work_trees import main_checkout_of

__all__ = ["TOOLS", "answer_json", "has_own_hook", "outcome_in", "read_event", "starting_folder"]

NEWS_EVENTS = ("PostToolUse", "PostToolUseFailure", "SessionEnd")
# The hook is given Claude Code's names, with Copilot's own arguments.
_OWN_NAMES = {
    "Bash": "bash",
    "Read": "view",
    "Write": "create",
    "Edit": "edit",
    "Grep": "grep",
    "Glob": "glob",
    "Agent": "task",
    "Task": "task",
    "WebFetch": "web_fetch",
    "WebSearch": "web_search",
    "AskUserQuestion": "ask_user",
    "TodoWrite": "update_todo",
}
_PROMPTS = ("ask_user", "exit_plan_mode")


def read_event(fields: EventFields) -> HookEvent | HookNews | None:
    if isinstance(fields.get("tool_input"), str):  # A tool that takes free text.
        fields = {**fields, "tool_input": {"input": fields["tool_input"]}}
    if name_of(fields) in (*NEWS_EVENTS, "Stop", "UserPromptSubmit"):
        return _news(fields)
    check_call(fields)
    arguments = fields["tool_input"]
    tool = _tool_of(fields["tool_name"], arguments)
    leaves_sandbox = any("sandbox" in key.lower() and value for key, value in arguments.items())
    parent = text_in(fields, "parent_agent_id")
    return HookEvent(
        fields["session_id"],
        tool,
        arguments,
        fields.get("cwd"),
        os.urandom(4).hex(),
        fields.get("agent_type"),
        why_nobody_is_asked=None,
        has_own_prompt=tool in _PROMPTS or leaves_sandbox,
        only_looks=False,
        recording=os.path.join(own_folder(), "session-state", parent or fields["session_id"], "events.jsonl"),
        parent_session=parent,
        is_id_made_up=True,
    )


def _tool_of(name: str, arguments: dict[str, Any]) -> str:
    is_patch = name == "Edit" and "path" not in arguments and ("input" in arguments or "patch" in arguments)
    return "apply_patch" if is_patch else _OWN_NAMES.get(name, name)


def _news(fields: EventFields) -> HookNews | None:
    session, name, arguments = text_in(fields, "session_id"), text_in(fields, "tool_name"), fields.get("tool_input")
    parent = text_in(fields, "parent_agent_id")
    if session is None:
        return None
    if name is None or not isinstance(arguments, dict):
        return HookNews(session, ends_session=name_of(fields) == "SessionEnd" and not parent, parent_session=parent)
    tool = _tool_of(name, arguments)
    return HookNews(session, _outcome_of(fields, tool), None, tool, arguments, parent_session=parent)


def _outcome_of(fields: EventFields, tool: str) -> str | None:
    if name_of(fields) == "PostToolUseFailure":
        return "failed"
    result = fields.get("tool_result")
    if not isinstance(result, dict) or result.get("result_type") != "success":
        return None
    if tool != "bash":
        return "succeeded"
    # A command that is still running has no such ending.
    ending = re.search(r"exit code (-?\d+)>\s*\Z", str(result.get("text_result_for_llm"))[-100:])
    return None if ending is None else "succeeded" if ending[1] == "0" else "failed"


def outcome_in(record: object, call_id: str, tool: str) -> str | None:
    """A refusal repeats the question. Tool and arguments would not do: an identical call may have had a yes."""
    data = record.get("data") if isinstance(record, dict) and record.get("type") == "tool.execution_complete" else None
    error = data.get("error") if isinstance(data, dict) and data.get("success") is False else None
    if not isinstance(error, dict) or error.get("code") != "denied":
        return None
    return "refused" if f"[{call_id}]" in str(error.get("message")) else None


def has_own_hook() -> bool:
    """Copilot also runs the hooks in Claude Code's settings."""
    if not starting_folder():
        return False
    try:
        return b'"PreToolUse"' in read_bytes(hook_file_of(main_checkout_of(os.path.realpath(starting_folder()))))
    except InputError:
        return False


def starting_folder() -> str:
    return os.environ.get("COPILOT_PROJECT_DIR", "")
