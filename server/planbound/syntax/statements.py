"""What one line says. Nothing here knows its line number, so a parsed line can be reused wherever its text stands."""

import re
from typing import Literal, NamedTuple

from planbound.algebra.budget import Grant
from planbound.algebra.effect import Effect
from planbound.algebra.errors import ScopeError
from planbound.algebra.restrictions import Restriction
from planbound.base.masking import MASK, mask_credentials, masked_span
from planbound.syntax.run_statements import Gate, KeyedTool, Require, TraceLine
from planbound.syntax.values import read_name

Language = Literal["plan", "effects"]
_COMMAND_KIND = re.compile(r"\b(?:exec(?:-prefix)?:|command:[\w+]*+,)", re.IGNORECASE)


class Span(NamedTuple):
    """Columns in code points, from 0."""

    start: int
    end: int


class Word(NamedTuple):
    kind: str  # The grammar's terminal.
    text: str
    span: Span


class Problem(NamedTuple):
    rule: str
    message: str
    span: Span
    replacement: str | None = None  # What was probably meant at `span`.


class Invalid(Exception):
    def __init__(self, rule: str, message: str, span: Span, replacement: str | None = None) -> None:
        self.problem = Problem(rule, message, span, replacement)


def name_in(word: Word) -> str:
    """A name or a string. Raises `Invalid`."""
    try:
        text = read_name(word.text)
    except ScopeError as error:
        raise Invalid("syntax", error.message, word.span) from None
    if not text.strip():
        raise Invalid("syntax", "the string is empty", word.span)
    return text


class Header(NamedTuple):
    name: str


class Reference(NamedTuple):
    """`within` in a plan, `against` in an effect file."""

    file: str


class Use(NamedTuple):
    name: str  # Of a file, or of a set that ships.
    is_set: bool


class Delegate(NamedTuple):
    name: str


class Define(NamedTuple):
    tool: str
    templates: tuple[str, ...]


class Once(NamedTuple):
    tools: tuple[str, ...]  # Those of which all arguments are compared.
    keyed: tuple[KeyedTool, ...] = ()


class OnlyTools(NamedTuple):
    tools: tuple[str, ...]


class FailsWhen(NamedTuple):
    glob: str


class Attempts(NamedTuple):
    limit: int


class Step(NamedTuple):
    """A line of an effect file: an effect, or a shell line."""

    subject: Effect | str
    cost: int | None = None
    at: int | None = None
    agent: str | None = None
    repeat: int = 1
    expect: str | None = None


Statement = (
    Grant
    | Restriction
    | Header
    | Reference
    | Use
    | Delegate
    | Define
    | Once
    | Require
    | OnlyTools
    | FailsWhen
    | Attempts
    | TraceLine
    | Gate
    | Step
)


class Line:
    """A parsed line. `statement` is None when it is blank, a comment, a closing brace or broken."""

    __slots__ = ("_credential", "comment", "ignores", "keyword", "problem", "statement", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = text
        self.keyword = ""  # The first word, in lower case, even on a broken line.
        self.words: tuple[Word, ...] = ()
        self.comment: Span | None = None
        self.ignores: tuple[str, ...] = ()
        self.statement: Statement | None = None
        self.problem: Problem | None = None
        self._credential: Span | Literal[False] | None = False  # False until it is looked for.

    @property
    def masked(self) -> str:
        masked = mask_credentials(self.text)
        if self.statement is None and (kind := _COMMAND_KIND.search(masked)):
            # A broken line may have a command as a shell takes it, as in `deny exec:mysql -pSECRET`.
            lead, command = masked[: kind.end()], masked[kind.end() :]
            spaced = command.replace(",", " ")
            if (hidden := mask_credentials(spaced)) != spaced:
                start, end = masked_span(spaced, hidden)
                return lead + command[:start] + MASK + command[end:]
        return masked

    @property
    def credential(self) -> Span | None:
        """What masking would hide. It is kept, since an edit leaves most lines as they were."""
        if self._credential is False:
            masked = self.masked
            is_masked = masked.count(MASK) > self.text.count(MASK)
            self._credential = Span(*masked_span(self.text, masked)) if is_masked else None
        return self._credential

    @property
    def span(self) -> Span:
        """From the first word to the last, without the comment."""
        return Span(self.words[0].span.start, self.words[-1].span.end) if self.words else Span(0, len(self.text))

    @property
    def subject(self) -> Span:
        """The effect, name or file that the statement is about."""
        if len(self.words) < 2:
            return self.span
        return self.words[self.words[0].kind != "EFFECT"].span

    @property
    def subject_text(self) -> str:
        return self.text[slice(*self.subject)]

    @property
    def code(self) -> str:
        """The words with one space between them, without the comment."""
        return " ".join(word.text for word in self.words)

    def clause(self, kind: str) -> Span | None:
        """A keyword with its value, such as `calls 5`."""
        for keyword, value in zip(self.words, self.words[1:], strict=False):
            if keyword.kind == kind:
                return Span(keyword.span.start, value.span.end)
        return None

    def total(self, argument: str | None) -> Span | None:
        """The whole of `total ARGUMENT N`."""
        for keyword, name, amount in zip(self.words, self.words[1:], self.words[2:], strict=False):
            if keyword.kind == "TOTAL" and name.text == argument:
                return Span(keyword.span.start, amount.span.end)
        return None

    def word_at(self, column: int) -> Word | None:
        return next((word for word in self.words if word.span.start <= column <= word.span.end), None)
