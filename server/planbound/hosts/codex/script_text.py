"""Which tools a script of Codex's code mode reaches for, as far as its JavaScript shows. Nothing is run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planbound.base import limits

_TOKEN = re.compile(
    r"""(?P<blank>\s+|//[^\n\r\u2028\u2029]*|/\*.*?\*/)|(?P<text>"(?>(?:[^"\\\n]+|\\.)*)"|'(?>(?:[^'\\\n]+|\\.)*)')"""
    r"|[\w$]+|=>|&&|\|\||\.\.\.|/\*|.",
    re.DOTALL,
)
_TEMPLATE_PART = re.compile(r"(?>(?:[^`\\$]+|\\.|\$(?!\{))*)(`|\$\{)", re.DOTALL)
_PATTERN = re.compile(r"/(?>(?:[^/\\\[\n]+|\\.|\[(?>(?:[^\]\\\n]+|\\.)*)\])+)/")
_BEFORE_A_PATTERN = frozenset(("", "(", ",", "=", ":", "[", "!", "?", "{", ";", "=>", "&&", "||"))
_LOOKS_LIKE_A_PATTERN = re.compile(r"[^\n/'\"`]*(?:['\"`][^\n]*/|\\/)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"', "`": "`", "$": "$", "/": "/"}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
# Each is a way to the tools that does not name them, or text that is not understood.
_OPAQUE = frozenset(("globalThis", "this", "eval", "Function", "constructor", "import", "\\", '"', "'", "/*"))
_BRANCHES = frozenset(
    ("if", "?", "&&", "||", "for", "while", "switch", "function", "=>", "try", "throw", "exit", "class")
)
_TEXT = "<text>"


class Use(NamedTuple):
    """One `tools.NAME(...)`."""

    name: str
    # The fields of its argument, if that is an object written in place. A value that is no plain string is None.
    fields: dict[str, str | None] | None


class ScriptText(NamedTuple):
    uses: list[Use]
    is_straight: bool  # Each use is reached once and in order, unless one fails.
    can_throw: bool  # It may make up an error of its own.


class _Token(NamedTuple):
    word: str
    value: str | None = None


def read_script(script: str) -> ScriptText | None:
    """None when the script may reach a tool in some other way."""
    if len(script) > limits.SHELL_LINE_CHARACTERS:
        return None
    tokens = [*_tokens(script), *[_Token("")] * 5]
    words = [token.word for token in tokens]
    if not _OPAQUE.isdisjoint(words):
        return None
    uses = []
    for at, word in enumerate(words):
        if word == "tools" and words[at - 1] != ".":
            if words[at + 1] != "." or words[at + 3] != "(":
                return None
            uses.append(Use(words[at + 2], _fields_at(tokens, at + 4)))
    return ScriptText(uses, _BRANCHES.isdisjoint(words), not {"throw", "Promise"}.isdisjoint(words))


def _tokens(script: str) -> Iterator[_Token]:
    at, last = 0, ""
    braces: list[bool] = []  # Whether each open one is a template's.
    while found := _TOKEN.match(script, at):
        word, at = found[0], found.end()
        if found["blank"]:
            continue
        token = _Token(_TEXT, _unescaped(word[1:-1])) if found["text"] else _Token(word)
        if word == "`" or (word == "}" and braces and braces.pop()):
            if (part := _TEMPLATE_PART.match(script, at)) is None:
                token = _Token("\\")
            elif part[1] == "`":
                token, at = _Token(_TEXT, _unescaped(part[0][:-1]) if word == "`" else None), part.end()
            else:
                token, at = _Token("["), part.end()
                braces.append(True)
            if word == "}":
                yield _Token("]")
        elif word == "{":
            braces.append(False)
        elif word == "/":
            if last in _BEFORE_A_PATTERN:
                pattern = _PATTERN.match(script, at - 1)
                token, at = (_Token(_TEXT), pattern.end()) if pattern else (_Token("\\"), at)
            elif _LOOKS_LIKE_A_PATTERN.match(script, at):
                token = _Token("\\")  # It divides or starts a pattern, and which decides where strings end.
        yield token
        if (last := token.word) in _OPAQUE:
            return


def _unescaped(text: str) -> str | None:
    try:
        return _ESCAPE.sub(lambda escape: _ESCAPES[escape[1]], text)
    except KeyError:
        return None


def _fields_at(tokens: list[_Token], at: int) -> dict[str, str | None] | None:
    if tokens[at].word != "{":
        return None
    fields: dict[str, str | None] = {}
    at += 1
    while tokens[at].word != "}":
        key = tokens[at].value if tokens[at].word == _TEXT else tokens[at].word
        if not key or not key.isidentifier() or key == "__proto__" or tokens[at + 1].word not in (":", ",", "}"):
            return None
        start, depth = at, 0
        while depth or tokens[at].word not in (",", "}"):
            if tokens[at].word in ("", "tools"):
                return None
            depth += (tokens[at].word in ("(", "[", "{")) - (tokens[at].word in (")", "]", "}"))
            at += 1
        fields[key] = tokens[start + 2].value if at == start + 3 else None
        at += tokens[at].word == ","
    return fields if tokens[at + 1].word == ")" else None
