"""What a word turns into once the shell has expanded it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planbound.actions.shell.nodes import Bare, Part
from planbound.actions.shell.scanner import WorkBudget


class Home(str):
    """A literal whose leading `~` is the home folder. In any other literal it is a name."""

    __slots__ = ()


class Pattern(NamedTuple):
    """A word with wildcards, which stands for the files that match."""

    text: str


class Open(NamedTuple):
    """A word of which only the start is known."""

    start: str = ""
    splits: bool = False  # It may be several words, or none.
    is_inert: bool = False  # It is a number, or comes from the environment. See `evaluation.py`.


Argument = str | Pattern | Open

_BRACE_TOKEN = re.compile(r"([{},])")
_RANGE = re.compile(r"\{(?:(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})|([A-Za-z])\.\.([A-Za-z]))(?:\.\.-?([0-9]{1,18}))?\}")
_WILDCARD = re.compile(r"[*?]|\[[^\[\]/]*+\]")
_OPENING, _COMMA, _CLOSING = Bare("{"), Bare(","), Bare("}")


def text_of(argument: Argument) -> str | None:
    """The text of a word that does not name files. A pattern that matches nothing stays as it is."""
    return None if isinstance(argument, Open) else argument.text if isinstance(argument, Pattern) else argument


def start_of(argument: Argument) -> str:
    return argument if isinstance(argument, str) else argument[0]


def literal_start(arguments: Sequence[Argument]) -> list[str]:
    """The arguments up to the first that is not literal."""
    known = []
    for argument in arguments:
        if not isinstance(argument, str):
            break
        known.append(argument)
    return known


def argument_of(pieces: Sequence[str | Bare | Open], knows_home: bool) -> Argument:
    """Join the expanded pieces of one word."""
    texts = [piece if isinstance(piece, str) else piece[0] for piece in pieces]
    start = next((index for index, piece in enumerate(pieces) if piece), 0)
    # Only at the start of a word can `~` stand for the home folder.
    unknown = [at for at, piece in enumerate(pieces) if isinstance(piece, (Home, Open) if at > start else Open)]
    if unknown:
        splits = any(isinstance(piece, Open) and piece.splits for piece in pieces)
        is_inert = all(piece.is_inert if isinstance(piece, Open) else piece == "" for piece in pieces)
        return Open("".join(texts[: unknown[0]]), splits, is_inert)
    text = "".join(texts)
    first = pieces[start]
    at_home = isinstance(first, Home) or (isinstance(pieces[0], Bare) and texts[0].startswith("~"))
    if at_home and not (knows_home and text[:2] in ("~", "~/")):
        return Open()
    if not isinstance(first, Home) and texts[0] == "~" and len(text) > 1:
        at_home = False  # `~"/x"` is not expanded.
    bare = "".join(piece.text for piece in pieces if isinstance(piece, Bare))
    if _WILDCARD.search(bare) and not text.startswith(("-", "http://", "https://")):
        return Pattern("./" + text if text.startswith("~") and not at_home else text)
    return Home(text) if at_home else text


def brace_expansions(word: Sequence[Part], budget: WorkBudget) -> Iterator[Sequence[Part]]:
    """The words that `a{b,c}` and `{1..3}` stand for, in order."""
    tokens: list[Part] = []
    for part in word:
        if isinstance(part, Bare):
            budget.spend(sum(map(part.text.count, "{},")))
            tokens += map(Bare, filter(None, _BRACE_TOKEN.split(part.text)))
        else:
            tokens.append(part)
    waiting = [tokens]
    while waiting:
        tokens = waiting.pop()
        group = _first_group(tokens, budget)
        if group is None:
            yield tokens
            continue
        start, end, choices = group
        budget.spend(len(choices) * (1 + len(tokens) // 4))
        waiting += [tokens[:start] + choice + tokens[end + 1 :] for choice in reversed(choices)]


def _first_group(tokens: list[Part], budget: WorkBudget) -> tuple[int, int, list[list[Part]]] | None:
    opened: list[list[int]] = []
    groups: list[list[int]] = []  # The places of a group's braces, with those of its commas between them.
    for index, token in enumerate(tokens):
        if token == _OPENING:
            opened.append([index])
        elif token == _COMMA and opened:
            opened[-1].append(index)
        elif token == _CLOSING and opened:
            groups.append([*opened.pop(), index])
    for edges in sorted(groups):
        start, end = edges[0], edges[-1]
        if len(edges) > 2:
            return start, end, [tokens[edges[at] + 1 : edges[at + 1]] for at in range(len(edges) - 1)]
        inside = tokens[start + 1]
        if end == start + 2 and isinstance(inside, Bare) and (bounds := _RANGE.fullmatch(f"{{{inside.text}}}")):
            return start, end, [[member] for member in _members(bounds, budget)]
    return None


def _members(bounds: re.Match[str], budget: WorkBudget) -> list[str]:
    first, last = (int(bounds[1]), int(bounds[2])) if bounds[1] else (ord(bounds[3]), ord(bounds[4]))
    step = int(bounds[5] or 1) or 1
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    budget.spend(len(numbers))
    if not bounds[1]:
        return [chr(number) for number in numbers]
    padded = any(re.match("-?0[0-9]", bound) for bound in (bounds[1], bounds[2]))
    return [str(number).zfill(max(len(bounds[1]), len(bounds[2])) if padded else 0) for number in numbers]
