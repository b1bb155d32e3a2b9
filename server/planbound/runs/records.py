"""A trace file as JSON values with their lines. JSON Lines are streamed; anything else is read as a document."""

import json
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

from planbound.actions.tools import NO_TOOLS, ToolTable
from planbound.base import limits
from planbound.base.errors import InputError

# A line number, from 1, and what was parsed there.
Record = tuple[int, Any]

_PROGRESS_STEP = limits.MIB
_STRING = re.compile(r'"[^"]*"')
_STRUCTURE = re.compile(r"[{}\n]")
_VALUE = re.compile(r"[^\s\ufeff]")
_BUFFER_BYTES = 256 * 1024
_LINE_ENDS = ("\n", "\r\n", "")
_parse = json.JSONDecoder().decode
_parse_at = json.JSONDecoder().raw_decode


class Broken(NamedTuple):
    """Stands in for text that is not JSON."""

    cause: str
    cut_off: bool = False  # The file ends inside it, as it does while an agent is still writing.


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
            file = open(self.path, "rb", _BUFFER_BYTES)  # noqa: SIM115
        except (OSError, ValueError) as error:
            raise self._unreadable(error) from error
        with file:
            lines = self._text_lines(file)
            for number, text in lines:
                if not (text := text.lstrip("\ufeff")).strip():
                    continue
                if "\0" in text[:4]:
                    raise self._other_encoding()
                if _opens_document(text):
                    yield from self._document(number, text, lines)
                else:
                    records = _json_lines(chain(iter([(number, text)]), lines))
                    del text  # A line may be huge, so none is kept while the next is read.
                    yield from records

    def _text_lines(self, file: BinaryIO) -> Iterator[tuple[int, str]]:
        """Decoding a line at a time takes half as long as a text file does."""
        number, reported, longest = 0, 0, limits.TRACE_LINE_BYTES
        while True:
            number += 1
            try:
                line = file.readline(longest + 1)
                if len(line) > longest:
                    raise InputError(f"{self.path}: line {number} is over {longest // limits.MIB} MiB long")
                text = line.decode("utf-8", "surrogatepass")
            except UnicodeDecodeError as error:
                if error.reason != "unexpected end of data":
                    raise self._other_encoding() from error
                text = '{"'  # The last line stops inside a character, so inside a string.
            except OSError as error:
                raise self._unreadable(error) from error
            if not line:
                break
            self.bytes_read += len(line)
            del line
            if self._advance and (not reported or self.bytes_read - reported >= _PROGRESS_STEP):
                self._advance(self.bytes_read - reported)
                reported = self.bytes_read
            yield number, text
            del text
        if self._advance:
            self._advance(self.bytes_read - reported)

    def _document(self, line: int, opening: str, rest: Iterator[tuple[int, str]]) -> Iterator[Record]:
        """One or more values that span lines, as `jq .` prints them."""
        parts = [opening]
        for _, part in rest:
            parts.append(part)
            if len(parts) == 3 and all(map(_is_whole_record, parts[1:])):
                # No document has two objects in a row: these are JSON Lines, and the first is damaged.
                yield from _json_lines(chain(enumerate(parts, line), rest))
                return
            if self.bytes_read > limits.TRACE_DOCUMENT_BYTES:
                size = limits.TRACE_DOCUMENT_BYTES // limits.MIB
                raise InputError(f"{self.path}: a JSON document may hold at most {size} MiB; save it as JSON Lines")
        text = "".join(parts)
        del parts
        decoder = json.JSONDecoder(object_hook=self._remember)
        start, is_damaged = 0, False
        while value_found := _VALUE.search(text, start):
            line += text.count("\n", start, value_found.start())
            start = value_found.start()
            # After damage, each value that starts a line is tried alone: an error costs the length of all before it.
            piece, offset = (text[start : _next_value(text, start)], start) if is_damaged else (text, 0)
            self._objects.clear()
            try:
                value, end = decoder.raw_decode(piece, start - offset)
            except (ValueError, RecursionError) as error:
                end, is_damaged = _next_value(text, start), True
                value = _broken(text[start:end], error, is_last=end == len(text))
                if isinstance(error, json.JSONDecodeError) and not value.cut_off:
                    faulty_line = line + text.count("\n", start, offset + error.pos)
                    value = Broken(f"{value.cause} on line {faulty_line}")
            else:
                end += offset
                self._lines = dict(zip(map(id, self._objects), _opening_lines(text[start:end], line), strict=True))
            yield line, value
            line += text.count("\n", start, end)
            start = end

    def _remember(self, value: object) -> object:
        self._objects.append(value)
        return value

    def _unreadable(self, error: Exception) -> InputError:
        return InputError(f"cannot read {self.path}: {getattr(error, 'strerror', None) or error}")

    def _other_encoding(self) -> InputError:
        return InputError(f"{self.path} is not UTF-8 text; if it is in another encoding, save it as UTF-8")


def first_records(path: str, most: int) -> list[Any]:
    """The head of a JSON Lines file, for telling whose it is. Empty when it cannot be read."""
    values: list[Any] = []
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            budget = limits.TRACE_HEAD_BYTES
            while len(values) < most and (text := file.readline(budget)):
                budget -= len(text)
                with suppress(ValueError, RecursionError):
                    values.append(_parse(text))
    except OSError:
        return []
    return [value for value in values if isinstance(value, dict)]


def _json_lines(lines: Iterable[tuple[int, str]]) -> Iterator[Record]:
    # Whether a damaged line is the last is known only at the next one.
    damaged: tuple[int, str, Exception] | None = None
    for number, text in lines:
        if text.isspace():
            continue
        if damaged:
            yield damaged[0], _broken(damaged[1], damaged[2], is_last=False)
            damaged = None
        try:
            value, end = _parse_at(text)
        except (ValueError, RecursionError):
            pass
        else:
            if text[end:] in _LINE_ENDS:
                del text
                yield number, value
                continue
        # Files that were joined keep a byte order mark each, and share a line if one had no last line break.
        text, end = text.rstrip("\r\n"), 0
        while value_found := _VALUE.search(text, end):
            try:
                value, end = _parse_at(text, value_found.start())
            except (ValueError, RecursionError) as error:
                damaged = number, text[value_found.start() :], error
                break
            if not isinstance(value, dict | list):
                yield number, Broken("it is not a JSON object")
                break
            yield number, value
    if damaged:
        yield damaged[0], _broken(damaged[1], damaged[2], is_last=True)


def _broken(text: str, error: Exception, *, is_last: bool) -> Broken:
    if isinstance(error, RecursionError):
        return Broken("it is nested too deeply")
    if not isinstance(error, json.JSONDecodeError):
        return Broken("it holds a number with too many digits")
    if is_last and _is_cut_off(text.strip()):
        return Broken("the file ends in the middle of it", cut_off=True)
    return Broken(f"it is not valid JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})")


def _is_cut_off(text: str) -> bool:
    try:
        _parse(text)
    except json.JSONDecodeError as error:
        # Half of `false`, a number or a `\\u` escape is reported where it starts.
        near_end = (
            error.msg != "Extra data" and len(text) - error.pos < 6 and not text[error.pos :].endswith(("}", "]"))
        )
        return text.startswith(("{", "[")) and (near_end or error.msg.startswith("Unterminated string"))
    except (ValueError, RecursionError):
        pass
    return False


def _opens_document(text: str) -> bool:
    """Whether a first line is the start of a value that goes on."""
    try:
        _parse(text)
    except json.JSONDecodeError as error:
        return error.pos >= len(text)
    except (ValueError, RecursionError):
        pass
    return False


def _next_value(text: str, start: int) -> int:
    return text.find("\n{", start) + 1 or len(text)


def _is_whole_record(text: str) -> bool:
    return text.startswith("{") and text.rstrip().endswith("}")


def _opening_lines(text: str, line: int) -> Iterator[int]:
    """The first line of each object of valid JSON, in the order in which the objects close."""
    opened = []
    for mark in _STRUCTURE.findall(_STRING.sub("", text.replace("\\\\", "").replace('\\"', ""))):
        if mark == "\n":
            line += 1
        elif mark == "{":
            opened.append(line)
        else:
            yield opened.pop()
