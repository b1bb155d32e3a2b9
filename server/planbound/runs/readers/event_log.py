"""Event logs: `call`, `result` and `write-complete` events, bare or under `events`."""

from collections.abc import Iterator
from typing import Any

from planbound.runs.annotated import AnnotatedRun
from planbound.runs.event_rules import KINDS
from planbound.runs.readers.values import Fields, list_of, object_of, objects_in, string_of, why_no_object
from planbound.runs.recorder import unreadable_record
from planbound.runs.records import Broken, Source
from planbound.runs.run import Event, Run

NAME = "events"
_POLICY_KEYS = ("max_retries", "tool_allowlist", "policy")
_TYPES: dict[str, tuple[type, str]] = {
    "kind": (str, "a string"),
    "tool": (str, "a string"),
    "call_id": (str, "a string"),
    "operation_id": (str, "a string or null"),
    "ok": (bool, "true, false or null"),
}


def recognises(value: Any) -> bool:
    for record in objects_in(value):
        if record.get("events") == [] and set(record) <= {"events", "name", "schema_version", *_POLICY_KEYS}:
            return True
        if any(_is_event(object_of(event)) for event in list_of(record.get("events")) or [record]):
            return True
    return False


def read(source: Source) -> Iterator[Run]:
    loose = AnnotatedRun(source.path, NAME, source.root, source.tools)
    for index, (line, record) in enumerate(source.items()):
        if isinstance(record, dict) and "kind" not in record and isinstance(record.get("events"), list):
            log = AnnotatedRun(source.path, NAME, source.root, source.tools, string_of(record.get("name")))
            if any(key in record for key in _POLICY_KEYS):
                log.run.notes.append("the policy inside this trace is ignored; `attempts` and `only-tools` decide")
            for position, item in enumerate(record["events"]):
                _add(log, position, source.line_of(item, line), item)
            yield log.run
        else:
            _add(loose, index, line, record)
    if loose.run.events or loose.run.problems:
        yield loose.run


def _is_event(record: Fields) -> bool:
    if record.get("kind") in KINDS:
        return "call_id" in record or "tool" in record
    return "kind" in record and "call_id" in record and "tool" in record


def _add(log: AnnotatedRun, index: int, line: int, record: object) -> None:
    path = log.run.path
    if cause := _fault(record):
        log.run.problems.append(unreadable_record(path, line, cause)._replace(item_index=index))
        return
    fields = object_of(record)
    kind, tool, call_id = (string_of(fields.get(key)) for key in ("kind", "tool", "call_id"))
    log.add(
        Event(kind, tool, call_id, fields.get("operation_id"), fields.get("ok"), path, line), fields.get("arguments")
    )


def _fault(record: object) -> str | Broken | None:
    if not isinstance(record, dict):
        return why_no_object(record)
    for key, (kind, expected) in _TYPES.items():
        if record.get(key) is not None and not isinstance(record[key], kind):
            return f"its `{key}` must be {expected}"
    return None
