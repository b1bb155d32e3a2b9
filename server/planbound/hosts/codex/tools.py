"""Codex's tools."""

import re
from collections.abc import Mapping
from functools import partial

from planbound.actions.builder import Builder, byte_size
from planbound.actions.patches import patch_changes
from planbound.actions.tools import NO_EFFECT, Fields, OddArgument, Tool, ToolCall, ToolTable
from planbound.hosts.codex.own_files import role_of
from planbound.hosts.common_tools import READER, SHELL, run_shell
from planbound.hosts.own_files import with_own_files

_POSIX_SHELL = re.compile(r"\b(?:ba|z|da|k)?sh(?:\.exe)?$")
_OTHER_SHELL = re.compile(r"(?:^|[/\\])(?:powershell|pwsh|cmd|fish|nu|t?csh)(?:\.exe)?$", re.IGNORECASE)
_UNREAD_LANGUAGE = "the line is for PowerShell or another shell whose language is not read"


def _any_shell(call: ToolCall) -> None:
    """Codex wraps each line in the user's shell, so a grant for that shell would not be about the line."""
    words = call.fields.get("command", call.fields.get("cmd"))
    if not (isinstance(words, list) and len(words) > 2 and _OTHER_SHELL.search(str(words[0])[-16:])):
        run_shell(call)
        return
    run_shell(call._replace(builder=(wrapper := Builder())))
    for need in wrapper.needs:
        call.builder.observe(need)
    call.builder.doubt(_UNREAD_LANGUAGE)


def _users_shell(call: ToolCall) -> None:
    """Codex runs a line in the user's own shell, which on Windows is PowerShell."""
    shell = call.text("shell", default="powershell" if call.places.windows else "sh")
    if _POSIX_SHELL.search(shell[-16:]):
        _any_shell(call)
    else:
        call.builder.doubt(_UNREAD_LANGUAGE)


def _write_stdin(call: ToolCall) -> None:
    if "input" in call.fields or call.text("chars", default="").strip("\x03"):
        call.builder.doubt("`write_stdin` types into a running program, which may do anything with it")


def _apply_patch(call: ToolCall) -> None:
    call = call.in_its_folder()
    changes = list(patch_changes(call.text("input", "patch")))
    if not changes:
        call.builder.doubt("the patch names no file")
    for change in changes:
        call.file(*change)


def _file_change(call: ToolCall) -> None:
    changes = call.fields.get("changes")
    if not isinstance(changes, list) or not changes:
        raise OddArgument("changes")
    for change in changes:
        fields = change if isinstance(change, Mapping) else {}
        kind = fields.get("kind")
        details = kind if isinstance(kind, Mapping) else {"type": kind}
        path, target = fields.get("path"), details.get("move_path") or fields.get("move_path")
        if not isinstance(path, str) or details.get("type") not in ("add", "update", "delete"):
            call.builder.doubt("a file change has no usable `path` or `kind`")
        elif isinstance(target, str):
            call.file("delete", path)
            call.file("write", target)
        elif details["type"] == "delete":
            call.file("delete", path)
        else:
            call.file("write", path, byte_size(details.get("content")))


def _script(call: ToolCall) -> None:
    if isinstance(call.fields.get("input"), str):
        call.builder.doubt("`exec` runs JavaScript, which is not read")
    else:
        call.needs_own_grant()


def _patched_paths(fields: Fields) -> str | None:
    patch = fields.get("input") or fields.get("patch")
    return ", ".join(path for _, path, _ in patch_changes(patch[:65536])) if isinstance(patch, str) else None


def _changed_paths(fields: Fields) -> str | None:
    changes = fields.get("changes")
    if not isinstance(changes, list):
        return None
    return ", ".join(str(change.get("path")) for change in changes[:8] if isinstance(change, Mapping))


# These keep their meaning outside Codex too.
WITH_EFFECTS = {
    **dict.fromkeys(("shell", "local_shell", "container.exec"), SHELL._replace(describe=_any_shell)),
    **dict.fromkeys(("shell_command", "exec_command"), SHELL._replace(describe=_users_shell)),
    "write_stdin": Tool(_write_stdin, ("chars", "session_id")),
    "exec": Tool(_script, ("input",)),
    "view_image": READER,
    "apply_patch": Tool(_apply_patch, ("input", "patch"), is_file_tool=True, summarize=_patched_paths),
    "file_change": Tool(_file_change, ("changes",), is_file_tool=True, summarize=_changed_paths),
}
_BOOKKEEPING = (
    *("spawn_agent", "wait_agent", "close_agent", "resume_agent", "list_agents", "send_input"),
    *("request_user_input", "tool_search", "update_plan", "todo_list", "wait"),
    *("send_message", "followup_task", "interrupt_agent", "list_agent_models"),
    *("request_user_input_async", "send_message_to_user_async", "list_mcp_resources", "list_mcp_resource_templates"),
    *("sleep", "curr_time", "create_goal", "get_goal", "update_goal"),
)
_ARGUMENTS = {
    "exec_command": ("cmd", "command", "workdir", "shell", "sandbox_permissions", "justification", "prefix_rule"),
    "apply_patch": ("input", "patch", "workdir"),
    "view_image": ("path", "detail"),
}
NAMESPACES = ("functions", "collaboration", "multi_agent_v1", "clock", "goals", "message_user")
TOOLS = ToolTable(
    {
        **WITH_EFFECTS,
        **{name: WITH_EFFECTS[name].taking(*known) for name, known in _ARGUMENTS.items()},
        **dict.fromkeys(_BOOKKEEPING, NO_EFFECT),
    },
    is_fixed=True,
    namespaces=NAMESPACES,
    amend=partial(with_own_files, role_of),
)


def is_bookkeeping(tool: str) -> bool:
    return tool in _BOOKKEEPING
