"""OpenAI's Responses API: typed items, which some agents' own recordings hold too."""

from collections.abc import Iterator
from typing import Any

from planbound.runs.readers.conversations import read_conversations
from planbound.runs.readers.text_calls import note_text_calls
from planbound.runs.readers.values import Fields, list_of, object_of, skip_unless_call, string_of, text_of
from planbound.runs.readers.wrappers import messages_in
from planbound.runs.recorder import Recorder
from planbound.runs.records import Source
from planbound.runs.run import Call, Outcome, Run

NAME = "openai-responses"
# The server runs these, and one item is both the call and its result. Each has the fields that are its arguments.
_HOSTED = {
    "web_search_call": ("action",),
    "file_search_call": ("queries",),
    "code_interpreter_call": ("code",),
    "image_generation_call": ("revised_prompt",),
}
_ANSWERED = {
    "local_shell_call": ("local_shell", "action"),
    "shell_call": ("shell", "action"),
    "computer_call": ("computer", "action"),
    "tool_search_call": ("tool_search", "arguments"),
}
# The server runs these too, but gives their results as items. All but the bookkeeping fields are arguments.
_SERVED = ("clock_call", "video_metadata_call", "video_read_call", "multi_agent_call")
_BOOKKEEPING = ("type", "id", "call_id", "status", "execution", "agent", "caller", "created_by")
_CALLS = (
    *("function_call", "custom_tool_call", "mcp_call", "apply_patch_call", "program"),
    *(*_HOSTED, *_ANSWERED, *_SERVED),
)
_QUIET = (
    "reasoning",
    "mcp_list_tools",
    "mcp_approval_request",
    "additional_tools",
    "compaction",
    "configuration_update",
)
_PATCH_HEADERS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}


def recognises(value: Any) -> bool:
    return any(is_call(item) or is_output(item) for item in messages_in(value))


def read(source: Source) -> Iterator[Run]:
    return read_conversations(source, NAME, read_item)


def is_call(item: Fields) -> bool:
    return item.get("type") in _CALLS


def is_output(item: Fields) -> bool:
    kind = string_of(item.get("type"))
    return kind.endswith("_call_output") or kind in ("tool_search_output", "program_output")


def id_of(item: Fields) -> object:
    # `id` names the item and not the call, so it serves only where there is no `call_id`.
    if item.get("type") in ("tool_search_call", "tool_search_output"):
        return item.get("call_id")  # The server's own searches have none, and pair in order.
    return item.get("call_id") or item.get("id")


def _tool_name(recorder: Recorder, item: Fields) -> object:
    name = item.get("name")
    return recorder.tools.name_in(string_of(item.get("namespace")), name) if isinstance(name, str) else name


def read_call(recorder: Recorder, line: int, item: Fields) -> Call | None:
    kind, call_id = item["type"], id_of(item)
    if kind == "function_call":
        return recorder.call(line, call_id, _tool_name(recorder, item), item.get("arguments"))
    if kind == "custom_tool_call":
        return recorder.call(line, call_id, _tool_name(recorder, item), item.get("input"), free_text=True)
    if kind == "apply_patch_call":
        return recorder.call(line, call_id, "apply_patch", {"input": _patch_of(object_of(item.get("operation")))})
    if kind == "program":
        return recorder.call(line, call_id, "program", {"code": item.get("code")})
    if kind in _ANSWERED:
        tool, key = _ANSWERED[kind]
        arguments = {"actions": item["actions"]} if item.get("actions") else item.get(key)
        return recorder.call(line, call_id, tool, arguments)
    if kind in _SERVED:
        arguments = {key: value for key, value in item.items() if key not in _BOOKKEEPING and value is not None}
        return recorder.call(line, call_id, kind.removesuffix("_call"), arguments)
    call_id = call_id or f"{kind}#{len(recorder.run.calls) + 1}"
    if kind == "mcp_call":
        name = item.get("name")
        name = f"mcp__{string_of(item.get('server_label'))}__{name}" if isinstance(name, str) else None
        call = recorder.call(line, call_id, name, item.get("arguments"))
    else:
        call = recorder.call(line, call_id, kind.removesuffix("_call"), {key: item.get(key) for key in _HOSTED[kind]})
    if call and item.get("status") not in ("in_progress", "calling", "searching"):
        failed = item.get("error") or item.get("status") in ("failed", "incomplete")
        recorder.result(line, call_id, Outcome.FAILED if failed else Outcome.OK, text_of(item.get("output")))
    return call


def read_item(recorder: Recorder, line: int, item: Fields, source: Source) -> None:
    if is_call(item):
        # The name is a path, such as `/root/reviewer`.
        path = string_of(object_of(item.get("agent")).get("agent_name"))
        recorder.agent = tuple(filter(None, f"{path}/".removeprefix("/root/").split("/")))
        read_call(recorder, line, item)
    elif is_output(item):
        recorder.result(line, id_of(item), *_outcome_and_text(item))
    elif item.get("type") not in _QUIET:
        if item.get("role") == "assistant":
            note_text_calls(recorder, line, item.get("content"), 0)
        skip_unless_call(recorder, line, item)


def _outcome_and_text(item: Fields) -> tuple[Outcome, str]:
    kind, output = item["type"], item.get("output", item.get("result"))
    if kind == "shell_call_output":
        parts = list(map(object_of, list_of(output)))
        failed = any(object_of(part.get("outcome")).get("exit_code") != 0 for part in parts)
        text = "".join(string_of(part.get("stdout")) + string_of(part.get("stderr")) for part in parts)
        return Outcome.FAILED if failed else Outcome.OK, text
    if item.get("status") in ("failed", "incomplete"):
        return Outcome.FAILED, text_of(output)
    return Outcome.OK if kind in ("apply_patch_call_output", "tool_search_output") else Outcome.UNKNOWN, text_of(output)


def _patch_of(operation: Fields) -> str:
    header = _PATCH_HEADERS.get(string_of(operation.get("type")))
    path = string_of(operation.get("path"))
    if header is None or not path:
        return ""
    return f"*** Begin Patch\n*** {header} File: {path}\n{string_of(operation.get('diff'))}\n*** End Patch"
