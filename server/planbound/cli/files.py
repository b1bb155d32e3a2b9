"""The files that a command is pointed at."""

import glob
import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from planbound.analysis.file_search import find_plan_files, has_our_ending
from planbound.base.errors import InputError
from planbound.base.terminal import shown_path
from planbound.base.text import printable
from planbound.plans.disk import expand
from planbound.plans.foreign_files import is_foreign_file
from planbound.plans.source import is_under
from planbound.runs import compressed
from planbound.syntax.document import Document

_RECORDING_SUFFIXES = (".jsonl", ".ndjson", ".json")
_PLAIN_SUFFIXES = (*_RECORDING_SUFFIXES, ".effects")
TRACE_SUFFIXES = (*_PLAIN_SUFFIXES, *(suffix + compressed.SUFFIX for suffix in _RECORDING_SUFFIXES))


class GivenFiles(NamedTuple):
    paths: list[str]
    problems: list[str]
    links_out: set[str]  # Found in a folder, though they lead out of it.

    def to_rewrite(self) -> list[str]:
        """Says which are left out."""
        for path in sorted(self.links_out):
            print(
                f"note: {printable(shown_path(path))} is a link out of the folder, and is left alone", file=sys.stderr
            )
        return [path for path in self.paths if path not in self.links_out]


def find_files(operands: Sequence[str]) -> GivenFiles:
    """Files as given, and the plans and effect files under folders."""
    given, found, problems = list(map(os.path.abspath, operands or ["."])), [], []
    for path in given:
        if os.path.isdir(path):
            search = find_plan_files(path)
            found += search.files
            problems += search.problems
        elif is_foreign_file(path):
            problems.append(f"{path} is another tool's file, and neither a plan nor an effect file")
        else:
            found.append(path)
    if not found and not problems:
        raise InputError(f"there is no `.plan` or `.effects` file under {', '.join(operands or ['.'])}")
    real = set(map(os.path.realpath, given))
    links = (path for path in found if os.path.islink(path) and os.path.exists(path))
    links_out = {link for link in links if not any(is_under(os.path.realpath(link), top) for top in real)}
    return GivenFiles(list(dict.fromkeys(found)), problems, links_out)


def is_surely_ours(path: str, document: Document) -> bool:
    """Whether a file may be rewritten. Its name alone does not tell, since a `.plan` may be somebody's notes."""
    sound, broken = sum(line.statement is not None for line in document.lines), len(document.problems)
    real = os.path.realpath(path)
    if has_our_ending(real):
        return sound >= broken
    return sound > 0 and not broken and not real.lower().endswith(".md")


def traces_named_by(name: str) -> list[str]:
    """A file, the traces under a folder, or the matches of a pattern that the shell left as it was."""
    if os.path.isdir(name):
        found = set(expand("**/*", os.path.join(os.path.abspath(name), ".")))
        # A recording that is there both ways counts once, as it does under a pattern.
        twins = {file + compressed.SUFFIX for file in found}
        files = sorted(file for file in found - twins if file.lower().endswith(TRACE_SUFFIXES))
        if not files:
            raise InputError(f"{name} holds no trace ({', '.join(_PLAIN_SUFFIXES)})")
        return files
    if glob.escape(name) != name and not os.path.lexists(name):
        return expand(name, os.path.join(os.getcwd(), ".")) or [name]
    return [name]


def or_stdin(name: str) -> str:
    return "/dev/stdin" if name == "-" else name
