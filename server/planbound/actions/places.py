"""Where a path lies: in the project, the home folder or elsewhere. Everything is decided by text, never by a disk."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from planbound.actions.action import Need, Unknown
from planbound.actions.path_text import (
    DRIVE,
    LINKED_BY_MACOS,
    Segments,
    home_depth,
    is_rooted,
    native_text_of,
    path_of_uri,
    slashed,
    temporary_depth,
    text_of,
    unlinked,
)
from planbound.algebra.effect import Effect
from planbound.algebra.errors import ScopeError
from planbound.algebra.globs import Glob
from planbound.algebra.paths import Anchor, PathScope
from planbound.algebra.view import View
from planbound.base import limits
from planbound.base.text import printable, shorten

Spelling = tuple[Anchor, Segments]

# First segments that stand for a folder whose place is not known. No real name holds a slash.
_SOME_ROOT: Segments = ("/root",)
_SOME_HOME: Segments = ("/home",)
_FOLDERS_ABOVE = 8  # How far above the root a top or a home folder is looked for.


class Layout(NamedTuple):
    """Where else the project is. Whoever may look at a disk finds that out."""

    work_trees: tuple[str, ...] = ()  # The tops of the repository's other work trees.
    nurseries: tuple[str, ...] = ()  # Folders, from a top, in which agents make work trees.
    # Agents remove their work trees, so in a recording all that is in a nursery is one, except these. None when live.
    not_work_trees: tuple[str, ...] | None = None
    has_known_top: bool = True  # Otherwise the root is only where the run started.


ONE_FOLDER = Layout()


def places_for(root: str | None, home: str | None = None, layout: Layout = ONE_FOLDER) -> Places:
    """The places of a run whose project is at `root`. With no root, relative paths are the project's."""
    root, home = path_of_uri(root) if root else None, path_of_uri(home) if home else None
    sample = root or home or ""
    windows = bool(DRIVE.match(sample)) or sample.startswith("\\\\")
    if root is not None and not (windows or root.startswith("/")):
        root = None
    if home is None and root is not None:
        segments = Places(None, None, windows).locate(root) or ()
        if depth := home_depth(segments):
            home = native_text_of(segments[:depth], windows)
    return Places(root, home, windows, layout)


def is_in_project(found: Need | Unknown | None) -> bool:
    return isinstance(found, Need) and isinstance(found.effect, PathScope) and found.effect.anchor == "."


class Places:
    __slots__ = (
        "_hash",
        "_home",
        "_not_trees",
        "_nurseries",
        "_possible_homes",
        "_possible_tops",
        "_root",
        "_trees",
        "home",
        "layout",
        "root",
        "windows",
    )
    sees_disk = False

    def __init__(self, root: str | None, home: str | None, windows: bool, layout: Layout = ONE_FOLDER) -> None:
        self.root = root
        self.home = home
        self.windows = windows
        self.layout = layout
        self._hash = hash((root, home, windows, layout))
        self._root, self._home = _SOME_ROOT, _SOME_HOME
        if home is not None and (located := self.locate(home)) is not None:
            self._home = unlinked(located)
        if root is not None and (located := self.locate(root)) is not None:
            self._root = unlinked(located)
        trees = (unlinked(located) for tree in layout.work_trees if (located := self.locate(tree)))
        self._trees = sorted({self._root, *trees}, key=len, reverse=True)
        self._not_trees = [unlinked(located) for path in layout.not_work_trees or () if (located := self.locate(path))]
        self._nurseries = [tuple(nursery.split("/")) for nursery in layout.nurseries]
        above = self._folders_above_root()
        self._possible_tops = () if layout.has_known_top else above
        self._possible_homes = above if home is None else ()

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

    def other_names(self, effects: Iterable[Effect]) -> list[Need]:
        """What else these are called. Only a disk shows links."""
        return []

    def is_anchored(self, path: str) -> bool:
        """Whether `path` names the same file from every working folder."""
        return path.startswith(("/", "~/")) or path == "~" or (self._is_windows(path) and is_rooted(path))

    def join(self, folder: str | None, path: str) -> str:
        """`path` as seen from `folder`, in a form that serves as a folder itself."""
        return path if not folder or self.is_anchored(path) else f"{folder}/{path}"

    def folder_at(self, path: str, folder: str | None = None) -> str | None:
        """One spelling for the folder `path`, however it is reached; None when it cannot be told."""
        segments = self.locate(path, folder) if len(path) + len(folder or "") <= limits.PATH_CHARACTERS else None
        if segments is None:
            return None
        start = {_SOME_ROOT: ".", _SOME_HOME: "~"}.get(segments[:1])
        return "/".join((start, *segments[1:])) if start else text_of(segments)

    def locate(self, path: str, folder: str | None = None) -> Segments | None:
        """The names from the top of the machine down to `path`; None when it climbs out of an unknown place."""
        if folder:
            path = self.join(path_of_uri(folder), path)
        if not path.isascii():
            path = normalize("NFC", path)
        windows = self._is_windows(path)
        if windows:
            path = slashed(path)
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
        return self.windows or (self.root is None and DRIVE.match(path) is not None)

    def _below(self, top: Segments, segments: Segments) -> Segments | None:
        head = segments[: len(top)]
        if head == top or (self.windows and text_of(head).casefold() == text_of(top).casefold()):
            return segments[len(top) :]
        return None

    def _spellings(self, written: Segments) -> list[Spelling]:
        """Every spelling of a located path, the most specific first."""
        segments = unlinked(written)
        found: list[Spelling] = []
        tops = self._tops_above(segments)
        if tops:
            found.append((".", segments[len(tops[0]) :]))
        if (rest := self._below(self._home, segments)) is not None:
            found.insert(0 if not tops or len(self._home) > len(tops[0]) else 1, ("~", rest))
        # A work tree that somebody put in a restricted folder of another one is still in that folder.
        for top in tops[1:]:
            if not self._nursling(top, segments):
                found.append((".", segments[len(top) :]))
        if segments and segments[0].startswith("/"):
            return found
        if depth := temporary_depth(segments):
            in_project = bool(found) and found[0][0] == "." and len(tops[0]) >= depth
            found.insert(1 if in_project else 0, ("//", ("tmp", *segments[depth:])))
        found.append(("//", segments))
        if written != segments:
            found.append(("//", written))
        elif segments and ("private", segments[0]) in LINKED_BY_MACOS and self._home[:1] == ("Users",):
            found.append(("//", ("private", *segments)))
        if self.home is None and (depth := home_depth(segments)):
            found.append(("~", segments[depth:]))  # It may well be this run's home, so restrictions must see it.
        return found

    def _tops_above(self, segments: Segments) -> list[Segments]:
        """The tops of the project's work trees that hold this path, the nearest first."""
        tops = [top for top in self._trees if self._below(top, segments) is not None]
        if self.layout.not_work_trees is not None:
            while tops and (made := self._nursling(tops[0], segments)):
                if any(self._below(other, made) is not None for other in self._not_trees):
                    break
                tops.insert(0, made)
        return tops

    def _nursling(self, top: Segments, segments: Segments) -> Segments | None:
        """The child of one of this top's nurseries that holds the path."""
        for nursery in self._nurseries:
            if rest := self._below(top + nursery, segments):
                return segments[: len(segments) - len(rest) + 1]
        return None

    def _folders_above_root(self) -> tuple[Segments, ...]:
        """Those that could be a project or a home folder, unlike `/home`, `/tmp` or a drive."""
        root = self._root
        shared = max(home_depth(root), temporary_depth(root), self.windows or root[:1] == ("tmp",))
        if self._below(self._home, root) is not None:
            shared = max(shared, len(self._home))
        return tuple(root[:depth] for depth in range(shared + 1, len(root))[-_FOLDERS_ABOVE:])

    def _other_readings(self, written: Segments, deep: bool) -> Iterator[Spelling]:
        """What else the path may be called, if the project's top or the home folder lies above the root."""
        paths = [unlinked(written)]
        if written[:1] == _SOME_HOME:
            paths = [(*home, *written[1:]) for home in self._possible_homes]
            for path in paths:
                yield from self._spellings(path)
                yield from ((anchor, ()) for anchor in self._anchors_inside(path) if deep)
        elif not self._tops_above(paths[0]):
            rests = (self._below(home, paths[0]) for home in self._possible_homes)
            yield from (("~", rest) for rest in rests if rest is not None)
        for path in paths:
            rests = (self._below(top, path) for top in self._possible_tops)
            yield from ((".", rest) for rest in rests if rest is not None)

    def _anchors_inside(self, written: Segments) -> list[Anchor]:
        segments = unlinked(written)
        inside: list[Anchor] = []
        is_nursery = (child := (*segments, "any name")) in self._tops_above(child)
        if is_nursery or (segments not in self._trees and any(self._below(segments, top) for top in self._trees)):
            inside.append(".")
        if self._below(segments, self._home) or (self.home is None and segments in (("home",), ("Users",))):
            inside.append("~")
        return inside

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Places) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Places], tuple[str | None, str | None, bool, Layout]]:
        return Places, (self.root, self.home, self.windows, self.layout)

    def __repr__(self) -> str:
        return f"places_for({self.root!r}, {self.home!r})"


@lru_cache(maxsize=4096)
def _scope_and_view(
    places: Places, family: str, path: str, folder: str | None, deep: bool, name: Glob | None, skips_hidden: bool
) -> tuple[PathScope, View] | str:
    if not path or "\0" in path:
        return "is not a path"
    if places.windows and path[1:2] == ":" and not DRIVE.match(path):
        return "depends on the working folder of another drive"
    segments = places.locate(path, folder)
    if segments is None:
        return "leaves a folder whose place is not known"
    try:
        scope, *aliases = [PathScope(family, *at, name=name, deep=deep) for at in places._spellings(segments)]
        inside = places._anchors_inside(segments) if deep else ()
        # As parts they can leave a call unproven, but cannot fail it or lift a restriction from it.
        readings: list[Spelling] = [(anchor, ()) for anchor in inside]
        if places._possible_tops or places._possible_homes:
            readings += places._other_readings(segments, deep)
        parts = tuple([PathScope(family, *at, name=name, deep=deep) for at in dict.fromkeys(readings)])
    except ScopeError as error:
        return f"cannot be a scope: {error}"
    return scope, View(
        tuple(aliases), parts, skips_hidden and scope.is_set, trusts_extensions=deep and name is not None
    )
