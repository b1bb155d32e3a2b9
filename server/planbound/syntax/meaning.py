"""From the words of a line that fits the grammar to its statement."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from planbound.algebra.budget import Budget, Grant
from planbound.algebra.effect import Effect
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import parse_effect, parse_granted, read_data_class
from planbound.algebra.items import read_glob, split_items
from planbound.algebra.network import DATA_CLASSES
from planbound.algebra.patterns import parse_pattern
from planbound.algebra.restrictions import Restriction
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.text import near_miss
from planbound.syntax import statements as said
from planbound.syntax.look_alikes import slip_in
from planbound.syntax.run_statements import Gate, TraceLine
from planbound.syntax.statements import Invalid, Span, Statement, Word, name_in
from planbound.syntax.tool_lines import read_keyed_tool, read_require, read_shell_template, read_totals
from planbound.syntax.values import quantity_meant, read_quantity

T = TypeVar("T")
Clauses = dict[str, list[Word]]

_HOLE = re.compile(r"\{[\w.-]+\}")
_PORT_HOLE = re.compile(r"^(net(?:-tree)?:[^,]+):\{[\w.-]+\}", re.IGNORECASE)
_REPEATABLE = ("TAG", "EXCEPT")


def statement_of(words: Sequence[Word]) -> Statement | None:
    """Raises `Invalid`."""
    first, *rest = words
    match first.kind:
        case "ALLOW":
            clauses = _clauses([word for word in rest[1:] if word.kind not in ("TOTAL", "ARGUMENT", "AMOUNT")])
            limit = _number(clauses, "CALLS", 1), _number(clauses, "BYTES"), _number(clauses, "EXPIRES")
            scope = _scope(parse_granted, rest[0])
            return Grant(scope, Budget(*limit, read_totals(scope, rest)))
        case "ASK" | "DENY":
            return _restriction(first, rest[0], _clauses(rest[1:]))
        case "CLASSIFY":
            return _classification(*rest)
        case "PLAN":
            return said.Header(name_in(rest[0]))
        case "WITHIN" | "AGAINST":
            return said.Reference(name_in(rest[0]))
        case "USE":
            return said.Use(name_in(rest[0]), rest[0].kind == "NAME")
        case "DELEGATE":
            return said.Delegate(name_in(rest[0]))
        case "DEFINE":
            return said.Define(name_in(rest[0]), tuple(_template(word) for word in rest[2:] if word.kind == "TEMPLATE"))
        case "ONCE":
            tools = list(map(read_keyed_tool, rest))
            return said.Once(
                tuple(each.tool for each in tools if not each.arguments), tuple(e for e in tools if e.arguments)
            )
        case "REQUIRE":
            return read_require(rest[0], rest[2])
        case "ONLY_TOOLS":
            return said.OnlyTools(tuple(map(name_in, rest)))
        case "FAILS_WHEN":
            return said.FailsWhen(name_in(rest[0]))
        case "ATTEMPTS":
            return said.Attempts(_quantity(rest[0], 0))
        case "GATE":
            clauses = _clauses(rest)
            return Gate(*(_number(clauses, kind) for kind in map(str.upper, Gate._fields)))
        case "TRACE":
            clauses = _clauses(rest[1:])
            tags = tuple(dict.fromkeys(map(name_in, clauses.get("TAG", ()))))
            root = _name(clauses, "ROOT")
            if "OPTIONAL" in clauses and "REQUIRED" in clauses:
                raise Invalid("syntax", "a line cannot be both `optional` and `required`", clauses["REQUIRED"][0].span)
            return TraceLine(name_in(rest[0]), root, tags, "OPTIONAL" not in clauses, "EXPECT" in clauses)
        case "RUN":
            return _step(name_in(rest[0]), _clauses(rest[1:]))
        case "EFFECT":
            return _step(_scope(parse_effect, first), _clauses(rest))
    return None


def _clauses(words: Sequence[Word]) -> Clauses:
    clauses: Clauses = {}
    pending = iter(words)
    for keyword in pending:
        value = keyword if keyword.kind in ("OPTIONAL", "REQUIRED") else next(pending)
        if keyword.kind in clauses and keyword.kind not in _REPEATABLE:
            message = f"`{keyword.text.lower()}` stands twice on this line"
            raise Invalid("syntax", message, Span(keyword.span.start, value.span.end))
        clauses.setdefault(keyword.kind, []).append(value)
    return clauses


def _restriction(keyword: Word, subject: Word, clauses: Clauses) -> Restriction:
    for word in (subject, *clauses.get("WITH", ()), *clauses.get("EXCEPT", ())):
        _refuse_look_alikes(word)
    _scope(parse_pattern, subject)
    argument = None
    for glob in clauses.get("WITH", ()):
        argument = _scope(lambda text: read_glob(",".join(split_items(text))), glob)
    exceptions = clauses.get("EXCEPT", ())
    for exception in exceptions:
        if _scope(partial(parse_pattern, exception=True), exception).family != parse_pattern(subject.text).family:
            message = "an exception must be of the same kind as the effect that is denied"
            raise Invalid("invalid-scope", message, exception.span)
    excepted = [word.text for word in exceptions]
    return _scope(
        lambda text: Restriction("ask" if keyword.kind == "ASK" else "deny", text, argument, excepted), subject
    )


def _refuse_look_alikes(word: Word) -> None:
    """A mistyped grant only grants nothing, and is soon noticed. A mistyped restriction is not."""
    start = word.text.find(":") + 1 if word.kind == "EFFECT" else 0
    has_conditions = word.text.lower().startswith("tool:")
    if slip := _scope(lambda text: slip_in(text[start:], has_conditions=has_conditions), word):
        raise Invalid("invalid-scope", slip.message, word.span, word.text[:start] + slip.meant)


def _classification(subject: Word, level: Word) -> Restriction:
    _refuse_look_alikes(subject)
    if _scope(parse_pattern, subject).family != "read":
        raise Invalid("invalid-scope", "`classify` takes a `read` or `read-tree` effect", subject.span)
    try:
        return Restriction("classify", subject.text, data_class=read_data_class(level.text))
    except ScopeError as error:
        raise Invalid("invalid-scope", error.message, level.span, near_miss(level.text, DATA_CLASSES)) from None


def _template(word: Word) -> str:
    if word.text.lower().startswith("shell:"):
        return read_shell_template(word)
    try:
        parse_effect(_HOLE.sub("x", _PORT_HOLE.sub(r"\1:1", word.text)))
    except ScopeError as error:
        raise Invalid("invalid-scope", error.message, word.span) from None
    kind, _, scope = word.text.partition(":")
    return f"{kind.lower()}:{scope}"


def _step(subject: Effect | str, clauses: Clauses) -> said.Step:
    repeat = _number(clauses, "REPEAT", 1) or 1
    if repeat > limits.EFFECT_REPEATS:
        message = f"a line is repeated at most {limits.EFFECT_REPEATS:,} times"
        raise Invalid("invalid-budget", message, clauses["REPEAT"][0].span)
    expect = clauses["EXPECT"][0].text.lower() if "EXPECT" in clauses else None
    return said.Step(subject, _number(clauses, "COST"), _number(clauses, "AT"), _name(clauses, "AS"), repeat, expect)


def _scope(read: Callable[[str], T], word: Word) -> T:
    try:
        return read(word.text)
    except ScopeError as error:
        suggestion = _host_meant(word.text) if error.code == "InvalidHost" else error.suggestion
        suggestion = suggestion if suggestion and _reads(read, suggestion) else None
        raise Invalid("invalid-scope", error.message, word.span, suggestion) from None


def _host_meant(text: str) -> str:
    """A URL as its host and port, and `*.HOST` as a tree."""
    text = re.sub(r"^(\w+(?:-tree)?:)(?:\w+://)?([^,/:]+(?::[0-9]+)?)[^,]*", r"\1\2", text)
    return re.sub(r"^net(?:-tree)?:\*\.", "net-tree:", text, flags=re.IGNORECASE)


def _reads(read: Callable[[str], object], text: str) -> bool:
    try:
        read(text)
    except ScopeError:
        return False
    return True


def _name(clauses: Clauses, kind: str) -> str | None:
    return name_in(clauses[kind][0]) if kind in clauses else None


def _number(clauses: Clauses, kind: str, lowest: int = 0) -> int | None:
    return _quantity(clauses[kind][0], lowest) if kind in clauses else None


def _quantity(word: Word, lowest: int) -> int:
    try:
        return read_quantity(word.text, word.kind, lowest)
    except InputError as error:
        raise Invalid("invalid-budget", str(error), word.span, quantity_meant(word.text, word.kind)) from None
