"""Writing results: JSON, colour and progress."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from planbound.base.text import printable

_STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34", "cyan": "1;36"}


def print_json(document: Mapping[str, object]) -> None:
    # ASCII only, so that no control character from a trace reaches the terminal.
    print(json.dumps({"schema_version": 1, **document}, indent=2))


def paint(text: str, style: str) -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


@contextmanager
def progress() -> Iterator["Progress"]:
    line = Progress()
    try:
        yield line
    finally:
        line.show("")


class Progress:
    """One line on a terminal's stderr, rewritten in place."""

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{printable(text)[:78]}", end="", file=sys.stderr, flush=True)
