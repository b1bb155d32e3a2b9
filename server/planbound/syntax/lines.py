"""Parsing one line. Never raises: what is wrong becomes the line's problem."""

import re
from itertools import takewhile

from planbound.algebra.items import quote
from planbound.base import limits
from planbound.base.masking import MASK
from planbound.base.text import listing, near_miss, shown
from planbound.syntax.grammar import END_OF_LINE, VALUES, follow, keyword_of, loose_words, scan, split_code
from planbound.syntax.meaning import statement_of
from planbound.syntax.statements import Invalid, Language, Line, Problem, Span, Word
from planbound.syntax.values import UNITS

_ARGUMENT = re.compile(r"[\w./=:@+-]+")
IGNORE_COMMENT = re.compile(r"#\s*planbound:\s*ignore\[([^\]\[]*)\]", re.IGNORECASE)


def parse_line(text: str, language: Language) -> Line:
    line = Line(text)
    if len(text) > limits.PLAN_LINE_CHARACTERS:
        message = f"the line is longer than the limit of {limits.PLAN_LINE_CHARACTERS:,} characters"
        line.problem = Problem("syntax", message, Span(0, 1))
        return line
    code, unclosed = split_code(text)
    if len(code) < len(text) and not unclosed:
        line.comment = Span(len(code), len(text))
        named = (name for match in IGNORE_COMMENT.finditer(text, len(code)) for name in match[1].split(","))
        line.ignores = tuple(name.strip().lower() for name in named)
    if unclosed:
        line.words = loose_words(code + text[len(code) :], 0)
        line.keyword = line.words[0].text.lower()
        line.problem = Problem("syntax", 'the string is not closed; expected `"`', Span(len(code), len(text)))
    elif code.strip():
        _parse_code(line, code, language)
    return line


def _parse_code(line: Line, code: str, language: Language) -> None:
    line.words, complete = scan(code, language)
    line.keyword = code.split(maxsplit=1)[0].lower()
    if not complete:
        rest = loose_words(code, line.words[-1].span.end if line.words else 0)
        line.problem = _unexpected(line.words, rest, follow(code, language)[1], line.credential)
        line.words += rest
    try:
        if complete:
            line.statement = statement_of(line.words)
        elif "EFFECT" in (kinds := [word.kind for word in line.words[:2]]) and line.keyword != "classify":
            # A bad effect is the likelier cause of whatever follows it.
            statement_of(line.words[: kinds.index("EFFECT") + 1])
    except Invalid as invalid:
        line.problem = invalid.problem
        first = line.words[0]
        if first.kind == "EFFECT" and ":" not in first.text:
            line.problem = _unexpected((), line.words, follow("", language)[1], line.credential)


def _unexpected(
    good: tuple[Word, ...], rest: tuple[Word, ...], expected: frozenset[str], credential: Span | None
) -> Problem:
    if len(good) > 1 and not good[1].text.lower().startswith("tool:"):
        expected -= {"TOTAL"}
    keywords = sorted(filter(None, map(keyword_of, expected)))
    names = [f"`{keyword}`" for keyword in keywords]
    names += [VALUES[kind] for kind in VALUES if kind in expected and not (kind == "STRING" and "NAME" in expected)]
    wanted = (
        listing(names) if good or "EFFECT" in expected else "a statement such as `allow`, `deny`, `delegate` or `trace`"
    )
    if not rest:
        replacement = f"{good[-1].text} {{" if expected == {"OPEN"} else None
        return Problem("syntax", f"expected {wanted} after `{shown(good[-1].text, 40)}`", good[-1].span, replacement)
    found, last = rest[0], good[-1] if good else None
    spelled = shown(found.text, 40)
    if credential and credential.start < found.span.end and found.span.start < credential.end and MASK not in spelled:
        spelled = MASK  # Only the rest of the line shows that the word is one.
    message = f"expected {wanted}, found `{spelled}`"
    if last and found.text.lower() in map(str.lower, UNITS.get(last.kind, ())):
        joined = last.text + found.text
        message = f"a unit follows its number without a space: `{shown(joined, 40)}`"
        return Problem("invalid-budget", message, Span(last.span.start, found.span.end), joined)
    if last and last.kind in ("NAME", "STRING") and found.text.startswith("("):
        message = "the brackets follow the tool's name without a space"
        return Problem("syntax", message, Span(last.span.start, found.span.end), last.text + found.text)
    if (pair := re.fullmatch(r"(\w+)[=:](.+)", found.text)) and pair[1].lower() in keywords:
        spaced = f"{pair[1]} {pair[2]}"
        return Problem(
            "syntax", f"a value follows its keyword after a space: `{shown(spaced, 40)}`", found.span, spaced
        )
    if meant := near_miss(found.text, keywords):
        return Problem("syntax", f"{message}; did you mean `{meant}`?", found.span, meant)
    if "STRING" in expected and '"' not in found.text and "{" not in found.text:
        return Problem("syntax", message, found.span, quote(found.text.strip("'“”")))
    if last and last.text.lower().startswith("exec"):
        message += "; a command's arguments are joined by commas, as in `exec:git,status`"
        arguments = [found, *takewhile(lambda word: word.text.lower() not in keywords, rest[1:])]
        if last.kind == "EFFECT" and all(_ARGUMENT.fullmatch(word.text) for word in arguments):
            joined = ",".join(word.text for word in (last, *arguments))
            return Problem("syntax", message, Span(last.span.start, arguments[-1].span.end), joined)
    elif last and last.kind == "OPEN" and END_OF_LINE in expected:
        message += "; each statement of a block has its own line"
    return Problem("syntax", message, found.span)
