"""Spans, out of the containers that exporters and trace stores put them in."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from planbound.base import limits
from planbound.runs.readers.values import Fields, list_of, object_of, string_of
from planbound.runs.recorded_values import text_id

_CONTAINERS = (
    *("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    *("spans", "data", "trace", "result"),
)
_LOG_CONTAINERS = ("resourceLogs", "resource_logs", "scopeLogs", "scope_logs")
_CHILDREN = ("child_spans", "childSpans", "children", "spans")
_HEX = re.compile(r"(?:0x)?([0-9a-fA-F]{16}|[0-9a-fA-F]{32})")
_ID_KEYS = ("spanId", "span_id", "spanID", "context.span_id")


class Span(NamedTuple):
    trace: str
    id: str
    parent: str
    name: str
    start: object  # As `Recorder.tick` takes it.
    failed: bool | None  # None when the status is not set.
    attributes: Fields
    events: tuple[tuple[str, Fields], ...] = ()  # Each with its name.
    is_cut: bool = False  # The exporter dropped some of its attributes.


class LogRecord(NamedTuple):
    """An event that was exported apart from its span."""

    raw: Fields


def raw_spans(value: object) -> Iterator[tuple[Any, str, str]]:
    """The spans of a record, and in their place whatever is neither a span nor a container.

    Each has the trace and the parent that it lies in, where a store nests them.
    """
    pending = [(value, "", "")]
    while pending:
        value, trace, parent = pending.pop()
        if isinstance(value, list):
            pending += ((member, trace, parent) for member in reversed(value))
            continue
        fields = object_of(value)
        trace = _trace_of(fields) or trace
        if is_span(value):
            yield value, trace, parent
            pending += ((fields[key], trace, _id_of(fields)) for key in _CHILDREN if list_of(fields.get(key)))
        elif keys := [key for key in (*_CONTAINERS, *_LOG_CONTAINERS) if key in fields]:
            pending += ((fields[key], trace, parent) for key in keys if fields[key])
        elif records := list_of(_first(fields, "logRecords", "log_records")):
            yield from ((LogRecord(each), _trace_of(each), "") for each in map(object_of, records))
        else:
            yield value, trace, parent


def event_of(raw: Fields) -> tuple[str, Fields]:
    """The name and the attributes of a span's event, or of a log record."""
    attributes = _attributes(raw.get("attributes") or raw.get("fields"))
    if "body" in raw:
        attributes["body"] = _value(raw["body"], 0)
    name = _first(raw, "name", "eventName", "event_name") or _first(attributes, "event.name", "event")
    return string_of(name), attributes


def is_span(value: object) -> bool:
    fields = object_of(value)
    return any(key in fields for key in _ID_KEYS) or "span_id" in object_of(fields.get("context"))


def span_of(raw: Fields, trace: str, outer: str) -> Span:
    fields = {**object_of(raw.get("context")), **raw}
    attributes = _attributes(raw.get("attributes") or raw.get("tags"))
    attributes.update((key.removeprefix("attributes."), raw[key]) for key in raw if key.startswith("attributes."))
    if kind := string_of(raw.get("span_kind")):
        attributes.setdefault("openinference.span.kind", kind)
    parent = _first(fields, "parentSpanId", "parent_span_id", "parent_id", "parentSpanID")
    reference = object_of(next(iter(list_of(raw.get("references"))), None))
    return Span(
        trace,
        _id_of(raw),
        _plain_id(parent or reference.get("spanID")) or outer,
        string_of(_first(raw, "name", "operationName")),
        _start(raw),
        _failed(raw, attributes),
        attributes,
        tuple(event_of(object_of(event)) for event in list_of(_first(raw, "events", "logs"))),
        _first(raw, "droppedAttributesCount", "dropped_attributes_count") not in (None, "0"),
    )


def _trace_of(raw: Fields) -> str:
    keys = "traceId", "trace_id", "traceID", "context.trace_id"
    return _plain_id(_first(raw, *keys) or _first(object_of(raw.get("context")), *keys))


def _id_of(raw: Fields) -> str:
    return _plain_id(_first(raw, *_ID_KEYS) or _first(object_of(raw.get("context")), *_ID_KEYS))


def _plain_id(value: object) -> str:
    """Letter case means nothing in a hexadecimal id, unlike in base64. All zeros is no id."""
    match = _HEX.fullmatch(text := text_id(value))
    return text if match is None else match[1].lower() if match[1].strip("0") else ""


def _first(fields: Fields, *keys: str) -> object:
    return next((fields[key] for key in keys if fields.get(key)), None)


def _start(raw: Fields) -> object:
    value = _first(raw, "startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time")
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 25:
        value = int(value)
    if isinstance(value, int | float) and 1e14 < value < 1e25:
        return value / (1e9 if value > 1e17 else 1e6)  # Jaeger counts microseconds, OTLP nanoseconds.
    return value


def _failed(raw: Fields, attributes: Fields) -> bool | None:
    status = object_of(raw.get("status"))
    code = _first({**attributes, **raw, **status}, "code", "status_code", "otel.status_code")
    spelled = text_id(code).upper().removeprefix("STATUS_CODE_")
    if spelled in ("2", "ERROR") or attributes.get("error") is True or attributes.get("error.type"):
        return True
    return False if spelled in ("1", "OK") else None


def _attributes(value: object) -> Fields:
    if isinstance(value, list):
        return _pairs(value, 0)
    # Some stores nest the dotted names. An object stays under its own name too, as it may be an argument.
    flat = dict(object_of(value))
    pending = [(key, member) for key, member in flat.items() if isinstance(member, dict)]
    for prefix, fields in pending:
        for key, member in fields.items():
            flat.setdefault(name := f"{prefix}.{key}", member)
            if isinstance(member, dict) and name.count(".") < 3:
                pending.append((name, member))
    return flat


def _pairs(pairs: list[Any], depth: int) -> Fields:
    return {string_of(pair.get("key")): _value(pair.get("value"), depth) for pair in map(object_of, pairs)}


def _value(value: object, depth: int) -> object:
    """Unwrap OTLP's `{"stringValue": ...}` and its kin."""
    if not isinstance(value, dict) or len(value) != 1 or depth > limits.JSON_DEPTH:
        return value
    ((kind, inner),) = value.items()
    members = list_of(object_of(inner).get("values"))
    if kind in ("kvlistValue", "kvlist_value"):
        return _pairs(members, depth + 2)
    if kind in ("arrayValue", "array_value"):
        return [_value(member, depth + 2) for member in members]
    return inner
