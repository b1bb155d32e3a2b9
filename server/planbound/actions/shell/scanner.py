"""Reading one shell word: quotes, escapes and expansions."""

import re
from abc import ABC, abstractmethod

from planbound.actions.builder import PastLimit
from planbound.actions.shell.nodes import Bare, Computed, Node, Part, Substitution, UnknownSyntax, Variable, Word
from planbound.base import limits

_UNQUOTED = re.compile(r"""[^ \t\n|&;<>()$`\\"']++""")
_MAY_EXPAND = re.compile(r"[*?\[\]{},~]")
# Text up to the next expansion. A dollar sign that starts none is text.
_IN_QUOTES = re.compile(r"""(?>(?:[^"$`\\]++|\\.|\$(?![\w({\[@*#?$!\\-]))*)""", re.DOTALL | re.ASCII)
_IN_DOCUMENT = re.compile(r"(?>(?:[^$`\\]++|\\.|\$(?![\w({\[@*#?$!\\-]))*)", re.DOTALL | re.ASCII)
_QUOTED_ESCAPE = re.compile(r'\\(?:([$`"\\])|\n)')
_DOCUMENT_ESCAPE = re.compile(r"\\(?:([$`\\])|\n)")
_IN_BACKTICKS = re.compile(r"((?>(?:[^`\\]++|\\.)*))`", re.DOTALL)
_IN_BRACES = re.compile(r"""(?>(?:[^}$`\\"'<>]++|\\.|[<>](?!\())*)""", re.DOTALL)
_IN_ARITHMETIC = re.compile(r"""[^()$`\\"']*+""")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*+")
NAME_IN_ARITHMETIC = re.compile(r"\b[A-Za-z_]\w*+", re.ASCII)
_PARAMETER = re.compile(r"([!#]?)([A-Za-z_][A-Za-z0-9_]*+|[0-9]++|[@*#?$!-])")
_EVALUATES = re.compile(r"(?>(?:\[(?:[0-9]++|[@*])\])?)(?:\[|:(?![-=+?]))")
_ASSIGNS = re.compile(r"(?>(?:\[[^\]]{0,64}+\])?):?=")
_ANSI_QUOTED = re.compile(r"((?>(?:[^'\\]++|\\.)*))'", re.DOTALL)
_ANSI_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[0-7]{1,3}|.)", re.DOTALL)
_ANSI_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


class WorkBudget:
    """The work that one call may still cost. Parsers and the walk over their result all draw on it."""

    __slots__ = ("depth", "pieces")

    def __init__(self) -> None:
        self.pieces = limits.SHELL_PIECES
        self.depth = 0

    def spend(self, pieces: int = 1) -> None:
        self.pieces -= pieces
        if self.pieces < 0:
            raise PastLimit(f"the shell line has more than {limits.SHELL_PIECES:,} pieces")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.SHELL_DEPTH:
            raise PastLimit(f"the shell line is nested more than {limits.SHELL_DEPTH} deep")


class Scanner(ABC):
    __slots__ = ("budget", "position", "text")

    def __init__(self, text: str, budget: WorkBudget) -> None:
        self.text = text
        self.position = 0
        self.budget = budget

    @abstractmethod
    def script_in_parentheses(self) -> Node: ...

    @abstractmethod
    def script_of(self, text: str) -> Node: ...

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        if match is None:
            return ""
        self.position = match.end()
        return match[0]

    def skip(self, token: str) -> bool:
        found = self.text.startswith(token, self.position)
        if found:
            self.position += len(token)
        return found

    def word(self) -> Word | None:
        """The word that starts here, if one does."""
        parts: list[Part] = []
        while True:
            self.budget.spend()
            char = self.text[self.position : self.position + 1]
            if char in " \t\n|&;":  # Or the end of the text.
                return _word_of(parts) if parts else None
            if char == "'":
                parts.append(self._single_quoted())
            elif char == '"':
                self._double_quoted(parts)
            elif char == "\\":
                escaped = self.text[self.position + 1 : self.position + 2]
                self.position += 1 + len(escaped)
                if escaped != "\n":
                    parts.append(escaped or "\\")
            elif char in ("$", "`"):
                self._expansion(parts, quoted=False)
            elif run := self.take(_UNQUOTED):
                parts.append(Bare(run) if _MAY_EXPAND.search(run) else run)
            elif char in ("<", ">") and self.skip(char + "("):
                parts.append(Substitution(self.script_in_parentheses(), quoted=True, is_file=True))
            else:
                return _word_of(parts) if parts else None

    def document(self) -> Word:
        """All the text, as the body of an unquoted here-document."""
        parts: list[Part] = []
        while True:
            self.budget.spend()
            parts.append(_unescaped(self.take(_IN_DOCUMENT), _DOCUMENT_ESCAPE))
            if self.position == len(self.text) or self.skip("\\"):
                return _word_of(parts)
            self._expansion(parts, quoted=True)

    def arithmetic(self) -> Computed:
        """What follows `((`, up to its `))`."""
        self.budget.descend()
        parts: list[Part] = []
        names: list[str] = []
        depth, assigns = 0, False
        while True:
            text = self.take(_IN_ARITHMETIC)
            self.budget.spend(1 + len(text) // 4)
            assigns = assigns or "=" in text or "++" in text or "--" in text
            names += NAME_IN_ARITHMETIC.findall(text)
            if depth == 0 and self.skip("))"):
                self.budget.depth -= 1
                parts += [Variable(name, True) for name in names]
                return Computed(tuple(parts), False, tuple(names) if assigns else (), None, len(parts), True)
            if self.skip("("):
                depth += 1
            elif depth and self.skip(")"):
                depth -= 1
            elif self.text.startswith(("$", "`"), self.position):
                self._expansion(parts, quoted=True)
            else:
                raise UnknownSyntax("`((` that is not plain arithmetic")

    def _single_quoted(self) -> str:
        start, end = self.position + 1, self.text.find("'", self.position + 1)
        if end < 0:
            raise UnknownSyntax("a quote that is not closed")
        self.position = end + 1
        return self.text[start:end]

    def _double_quoted(self, parts: list[Part]) -> None:
        self.position += 1
        while True:
            self.budget.spend()
            parts.append(_unescaped(self.take(_IN_QUOTES), _QUOTED_ESCAPE))
            if self.skip('"'):
                return
            if not self.text.startswith(("$", "`"), self.position):
                raise UnknownSyntax("a quote that is not closed")
            self._expansion(parts, quoted=True)

    def _expansion(self, parts: list[Part], quoted: bool) -> None:
        if self.skip("`"):
            parts.append(self._backticks(quoted))
            return
        self.position += 1
        char = self.text[self.position : self.position + 1]
        if name := self.take(_NAME):
            if self.text.startswith("\\\n", self.position) and _UNQUOTED.match(self.text, self.position + 2):
                raise UnknownSyntax("a line break inside an expansion")
            parts.append(Variable(name, quoted))
        elif self.skip("(("):
            parts.append(self.arithmetic())
        elif self.skip("("):
            parts.append(Substitution(self.script_in_parentheses(), quoted))
        elif self.skip("{"):
            parts.append(self._braced(quoted))
        elif char and char in "0123456789@*#?$!-":
            self.position += 1
            parts.append(Computed((), splits=char == "@" or not (quoted or char in "#?$!"), is_number=char in "#?$!"))
        elif char == "[" or self.skip("\\\n"):
            raise UnknownSyntax("`$[`" if char == "[" else "a line break inside an expansion")
        elif not quoted and self.skip("'"):
            if not (body := self.take(_ANSI_QUOTED)):
                raise UnknownSyntax("a quote that is not closed")
            self.budget.spend(body.count("\\") // 16)
            parts.append(_ANSI_ESCAPE.sub(_ansi_character, body[:-1]))
        elif quoted or char != '"':
            parts.append("$")

    def _backticks(self, quoted: bool) -> Substitution:
        if not (body := self.take(_IN_BACKTICKS)):
            raise UnknownSyntax("a backtick that is not closed")
        script = _unescaped(body[:-1], _QUOTED_ESCAPE if quoted else _DOCUMENT_ESCAPE)
        return Substitution(self.script_of(script), quoted)

    def _braced(self, quoted: bool) -> Variable | Computed:
        parameter = _PARAMETER.match(self.text, self.position)
        if parameter is None:
            raise UnknownSyntax("`${` with no name")
        self.position = parameter.end()
        mark, name = parameter.groups()
        is_named = _NAME.match(name) is not None
        if is_named and not mark and self.skip("}"):
            return Variable(name, quoted)
        operator = self.text[self.position : self.position + 3]
        parts: list[Part] = [Variable(name, True)] if is_named else []
        # A subscript or an offset is arithmetic. What follows a plain subscript is judged like any operator.
        evaluates = _EVALUATES.match(self.text, self.position) is not None
        first = len(parts)
        self.budget.descend()
        while True:
            self.budget.spend()
            text = self.take(_IN_BRACES)
            parts += [Variable(each, True) for each in NAME_IN_ARITHMETIC.findall(text) if evaluates]
            if evaluates and "\\" in text:
                raise UnknownSyntax("a backslash in a subscript or an offset")
            if self.skip("}"):
                break
            char = self.text[self.position : self.position + 1]
            if char == '"':
                self._double_quoted(parts)
            elif char in ("$", "`"):
                self._expansion(parts, quoted=quoted)
            elif char == "'" and not quoted and not evaluates:
                self._single_quoted()
            else:
                raise UnknownSyntax("a `${...}` that shells read differently, or that is not closed")
        self.budget.depth -= 1
        indirect = (mark == "!" and operator != "[@]") or self.text.endswith("@P}", 0, self.position)
        doubt = "an indirect expansion may read any variable" if indirect else None
        assigns = (name,) if _ASSIGNS.match(self.text, parameter.end()) else ()
        splits = not quoted or name == "@" or operator == "[@]"
        return Computed(tuple(parts), splits, assigns, doubt, len(parts) - first if evaluates else 0, mark == "#")


def _word_of(parts: list[Part]) -> Word:
    if len(parts) == 1:
        return parts[0] if isinstance(parts[0], str) else (parts[0],)
    texts = [part for part in parts if isinstance(part, str)]
    return "".join(texts) if len(texts) == len(parts) else tuple(parts)


def _unescaped(text: str, escape: re.Pattern[str]) -> str:
    return "".join(filter(None, escape.split(text))) if "\\" in text else text


def _ansi_character(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        number, highest = int(code, 8), 0x7F
    elif len(code) > 1:
        number, highest = int(code[1:], 16), 0x7F if code[0] == "x" else 0x10FFFF
    elif code != "c":
        return _ANSI_LETTERS.get(code, escape[0])
    else:
        number = highest = 0
    if not 0 < number <= highest:
        raise UnknownSyntax("an escape in `$'...'` that is not text")
    return chr(number)
