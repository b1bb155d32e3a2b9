"""Every way to read a search's output as naming a file. A search passes only if none of them is restricted."""

import re
from collections.abc import Callable, Iterator
from unicodedata import normalize

from planbound.actions.action import Search
from planbound.base import limits

_COLOUR = re.compile(r"\x1b\[[0-9;]*+[mK]")
_NOTICE = re.compile(r"Binary file |[a-z]++: ")
_ENDS = {"lines": re.compile(r":| matches$"), "context": re.compile(r"[:=-]| matches$"), "names": re.compile(r":|$")}
_LINE_NUMBER = re.compile(r":[0-9]++:")
_CONTEXT_NUMBER = re.compile(r"-[0-9]++-(?!\S*:[0-9]++:)")
_HEADER = re.compile(r"diff -|^diff |^(?:rename|copy) (?:from|to) |^(?:Files|Binary files|File) .* (?:and|is) ")
_ONE_FILE = re.compile(r"diff --git ([aciow])/(.+) (?!\1)[bciow]/\2")
_WORD_EDGE = re.compile(r"""[\s'"]""")
_READINGS_OF_A_LINE = 2_000


class TooManyReadings(Exception):
    """A line can be read in too many ways, or has a name in escapes."""


def plain_output(output: str, search: Search) -> str:
    """What `possible_names` takes. Raises `TooManyReadings`."""
    output = _COLOUR.sub("", output if output.isascii() else normalize("NFC", output))
    if _has_only_headers(output, search) and re.search(r'^diff .*"[^\n\\]*+\\', output, re.MULTILINE):
        raise TooManyReadings
    return output


def _has_only_headers(output: str, search: Search) -> bool:
    """Under `diff.external`, or with a blob for a revision, git's output has a form that is not known."""
    return search.form == "headers" and (search.tracked is None or "diff --" in output)


def possible_names(
    output: str, search: Search, needle: str, *, joins_lines: bool, is_excepted: Callable[[str], bool]
) -> Iterator[str]:
    """Those that hold `needle`, whatever their letter case. A name that `is_excepted` ends where it does."""
    only_headers = _has_only_headers(output, search)
    for line in dict.fromkeys(output.replace("\r\n", "\n").replace("\0", "\n").split("\n")):
        if needle not in line.casefold() or (only_headers and not _HEADER.search(line)):
            continue
        if search.form == "headers":
            names = _between_words(line) if search.tracked is None else _in_git_header(line, only_headers)
        else:
            names = _before_separators(line, search, joins_lines or search.tracked is not None, is_excepted)
        for count, name in enumerate(names):
            if count >= _READINGS_OF_A_LINE:
                raise TooManyReadings
            if name and needle in name.casefold():
                yield name


def _before_separators(line: str, search: Search, anywhere: bool, is_excepted: Callable[[str], bool]) -> Iterator[str]:
    notice = _NOTICE.match(line)
    for start in (0, notice.end()) if notice else (0,):
        rest = line[start : start + limits.PATH_CHARACTERS]
        if ":" not in rest:
            yield rest  # In a terminal, a name is a heading.
        yield from _from_start(rest, search, is_excepted)
    for word in line.split() if anywhere else ():
        if len(word) > _READINGS_OF_A_LINE:
            raise TooManyReadings
        for start in range(len(word)):
            if word.startswith(search.start, start):
                yield from _from_start(word[start:], search, is_excepted)
    if anywhere and " " in search.start + search.marker:
        for found in re.finditer(re.escape(search.start or search.marker), line):
            yield from _from_start(line[found.start() :], search, is_excepted)


def _from_start(text: str, search: Search, is_excepted: Callable[[str], bool]) -> Iterator[str]:
    for end in _ENDS[search.form or "lines"].finditer(text):
        name = text[: end.start()]
        if not _LINE_NUMBER.search(text[: end.end()].rpartition("/")[2][:-1]):
            yield name
        if (end[0] == ":" or _CONTEXT_NUMBER.match(text, end.start())) and is_excepted(name):
            return


def _between_words(line: str) -> Iterator[str]:
    """A header has several names, which may hold spaces."""
    edges = [-1, *(edge.start() for edge in _WORD_EDGE.finditer(line)), len(line)]
    for first, start in enumerate(edges):
        for end in edges[first + 1 :]:
            yield line[start + 1 : end]


def _in_git_header(line: str, has_known_form: bool) -> Iterator[str]:
    if has_known_form and line.startswith("Binary files "):
        return  # It follows a header.
    if has_known_form and (same := _ONE_FILE.fullmatch(line[: 3 * limits.PATH_CHARACTERS])):
        yield same[2]
        return
    for name in _between_words(line):
        yield from (name, name.partition("/")[2])
