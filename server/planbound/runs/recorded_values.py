"""A call's arguments, id and time, from the many forms in which recordings have them."""

from datetime import UTC, datetime
from typing import Any

from planbound.base import limits
from planbound.base.json_numbers import LENIENT_DECODER
from planbound.base.nesting import is_shallow

_SCALARS = frozenset((str, int, float, bool, type(None)))


def parsed_arguments(arguments: object, *, free_text: bool = False) -> tuple[dict[str, Any], str | None]:
    """The arguments as an object, and what is wrong with them, if anything."""
    if arguments is None or arguments == "":
        return {}, None
    value = arguments
    if isinstance(arguments, str):
        try:
            value = LENIENT_DECODER.decode(arguments)
        except (ValueError, RecursionError):
            if not free_text:
                return {}, "are not valid JSON"
    if isinstance(value, dict):
        return (value, None) if _is_flat(value) or is_shallow(value) else ({}, "are nested too deeply")
    if free_text and is_shallow([arguments]):
        return {"input": arguments}, None
    return {}, None if value is None else "are not an object"


def _is_flat(fields: dict[str, Any]) -> bool:
    return _SCALARS.issuperset(map(type, fields.values()))


def text_id(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if isinstance(value, int) else ""


def seconds_of(timestamp: object) -> float | None:
    if isinstance(timestamp, str):
        try:
            moment = datetime.fromisoformat(timestamp)
        except ValueError:
            return None
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if isinstance(timestamp, int | float) and 0 < timestamp < limits.NUMBER:
        return float(timestamp / 1000 if timestamp > 1e11 else timestamp)  # JavaScript counts milliseconds.
    return None
