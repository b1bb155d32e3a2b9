"""Copilot CLI's tools, by the names in its recordings."""

import re
from collections.abc import Callable

from planbound.actions.action import Need
from planbound.actions.tools import NO_EFFECT, Fields, OddArgument, Tool, ToolCall, ToolTable
from planbound.algebra import names
from planbound.hosts.claude_code.tools import WITH_EFFECTS as CLAUDE_CODE_TOOLS
from planbound.hosts.codex.tools import WITH_EFFECTS as CODEX_TOOLS
from planbound.hosts.common_tools import FETCHER, READER, SHELL, writer


def _in_each_path(search: Tool) -> Callable[[ToolCall], None]:
    def describe(call: ToolCall) -> None:
        paths, fields = call.fields.get("paths") or ".", dict(call.fields)
        if re.search(r"[\s,]", re.sub(r"\{[^{}\s]*\}", "", call.text("glob", default=""))):
            del fields["glob"]  # Whether this is one filter or several is not known, so it narrows nothing.
        for path in paths if isinstance(paths, list) else [paths]:
            if not isinstance(path, str):
                raise OddArgument("paths")
            search.describe(call._replace(fields={**fields, "path": path}))

    return describe


def _skill(call: ToolCall) -> None:
    call.builder.add(Need(names.tool("Skill/" + call.text("skill"))))


def _write_bash(call: ToolCall) -> None:
    call.builder.doubt("`write_bash` types into a running program, which may do anything with it")


def _agent_type_of(fields: Fields) -> str:
    kind = fields.get("agent_type")
    return kind if kind and isinstance(kind, str) else "general-purpose"


_BOOKKEEPING = (
    *("read_bash", "stop_bash", "list_bash", "read_powershell", "stop_powershell", "list_powershell"),
    *("read_agent", "list_agents", "ask_user", "exit_plan_mode", "report_intent", "task_complete", "update_todo"),
    "fetch_copilot_cli_documentation",
    "sql",  # The session's own to-do lists. The client refuses the statements that would reach another file.
)
TOOLS = ToolTable(
    {
        "bash": SHELL.taking("command", "description", "shellId", "mode"),
        "view": READER.taking("path", "view_range"),
        "create": writer("file_text").taking("path", "file_text"),
        "edit": writer("new_str").taking("path", "old_str", "new_str"),
        "apply_patch": CODEX_TOOLS["apply_patch"].taking("input", "patch"),
        "grep": Tool(_in_each_path(CLAUDE_CODE_TOOLS["Grep"]), ("pattern",), is_file_tool=True).taking(
            "pattern", "paths", "output_mode", "glob", "type"
        ),
        "glob": Tool(_in_each_path(CLAUDE_CODE_TOOLS["Glob"]), ("pattern",), is_file_tool=True).taking(
            "pattern", "paths"
        ),
        "powershell": CLAUDE_CODE_TOOLS["PowerShell"],
        "write_bash": Tool(_write_bash, ("input",)),
        "web_fetch": FETCHER,
        "skill": Tool(_skill, ("skill",)),
        "task": NO_EFFECT._replace(starts=_agent_type_of),
        **dict.fromkeys(_BOOKKEEPING, NO_EFFECT),
    },
    is_fixed=True,
)
