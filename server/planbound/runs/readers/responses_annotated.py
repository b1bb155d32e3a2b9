"""Responses items that a host has annotated with `response_id`, `operation_id` and `outcome`."""

from collections.abc import Iterator
from typing import Any

from planbound.base.text import quoted
from planbound.runs.annotated import AnnotatedRun
from planbound.runs.readers.values import Fields, string_of, why_no_object
from planbound.runs.readers.wrappers import exchange_in, messages_in
from planbound.runs.recorder import unreadable_record
from planbound.runs.records import Broken, Record, Source
from planbound.runs.run import Event, Run

NAME = "responses-annotated"
_STATUSES = ("completed", "incomplete", "in_progress")


def recognises(value: Any) -> bool:
    return any(
        item.get("type") in ("function_call", "function_call_output")
        and ("response_id" in item or "operation_id" in item or "outcome" in item)
        for item in messages_in(value)
    )


def read(source: Source) -> Iterator[Run]:
    log = AnnotatedRun(source.path, NAME, source.root, source.tools)
    index = -1
    for index, (line, item) in enumerate(_items(source)):
        if cause := _add(log, line, item):
            log.run.problems.append(unreadable_record(source.path, line, cause)._replace(item_index=index))
    if index >= 0:
        yield log.run


def _items(source: Source) -> Iterator[Record]:
    for line, value in source.items():
        if exchange := exchange_in(value):
            for item in (*exchange.history, *exchange.reply):
                yield source.line_of(item, line), item
        else:
            yield line, value


def _add(log: AnnotatedRun, line: int, item: object) -> str | Broken | None:
    """Add the item's event, or say why it has none."""
    if not isinstance(item, dict):
        return why_no_object(item)
    kind = item.get("type")
    if kind == "function_call":
        return _add_call(log, line, item)
    if kind == "function_call_output":
        return _add_result(log, line, item)
    if not isinstance(kind, str):
        return "it has no `type`"
    return None if kind in ("message", "reasoning") else f"items of type {quoted(kind)} are not part of {NAME}"


def _add_call(log: AnnotatedRun, line: int, item: Fields) -> str | None:
    for key in ("response_id", "call_id", "name"):
        if not string_of(item.get(key)):
            return f"the call has no `{key}`"
    operation = item["operation_id"] if isinstance(item.get("operation_id"), str) else None
    log.add(Event("call", item["name"], item["call_id"], operation, None, log.run.path, line), item.get("arguments"))
    return None


def _add_result(log: AnnotatedRun, line: int, item: Fields) -> str | None:
    status, call_id, outcome = item.get("status"), string_of(item.get("call_id")), item.get("outcome")
    if status not in _STATUSES:
        return "the output's `status` must be `completed`, `incomplete` or `in_progress`"
    if not call_id:
        return "the output has no `call_id`"
    if (owner := log.owners.get(call_id)) is None:
        return f"no earlier call has this output's id, {quoted(call_id)}"
    ok = {"completed": outcome if isinstance(outcome, bool) else None, "incomplete": False}.get(status)
    log.add(Event("result", owner.tool, call_id, owner.operation_id, ok, log.run.path, line))
    return None
