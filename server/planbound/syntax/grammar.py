"""The lark parser for one line: its words, or what was expected where it stopped."""

from functools import cache
from typing import NamedTuple

from lark import Lark, Token, UnexpectedInput

from planbound.base.resources import shipped_file
from planbound.syntax.statements import Language, Span, Word

END_OF_LINE = "$END"
VALUES = {
    "EFFECT": "an effect such as `read-tree:src`",
    "TEMPLATE": "an effect such as `write:reports/{name}`",
    "GLOB": "a pattern such as `--force*`",
    "CLASS": "a data class",
    "NUMBER": "a number",
    "SIZE": "a size such as `2MiB`",
    "TIME": "a time such as `30m`",
    "ARGUMENT": "an argument and a number, such as `amount 300`",
    "AMOUNT": "a number such as `300` or `99.5`",
    "STRING": "a string in double quotes",
    "NAME": "a name",
    "KEYED_TOOL": "a tool with arguments such as `refund(order)`",
    "OPEN": "`{`",
    "CLOSE": "`}`",
    END_OF_LINE: "the end of the line",
}


class Scan(NamedTuple):
    words: tuple[Word, ...]  # As far as they fit the grammar.
    complete: bool


def split_code(text: str) -> tuple[str, bool]:
    """The text before the comment or before a string that is not closed, and whether it is the latter."""
    # An editor may hand over the byte-order mark, which has to keep its column.
    text = " " + text[1:] if text.startswith("\ufeff") else text
    if "#" not in text and '"' not in text:
        return text, False  # There is nothing to cut off.
    parts = {word.kind: word.text for word in _words(text, "any_line")}
    return parts.get("CODE", ""), "UNCLOSED" in parts


def loose_words(code: str, start: int) -> tuple[Word, ...]:
    """The words from this column on, of no kind."""
    return tuple(word._replace(kind="") for word in _words(" " * start + code[start:], "any_words"))


def scan(code: str, language: Language) -> Scan:
    try:
        return Scan(_words(code, f"{language}_line"), complete=True)
    except UnexpectedInput:
        return Scan(follow(code, language)[0], complete=False)


def follow(code: str, language: Language) -> tuple[tuple[Word, ...], frozenset[str]]:
    """The words at the start of `code` that fit the grammar, and the terminals that may come after them."""
    parser = _parser().parse_interactive(code, start=f"{language}_line")
    words = []
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):  # type: ignore[no-untyped-call]
            parser.feed_token(token)
            words.append(_word(token))
    except UnexpectedInput:
        pass
    # A refused token may already have caused reductions, so the accepted ones are fed again.
    parser = _parser().parse_interactive(code[: words[-1].span.end] if words else "", start=f"{language}_line")
    parser.exhaust_lexer()
    choices = parser.choices()  # type: ignore[no-untyped-call]
    return tuple(words), frozenset(name for name in choices if name.isupper())


def keyword_of(terminal: str) -> str | None:
    return None if terminal in VALUES else terminal.lower().replace("_", "-")


def _words(text: str, rule: str) -> tuple[Word, ...]:
    return tuple(_word(token) for token in _parser().parse(text, start=rule).children if isinstance(token, Token))


def _word(token: Token) -> Word:
    return Word(token.type, token.value, Span(token.start_pos or 0, token.end_pos or 0))


@cache
def _parser() -> Lark:
    with open(shipped_file("grammar", "plan.lark"), encoding="utf-8") as grammar:
        return Lark(grammar.read(), parser="lalr", start=["any_line", "any_words", "plan_line", "effects_line"])
