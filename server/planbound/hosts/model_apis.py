"""What the names of tools mean where anybody can choose them: in `Guard`, and in the log of a model's API."""

import re
from collections.abc import Mapping

from planbound.actions.builder import byte_size
from planbound.actions.tools import OddArgument, Tool, ToolCall, ToolTable
from planbound.hosts.claude_code import tools as claude_code
from planbound.hosts.codex import tools as codex
from planbound.hosts.common_tools import FETCHER, fetch, has_cd, run_shell

# It errs towards a match. Only a `cd` that opens a subshell is known not to last.
_CHANGES_FOLDER = re.compile(r"(?<![\w./(-])(?:cd|pushd|popd)(?![\w./-])")
_OPENS_A_SUBSHELL = re.compile(r"\((?:cd|pushd|popd)\b")
_NEW_TEXT_OF_COMMAND = {"create": "file_text", "str_replace": "new_str", "insert": "insert_text", "undo_edit": ""}


def _bash(call: ToolCall) -> None:
    """One shell serves all of a run's calls."""
    command = call.fields.get("command")
    if command is None and call.fields.get("restart") is True:
        return
    run_shell(call)
    if isinstance(command, str) and _may_leave_its_folder(call, command):
        call.builder.doubt("`bash` keeps its folder for later calls, whose paths are then not known; use `(cd ...)`")


def _may_leave_its_folder(call: ToolCall, line: str) -> bool:
    from planbound.actions.shell.effects import folder_after  # Calls of file tools do not pay for the import.

    if _CHANGES_FOLDER.search(line):
        return True
    if not has_cd(call.builder.observed):
        return False
    # The `:` succeeds, so that every way through the line counts.
    return not _OPENS_A_SUBSHELL.search(line) or folder_after(f"{line}\n:", call.places, ".") != "."


def _text_editor(call: ToolCall) -> None:
    command, path = call.text("command"), call.text("path")
    if command == "view":
        call.file("read", path)
    elif command in _NEW_TEXT_OF_COMMAND:
        call.file("write", path, byte_size(call.fields.get(_NEW_TEXT_OF_COMMAND[command], call.fields.get("new_str"))))
    else:
        raise OddArgument("command")


def _web_search(call: ToolCall) -> None:
    """Besides searching, it can open any page."""
    call.needs_own_grant()
    if isinstance(action := call.fields.get("action"), Mapping):
        call = call._replace(fields=action)
    if call.fields.get("type") in ("open_page", "find_in_page", "find"):
        fetch(call, call.text("url"))


# The tools that the APIs define. Those that work in the provider's own container touch nothing here, and are `tool:`.
_OWN = {
    "bash": Tool(_bash, ("command", "restart")),
    **dict.fromkeys(
        ("str_replace_based_edit_tool", "str_replace_editor"), Tool(_text_editor, ("path",), is_file_tool=True)
    ),
    "web_fetch": FETCHER,
    "web_search": Tool(_web_search, ("action", "url")),
}
TOOLS = ToolTable({**claude_code.WITH_EFFECTS, **codex.WITH_EFFECTS, **_OWN}, is_fixed=False, namespaces=("functions",))
# Those that take a shell line as `command`, the commonest first.
SHELL_TOOLS = ("Bash", "bash", "exec_command", "shell", "shell_command", "local_shell", "container.exec")
