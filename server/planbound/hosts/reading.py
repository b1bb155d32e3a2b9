"""From a file to its runs: tells the format, and hands the records to that format's reader."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, Protocol

from planbound.actions.tools import ToolTable
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.text import listing
from planbound.hosts import model_apis
from planbound.hosts.claude_code import transcripts
from planbound.hosts.codex import rollouts
from planbound.hosts.copilot import sessions as copilot_sessions
from planbound.runs.objects import MemorySource
from planbound.runs.readers import (
    anthropic_messages,
    event_log,
    langchain,
    openai_chat,
    openai_responses,
    otel,
    pydantic_ai,
    responses_annotated,
)
from planbound.runs.records import Broken, Record, Source
from planbound.runs.run import Run


class Reader(Protocol):
    """A module of `readers`."""

    NAME: str

    def recognises(self, value: Any) -> bool:
        """Whether this one record, or whole document, can only be of this format."""

    def read(self, source: Source) -> Iterator[Run]: ...


# The first that recognises a file reads it.
_READERS: tuple[Reader, ...] = (
    transcripts,
    rollouts,
    copilot_sessions,
    otel,
    event_log,
    pydantic_ai,
    langchain,
    responses_annotated,
    openai_responses,
    anthropic_messages,
    openai_chat,
)
FORMATS = {reader.NAME: reader for reader in _READERS}
_RECORDS_PER_LOOK = 16


def read_runs(
    path: str,
    *,
    input_format: str | None = None,
    root: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> list[Run]:
    """The runs of one file, at least one. `progress` gets the bytes read so far, and may raise to cancel."""
    total = 0

    def advance(size: int) -> None:
        nonlocal total
        total += size
        if progress:
            progress(total)

    with closing(Source(path, root, advance, model_apis.TOOLS)) as source:
        return _runs_of(source, input_format)


def read_messages(messages: object, *, input_format: str | None = None, root: str | None = None) -> list[Run]:
    """The runs of messages or items in memory, at least one."""
    if input_format is not None and input_format not in FORMATS:
        raise InputError(f"`{input_format}` is not a format of messages; use {listing(list(FORMATS))}")
    return _runs_of(MemorySource(messages, root, model_apis.TOOLS), input_format)


def _runs_of(source: Source, input_format: str | None) -> list[Run]:
    path, asked = source.path, None if input_format is None else FORMATS[input_format]
    try:
        found = _reader_for(source, asked)
        if (reader := asked or found) is None:
            raise InputError(f"{path} is in no known trace format ({', '.join(FORMATS)})")
        runs = list(reader.read(source))
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply") from error
    # Finding nothing with the wrong reader must not look like a clean run.
    if not runs or (reader is not found and not any(run.events or run.problems for run in runs)):
        hint = f"; it looks like {found.NAME}" if found and found is not reader else ""
        raise InputError(f"{path} has no call in the {reader.NAME} format{hint}")
    _name_apart(runs)
    return runs


def _reader_for(source: Source, asked: Reader | None) -> Reader | None:
    """The reader that the content calls for."""
    head: list[Record] = []
    found = _recognised(source, head, asked)
    values = [value for _, value in head]
    if all(value in ([], {}) for value in values):
        raise InputError(f"{source.path} is empty")
    if all(isinstance(value, Broken) for value in values):
        raise InputError(f"{source.path}:{head[0][0]}: this is not a JSON trace in UTF-8: {values[0].cause}")
    if found is None and any(map(openai_chat.resembles, values)):
        found = openai_chat
    source.records = chain(_drained(head), source.records)
    return found


def _drained(records: list[Record]) -> Iterator[Record]:
    """Let go of each record as it is read."""
    records.reverse()
    while records:
        yield records.pop()


def _recognised(source: Source, head: list[Record], preferred: Reader | None) -> Reader | None:
    """Read records into `head` until they tell the format. Several are seen at once, so that the order decides."""
    readers = (preferred, *_READERS) if preferred else _READERS
    while len(head) < limits.RECORDS_TO_RECOGNISE:
        values = []
        end = source.bytes_read + limits.TRACE_HEAD_BYTES
        for record in source.records:
            head.append(record)
            values.append(record[1])
            if len(values) == _RECORDS_PER_LOOK or source.bytes_read > end:
                break
        if not values:
            break
        for reader in readers:
            if any(map(reader.recognises, values)):
                return reader
    return None


def _name_apart(runs: list[Run]) -> None:
    names = {run.name for run in runs}
    for number, run in enumerate(runs, 1):
        if len(runs) == 1:
            run.name = ""
        elif len(names) < len(runs) or "" in names:
            run.name = f"{number} ({run.name})" if run.name else str(number)


def agent_tools_of(input_format: str) -> ToolTable | None:
    """The tools of the agent whose own recordings have this format."""
    tables = {reader.NAME: reader.TOOLS for reader in (transcripts, rollouts, copilot_sessions)}
    return tables.get(input_format)
