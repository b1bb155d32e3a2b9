"""Exact decimal numbers, and the totals of arguments that a budget can limit."""

import re
from collections.abc import Iterable, Mapping
from decimal import Context, Decimal

from planbound.base import limits
from planbound.base.json_numbers import RoundedFloat

Totals = tuple[tuple[str, Decimal], ...]  # By the argument's name, in order.

ARGUMENT = re.compile(r"(?>[\w-]++(?:\.[\w-]++)*)")
ZERO = Decimal(0)
# The program's own context rounds to 28 digits, or to whatever it has been set to.
EXACT = Context(prec=4 * limits.DECIMAL_DIGITS)

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*+)(?>(?:\.[0-9]++)?)")


def read_number(text: str) -> Decimal | None:
    """None for what is no number, such as `007`."""
    return exact_number(Decimal(text)) if _NUMBER.fullmatch(text) else None


def exact_number(value: object) -> Decimal | None:
    """A float counts as the decimal that it prints as. None for what is no number, or has too many digits."""
    if isinstance(value, bool | RoundedFloat) or not isinstance(value, int | float | Decimal):
        return None
    if isinstance(value, int):
        return Decimal(value) if abs(value) < _TOO_LARGE else None
    number = Decimal(float.__repr__(value)) if isinstance(value, float) else value
    exponent = number.as_tuple().exponent
    is_usable = isinstance(exponent, int) and max(-exponent, number.adjusted() + 1) <= limits.DECIMAL_DIGITS
    return number if is_usable else None


_TOO_LARGE = 10**limits.DECIMAL_DIGITS


def spell_number(number: Decimal) -> str:
    return f"{number.normalize(EXACT):f}" if number else "0"


def show_number(number: Decimal) -> str:
    """For people: with commas between the thousands."""
    return f"{number.normalize(EXACT):,f}" if number else "0"


def spell_total(argument: str, limit: Decimal) -> str:
    return f"total {argument} {spell_number(Decimal(str(limit)))}"  # A program's own budget may have an `int`.


def sum_of(numbers: Iterable[Decimal]) -> Decimal:
    total = ZERO
    for number in numbers:
        total = EXACT.add(total, number)
    return total


def subtract(totals: Totals, amounts: Mapping[str, Decimal], times: int = 1) -> Totals:
    return tuple((name, EXACT.fma(amounts.get(name, ZERO), -times, limit)) for name, limit in totals)


def store_totals(totals: Totals) -> dict[str, str]:
    """As text, since most JSON readers would round a number."""
    return {name: spell_number(limit) for name, limit in totals}


def restore_totals(data: Mapping[str, str]) -> Totals:
    numbers = {name: read_number(text) for name, text in data.items()}
    totals = tuple(sorted((name, number) for name, number in numbers.items() if number is not None))
    if len(totals) < len(numbers):
        raise ValueError("a total is not a number")
    return totals
