"""Markdown in which text from plans and traces stays text: no link, image, command or markup in it is live."""

import re
from collections.abc import Iterable, Sequence

from planbound.base.text import shown

PADDING = "\u2003\u2060"
_LIVE = re.compile(r"[\\`*_\[\]<>|~&$@!#]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def code(subject: object) -> str:
    text = shown(subject, 200)
    # Renderers disagree on these two inside a code span in a table, and agree on escapes outside one.
    return _escape(text) if "`" in text or "|" in text or not text.strip() else f"`{text}`"


def prose(message: object) -> str:
    """A message whose code is in backticks. Each piece is quoted anew, so a stray backtick frees nothing."""
    pieces = shown(message, None).split("`")
    written = ""
    for index, piece in enumerate(pieces):
        quoted = code(piece) if index % 2 else _escape(piece)
        written += " " * (written.endswith("`") and quoted.startswith("`")) + quoted
    return written


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells are Markdown already."""
    # VS Code gives the cells of a hover no padding, and does not trim a space that comes before a joiner.
    first, *others = ("| " + f"{PADDING} | ".join(cells) + " |" for cells in (header, *rows))
    return "\n".join([first, "|" + " :-- |" * len(header), *others])


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def _escape(text: str) -> str:
    return _LIVE.sub(r"\\\g<0>", text)
