"""A call's arguments as the values that conditions compare, and back."""

from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

from planbound.algebra.amounts import exact_number
from planbound.algebra.conditions import Condition, Constant, Member, Range, Text
from planbound.algebra.tool_scopes import Conditions
from planbound.base.json_numbers import RoundedFloat

Fields = Mapping[str, object]


class _Marker(Enum):
    """Its member stays the same object when a run is pickled."""

    NOT_KEPT = "NOT_KEPT"

    def __repr__(self) -> str:
        return self.name


NOT_KEPT: Any = _Marker.NOT_KEPT  # Stands for a value that is not known.
_MOST_KEPT = 2048
_MOST_KEPT_MEMBERS = 16
_SMALL = frozenset((int, float, RoundedFloat, bool, type(None)))
_PLAIN = {Constant.TRUE: True, Constant.FALSE: False, Constant.NONE: None}


def value_of(fields: Fields, argument: str) -> Condition | None:
    """None when the recording did not keep it. Dots reach into objects, and through lists."""
    first, dot, _ = argument.partition(".")
    found: list[object] = []
    is_list = False
    if dot and argument in fields:
        # A tool may read either a key with the dot in it or the nested one, so both count.
        found, is_list = _reached(fields, [argument])
    if not found or first in fields:
        nested, is_nested_list = _reached(fields, argument.split("."))
        found, is_list = [*found, *nested], is_list or is_nested_list or bool(found)
    if any(value is NOT_KEPT for value in found):
        return None
    is_empty = len(found) == 1 and found[0] is _EMPTY
    return Condition(() if is_empty else map(_member, found), is_list=is_list)


def fields_of(conditions: Conditions) -> Fields | None:
    """The arguments of the call that has these values; None if any is a range, a choice or a pattern."""
    fields: dict[str, Any] = {}
    for argument, condition in sorted(conditions.items()):
        if not condition.is_one_value:
            return None
        *path, last = argument.split(".")
        holder = fields
        for key in path:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        values = list(map(_plain, condition.members))
        holder[last] = values if condition.is_list else values[0]
    return fields


def compact(fields: Fields) -> Fields:
    """The arguments without the texts of whole files, which a long recording has no room for."""
    return {key: value if _is_small(value) else NOT_KEPT for key, value in fields.items()}


def _is_small(value: object) -> bool:
    if type(value) is str:
        return len(value) <= _MOST_KEPT
    if type(value) is list:
        return len(value) <= _MOST_KEPT_MEMBERS and all(type(each) is not list and _is_small(each) for each in value)
    return type(value) in _SMALL


_EMPTY, _OTHER = object(), object()


def _reached(fields: Fields, keys: list[str]) -> tuple[list[object], bool]:
    found: list[object] = [fields]
    is_list = False
    for key in keys:
        values = [_inside(holder, key) for holder in found]
        is_list = is_list or any(isinstance(value, _LISTS) for value in values)
        found = [member for value in values for member in _members(value)]
    return found, is_list


_LISTS = (list, tuple, set, frozenset)


def _inside(holder: object, key: str) -> object:
    if isinstance(holder, Mapping):
        return holder.get(key)
    # Text in the place of an object may hold anything, so what is asked for does not count as missing.
    return holder if holder is None or holder is NOT_KEPT or holder is _EMPTY else _OTHER


def _members(value: object) -> Iterator[object]:
    if isinstance(value, _LISTS):
        yield from value or (_EMPTY,)
    else:
        yield value


def _member(value: object) -> Member:
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, str):
        return Text((value,))
    if value is None or isinstance(value, bool):
        return Constant.NONE if value is None else Constant.TRUE if value else Constant.FALSE
    number = exact_number(value)
    return Constant.OTHER if number is None else Range(number, number)


def _plain(member: Member) -> object:
    if isinstance(member, Range):
        return int(member.low) if member.low == int(member.low) else member.low
    return member.glob[0] if isinstance(member, Text) else _PLAIN.get(member, {})
