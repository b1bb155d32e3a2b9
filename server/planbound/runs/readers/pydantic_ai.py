"""pydantic-ai's own message log: requests and responses, each with its parts."""

from collections.abc import Iterator
from typing import Any

from planbound.runs.readers.conversations import read_conversations
from planbound.runs.readers.text_calls import note_text_calls
from planbound.runs.readers.values import Fields, is_object, list_of, object_of, skip_unless_call, string_of, text_of
from planbound.runs.readers.wrappers import messages_in
from planbound.runs.recorder import Recorder
from planbound.runs.records import Source
from planbound.runs.run import Outcome, Run

NAME = "pydantic-ai"
_CALLS = ("tool-call", "builtin-tool-call")
_RETURNS = ("tool-return", "builtin-tool-return")
# Any other is a failure. A call that was `skipped` may have started, so it is no refusal.
_OUTCOMES = {"success": Outcome.OK, "denied": Outcome.REFUSED, "interrupted": Outcome.UNKNOWN}


def recognises(value: Any) -> bool:
    return any("part_kind" in object_of(part) for each in messages_in(value) for part in list_of(each.get("parts")))


def read(source: Source) -> Iterator[Run]:
    return read_conversations(source, NAME, _read_message)


def _read_message(recorder: Recorder, line: int, message: Fields, source: Source) -> None:
    parts = message.get("parts")
    if not isinstance(parts, list):
        skip_unless_call(recorder, line, message)
        return
    recorder.tick(message.get("timestamp"))
    for part in parts:
        if is_object(recorder, part_line := source.line_of(part, line), part):
            _read_part(recorder, part_line, part)
    kinds = [object_of(part).get("part_kind") for part in parts]
    texts = [part.get("content") for part, kind in zip(parts, kinds, strict=True) if kind == "text"]
    note_text_calls(recorder, line, texts, kinds.count("tool-call"))


def _read_part(recorder: Recorder, line: int, part: Fields) -> None:
    kind, call_id = part.get("part_kind"), part.get("tool_call_id")
    recorder.tick(part.get("timestamp"))
    if kind in _CALLS:
        recorder.call(line, call_id, part.get("tool_name"), part.get("args"))
    elif kind in _RETURNS:
        outcome = _OUTCOMES.get(string_of(part.get("outcome")) or "success", Outcome.FAILED)
        recorder.result(line, call_id, outcome, text_of(part.get("content")))
    elif kind == "retry-prompt":
        if part.get("tool_name"):
            recorder.result(line, call_id, Outcome.FAILED, text_of(part.get("content")))
    else:
        skip_unless_call(recorder, line, part)
