"""Codex's reports of what it ran. `exec --json` prints them as items; rollouts hold them as items or `*_end` events."""

from typing import NamedTuple

from planbound.runs.readers.values import Fields, object_of, string_of, text_of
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
}
_COLLABORATION = {"wait": "wait_agent"}


class Report(NamedTuple):
    tool: object
    arguments: object
    outcome: Outcome
    output: str


def report_in(item: Fields) -> Report | None:
    """The call that an item or an event tells of, if any."""
    spelled = string_of(item.get("type") or item.get("item_type"))
    kind = _KINDS.get(spelled) or _KINDS.get(spelled.replace("_", "").lower())
    if kind is None:
        return None
    outcome = _outcome(item)
    if kind == "command":
        arguments = {"cmd": item.get("command"), "workdir": item.get("cwd")}
        return Report("exec_command", arguments, outcome, text_of(item.get("aggregated_output") or item.get("stdout")))
    if kind == "patch":
        changes = item.get("changes")
        if isinstance(changes, dict):
            changes = [{"path": path, "kind": change} for path, change in changes.items()]
        return Report("file_change", {"changes": changes}, outcome, "")
    if kind == "search":
        return Report("web_search", {"query": item.get("query"), "action": item.get("action")}, outcome, "")
    if kind == "collab":
        tool = string_of(item.get("tool"))
        arguments = {"target": text_of(item.get("receiver_thread_ids")), "message": item.get("prompt")}
        return Report(_COLLABORATION.get(tool, tool), arguments, outcome, "")
    invocation = object_of(item.get("invocation")) or item
    result = object_of(item.get("result"))
    answer = object_of(result.get("Ok")) or result
    if outcome is Outcome.OK and ("Err" in result or answer.get("isError") or answer.get("is_error")):
        outcome = Outcome.FAILED
    tool = string_of(invocation.get("tool"))
    name = tool and f"mcp__{string_of(invocation.get('server'))}__{tool}"
    return Report(name, invocation.get("arguments"), outcome, text_of(answer.get("content")))


def _outcome(item: Fields) -> Outcome:
    status, code = item.get("status"), item.get("exit_code")
    if status == "declined":
        return Outcome.REFUSED
    if status == "failed" or item.get("success") is False or item.get("error") or code not in (0, "0", None):
        return Outcome.FAILED
    return Outcome.OK
