"""The sets that `use NAME` brings in. They are part of the program, so no source of files is asked for them."""

import os
from functools import cache
from itertools import takewhile

from planbound.base.errors import InputError
from planbound.base.text import listing, near_miss, shown
from planbound.plans.disk import DiskSource
from planbound.syntax.document import Document

_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "sets")


@cache
def set_names() -> tuple[str, ...]:
    return tuple(sorted(name.removesuffix(".plan") for name in os.listdir(_FOLDER) if name.endswith(".plan")))


def set_path(name: str) -> str:
    """Raises `InputError` when there is no such set."""
    if name not in set_names():
        meant = set_meant(name)
        advice = f"did you mean `{meant}`?" if meant else f"expected {listing(set_names())}, or a file in double quotes"
        raise InputError(f"there is no set `{shown(name, 40)}`; {advice}")
    return os.path.join(_FOLDER, f"{name}.plan")


def set_meant(name: str) -> str | None:
    return name.lower() if name.lower() in set_names() else near_miss(name, set_names())


def is_shipped(path: str) -> bool:
    return os.path.dirname(os.path.realpath(path)) == os.path.realpath(_FOLDER)


@cache
def set_document(name: str) -> Document:
    return Document(DiskSource().read(set_path(name)), "plan")


def description_of(document: Document) -> str:
    """The comment with which a file begins."""
    heading = takewhile(lambda line: line.comment and not line.words, document.lines)
    return " ".join(line.text.strip().lstrip("#").strip() for line in heading)
