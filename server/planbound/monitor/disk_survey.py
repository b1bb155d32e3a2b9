"""What the disk adds to a call's action: the files that a search or a pattern would really meet, and their sizes."""

import os
import re
from collections.abc import Container, Iterator
from unicodedata import normalize

from planbound.actions.action import NOT_NARROWED, Action, Narrowing, Need, Unknown
from planbound.actions.places import Places
from planbound.algebra import globs
from planbound.algebra.effect import Effect
from planbound.algebra.path_patterns import PathPattern
from planbound.algebra.paths import PathScope
from planbound.algebra.restrictions import UNRESTRICTED, Restriction, Restrictions
from planbound.base import limits
from planbound.monitor.ignored_files import IgnoredFiles
from planbound.monitor.real_places import RealPlaces

# `grep -R`, `rg -L`, `cp -rL`, `diff -r`. A wrong guess only holds the targets of links to the plan as well.
_MAY_FOLLOW_LINKS = r"(?<!\w)-[A-Za-z]*[RL]|--follow|--deref|\bdiff\b"


def settle(action: Action, places: RealPlaces, restrictions: Restrictions, command: str = "") -> Action:
    """The action as it would go on this disk, now. `command` is the call's shell line, if it has one."""
    needs = list(action.needs)
    for search in action.searches:  # `chart.js` looks like a file, and may be a folder.
        path = places.paths.get(search.need.effect)
        if path and all(need.effect != search.need.effect for need in needs) and os.path.isdir(path):
            needs += (search.need, *places.other_names([search.need.effect]))
    survey = _Survey(places, restrictions, command, any(map(_changes_files, (need.effect for need in needs))))
    settled = [found for need in needs for found in survey.settle(need, may_follow=not need.view.observed)]
    return action._replace(needs=tuple(settled), unknowns=(*action.unknowns, *survey.unknowns))


def with_sizes(action: Action, places: RealPlaces) -> Action:
    """A read of a regular file costs that file's size. Any other read keeps its unknown size."""
    needs = []
    for need in action.needs:
        is_unsized = need.size is None and need.effect.family == "read" and not need.effect.is_set
        path = places.paths.get(need.effect) if is_unsized else None
        needs.append(need._replace(size=os.path.getsize(path)) if path and os.path.isfile(path) else need)
    return action._replace(needs=tuple(needs))


def _changes_files(effect: Effect) -> bool:
    """Outside the temporary folder, where the output of a search often goes."""
    return isinstance(effect, PathScope) and effect.family != "read" and not effect.text.startswith("write://tmp/")


class _Unsettled(Exception):
    """A folder has too many entries, or a name that no scope can spell."""


class _Survey:
    def __init__(self, places: RealPlaces, restrictions: Restrictions, command: str, changes_files: bool) -> None:
        self.places = places
        self.restrictions = restrictions
        self.command = command
        self.changes_files = changes_files  # Perhaps an ignore file, before it searches.
        self.entries_left = limits.SEARCH_ENTRIES
        self.followed: set[Effect] = set()
        self.unknowns: list[Unknown] = []

    def settle(self, need: Need, *, may_follow: bool) -> list[Need]:
        """The need, then whatever else it turns out to take in."""
        scope = need.effect
        folder = self.places.paths.get(scope)
        if not isinstance(scope, PathScope) or not scope.is_set or folder is None or not os.path.lexists(folder):
            return [need]
        # A write can make a name that is not there yet, so the disk proves nothing about it.
        view = need.view._replace(trusts_extensions=False)  # `chart.js` may be a folder.
        is_open = scope.family != "write" and self.restrictions.judge(scope, view) is not UNRESTRICTED
        lines = list(self.restrictions.about(scope.family)) if is_open else []
        follows = may_follow and self._follows_links(need, scope)
        if not lines and not follows:
            return [need]
        met: list[Need] = []
        linked: list[Need] = []
        trusts_ignores = need.narrowing.obeys_ignore_files and not follows and not self.changes_files
        watched = _Watched(lines, self.places, need, IgnoredFiles(folder) if trusts_ignores else ())
        try:
            for path, is_link in self._walk(folder, scope, need):
                if is_link and follows:
                    linked += self._follow(path, need, scope)
                if watched.lines and _has_name(scope, path):
                    met += watched.meet(path)
                elif not watched.lines and not follows:
                    break
        except _Unsettled:
            if follows:
                self.unknowns.append(Unknown(scope.family, f"`{scope}` could not be searched for links to its end"))
            is_open = False
        if not is_open:
            return [need, *linked, *(() if need.uncertain else met)]
        # `cat */notes` is known only as some part of a tree, so it may well miss a file that the tree holds.
        perhaps = need.uncertain and scope.deep
        parts = tuple(spelling for file in met for spelling in (file.effect, *file.view.aliases)) if perhaps else ()
        return [need._replace(view=need.view._replace(settled=True, parts=parts)), *linked, *(() if perhaps else met)]

    def _follows_links(self, need: Need, scope: PathScope) -> bool:
        if scope.family == "delete":
            return need.uncertain and scope.deep and scope.name is not None
        return need.uncertain or scope.family == "write" or re.search(_MAY_FOLLOW_LINKS, self.command) is not None

    def _follow(self, link: str, need: Need, scope: PathScope) -> list[Need]:
        if scope.deep and os.path.isdir(link):
            found = self.places.need(
                scope.family, link + os.sep, tree=True, name=scope.name, uncertain=need.uncertain, size=need.size
            )
        elif scope.family != "delete" and _has_name(scope, link):
            found = self.places.need(scope.family, link, size=need.size)
        else:
            return []
        if isinstance(found, Unknown):
            self.unknowns.append(found)
            return []
        if found.effect in self.followed:
            return []
        self.followed.add(found.effect)
        if scope.contains(found.effect):  # Already paid for, though restrictions have yet to see this name.
            found = found._replace(view=found.view._replace(observed=True), size=0)
        names = self.places.other_names([found.effect])
        settled = self.settle(found, may_follow=True)
        return settled + [each for name in names for each in self.settle(name, may_follow=False)]

    def _walk(self, top: str, scope: PathScope, need: Need) -> Iterator[tuple[str, bool]]:
        """Each path in the set's folder, and whether it is a link. Links are not entered."""
        narrowing = need.narrowing
        if scope.is_tree and narrowing.first_name is None:
            yield os.path.normpath(top), False
            if scope.family == "delete" and os.path.islink(top):
                return
        folders = [top]
        while folders:
            try:
                with os.scandir(folder := folders.pop()) as entries:
                    for entry in entries:
                        self.entries_left -= 1
                        if self.entries_left < 0:
                            raise _Unsettled
                        if need.view.skips_hidden and entry.name.startswith("."):
                            continue
                        if narrowing is not NOT_NARROWED and _is_left_out(entry, narrowing, folder == top):
                            continue
                        yield entry.path, entry.is_symlink()
                        if scope.deep and entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (NotADirectoryError, FileNotFoundError, PermissionError):
                continue  # The tool runs as the same user, and cannot list it either.


def _is_left_out(entry: os.DirEntry[str], narrowing: Narrowing, is_at_top: bool) -> bool:
    if is_at_top and not narrowing.admits_first(normalize("NFC", entry.name)):
        return True
    skipped = narrowing.skipped_folders if entry.is_dir(follow_symlinks=False) else narrowing.skipped_files
    return any(globs.matches(glob, entry.name) for glob in skipped) and not entry.is_symlink()


class _Watched:
    """The lines that no file has met yet. One file a line is enough."""

    def __init__(self, lines: list[Restriction], places: RealPlaces, need: Need, ignored: Container[str]) -> None:
        self.places = places
        self.ignored = ignored
        self.family = need.effect.family
        names = [(need.effect, *need.view.aliases), *((part,) for part in need.view.parts)]
        self.lines = {
            line: line.pattern.scopes[0]
            for line in lines
            if isinstance(line.pattern, PathPattern) and any(map(line.meets, names))
        }

    def meet(self, path: str) -> list[Need]:
        folded = _folded(path)
        suspects = [line for line, scope in self.lines.items() if _may_hold(scope, folded)]
        if not suspects:
            return []
        file = Places.need(self.places, self.family, path, size=0)  # As it is named, even if it is a link.
        if isinstance(file, Unknown):
            raise _Unsettled
        holding = [line for line in suspects if line.holds((file.effect, *file.view.aliases))]
        if holding and path in self.ignored:
            return []
        for line in holding:
            del self.lines[line]
        return [file._replace(view=file.view._replace(observed=True))] if holding else []


def _may_hold(scope: Effect, folded_path: str) -> bool:
    """A quick test that spares most files the full one."""
    if not isinstance(scope, PathScope):
        return True
    if scope.name is not None:
        return max(scope.name, key=len) in folded_path
    return scope.segments in ((), ("tmp",)) or scope.segments[-1] in folded_path


def _has_name(scope: PathScope, path: str) -> bool:
    return scope.name is None or globs.matches(scope.name, normalize("NFC", os.path.basename(path)))


def _folded(path: str) -> str:
    return (path if path.isascii() else normalize("NFC", path)).casefold()
