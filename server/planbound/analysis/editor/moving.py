"""Keeping the lines that name a file true when that file moves, or when the file that holds them does."""

import glob
import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile

from planbound.algebra.items import quote
from planbound.analysis.diagnostic import Edit
from planbound.analysis.edits import replace
from planbound.base.errors import InputError
from planbound.plans.source import is_under, locate, name_from
from planbound.syntax.document import Document
from planbound.syntax.run_statements import TraceLine
from planbound.syntax.statements import Reference, Use


def edits_for_moves(document: Document, holder: str, moves: Mapping[str, str]) -> list[Edit]:
    """`moves` has the new path of each file or folder that is about to move."""
    edits = []
    for number, statement in document.statements:
        if isinstance(statement, Reference | TraceLine) or (isinstance(statement, Use) and not statement.is_set):
            with suppress(InputError):
                name = _new_name(statement[0], holder, moves, is_pattern=isinstance(statement, TraceLine))
                if name != statement[0]:
                    edits.append(replace(number, document.lines[number].subject, quote(name)))
    return edits


def _new_name(name: str, holder: str, moves: Mapping[str, str], *, is_pattern: bool) -> str:
    parts = name.split("/")
    fixed = parts
    if is_pattern and not os.path.isfile(locate(name, holder)):
        fixed = list(takewhile(lambda part: glob.escape(part) == part, parts))
    pattern = parts[len(fixed) :]
    start = "/".join([*fixed, ""]) if pattern else name
    target, new_holder = _moved(locate(start or ".", holder), moves), _moved(holder, moves)
    if locate(start or ".", new_holder) == target:
        return name
    # The line keeps its style: in full, from the home folder, or from its own folder.
    written = name_from("", target) if name.startswith("~") else target
    if not (name.startswith("~") or os.path.isabs(name)):
        with suppress(ValueError):  # Another drive.
            written = os.path.relpath(target, os.path.dirname(new_holder))
    written = written.replace(os.sep, "/")
    if not pattern:
        return written
    return "/".join(pattern if written == "." else [glob.escape(written), *pattern])


def _moved(path: str, moves: Mapping[str, str]) -> str:
    for old, new in moves.items():
        if is_under(path, old):
            return new + path[len(old) :]
    return path
