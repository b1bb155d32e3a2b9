"""Claude Code's `PreToolUse` event, and the answer to it."""

import json
import os

from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.hosts.host import HookAnswer, HookEvent

EXAMPLE = """\
echo '{"session_id": "try", "tool_name": "Bash", "tool_input": {"command": "git push"}}' | planbound hook agent.plan
planbound hook "$CLAUDE_PROJECT_DIR/agent.plan" --outside deny || exit 2    # in .claude/settings.json"""

# The prompt is what these tools are for, and `allow` would skip it.
_PROMPTS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "exit_plan_mode")
# Nobody sees a question in these modes. In the first, the host has been seen to take `ask` for a yes.
_UNATTENDED = ("bypassPermissions", "dontAsk")


def read_event(data: bytes) -> HookEvent:
    try:
        fields = json.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        raise InputError("standard input is not JSON in UTF-8") from None
    if not isinstance(fields, dict):
        raise InputError("standard input is not a JSON object")
    if fields.get("hook_event_name", "PreToolUse") != "PreToolUse":
        raise InputError(f"this is a `PreToolUse` hook, and the event is `{shown(fields['hook_event_name'], 40)}`")
    if not isinstance(fields.get("tool_input"), dict):
        raise InputError("the event has no `tool_input` object")
    for key in ("session_id", "tool_name", "cwd", "permission_mode", "tool_use_id", "agent_type"):
        value = fields.get(key)
        is_missing = key in ("session_id", "tool_name") and not (isinstance(value, str) and value.strip())
        if is_missing or not isinstance(value, str | None):
            raise InputError(f"the event has no usable `{key}`")
    tool, arguments, mode = fields["tool_name"], fields["tool_input"], fields.get("permission_mode")
    return HookEvent(
        fields["session_id"],
        tool,
        arguments,
        fields.get("cwd"),
        fields.get("tool_use_id"),
        fields.get("agent_type"),
        unattended_mode=mode if mode in _UNATTENDED else None,
        has_own_prompt=tool in _PROMPTS or bool(arguments.get("dangerouslyDisableSandbox")),
        only_looks=mode == "plan",
    )


def answer_json(answer: HookAnswer) -> dict[str, object]:
    output = {"hookEventName": "PreToolUse"}
    if answer.decision != "none":
        output |= {"permissionDecision": answer.decision, "permissionDecisionReason": f"Planbound: {answer.reason}."}
    return {"hookSpecificOutput": output}


def starting_folder() -> str:
    """Where the session began; empty if it is not known."""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")
