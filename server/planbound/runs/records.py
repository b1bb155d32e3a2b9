"""A trace file as JSON values with their lines. JSON Lines are streamed; anything else is read as a document."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any, BinaryIO, NamedTuple

from planbound.actions.tools import NO_TOOLS, ToolTable
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.json_numbers import DECODER, read_float
from planbound.runs.compressed import SUFFIX, open_compressed

# A line number, from 1, and what was parsed there.
Record = tuple[int, Any]
_Line = tuple[int, bytes]

_PROGRESS_STEP = limits.MIB
_STRING = re.compile(r'"[^"]*"')
_STRUCTURE = re.compile(r"[{}\n]")
_VALUE = re.compile(r"[^\s\ufeff]")  # Files that were joined keep a byte order mark each.
_BUFFER_BYTES = 256 * 1024
_HEAD_LINES = 16


class Broken(NamedTuple):
    """Stands in for text that is not JSON."""

    cause: str
    cut_off: bool = False  # The file ends inside it, as it does while an agent is still writing.


def open_trace(path: str) -> BinaryIO:
    """The one place where a trace file is opened."""
    return open_compressed(path) if path.endswith(SUFFIX) else open(path, "rb", _BUFFER_BYTES)


class Source:
    """One file. `records` can be read once; whoever makes a source closes it."""

    def __init__(
        self,
        path: str,
        root: str | None = None,
        advance: Callable[[int], None] | None = None,
        tools: ToolTable = NO_TOOLS,
    ) -> None:
        self.tools = tools  # For a format in which anybody may name a tool.
        self.path = path
        self.root = root
        self.bytes_read = 0
        self._advance = advance
        self._lines: dict[int, int] = {}
        self._objects: list[object] = []  # Keeps the ids in `_lines` from being used again.
        self._reading = self._read()
        self.records: Iterator[Record] = self._reading

    def beside(self, path: str) -> "Source":
        """Another file of the same run."""
        return Source(path, self.root, self._advance, self.tools)

    def line_of(self, value: object, default: int) -> int:
        """Where an object of a document opens."""
        return self._lines.get(id(value), default)

    def items(self) -> Iterator[Record]:
        """The records, with a list standing for its members."""
        for record in self.records:
            line, value = record
            if type(value) is list:
                yield from ((self.line_of(item, line), item) for item in value)
            else:
                yield record

    def close(self) -> None:
        self._reading.close()

    def _read(self) -> Generator[Record, None, None]:
        try:
            file = open_trace(self.path)
        except (OSError, ValueError) as error:
            raise self._unreadable(error) from error
        with file:
            lines = self._numbered_lines(file)
            for number, line in lines:
                if not (values := _values_of_line(line)):
                    continue
                if isinstance(values[0], Broken):
                    head = list(islice((each for each in lines if not each[1].isspace()), _HEAD_LINES))
                    lines = chain(head, lines)
                    if not _are_json_lines(head):
                        yield from self._document(chain([(number, line)], lines))
                        return
                del line
                yield from ((number, value) for value in values)
                break
            for number, line in lines:
                values = _values_of_line(line)
                del line  # A line may be huge, so none is kept while the next is read.
                for value in values:
                    yield number, value

    def _numbered_lines(self, file: BinaryIO) -> Iterator[_Line]:
        number, reported, longest = 0, 0, limits.TRACE_LINE_BYTES
        while True:
            number += 1
            try:
                line = file.readline(longest + 1)
            except OSError as error:
                raise self._unreadable(error) from error
            if len(line) > longest:
                raise InputError(f"{self.path}: line {number} is over {longest // limits.MIB} MiB long")
            if not line:
                break
            self.bytes_read += len(line)
            if self._advance and (not reported or self.bytes_read - reported >= _PROGRESS_STEP):
                self._advance(self.bytes_read - reported)
                reported = self.bytes_read
            yield number, line
            del line
        if self._advance:
            self._advance(self.bytes_read - reported)

    def _document(self, lines: Iterator[_Line]) -> Iterator[Record]:
        """One or more values that span lines, as `jq .` prints them. Damage anywhere refuses them all."""
        data, last = bytearray(), 0
        for number, part in lines:
            data += b"\n" * (number - last - 1) + part
            last = number
            if self.bytes_read > limits.TRACE_DOCUMENT_BYTES:
                size = limits.TRACE_DOCUMENT_BYTES // limits.MIB
                raise InputError(f"{self.path}: a JSON document may hold at most {size} MiB; save it as JSON Lines")
        try:
            text = _text_of(data)
            del data
            values = list(_values_in(text, json.JSONDecoder(object_hook=self._remember, parse_float=read_float)))
        except (ValueError, RecursionError) as error:
            where = f" on line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(f"{self.path}: this is not a JSON trace in UTF-8: {_cause_of(error)}{where}") from error
        self._lines = dict(zip(map(id, self._objects), _opening_lines(text), strict=True))
        line, counted = 1, 0
        for start, value in values:
            line, counted = line + text.count("\n", counted, start), start
            yield line, value

    def _remember(self, value: object) -> object:
        self._objects.append(value)
        return value

    def _unreadable(self, error: Exception) -> InputError:
        return InputError(f"cannot read {self.path}: {getattr(error, 'strerror', None) or error}")


def first_records(path: str, most: int) -> list[Any]:
    """The head of a JSON Lines file, for telling whose it is. Empty when it cannot be read."""
    values: list[Any] = []
    with suppress(OSError, InputError), open_trace(path) as file:
        budget = limits.TRACE_HEAD_BYTES
        while len(values) < most and (line := file.readline(budget)):
            budget -= len(line)
            values += (value for value in _values_of_line(line) if not isinstance(value, Broken))
    return [value for value in values[:most] if isinstance(value, dict)]


def _are_json_lines(lines: list[_Line]) -> bool:
    """Whether the lines after one that is no value are records. No document has two whole values in a row."""
    whole = [all(isinstance(value, dict | list) for value in _values_of_line(line)) for _, line in lines]
    return all(whole) or (True, True) in pairwise(whole)


def _text_of(data: bytes | bytearray) -> str:
    return data.decode("utf-8", "surrogatepass")


def _values_in(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Any]]:
    """Each value with its offset."""
    end = 0
    while found := _VALUE.search(text, end):
        value, end = decoder.raw_decode(text, found.start())
        yield found.start(), value


def _values_of_line(line: bytes) -> list[Any]:
    """Nearly always one. Files that were joined share a line, if one had no last line break."""
    try:
        return [value for _, value in _values_in(_text_of(line), DECODER)]
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError | UnicodeError) and not line.endswith(b"\n"):
            return [Broken(f"{_cause_of(error)}, perhaps because the file ends in the middle of it", cut_off=True)]
        return [Broken(_cause_of(error))]


def _cause_of(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, UnicodeError):
        return "it is not UTF-8 text"
    if isinstance(error, json.JSONDecodeError):
        return "it is not valid JSON"
    return "it holds a number with too many digits"


def _opening_lines(text: str) -> Iterator[int]:
    """The first line of each object of valid JSON, in the order in which the objects close."""
    line, opened = 1, []
    for mark in _STRUCTURE.findall(_STRING.sub("", text.replace("\\\\", "").replace('\\"', ""))):
        if mark == "\n":
            line += 1
        elif mark == "{":
            opened.append(line)
        else:
            yield opened.pop()
