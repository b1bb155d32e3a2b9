"""Messages in memory, an SDK's own objects included, as the JSON that a file would hold. No SDK is imported."""

import dataclasses
from collections.abc import Generator, Iterable, Mapping
from datetime import date
from enum import Enum
from typing import Any

from planbound.actions.tools import ToolTable
from planbound.base.errors import InputError
from planbound.runs.records import Record, Source

PATH = "<messages>"


class MemorySource(Source):
    """A message's position, from 1, stands for its line."""

    def __init__(self, messages: object, root: str | None, tools: ToolTable) -> None:
        try:
            self._value = _plain(_whole(messages))
        except RecursionError as error:
            raise InputError(f"{PATH} is nested too deeply, or holds itself") from error
        if not isinstance(self._value, dict | list):
            raise TypeError(f"expected a path, a Trace or messages, and got {type(messages).__name__}")
        super().__init__(PATH, root, None, tools)

    def _read(self) -> Generator[Record, None, None]:
        value = self._value
        for members in value.values() if isinstance(value, dict) else [value]:
            if isinstance(members, list):
                self._lines.update((id(each), at) for at, each in enumerate(members, 1))
        yield 1, value


def _whole(value: Any) -> object:
    """The result of a run stands for its messages."""
    if hasattr(value, "all_messages"):  # pydantic-ai
        return value.all_messages()
    if hasattr(value, "new_items"):  # The OpenAI Agents SDK
        given = [{"role": "user", "content": value.input}] if isinstance(value.input, str) else value.input
        return [*given, *value.new_items]
    if isinstance(value, Iterable) and not isinstance(value, Mapping) and not hasattr(value, "model_dump"):
        return list(value)
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    if isinstance(value, type):
        return repr(value)
    if hasattr(value, "raw_item"):
        return _run_item(value)
    if hasattr(value, "model_dump"):
        return _plain(value.model_dump())
    if dataclasses.is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name, None)) for each in dataclasses.fields(value)}
    if isinstance(value, bytes):
        return value.decode("latin-1")
    return value.isoformat() if isinstance(value, date) else repr(value)


def _run_item(item: Any) -> Any:
    """An item of the OpenAI Agents SDK wraps one of the Responses API, and knows the agent that made it."""
    if getattr(item, "type", None) == "tool_approval_item":
        return {"type": item.type}  # The call has an item of its own.
    raw, name = _plain(item.raw_item), getattr(getattr(item, "agent", None), "name", None)
    if isinstance(raw, dict) and isinstance(name, str) and not raw.get("agent"):
        raw["agent"] = {"agent_name": name}
    return raw
