"""Claude Code's tools."""

import re
from collections.abc import Mapping
from functools import partial

from planbound.actions.action import Narrowing, Need, OutputForm, RipgrepRules, Unknown
from planbound.actions.builder import byte_size
from planbound.actions.searches import FILE_TYPES, SearchWay, add_search, names_of_types
from planbound.actions.tools import NO_EFFECT, Fields, Tool, ToolCall, ToolTable
from planbound.algebra import names
from planbound.hosts.claude_code.own_files import role_of
from planbound.hosts.common_tools import FETCHER, READER, SHELL, fetch, run_shell, writer
from planbound.hosts.own_files import with_own_files

_FILTER = re.compile(r"(?>(?:\{[^{}]*+\}|[^\s,])+)")
_WILDCARD = re.compile(r"[*?\[{]")


def _multi_edit(call: ToolCall) -> None:
    edits = call.fields.get("edits")
    size = None
    if isinstance(edits, list):
        sizes = [byte_size(edit.get("new_string")) if isinstance(edit, Mapping) else None for edit in edits]
        size = None if None in sizes else sum(filter(None, sizes))
    call.file("write", call.text("file_path"), size)


def _glob(call: ToolCall) -> None:
    pattern = call.text("pattern")
    wildcard = _WILDCARD.search(pattern)
    fixed = pattern[: wildcard.start()] if wildcard else pattern
    fixed = fixed[: max(fixed.rfind("/"), fixed.rfind("\\") if call.places.windows else -1) + 1]
    if ".." in pattern[len(fixed) :].replace("...", "") or (not fixed and re.match(r"\{(?:[^}]*,)?[/~]", pattern)):
        call.builder.add(Unknown("read", "the pattern climbs out of a folder that it does not name"))
    else:
        call.file("read", call.places.join(call.text("path", default="."), fixed or "."))


def _grep(call: ToolCall) -> None:
    call.text("pattern")
    written = _FILTER.findall(call.text("glob", default=""))
    filters = [glob for glob in written if not glob.startswith("!")]
    kind, mode = call.text("type", default=""), call.fields.get("output_mode")
    has_context = any(call.fields.get(key) for key in ("-A", "-B", "-C", "context"))
    form: OutputForm = "names" if mode not in ("content", "count") else "context" if has_context else "lines"
    rules = RipgrepRules(tuple(written), type_names=names_of_types([kind] if kind else []))
    narrowing = Narrowing(ripgrep=rules, leave_out=("`!{}` to the end of `glob`",) * 2)
    way = SearchWay(narrowing, filters or FILE_TYPES.get(kind, ()), form=form, shows_matches=mode != "count")
    add_search(call.builder, call.places, call.text("path", default="."), call.folder, way)


def _power_shell(call: ToolCall) -> None:
    call.builder.doubt("PowerShell commands are not read")


def _skill(call: ToolCall) -> None:
    call.builder.add(Need(names.tool("Skill/" + call.text("skill", "command", "name").removeprefix("/"))))


def _monitor(call: ToolCall) -> None:
    socket = call.fields.get("ws")
    if socket is None or call.fields.get("command"):
        run_shell(call)
        call.builder.lose_output()  # It comes in later messages.
    if socket is not None:
        url = call._replace(fields=socket if isinstance(socket, Mapping) else {}).text("url")
        fetch(call, re.sub(r"(?i)^ws(?=s?:)", "http", url))


def _agent(call: ToolCall) -> None:
    if call.fields.get("isolation") not in (None, "worktree"):
        call.builder.doubt("the sub-agent runs on another machine, where its calls are not seen")


def _workflow(call: ToolCall) -> None:
    call.needs_own_grant()
    if path := call.text("scriptPath", default=""):
        call.file("read", path)


def _exit_work_tree(call: ToolCall) -> None:
    if call.fields.get("discard_changes"):  # Without it, the client removes only a work tree that holds no work.
        call.needs_own_grant()


def _schedule(call: ToolCall) -> None:
    call.needs_own_grant()
    if call.fields.get("durable"):
        call.builder.add(call.places.need("write", ".claude/scheduled_tasks.json", size=None))


def agent_type_of(fields: Fields) -> str:
    kind = fields.get("subagent_type")
    return kind if kind and isinstance(kind, str) else "general-purpose"


# These keep their meaning outside Claude Code too.
WITH_EFFECTS = {
    **dict.fromkeys(("Read", "NotebookRead", "LS"), READER),
    "Write": writer("content"),
    "Edit": writer("new_string"),
    "NotebookEdit": writer("new_source"),
    "MultiEdit": Tool(_multi_edit, ("file_path",), is_file_tool=True),
    "Glob": Tool(_glob, ("pattern",), is_file_tool=True),
    "Grep": Tool(_grep, ("pattern",), is_file_tool=True),
    "Bash": SHELL,
    "Monitor": Tool(_monitor, ("command", "ws")),
    "PowerShell": Tool(_power_shell, ("command",)),
    "WebFetch": FETCHER,
    "Skill": Tool(_skill, ("skill", "command", "name")),
}
_BOOKKEEPING = (
    *("TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskGet", "TaskList", "TaskOutput", "TaskStop"),
    *("EnterPlanMode", "ExitPlanMode", "exit_plan_mode", "AskUserQuestion", "ToolSearch"),
    *("AgentOutputTool", "BashOutput", "BashOutputTool", "KillShell", "KillBash"),
    *("ReportFindings", "CronList", "ListAgents", "ScheduleWakeup", "McpTaskCheck", "ListMcpResourcesTool"),
    "EnterWorktree",  # What is done there is done in the project.
)
_ARGUMENTS = {
    "Read": ("file_path", "pages", "offset", "limit"),
    "Write": ("file_path", "content"),
    "Edit": ("file_path", "old_string", "new_string", "replace_all"),
    "MultiEdit": ("file_path", "edits"),
    "NotebookEdit": ("notebook_path", "cell_id", "new_source", "cell_type", "edit_mode"),
    "Glob": ("pattern", "path"),
    "Grep": ("pattern", "path", "glob", "type", "output_mode"),
    "Bash": ("command", "description", "timeout"),
    "Monitor": ("command", "ws", "description"),
}
TOOLS = ToolTable(
    {
        **WITH_EFFECTS,
        **{name: WITH_EFFECTS[name].taking(*known) for name, known in _ARGUMENTS.items()},
        **dict.fromkeys(_BOOKKEEPING, NO_EFFECT),
        **dict.fromkeys(("Agent", "Task"), Tool(_agent, starts=agent_type_of)),
        "Workflow": Tool(_workflow, ("name", "scriptPath")),
        "ExitWorktree": Tool(_exit_work_tree),
        "CronCreate": Tool(_schedule),
    },
    is_fixed=True,
    amend=partial(with_own_files, role_of),
)
