"""From a tool call to what it does."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from planbound.actions.action import Action, Need, Unknown
from planbound.actions.builder import Builder, PastLimit, byte_size
from planbound.actions.patches import patch_changes
from planbound.actions.places import Places, path_of_uri
from planbound.actions.searches import FILE_TYPES, add_search, files_named_in, ripgrep_narrowing
from planbound.actions.urls import request_need, scheme_of
from planbound.algebra import names
from planbound.base.masking import mask_credentials, masked_arguments
from planbound.base.text import printable, shorten
from planbound.base.tool_names import BOOKKEEPING, is_built_in

__all__ = ["action_of", "after_output", "files_named_in", "is_built_in", "is_file_tool", "summarize"]

# Codex's bookkeeping under names that anybody might give a tool: it is Codex's when this argument has this type.
BOOKKEEPING_BY_SHAPE: dict[str, tuple[tuple[str, type], ...]] = {
    "update_plan": (("plan", list),),
    "todo_list": (("items", list),),
    "wait": (("ids", list), ("cell_id", str)),
    "send_input": (("id", str), ("target", str)),
}

_SUMMARY_KEYS = ("command", "cmd", "file_path", "notebook_path", "url", "pattern", "path", "skill", "query")
_SUMMARY_CHARACTERS = 160
_FILTER = re.compile(r"(?>(?:\{[^{}]*+\}|[^\s,])+)")
_POSIX_SHELL = re.compile(r"\b(?:ba|z|da|k)?sh(?:\.exe)?$")
_FAILED_CD = r"[: ](?:cd|pushd):(?>(?:[0-9]++:)?) "  # bash and dash say `...: cd: `, and zsh `...:cd:1: `.
_WILDCARD = re.compile(r"[*?\[{]")


def action_of(tool: str, arguments: object, places: Places, folder: str | None = None) -> Action:
    """What one call does. Never raises: what cannot be understood becomes a doubt."""
    if not tool.strip():
        return Action(doubts=("the call names no tool",))
    builder = Builder()
    builder.observed.append(_tool_scope(tool))
    fields = arguments if isinstance(arguments, Mapping) else {"input": arguments}
    try:
        if describe := _TOOLS.get(tool):
            describe(_Call(fields, places, folder and path_of_uri(folder), builder))
        elif tool == "exec" and isinstance(fields.get("input"), str):
            builder.doubt("`exec` runs JavaScript, which is not read")
        elif not _is_bookkeeping(tool, fields):
            builder.add(Need(_tool_scope(tool)))
    except _OddArgument as error:
        builder.doubt(f"`{tool}` has no usable `{error}` argument")
    except PastLimit as error:
        builder.doubt(str(error))
    return builder.action()


def after_output(action: Action, output: str) -> Action:
    """The action, given what the call printed."""
    if not action.relies_on_cd or not re.search(_FAILED_CD, output):
        return action
    doubt = "a `cd` failed and the line went on, so later paths may lie in another folder"
    return action._replace(doubts=(*action.doubts, doubt), relies_on_cd=False)


def is_file_tool(tool: str) -> bool:
    return tool in _FILE_TOOLS


def summarize(tool: str, arguments: object) -> str:
    """One short line about a call's arguments, with credentials masked."""
    fields = arguments if isinstance(arguments, Mapping) else {"input": arguments}
    room = 4 * _SUMMARY_CHARACTERS  # Masking comes before the last cut, so that it sees whole credentials.
    subject = next((fields[key] for key in _SUMMARY_KEYS if fields.get(key)), None) if tool in _TOOLS else None
    if isinstance(subject, list):
        text = " ".join(masked_arguments([_brief(word, room) for word in subject[:40]]))
    elif isinstance(subject, str):
        text = mask_credentials(subject[:room])
    elif tool == "apply_patch" and isinstance(patch := fields.get("input") or fields.get("patch"), str):
        text = mask_credentials(", ".join(path for _, path, _ in patch_changes(patch[:65536]))[:room])
    elif tool == "file_change" and isinstance(changes := fields.get("changes"), list):
        paths = (_brief(change.get("path"), room) for change in changes[:8] if isinstance(change, Mapping))
        text = mask_credentials(", ".join(paths))
    else:
        pairs = [f"{key}={_brief(value, room)}" for key, value in list(fields.items())[:8] if value is not None]
        text = " ".join(masked_arguments(pairs))
    return shorten(printable(text.strip()[: _SUMMARY_CHARACTERS + 1]), _SUMMARY_CHARACTERS)


def _brief(value: object, room: int) -> str:
    if isinstance(value, Mapping | list):
        return "[…]" if isinstance(value, list) else "{…}"
    return str(value)[:room]


_tool_scope = lru_cache(maxsize=512)(names.tool)


def _is_bookkeeping(tool: str, fields: Mapping[str, object]) -> bool:
    shapes = BOOKKEEPING_BY_SHAPE.get(tool, ())
    return tool in BOOKKEEPING or any(isinstance(fields.get(key), kind) for key, kind in shapes)


class _OddArgument(Exception):
    """An argument, named by the message, is missing or has the wrong type."""


class _Call(NamedTuple):
    fields: Mapping[str, object]
    places: Places
    folder: str | None
    builder: Builder

    def text(self, *keys: str, default: str | None = None) -> str:
        value = next((self.fields[key] for key in keys if self.fields.get(key) not in (None, "")), default)
        if not isinstance(value, str):
            raise _OddArgument(keys[0])
        return value

    def file(self, family: str, path: str, size: int | None = None) -> None:
        self.builder.add(self.places.need(family, path, self.folder, size=size))

    def in_its_folder(self) -> "_Call":
        named = self.text("workdir", "working_directory", "cwd", default="")
        return self._replace(folder=self.places.join(self.folder, path_of_uri(named))) if named else self


def _read(call: _Call) -> None:
    call.file("read", call.text("file_path", "notebook_path", "path"))


def _writer(key: str) -> Callable[[_Call], None]:
    def write(call: _Call) -> None:
        call.file("write", call.text("file_path", "notebook_path", "path"), byte_size(call.fields.get(key)))

    return write


def _multi_edit(call: _Call) -> None:
    edits = call.fields.get("edits")
    size = None
    if isinstance(edits, list):
        sizes = [byte_size(edit.get("new_string")) if isinstance(edit, Mapping) else None for edit in edits]
        size = None if None in sizes else sum(filter(None, sizes))
    call.file("write", call.text("file_path"), size)


def _glob(call: _Call) -> None:
    pattern = call.text("pattern")
    wildcard = _WILDCARD.search(pattern)
    fixed = pattern[: wildcard.start()] if wildcard else pattern
    fixed = fixed[: max(fixed.rfind("/"), fixed.rfind("\\") if call.places.windows else -1) + 1]
    if ".." in pattern[len(fixed) :].replace("...", "") or (not fixed and re.match(r"\{(?:[^}]*,)?[/~]", pattern)):
        call.builder.add(Unknown("read", "the pattern climbs out of a folder that it does not name"))
    else:
        call.file("read", call.places.join(call.text("path", default="."), fixed or "."))


def _grep(call: _Call) -> None:
    call.text("pattern")
    written = _FILTER.findall(call.text("glob", default=""))
    filters = [glob for glob in written if not glob.startswith("!")]
    output = "lines" if call.fields.get("output_mode") in ("content", "count") else "names"
    patterns = filters or FILE_TYPES.get(call.text("type", default=""), ())
    path, narrowing = call.text("path", default="."), ripgrep_narrowing(written)
    add_search(call.builder, call.places, path, call.folder, patterns, narrowing=narrowing, output=output)


def _shell(call: _Call) -> None:
    from planbound.actions.shell.effects import add_command  # Calls of file tools do not pay for the import.

    if isinstance(action := call.fields.get("action"), Mapping):
        call = call._replace(fields=action)
    call = call.in_its_folder()
    commands = call.fields.get("commands")
    if not isinstance(commands, list) or not commands:
        commands = [call.fields.get("command", call.fields.get("cmd"))]
    environment = call.fields.get("env")
    variables = [str(name) for name in environment] if isinstance(environment, Mapping) else []
    for command in commands:
        if not isinstance(command, str | list) or not (isinstance(command, str) or _is_vector(command)):
            raise _OddArgument("command")
        add_command(call.builder, command, call.places, call.folder, variables)


def _codex_shell(call: _Call) -> None:
    """Codex runs a line in the user's own shell, which on Windows is PowerShell."""
    shell = call.text("shell", default="powershell" if call.places.windows else "sh")
    if _POSIX_SHELL.search(shell[-16:]):
        _shell(call)
    else:
        call.builder.doubt("the line is for PowerShell or another shell whose language is not read")


def _is_vector(command: list[object]) -> bool:
    return bool(command) and all(isinstance(word, str) for word in command)


def _power_shell(call: _Call) -> None:
    call.builder.doubt("PowerShell commands are not read")


def _write_stdin(call: _Call) -> None:
    if "input" in call.fields or call.text("chars", default="").strip("\x03"):
        call.builder.doubt("`write_stdin` types into a running program, which may do anything with it")


def _web_fetch(call: _Call) -> None:
    url = call.text("url")
    if scheme_of(url) == "file":
        call.file("read", path_of_uri(url))
    else:
        call.builder.add(request_need(url, "GET"))


def _skill(call: _Call) -> None:
    call.builder.add(Need(names.tool("Skill/" + call.text("skill", "command", "name").removeprefix("/"))))


def _apply_patch(call: _Call) -> None:
    call = call.in_its_folder()
    changes = list(patch_changes(call.text("input", "patch")))
    if not changes:
        call.builder.doubt("the patch names no file")
    for change in changes:
        call.file(*change)


def _file_change(call: _Call) -> None:
    changes = call.fields.get("changes")
    if not isinstance(changes, list) or not changes:
        raise _OddArgument("changes")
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
        else:
            call.file("delete" if details["type"] == "delete" else "write", path)


_FILE_TOOLS: dict[str, Callable[[_Call], None]] = {
    **dict.fromkeys(("Read", "NotebookRead", "LS", "view_image"), _read),
    "Write": _writer("content"),
    "Edit": _writer("new_string"),
    "NotebookEdit": _writer("new_source"),
    "MultiEdit": _multi_edit,
    "Glob": _glob,
    "Grep": _grep,
    "apply_patch": _apply_patch,
    "file_change": _file_change,
}
_TOOLS: dict[str, Callable[[_Call], None]] = {
    **_FILE_TOOLS,
    **dict.fromkeys(("Bash", "shell", "local_shell", "container.exec"), _shell),
    **dict.fromkeys(("shell_command", "exec_command"), _codex_shell),
    "PowerShell": _power_shell,
    "write_stdin": _write_stdin,
    "WebFetch": _web_fetch,
    "Skill": _skill,
}
