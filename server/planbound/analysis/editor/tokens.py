"""What each word of a line is, for colouring. It follows the grammar's terminals, so a new keyword needs no entry."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from planbound.analysis.editor.renaming import DECLARING, names_on
from planbound.syntax.grammar import keyword_of
from planbound.syntax.statements import Line, Span

# All are standard in LSP, so every theme has a colour for them.
TokenKind = Literal["keyword", "type", "namespace", "function", "enumMember", "number", "string", "comment"]
TOKEN_KINDS: tuple[TokenKind, ...] = get_args(TokenKind)

_VALUES: dict[str, TokenKind] = {
    "CLASS": "enumMember",
    "GLOB": "string",
    "NAME": "enumMember",
    "NUMBER": "number",
    "SIZE": "number",
    "STRING": "string",
    "TIME": "number",
}
_EFFECTS = ("EFFECT", "TEMPLATE")


class Token(NamedTuple):
    span: Span
    kind: TokenKind
    declares: bool = False


def tokens(line: Line) -> Iterator[Token]:
    """In order. On a broken line, the words up to where it breaks."""
    names = {word.span: role for word, role in names_on(line)}
    for index, word in enumerate(line.words):
        if word.span in names:
            kind: TokenKind = "namespace" if names[word.span] == "delegate" else "function"
            yield Token(word.span, kind, index == 1 and line.words[0].kind in DECLARING)
        elif index == 1 and line.words[0].kind == "PLAN" and word.kind:
            yield Token(word.span, "namespace", declares=True)
        elif word.kind == "NAME" and line.words[0].kind == "USE":
            yield Token(word.span, "namespace")
        elif word.kind in _EFFECTS:
            # The scope is left to the editor's own grammar, which tells its methods, wildcards and templates apart.
            if (colon := word.text.find(":")) > 0:
                yield Token(Span(word.span.start, word.span.start + colon), "type")
        elif word.kind in _VALUES:
            yield Token(word.span, _VALUES[word.kind])
        elif word.kind and keyword_of(word.kind):
            yield Token(word.span, "keyword")
    if line.comment:
        yield Token(line.comment, "comment")
