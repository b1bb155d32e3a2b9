"""The values that one argument of a tool may have, or the value that it has in one call."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from enum import Enum
from typing import NamedTuple

from planbound.algebra import globs
from planbound.algebra.amounts import EXACT, ZERO, read_number, spell_number, sum_of
from planbound.algebra.globs import Glob
from planbound.algebra.items import quote

INFINITY = Decimal("Infinity")
LOOK_ALIKE_WORDS = {"true": "true", "false": "false", "none": "none", "null": "none"}

_STAR_MATCHES = re.compile(r"[\w.+-]*")
_BARE = re.compile(r"""[^\s,"\\+|\[\]{}'<>=!*\u2018\u2019\u201c\u201d]*""")


class Constant(Enum):
    TRUE = "true"
    FALSE = "false"
    NONE = "none"  # Missing or null.
    OTHER = "{}"  # An object, or anything else that no condition can name.


class Range(NamedTuple):
    """Ends included. One number is a range too."""

    low: Decimal
    high: Decimal


class Text(NamedTuple):
    glob: Glob


Member = Constant | Range | Text


class Condition:
    """A set of values. With `is_list` it is one call's list, in its order and with its repeats. Immutable."""

    __slots__ = ("_exact", "_ranges", "_starred", "is_list", "members", "text")

    def __init__(self, members: Iterable[Member], *, is_list: bool = False) -> None:
        self.members = tuple(members)
        self.is_list = is_list
        if not is_list and len(self.members) > 1:
            self.members = _canonical(self.members)
        self._exact: frozenset[Member] | None = None
        spelled = "+".join(map(spell_member, self.members))
        self.text = f"[{spelled}]" if is_list else spelled

    @property
    def is_one_value(self) -> bool:
        return (self.is_list or len(self.members) == 1) and all(map(is_single, self.members))

    def contains(self, other: Condition) -> bool:
        """As a grant reads it: a list must have members, and all of them inside."""
        if self.is_list or not other.members:
            return self.text == other.text
        return all(map(self.has, other.members))

    def has(self, member: Member) -> bool:
        if self._exact is None:
            self._ranges = [each for each in self.members if type(each) is Range]
            self._starred = [each.glob for each in self.members if type(each) is Text and len(each.glob) > 1]
            self._exact = frozenset(self.members)
        if type(member) is Range:
            return any(low <= member.low and member.high <= high for low, high in self._ranges)
        if member in self._exact:
            return True
        return type(member) is Text and any(_star_covers(glob, member.glob) for glob in self._starred)

    def intersect(self, other: Condition) -> Condition | None:
        if self.contains(other):
            return other
        if other.contains(self):
            return self
        if self.is_list or other.is_list:
            return None
        shared = [piece for mine in self.members for theirs in other.members for piece in _shared(mine, theirs)]
        return Condition(shared) if shared else None

    def amount(self) -> tuple[Decimal, bool]:
        """What this adds to a total, and whether that is all of it. A list adds all its members."""
        numbers = [each.low for each in self.members if type(each) is Range and ZERO <= each.low == each.high]
        if not self.is_one_value:
            return ZERO, False
        return sum_of(numbers), 0 < len(numbers) == len(self.members)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Condition) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"<Condition {self.text}>"


def is_single(member: Member) -> bool:
    if isinstance(member, Range):
        return member.low == member.high
    return not isinstance(member, Text) or len(member.glob) == 1


def samples_of(member: Member, fresh: str) -> Iterator[Member]:
    """Single values from the corners of `member`."""
    if isinstance(member, Range):
        ends = [end for end in (member.high, member.low) if end.is_finite()]
        for number in ends or [ZERO]:
            yield Range(number, number)
    else:
        yield Text((fresh.join(member.glob),)) if isinstance(member, Text) else member


def spell_member(member: Member) -> str:
    if isinstance(member, Constant):
        return member.value
    if isinstance(member, Range):
        if member.low == member.high:
            return spell_number(member.low)
        return "..".join(spell_number(end) if end.is_finite() else "" for end in member)
    joined = "*".join(member.glob)
    is_plain = joined and joined.isprintable() and _BARE.fullmatch("".join(member.glob)) and ".." not in joined
    if is_plain and joined.lower() not in LOOK_ALIKE_WORDS and read_number(joined) is None:
        return joined
    return '"' + "*".join(quote(part)[1:-1].replace("*", "\\u002a") for part in member.glob) + '"'


def midpoint(low: Decimal, high: Decimal) -> Decimal:
    return EXACT.multiply(EXACT.add(low, high), Decimal("0.5"))


def _star_covers(outer: Glob, inner: Glob) -> bool:
    """Whether a grant's one star matches all that stands in its place in `inner`."""
    head, tail = outer[0], outer[-1]
    if len(outer) > 2 or not globs.covers(outer, inner):
        return False
    letters = "".join(inner)
    return _STAR_MATCHES.fullmatch(letters, len(head), len(letters) - len(tail)) is not None


def _shared(left: Member, right: Member) -> list[Member]:
    if isinstance(left, Range) and isinstance(right, Range):
        low, high = max(left.low, right.low), min(left.high, right.high)
        return [Range(low, high)] if low <= high else []
    if isinstance(left, Text) and isinstance(right, Text):
        sides = left.glob, right.glob
        met = globs.meet(*sides)
        return [Text(glob) for glob in met if all(side == glob or _star_covers(side, glob) for side in sides)]
    return [left] if left is right else []


def _canonical(members: tuple[Member, ...]) -> tuple[Member, ...]:
    """Numbers, texts and constants, each in order, with none inside another."""
    ranges: list[Range] = []
    for each in sorted(member for member in members if isinstance(member, Range)):
        if ranges and each.low <= ranges[-1].high:
            ranges[-1] = Range(ranges[-1].low, max(ranges[-1].high, each.high))
        else:
            ranges.append(each)
    texts = sorted({member for member in members if isinstance(member, Text)})
    starred = [text.glob for text in texts if len(text.glob) == 2]
    # In a restriction a star matches more, so there too nothing is lost. A pattern with more stars stays.
    kept = [
        text
        for text in texts
        if len(text.glob) > 2 or not any(glob != text.glob and _star_covers(glob, text.glob) for glob in starred)
    ]
    return (*ranges, *kept, *(constant for constant in Constant if constant in members))
