"""Writing results: JSON, colour and progress."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from planbound.base.masking import mask_credentials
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


def shorten_paths(message: str) -> str:
    """A message in which the paths under the working folder are relative."""
    here = os.path.join(os.getcwd(), "")
    return message.replace(f" {here}", " ").removeprefix(here) if len(here) > 1 else message


def masked_json(data: Any) -> Any:
    """JSON data with the credentials in its strings masked."""
    if isinstance(data, dict):
        return {key: masked_json(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [masked_json(item) for item in data]
    return mask_credentials(data) if isinstance(data, str) else data
