"""Outside text in Markdown for a pull request, where it must make no link, mention or markup."""

import re

from planbound.base.text import shown

# Words in which Markdown finds no markup, link or mention.
_PROSE = re.compile(r"(?:[A-Za-z0-9 ,;'()+-]|: )*")


def code(subject: object) -> str:
    text = shown(subject, None)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def sentence(subject: object) -> str:
    """Our words around a plan's, which are in backticks. If those hold a backtick themselves, all of it is code."""
    text = shown(subject, None)
    pieces = text.split("`")
    is_plain = len(pieces) % 2 and all(pieces[1:-1]) and all(map(_PROSE.fullmatch, pieces[::2]))
    return text if is_plain else code(subject)
