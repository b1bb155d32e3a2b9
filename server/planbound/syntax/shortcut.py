"""A plan's well-formed lines, split without lark.

Importing lark and building its tables takes five times as long as Python takes to start, and the hook starts for every
tool call. The grammar decides all other lines and words every error; a property test keeps the two in step.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from planbound.syntax.statements import Span, Word

_WORD = re.compile(r'(?>(?:[^\s"]++|"(?>(?:[^"\\]++|\\.)*)")+)')
_STRICT = {
    "NAME": re.compile(r"[\w.:-]+"),
    "STRING": re.compile(r'"(?>(?:[^"\\]++|\\.)*)"'),
    "OPEN": re.compile(r"\{"),
    **{keyword: re.compile(keyword, re.IGNORECASE | re.ASCII) for keyword in ("AS", "FAIL")},
}


class _Shape(NamedTuple):
    values: tuple[str, ...] = ()
    clauses: Mapping[str, tuple[str, ...]] = {}  # Keywords that may follow, each with its own values.
    further: str = ""  # The kind of any further words.


_SHAPES = {
    "allow": _Shape(("EFFECT",), {"calls": ("NUMBER",), "bytes": ("SIZE",), "expires": ("TIME",)}),
    "ask": _Shape(("EFFECT",), {"with": ("GLOB",)}),
    "deny": _Shape(("EFFECT",), {"with": ("GLOB",), "except": ("EFFECT",)}),
    "classify": _Shape(("EFFECT", "CLASS")),
    "plan": _Shape(("NAME",)),
    "within": _Shape(("STRING",)),
    "delegate": _Shape(("NAME", "OPEN")),
    "}": _Shape(),
    "define": _Shape(("NAME", "AS", "TEMPLATE"), further="TEMPLATE"),
    "once": _Shape(("NAME",), further="NAME"),
    "fails-when": _Shape(("STRING",)),
    "only-tools": _Shape(further="NAME"),
    "attempts": _Shape(("NUMBER",)),
    "trace": _Shape(("STRING",), {"root": ("STRING",), "tag": ("NAME",), "required": (), "expect": ("FAIL",)}),
    "gate": _Shape((), dict.fromkeys(("errors", "warnings", "findings"), ("NUMBER",))),
}


def plain_words(code: str) -> tuple[Word, ...] | None:
    """The words of a plan's line whose strings are all closed, or None to leave it to the grammar."""
    words: list[Word] = []
    values: tuple[str, ...] = ()
    shape = _Shape()
    for match in _WORD.finditer(code):
        text = match[0]
        keyword = text.lower() if text.isascii() else ""
        if values or shape.further:
            kind, values = values[0] if values else shape.further, values[1:]
            if kind == "NAME" and text.startswith('"'):
                kind = "STRING"
            elif kind == "TEMPLATE" and keyword == "nothing" and words[-1].kind == "AS":
                kind, shape = "NOTHING", _Shape()
            if kind in _STRICT and not _STRICT[kind].fullmatch(text):
                return None
        elif not words and keyword in _SHAPES:
            shape = _SHAPES[keyword]
            kind, values = "CLOSE" if text == "}" else text.upper().replace("-", "_"), shape.values
        elif keyword in shape.clauses:
            kind, values = text.upper(), shape.clauses[keyword]
        else:
            return None
        words.append(Word(kind, text, Span(*match.span())))
    return None if values else tuple(words)
