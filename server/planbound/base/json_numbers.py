"""Decoding JSON that may hold a call's arguments, without rounding a number unseen."""

import json


class RoundedFloat(float):
    """The text had other digits. One tool would use those and another this, so no condition can compare it."""

    __slots__ = ()


def read_float(text: str) -> float:
    number = float(text)
    # A float keeps any 15 digits, unless it is next to zero or to infinity.
    if (len(text) <= 16 and 1e-300 < abs(number) < 1e300) or repr(number) == text:
        return number
    from decimal import Decimal, InvalidOperation  # Few calls pay for the import.

    try:
        return number if Decimal(text) == Decimal(repr(number)) else RoundedFloat(number)
    except InvalidOperation:  # The exponent has too many digits.
        return RoundedFloat(number)


DECODER = json.JSONDecoder(parse_float=read_float)
LENIENT_DECODER = json.JSONDecoder(parse_float=read_float, strict=False)  # It takes a line break inside a string.
