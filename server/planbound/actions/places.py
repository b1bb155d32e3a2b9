"""Where a path lies: in the project, the home folder or elsewhere. Everything is decided by text, never by a disk."""

from __future__ import annotations

import re
from functools import lru_cache
from unicodedata import normalize

from planbound.actions.action import Need, Unknown
from planbound.algebra.errors import ScopeError
from planbound.algebra.globs import Glob
from planbound.algebra.paths import Anchor, PathScope
from planbound.algebra.view import View
from planbound.base import limits
from planbound.base.text import printable, shorten

Segments = tuple[str, ...]
Spelling = tuple[Anchor, Segments]

# First segments that stand for a folder whose place is not known. No real name holds a slash.
_SOME_ROOT: Segments = ("/root",)
_SOME_HOME: Segments = ("/home",)
_DRIVE = re.compile(r"[A-Za-z]:(?:[/\\]|$)")
_LINKED_BY_MACOS = (("private", "tmp"), ("private", "var"), ("private", "etc"))
_WINDOWS_TEMPORARY = ("appdata", "local", "temp")


def places_for(root: str | None, home: str | None = None) -> Places:
    """The places of a run that started in `root`. With no root, relative paths are the project's."""
    root, home = path_of_uri(root) if root else None, path_of_uri(home) if home else None
    sample = root or home or ""
    windows = bool(_DRIVE.match(sample)) or sample.startswith("\\\\")
    if root is not None and not (windows or root.startswith("/")):
        root = None
    if home is None and root is not None:
        segments = Places(None, None, windows).locate(root) or ()
        if depth := _home_depth(segments):
            home = f"{segments[0].upper()}:\\" + "\\".join(segments[1:depth]) if windows else _text(segments[:depth])
    return Places(root, home, windows)


class Places:
    __slots__ = ("_hash", "_home", "_root", "home", "root", "windows")
    sees_disk = False

    def __init__(self, root: str | None, home: str | None, windows: bool) -> None:
        self.root = root
        self.home = home
        self.windows = windows
        self._hash = hash((root, home, windows))
        self._root, self._home = _SOME_ROOT, _SOME_HOME
        if home is not None and (located := self.locate(home)) is not None:
            self._home = _unlinked(located)
        if root is not None and (located := self.locate(root)) is not None:
            self._root = _unlinked(located)

    def need(
        self,
        family: str,
        path: str,
        folder: str | None = None,
        *,
        tree: bool = False,
        name: Glob | None = None,
        size: int | None = None,
        uncertain: bool = False,
        skips_hidden: bool = False,
    ) -> Need | Unknown:
        """The need to read, write or delete `path`, seen from `folder`.

        With `name` it is about the children of `path` that match, and with `tree` as well, about those at any depth.
        """
        if len(path) > limits.PATH_CHARACTERS or (folder is not None and len(folder) > limits.PATH_CHARACTERS):
            return Unknown(family, f"a path is longer than {limits.PATH_CHARACTERS:,} characters")
        found = _scope_and_view(self, family, path, folder, tree, name, skips_hidden)
        if isinstance(found, str):
            return Unknown(family, f"`{printable(shorten(path, 80))}` {found}")
        return Need(found[0], found[1], 0 if family == "delete" else size, uncertain)

    def is_folder(self, path: str, folder: str | None = None) -> bool | None:
        """Whether what is at `path` is a folder that can be entered. None when nothing is known to be there."""
        return None

    def is_anchored(self, path: str) -> bool:
        """Whether `path` names the same file from every working folder."""
        return path.startswith(("/", "~/")) or path == "~" or (self._is_windows(path) and _is_rooted(path))

    def join(self, folder: str | None, path: str) -> str:
        """`path` as seen from `folder`, in a form that serves as a folder itself."""
        return path if not folder or self.is_anchored(path) else f"{folder}/{path}"

    def folder_at(self, path: str, folder: str | None = None) -> str | None:
        """One spelling for the folder `path`, however it is reached; None when it cannot be told."""
        segments = self.locate(path, folder) if len(path) + len(folder or "") <= limits.PATH_CHARACTERS else None
        if segments is None:
            return None
        start = {_SOME_ROOT: ".", _SOME_HOME: "~"}.get(segments[:1])
        return "/".join((start, *segments[1:])) if start else _text(segments)

    def locate(self, path: str, folder: str | None = None) -> Segments | None:
        """The names from the top of the machine down to `path`; None when it climbs out of an unknown place."""
        if folder:
            path = self.join(path_of_uri(folder), path)
        if not path.isascii():
            path = normalize("NFC", path)
        windows = self._is_windows(path)
        if windows:
            path = _slashed(path)
        if path.startswith("/"):
            found = []
        elif path == "~" or path.startswith("~/"):
            found, path = list(self._home), path[1:]
        else:
            found = list(self._root)
        for segment in path.split("/"):
            if segment == "..":
                if found and found[-1].startswith("/"):
                    return None
                if not (windows and len(found) == 1 and len(found[0]) == 1):
                    del found[-1:]
            elif segment and segment != ".":
                # Windows opens `.env` for `.env.` and for `.env::$DATA`.
                found.append(segment.partition(":")[0].rstrip(". ") or segment if windows else segment)
        if windows and found and len(found[0]) == 1:
            found[0] = found[0].lower()
        return tuple(found)

    def _is_windows(self, path: str) -> bool:
        return self.windows or (self.root is None and _DRIVE.match(path) is not None)

    def _below(self, top: Segments, segments: Segments) -> Segments | None:
        head = segments[: len(top)]
        if head == top or (self.windows and _text(head).casefold() == _text(top).casefold()):
            return segments[len(top) :]
        return None

    def _spellings(self, written: Segments) -> list[Spelling]:
        """Every spelling of a located path, the most specific first."""
        segments = _unlinked(written)
        found: list[Spelling] = []
        if (rest := self._below(self._root, segments)) is not None:
            found.append((".", rest))
        if (rest := self._below(self._home, segments)) is not None:
            found.insert(0 if len(self._home) > len(self._root) else 1, ("~", rest))
        if segments and segments[0].startswith("/"):
            return found
        if depth := _temporary_depth(segments):
            in_project = bool(found) and found[0][0] == "." and len(self._root) >= depth
            found.insert(1 if in_project else 0, ("//", ("tmp", *segments[depth:])))
        found.append(("//", segments))
        if written != segments:
            found.append(("//", written))
        elif segments and ("private", segments[0]) in _LINKED_BY_MACOS and self._home[:1] == ("Users",):
            found.append(("//", ("private", *segments)))
        if self.home is None and (depth := _home_depth(segments)):
            found.append(("~", segments[depth:]))  # It may well be this run's home, so restrictions must see it.
        return found

    def _anchors_inside(self, written: Segments) -> list[Anchor]:
        segments = _unlinked(written)
        tops: tuple[tuple[Anchor, Segments], ...] = ((".", self._root), ("~", self._home))
        inside = [anchor for anchor, top in tops if self._below(segments, top)]
        if self.home is None and segments in (("home",), ("Users",)):
            inside.append("~")
        return inside

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Places) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Places], tuple[str | None, str | None, bool]]:
        return Places, (self.root, self.home, self.windows)

    def __repr__(self) -> str:
        return f"places_for({self.root!r}, {self.home!r})"


def path_of_uri(text: str) -> str:
    """The path that a `file://` URI names; any other text as it is."""
    if text[:7].lower() != "file://":
        return text
    from urllib.parse import unquote  # Rare, and slow to import.

    host, _, path = unquote(text[7:]).partition("/")
    if _DRIVE.match(host):
        return f"{host}/{path}"
    if host.lower() not in ("", "localhost"):
        return f"//{host}/{path}"
    return path if _DRIVE.match(path) else "/" + path


@lru_cache(maxsize=4096)
def _scope_and_view(
    places: Places, family: str, path: str, folder: str | None, deep: bool, name: Glob | None, skips_hidden: bool
) -> tuple[PathScope, View] | str:
    if not path or "\0" in path:
        return "is not a path"
    if places.windows and path[1:2] == ":" and not _DRIVE.match(path):
        return "depends on the working folder of another drive"
    segments = places.locate(path, folder)
    if segments is None:
        return "leaves a folder whose place is not known"
    try:
        scope, *aliases = [PathScope(family, *at, name=name, deep=deep) for at in places._spellings(segments)]
        inside = places._anchors_inside(segments) if deep else ()
        parts = tuple(PathScope(family, anchor, (), name=name, deep=True) for anchor in inside)
    except ScopeError as error:
        return f"cannot be a scope: {error}"
    return scope, View(
        tuple(aliases), parts, skips_hidden and scope.is_set, trusts_extensions=deep and name is not None
    )


def _is_rooted(path: str) -> bool:
    return path.startswith(("\\", "~\\")) or _DRIVE.match(path) is not None


def _slashed(path: str) -> str:
    path = path.replace("\\", "/")
    if path.startswith(("//?/", "//./")):
        path = path[7:] if path[4:8].upper() == "UNC/" else path[4:]
    return f"/{path[0]}/{path[2:]}" if _DRIVE.match(path) else path


def _text(segments: Segments) -> str:
    return "/" + "/".join(segments)


def _unlinked(segments: Segments) -> Segments:
    return segments[1:] if segments[:2] in _LINKED_BY_MACOS else segments


def _home_depth(segments: Segments) -> int:
    if segments[:1] == ("root",):
        return 1
    if len(segments) > 1 and segments[0] in ("home", "Users"):
        return 2
    return 3 if len(segments) > 2 and len(segments[0]) == 1 and segments[1].lower() == "users" else 0


def _temporary_depth(segments: Segments) -> int:
    if segments[:2] == ("var", "folders") and segments[4:5] == ("T",):
        return 5
    if len(segments) > 5 and _home_depth(segments) == 3 and tuple(map(str.lower, segments[3:6])) == _WINDOWS_TEMPORARY:
        return 6
    return 0
