"""Characters that slip into a restriction from a chat, a word processor or a shell, and make it stop nothing."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from planbound.algebra.condition_syntax import split_outside_strings
from planbound.algebra.items import split_items

_CURLY_QUOTES = re.compile("[\u00ab\u00bb\u2018-\u201f\u2032\u2033\u2039\u203a\u00b4]")
_OUTER_QUOTES = re.compile(r"^(?:~/|\./)?['`]|['`]$")
_DASH = "[\u2010-\u2015\u2212\ufe58\ufe63\uff0d]"
# A word processor turns `--force` into one long dash, and `-f` too.
_LONG_OPTION = re.compile(rf"^(?:[\u2013\u2014\u2015](?=[^\W\d]{{2}}[\w-])|{_DASH}[-\u2010-\u2015]|-{_DASH})")
_BLANK_LETTERS = "\u034f\u115f\u1160\u2800\u3164\uffa0"


class Slip(NamedTuple):
    message: str
    meant: str


def slip_in(items: str, *, has_conditions: bool = False) -> Slip | None:
    """What is mistyped in these comma-separated items. An item in double quotes is taken at its word."""
    causes: list[str] = []
    split = split_outside_strings(items, ",") if has_conditions else split_items(items)
    meant = ",".join(item if '"' in item else _mended(item, causes) for item in split)
    if not causes:
        return None
    advice = "if the name really has it, write the name in double quotes"
    return Slip(f"{causes[0]} would count as part of the name, so this line would stop nothing; {advice}", meant)


def _mended(item: str, causes: list[str]) -> str:
    steps: tuple[tuple[str, Callable[[str], str]], ...] = (
        ("an invisible character", lambda text: "".join(char for char in text if not _is_invisible(char))),
        ("the semicolon", lambda text: text.rstrip(";") or text),  # Alone, it is an argument, as of `find`.
        ("a curly quote", lambda text: _CURLY_QUOTES.sub("", text)),
        ("the quote", lambda text: _OUTER_QUOTES.sub(lambda found: found[0][:-1], text)),
        ("a long dash", lambda text: re.sub(_DASH, "-", _LONG_OPTION.sub("--", text))),
        ("a look-alike of punctuation", lambda text: "".join(map(_as_ascii_punctuation, text))),
    )
    for cause, mend in steps:
        if (mended := mend(item)) != item:
            odd = next((char for char in item if char not in mended and not char.isascii()), None)
            causes.append(f"{cause} (U+{ord(odd):04X})" if odd else cause)
            item = mended
    return item


def _is_invisible(char: str) -> bool:
    return unicodedata.category(char) in ("Cf", "Cc") or char in _BLANK_LETTERS or "\ufe00" <= char <= "\ufe0f"


def _as_ascii_punctuation(char: str) -> str:
    plain = {"\u2044": "/", "\u2215": "/", "\u2217": "*", "\u223c": "~"}.get(char) or unicodedata.normalize(
        "NFKC", char
    )
    return plain if plain in ("*", "/", ".", "~", ",", "_", "=") else char
