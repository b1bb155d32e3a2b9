"""Small pieces of wording, and text from outside made safe to show."""

from collections.abc import Iterable, Sequence

from planbound.base.masking import CONTEXT, MarkedText, mask_credentials


def shown(subject: object, width: int | None = 160) -> str:
    """Outside text for a message: credentials masked, on one line, and cut to `width` unless that is None."""
    text = subject if isinstance(subject, str) else str(subject)
    if isinstance(text, MarkedText):
        text = text.masked
    if width is None:
        return printable(mask_credentials(text))
    end = width + CONTEXT
    return printable(shorten(mask_credentials(text[:end]) + "…" * (len(text) > end), width))


def quoted(subject: object) -> str:
    return f"`{shown(subject, 120)}`"


def printable(text: str) -> str:
    """Spell out control characters, line breaks and lone surrogates, so that text stays text on one line."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def shorten(text: str, width: int = 120) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listing(items: Sequence[str], conjunction: str = "or") -> str:
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def near_miss(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is probably a typo of."""
    from difflib import get_close_matches  # Only error paths pay for the import.

    return next(iter(get_close_matches(word[:64].lower(), list(choices), n=1, cutoff=0.66)), None)
