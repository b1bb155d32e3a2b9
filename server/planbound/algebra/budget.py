"""Budgets, and grants: an effect with a budget."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from planbound.algebra.amounts import ARGUMENT, Totals, exact_number, spell_number, spell_total, store_totals
from planbound.algebra.effect import Effect, Mismatch
from planbound.algebra.errors import PermitCode, PermitError
from planbound.base import limits

DIMENSIONS = ("calls", "bytes", "expiry")
KEYWORDS = ("calls", "bytes", "expires")
SIZE_UNITS = {"GiB": 1024**3, "GB": 1000**3, "MiB": 1024**2, "MB": 1000**2, "KiB": 1024, "kB": 1000}
TIME_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


class Budget(NamedTuple):
    """Limits on calls, bytes, time and the sums of a tool's arguments. None is unbounded, and expiry is exclusive."""

    calls: int | None = None
    bytes: int | None = None
    expires: int | None = None
    totals: Totals = ()

    @property
    def numbers(self) -> tuple[int | None, int | None, int | None]:
        """The limits that `KEYWORDS` names."""
        return self[:3]

    def contains(self, other: Budget) -> bool:
        return all(map(within, other[:3], self[:3])) and not (self.totals and self.exceeded_totals(other))

    def exceeded_totals(self, other: Budget) -> list[str]:
        """The arguments whose total `other` has higher, or leaves out."""
        theirs = dict(other.totals)
        return [name for name, limit in dict(self.totals).items() if name not in theirs or theirs[name] > limit]

    def why_not(self, other: Budget) -> Mismatch | None:
        """Why this budget does not contain `other`, or None when it does."""
        for index, (mine, theirs) in enumerate(zip(self.numbers, other.numbers, strict=True)):
            if not within(theirs, mine):
                asked = f"leaving out `{KEYWORDS[index]}`" if theirs is None else f"`{spell_clause(index, theirs)}`"
                return Mismatch(DIMENSIONS[index], f"{asked} exceeds `{spell_clause(index, mine)}`")
        for name in self.exceeded_totals(other):
            total = dict(other.totals).get(name)
            asked = f"leaving out `total {name}`" if total is None else f"`{spell_total(name, total)}`"
            return Mismatch("total", f"{asked} exceeds `{spell_total(name, dict(self.totals)[name])}`")
        return None

    def intersect(self, other: Budget) -> Budget:
        pairs = zip(self.numbers, other.numbers, strict=True)
        lowest = dict(sorted((*dict(self.totals).items(), *dict(other.totals).items()), reverse=True))
        numbers = (mine if within(mine, theirs) else theirs for mine, theirs in pairs)
        return self.with_numbers(numbers)._replace(totals=tuple(sorted(lowest.items())))

    def with_numbers(self, numbers: Iterable[int | None]) -> Budget:
        calls, size, expires = numbers
        return Budget(calls, size, expires, self.totals)

    def clauses(self) -> list[str]:
        numbers = [spell_clause(index, limit) for index, limit in enumerate(self.numbers) if limit is not None]
        return numbers + [spell_total(*total) for total in dict(self.totals).items()]

    def to_json(self) -> dict[str, object]:
        data: dict[str, object] = dict(zip(KEYWORDS, self.numbers, strict=True))
        return data | {"totals": store_totals(self.totals)} if self.totals else data

    def __repr__(self) -> str:
        totals = f", totals={self.totals!r}" if self.totals else ""
        return f"Budget(calls={self.calls!r}, bytes={self.bytes!r}, expires={self.expires!r}{totals})"

    def __str__(self) -> str:
        return " ".join(self.clauses())


UNBOUNDED = Budget()


class Grant:
    """Leave to do `effect`, within `budget`. Immutable."""

    __slots__ = ("budget", "counted", "effect", "order", "text")

    def __init__(self, effect: Effect, budget: Budget = UNBOUNDED) -> None:
        if not isinstance(effect, Effect):
            raise TypeError("a grant takes an effect; make one with `parse_effect`")
        self.effect = effect
        if budget.totals != ():
            budget = budget._replace(totals=_valid_totals(effect, budget.totals))
        self.budget = budget
        self.counted = budget.calls is not None or budget.bytes is not None or bool(budget.totals)
        if budget == UNBOUNDED:
            self.text = effect.text
            self.order = f"{effect.text}\0~~~~"
            return
        for limit, lowest, keyword, code in zip(budget.numbers, (1, 0, 0), KEYWORDS, _CODES, strict=True):
            if limit is not None:
                require_whole(limit, lowest, code, f"`{keyword}`")
        self.text = f"{effect.text} {budget}"
        self.order = effect.text + "\0" + "".join("~" if limit is None else f"{limit:016}" for limit in budget.numbers)
        self.order += _order_of(budget.totals) if budget.totals else "~"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grant) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Grant({self.effect!r}, {self.budget!r})"


_CODES: tuple[PermitCode, ...] = ("InvalidCallLimit", "InvalidByteLimit", "InvalidExpiry")


def _valid_totals(effect: Effect, given: Totals) -> Totals:
    """A program may give a mapping, and numbers of any type."""
    totals = []
    for name, limit in dict(given).items():
        number = exact_number(limit)
        if effect.family != "tool" or not isinstance(name, str) or not ARGUMENT.fullmatch(name):
            raise PermitError("InvalidTotal", "a total needs a `tool:` effect and the name of one of its arguments")
        if number is None or not 0 <= number <= limits.NUMBER:
            raise PermitError("InvalidTotal", f"a total must be a number from 0 to {limits.NUMBER}")
        totals.append((name, number))
    return tuple(sorted(totals))


def _order_of(totals: Totals) -> str:
    """As with the other limits, a budget sorts after each one that it contains."""
    numbers = (spell_number(limit).partition(".") for _, limit in totals)
    words = (*(name for name, _ in totals), *(f"{whole:0>16}.{fraction}" for whole, _, fraction in numbers))
    return " ".join((f"{limits.NUMBER - len(totals)}", *words))


def within(limit: int | None, outer: int | None) -> bool:
    return outer is None or (limit is not None and limit <= outer)


def require_whole(number: object, lowest: int, code: PermitCode, what: str) -> None:
    if type(number) is not int or number < lowest:
        raise PermitError(code, f"{what} must be a whole number, at least {lowest}")
    if number > limits.NUMBER:
        raise PermitError(code, f"{what} must be at most {limits.NUMBER}")


def spell_clause(index: int, limit: int | None) -> str:
    return f"{KEYWORDS[index]} {spell_limit(index, limit)}"


def spell_limit(index: int, limit: int | None) -> str:
    """One of a budget's three numbers, in the largest unit that is exact."""
    if limit is None:
        return "unbounded"
    for unit, size in ({}, SIZE_UNITS, TIME_UNITS)[index].items():
        if limit and limit % size == 0:
            return f"{limit // size}{unit}"
    return str(limit)
