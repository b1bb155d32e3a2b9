"""The entries that a search or a pattern reaches on the disk, remembered for as many calls as its owner likes."""

import os
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from planbound.actions.action import Narrowing, shell_matches
from planbound.algebra import globs
from planbound.algebra.globs import Glob
from planbound.base import limits
from planbound.monitor.ignored_files import Change, IgnoreFiles, RipgrepChoice
from planbound.monitor.needles import Needles
from planbound.monitor.tracked_files import Listed, Repositories
from planbound.monitor.watched_lines import folded

_NEEDLES_KEPT = 256


class Walk(NamedTuple):
    top: str
    narrowing: Narrowing  # Its `depth` is that of this walk.
    needles: Needles  # Only paths that hold one of these are wanted.
    changes: tuple[Change, ...] = ()


class Found(NamedTuple):
    path: str
    is_folder: bool
    is_match: bool = False  # The shell's pattern gives it to the command by name.


class Detour(NamedTuple):
    """A link that is followed, or a path that leads through one."""

    path: str
    depth: int | None  # How far down the walk would go on from there.
    is_entered: bool = True  # False when the path itself, if it is a link too, is not followed.
    is_match: bool = False


class Reached:
    __slots__ = ("detours", "entries", "found")

    def __init__(self) -> None:
        self.found: list[Found] = []
        self.detours: list[Detour] = []
        self.entries = 0  # How many were looked at. Past the limit, the rest is missing.


class _Entry(NamedTuple):
    name: str
    is_folder: bool
    is_link: bool


class _TooMany(Exception):
    pass


class DiskListing:
    """It lists each folder, reads each ignore file and asks git each question once, and never looks again.

    So a live call gets a new one, and a replay of recorded calls against today's disk shares one. With `is_replay`, a
    folder that is not there holds nothing, even if the line might have made it.
    """

    def __init__(self, *, is_replay: bool = False) -> None:
        self.is_replay = is_replay
        self.ignore_files = IgnoreFiles()
        self.repositories = Repositories()
        self._folders: dict[str, list[_Entry]] = {}
        self._walks: dict[Walk, Reached] = {}
        self._names: dict[str, str] = {}  # Those in each listed folder, folded and joined.
        self._holders: dict[str, list[str]] = {}  # By needle, the listed folders in which a name holds it, in order.

    def reach(self, walk: Walk) -> Reached:
        if walk not in self._walks:
            reached = self._walks[walk] = Reached()
            try:
                if walk.narrowing.pattern:
                    self._match(walk, reached)
                else:
                    self._descend(walk, walk.top, reached)
            except _TooMany:
                reached.entries = limits.SEARCH_ENTRIES + 1
        return self._walks[walk]

    def has_seen(self, needle: str, searched: str | Listed) -> bool:
        """Whether a path that holds the needle was listed, under the top of a walk or in a repository."""
        if isinstance(searched, Listed):
            return bool(searched.holding(Needles([needle])))
        if len(self._names) != len(self._folders) or len(self._holders) > _NEEDLES_KEPT:
            for folder in self._folders.keys() - self._names.keys():
                self._names[folder] = "/".join(folded(entry.name) for entry in self._folders[folder])
            self._holders.clear()
        if (holders := self._holders.get(needle)) is None:
            holders = self._holders[needle] = sorted(folder for folder, names in self._names.items() if needle in names)
        at = bisect_left(holders, searched)
        return needle in folded(searched) or (at < len(holders) and holders[at].startswith(searched))

    def _match(self, walk: Walk, reached: Reached) -> None:
        narrowing = walk.narrowing
        level = [(walk.top, _Entry("", True, False), False)]  # Each with whether a link lies on the way to it.
        for name in narrowing.pattern:
            folders = [each for each in level if each[1].is_folder or each[1].is_link]
            level = list(self._matches_under(folders, name, reached))
        for path, entry, is_indirect in level:
            is_entered = entry.is_link and narrowing.enters_matches
            if is_indirect or is_entered:
                reached.detours.append(Detour(path, narrowing.depth, narrowing.enters_matches, True))
            if walk.needles.held_by(folded(path)):
                reached.found.append(Found(path, entry.is_folder, True))
            if entry.is_folder and not is_indirect:
                self._descend(walk, path, reached)

    def _matches_under(
        self, folders: list[tuple[str, _Entry, bool]], name: Glob | None, reached: Reached
    ) -> Iterator[tuple[str, _Entry, bool]]:
        if name is None:  # It is a star to bash, and any number of folders to zsh.
            yield from folders
        while folders:
            folder, above, is_indirect = folders.pop()
            if name is not None and len(name) == 1:  # The shell needs no listing for a name without wildcards.
                path, is_indirect = os.path.join(folder, name[0]), is_indirect or above.is_link
                is_link = os.path.islink(path)
                if os.path.lexists(path) or (is_indirect and os.path.isdir(folder)):
                    yield path, _Entry(name[0], os.path.isdir(path) and not is_link, is_link), is_indirect
                continue
            for entry in self._entries(folder, reached):
                if shell_matches(name or globs.ANYTHING, normalize("NFC", entry.name)):
                    yield (found := (os.path.join(folder, entry.name), entry, is_indirect or above.is_link))
                    if name is None and entry.is_folder:
                        folders.append(found)

    def _descend(self, walk: Walk, top: str, reached: Reached) -> None:
        narrowing, needles = walk.narrowing, walk.needles
        if narrowing.depth == 0 or not (needles or narrowing.follows_links):
            return
        ripgrep = narrowing.ripgrep and RipgrepChoice(top, narrowing.ripgrep, self.ignore_files, walk.changes)
        folders: list[tuple[str, tuple[str, ...]]] = [(top, ())]
        for folder, above in folders:  # It grows, so that what is near the top is found first.
            depth = None if narrowing.depth is None else narrowing.depth - len(above) - 1
            wants_all = needles.held_by(folded(folder))
            for name, is_folder, is_link in self._entries(folder, reached):
                is_wanted = wants_all or needles.held_by(folded(name))
                is_followed = is_link and narrowing.follows_links
                if not (is_wanted or is_folder or is_followed):
                    continue
                path, names = os.path.join(folder, name), (*above, name)
                counts_as_folder = is_folder or (is_followed and os.path.isdir(path))
                if _is_skipped(name, counts_as_folder, narrowing):
                    continue
                if ripgrep and ripgrep.leaves_out(names, counts_as_folder):
                    continue
                if is_wanted:
                    reached.found.append(Found(path, is_folder))
                if is_followed:
                    reached.detours.append(Detour(path, depth))
                elif is_folder and depth != 0:
                    folders.append((path, names))

    def _entries(self, folder: str, reached: Reached) -> list[_Entry]:
        if (entries := self._folders.get(folder)) is None:
            entries = self._folders[folder] = []
            try:
                with os.scandir(folder) as listed:
                    for entry in listed:
                        entries.append(_Entry(entry.name, entry.is_dir(follow_symlinks=False), entry.is_symlink()))
                        if len(entries) > limits.SEARCH_ENTRIES:
                            break
            except (NotADirectoryError, FileNotFoundError, PermissionError):
                pass  # The tool runs as the same user, and cannot list it either.
            except OSError:
                if os.path.isdir(folder):  # And not a loop of links.
                    del self._folders[folder]
                    raise _TooMany from None
            entries.sort()
        reached.entries += len(entries)
        if reached.entries > limits.SEARCH_ENTRIES:
            raise _TooMany
        return entries


def _is_skipped(name: str, is_folder: bool, narrowing: Narrowing) -> bool:
    if not is_folder and narrowing.only_files and not any(globs.matches(glob, name) for glob in narrowing.only_files):
        return True
    skipped = narrowing.skipped_folders if is_folder else narrowing.skipped_files
    return bool(skipped) and any(globs.matches(glob, name) for glob in skipped)
