"""Codex's reports of what it ran. `exec --json` prints them as items; rollouts hold them as items or `*_end` events."""

from typing import NamedTuple

from planbound.actions.path_text import path_of_uri
from planbound.hosts.codex.results import MCP_REFUSAL
from planbound.hosts.codex.tools import TOOLS
from planbound.runs.readers.values import Fields, list_of, object_of, string_of, text_of
from planbound.runs.run import Outcome

_KINDS = {
    "commandexecution": "command",
    "exec_command_end": "command",
    "filechange": "patch",
    "patch_apply_end": "patch",
    "mcptoolcall": "mcp",
    "mcp_tool_call_end": "mcp",
    "websearch": "search",
    "collabtoolcall": "collab",
    "collabagenttoolcall": "collab",
    "imageview": "image",
    "extension": "extension",
}
_COLLABORATION = {"wait": "wait_agent"}
# Codex's own tools, which an item shows as a server's.
_ABOUT_RESOURCES = ("read_mcp_resource", "list_mcp_resources", "list_mcp_resource_templates")


class Report(NamedTuple):
    tool: object
    arguments: object
    outcome: Outcome
    output: str | None  # None when it is not recorded.


def report_in(item: Fields) -> Report | None:
    """The call that an item or an event tells of, if any."""
    spelled = string_of(item.get("type") or item.get("item_type"))
    kind = _KINDS.get(spelled) or _KINDS.get(spelled.replace("_", "").lower())
    if kind is None:
        return None
    outcome = _outcome(item)
    if kind == "command":
        arguments = {"cmd": item.get("command"), "workdir": item.get("cwd")}
        output = item.get("aggregated_output") or item.get("stdout", item.get("aggregated_output"))
        return Report("exec_command", arguments, outcome, None if output is None else text_of(output))
    if kind == "patch":
        changes = item.get("changes")
        if isinstance(changes, dict):
            changes = [{"path": path, "kind": change} for path, change in changes.items()]
        return Report("file_change", {"changes": changes}, outcome, "")
    if kind == "search":
        return Report("web_search", {"query": item.get("query"), "action": item.get("action")}, outcome, "")
    if kind == "image":
        return Report("view_image", {"path": path_of_uri(string_of(item.get("path")))}, outcome, "")
    if kind == "extension":
        namespace, _, name = string_of(item.get("kind")).rpartition(".")
        return Report(TOOLS.name_in(namespace, name), {}, outcome, "")
    if kind == "collab":
        tool = string_of(item.get("tool"))
        arguments = {"target": text_of(item.get("receiver_thread_ids")), "message": item.get("prompt")}
        return Report(_COLLABORATION.get(tool, tool), arguments, outcome, "")
    invocation = object_of(item.get("invocation")) or item
    result = object_of(item.get("result"))
    answer = object_of(result.get("Ok")) or result
    if outcome is Outcome.OK and ("Err" in result or answer.get("isError") or answer.get("is_error")):
        outcome = Outcome.FAILED
    if MCP_REFUSAL.match(string_of(object_of(item.get("error")).get("message") or result.get("Err"))):
        outcome = Outcome.REFUSED
    tool, server = string_of(invocation.get("tool")), string_of(invocation.get("server"))
    arguments_given = invocation.get("arguments")
    is_own = tool in _ABOUT_RESOURCES and server == (object_of(arguments_given).get("server") or "codex")
    name = tool if is_own or not tool else f"mcp__{server}__{tool}"
    return Report(name, arguments_given, outcome, text_of(answer.get("content")))


def shell_line_of(report: Report) -> str | None:
    """The line that Codex gave to the user's shell."""
    words = list_of(object_of(report.arguments).get("cmd")) if report.tool == "exec_command" else []
    return string_of(words[2]) if len(words) == 3 and words[1] in ("-c", "-lc") else None


def _outcome(item: Fields) -> Outcome:
    status, code = item.get("status"), item.get("exit_code")
    if status == "declined":
        return Outcome.REFUSED
    if status == "failed" or item.get("success") is False or item.get("error") or code not in (0, "0", None):
        return Outcome.FAILED
    return Outcome.OK
