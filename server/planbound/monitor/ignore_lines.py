"""The lines of an ignore file, and ripgrep's globs, as ripgrep reads them. A doubt never leaves a file out."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import product
from math import prod
from typing import NamedTuple

from planbound.algebra import globs

_CHOICE = re.compile(r"\{([^{}]*+)\}")
# Escapes, nested braces, and what versions of ripgrep read differently.
_UNSURE = re.compile(r"[\\{}\ufeff]|\[[\[\]]|\[[!^]\]|\[[^\]/]*+(?:/|$)|[^/]\*\*|\*\*[^/]|//|(?:^|/)\.\.?(?:/|$)")
_MOST_CHOICES = 256


class IgnoreLine(NamedTuple):
    includes: bool  # What it matches is searched.
    only_folders: bool
    choices: tuple[tuple[str, ...], ...] | None  # The names of each path that it stands for. None when not sure.
    needle: str = ""  # Text that the last name of each match holds.

    def matches(self, names: Sequence[str], is_folder: bool, *, is_anchored: bool, has_whole_path: bool = True) -> bool:
        """`names` lead to the file: from the line's own folder if `is_anchored`, else from some folder under it."""
        if (self.only_folders and not is_folder) or self.needle not in names[-1]:
            return False
        if self.choices is None:
            return self.includes
        for choice in self.choices:
            if not self._name_matches(choice[-1], names[-1]):
                continue
            if (len(choice) == 2 and choice[0] == "**") or (self.includes and not is_anchored):
                return True
            if (is_anchored or (has_whole_path and choice[0] == "**")) and self._path_matches(choice, names):
                return True
        return False

    def _path_matches(self, choice: Sequence[str], names: Sequence[str]) -> bool:
        reached = {0}
        for part in choice:
            if part == "**":
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and self._name_matches(part, names[at])}
            if not reached:
                return False
        return len(names) in reached

    def _name_matches(self, pattern: str, name: str) -> bool:
        if "?" not in pattern and "[" not in pattern:
            return globs.matches(tuple(pattern.split("*")), name)
        if not (name.isascii() and pattern.isascii()):  # There ripgrep matches a byte, and not a character.
            return self.includes
        return fnmatchcase(name, pattern.replace("[^", "[!"))


def read_line(text: str, *, is_glob: bool = False) -> IgnoreLine | None:
    """In a file a leading `!` includes, and in a glob it excludes."""
    text = text.rstrip()
    if not text or text.startswith("#"):
        return None
    includes = text.lstrip("\ufeff").startswith("!") != is_glob
    text = text.removeprefix("!")
    only_folders, body = text.endswith("/"), text.removesuffix("/")
    body = body[1:] if body.startswith("/") else body if "/" in body else f"**/{body}"
    pieces = [piece.split(",") if at % 2 else [piece] for at, piece in enumerate(_CHOICE.split(body))]
    if prod(map(len, pieces)) > _MOST_CHOICES or any("" in options for options in pieces[1::2]):
        return IgnoreLine(includes, False, None)
    paths = ["".join(chosen) for chosen in product(*pieces)]
    if any(not path or _UNSURE.search(path) for path in paths):
        return IgnoreLine(includes, False, None)
    choices = tuple(tuple((f"{path}/*" if path.endswith("**") else path).split("/")) for path in paths)
    is_plain = len(choices) == 1 and "[" not in choices[0][-1]
    needle = max(re.split(r"[*?]", choices[0][-1]), key=len) if is_plain else ""
    return IgnoreLine(includes, only_folders, choices, needle)


def read_lines(data: bytes) -> tuple[IgnoreLine, ...]:
    """With the last line first, since that one decides. ripgrep may stop at a line that is not UTF-8."""
    lines, is_sure = [], True
    for text in data.decode(errors="replace").split("\n"):
        is_sure = is_sure and "\ufffd" not in text
        if (line := read_line(text)) and (is_sure or line.includes):
            lines.append(line)
    return tuple(reversed(lines))
