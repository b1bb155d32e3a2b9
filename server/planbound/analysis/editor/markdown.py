"""Markdown in which text from plans and traces stays text: no link, image, command or markup in it is live."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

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


def plain_text(markdown: str) -> str:
    """What this module's Markdown says, for a client that would show the markup."""
    lines: list[str] = []
    for is_table, group in groupby(markdown.split("\n"), lambda line: line.startswith("| ")):
        if not is_table:
            lines += [_unmarked(line) for line in group if not line.startswith("```") and line != "---"]
            continue
        header, _, *body = group
        rows = [[_unmarked(cell).strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in (header, *body)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
        lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def _unmarked(text: str) -> str:
    return re.sub(r"\\(.)|`([^`]*)`|\*\*", lambda match: match[1] or match[2] or "", text)


def _escape(text: str) -> str:
    return _LIVE.sub(r"\\\g<0>", text)
