"""What the disk adds to a call's action: the files that a search or a pattern would really meet, and their sizes."""

import os
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from planbound.actions.action import NOT_NARROWED, Action, GivenPath, Narrowing, Need, Search, TrackedFiles, Unknown
from planbound.actions.places import Places
from planbound.algebra import globs
from planbound.algebra.effect import Effect
from planbound.algebra.globs import Glob
from planbound.algebra.paths import CHANGING_FAMILIES, PathScope
from planbound.algebra.restrictions import Restriction, Restrictions
from planbound.base import limits
from planbound.base.text import shown
from planbound.monitor.disk_listing import Detour, DiskListing, Found, Reached, Walk
from planbound.monitor.ignored_files import DECIDING_NAMES, Change
from planbound.monitor.needles import Needles
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.tracked_files import Listed
from planbound.monitor.watched_lines import NO_LINES, WatchedLines, advice_on, folded, holding, lines_met_by

# They may put a file that is not ignored into the index or a commit, and bring no other revision into view.
_ONLY_STAGING = ("add", "commit", "mv", "push", "rm")


class _Unsettled(Exception):
    """A name that no scope can spell."""


class DiskSurvey:
    """For one call, whose action was worked out in these `places`."""

    def __init__(self, action: Action, places: RealPlaces, restrictions: Restrictions, listing: DiskListing) -> None:
        self.advice: dict[Effect, str] = {}  # How to leave out a restricted file that a search meets.
        # Where it looked for restricted files. None if a further restriction would make it look elsewhere.
        self.searched: list[str | Listed] | None = []
        self._action, self._places, self._restrictions, self._listing = action, places, restrictions, listing
        self._entries_left = limits.SEARCH_ENTRIES
        self._followed: set[tuple[Effect, Narrowing]] = set()
        self._unknowns: list[Unknown] = []

    def settled(self) -> Action:
        """The action as it would go on this disk, now."""
        action = self._action
        needs = list(action.needs_and_observed)
        needs += (need for search in action.searches if not search.tracked for need in self._if_folder(search))
        found = [each for need in needs for each in self._settle(need, may_follow=_may_follow(need))]
        found += self._other_names(needs)
        for search in action.searches:
            if search.tracked and self._restrictions.about("read"):
                found += self._in_repository(search, self._after_other_commands(search.tracked))
            elif search.tracked:
                self.searched = None
        given = tuple(each for path in action.given_paths for each in self._with_matches(path))
        return action._replace(needs=tuple(found), unknowns=(*action.unknowns, *self._unknowns), given_paths=given)

    def _with_matches(self, given: GivenPath) -> list[GivenPath]:
        """A pattern gives a command the names that it matches, and no others."""
        pattern, top = given.read.narrowing.pattern, self._places.paths.get(given.read.effect)
        if not pattern or top is None or not self._restrictions.lines or self._entries_left < 0:
            return [given]
        if not os.path.isdir(top) and self._may_make_folders():
            return [given]
        reached = self._matches_of(top, pattern)
        self._entries_left -= reached.entries
        if self._entries_left < 0 or len(reached.found) > limits.EFFECTS_PER_CALL:
            return [given]
        matches = [self._places.need("read", match.path) for match in reached.found]
        reads = [match for match in matches if isinstance(match, Need)]
        if len(reads) < len(matches):
            return [given]
        others = self._places.other_names(read.effect for read in reads)
        return [given._replace(read=read) for read in (given.read.as_settled(), *reads, *others)]

    def _matches_of(self, top: str, pattern: tuple[Glob | None, ...]) -> Reached:
        return self._listing.reach(Walk(top, Narrowing(pattern=pattern, depth=0), Needles([""])))

    def _if_folder(self, search: Search) -> list[Need]:
        """The search of what was taken for a file: a pattern's matches, or a path that is not there yet."""
        need, top = search.need, self._places.paths.get(search.need.effect)
        if search.folder_guess == "paid" or top is None:
            return []
        if not need.narrowing.pattern:
            return [need.as_observed()] if search.folder_guess == "possibly" else []
        reached = self._matches_of(top, need.narrowing.pattern)
        has_folder = any(os.path.isdir(match.path) for match in reached.found)
        return [need] if has_folder or reached.entries > limits.SEARCH_ENTRIES else []

    def _other_names(self, needs: Iterable[Need]) -> Iterator[Need]:
        """Under another name for its folder, a set still leaves out what it does."""
        paths, seen = self._places.paths, set()
        for need in needs:
            for other in self._places.other_names([need.effect]):
                is_same = need.effect.is_set and os.path.realpath(paths[other.effect]) == paths.get(need.effect)
                name = other._replace(narrowing=need.narrowing, uncertain=need.uncertain) if is_same else other
                if name not in seen:
                    seen.add(name)
                    yield from self._settle(name, may_follow=False)

    def _settle(self, need: Need, *, may_follow: bool) -> list[Need]:
        """The need, then whatever else it turns out to take in."""
        scope, top = need.effect, self._places.paths.get(need.effect)
        if not isinstance(scope, PathScope) or not scope.is_set or top is None:
            return [need]
        if need.narrowing.ripgrep:  # An ignore file can bring back a hidden file.
            need = need.with_hidden_files()
        # A write can make a name that is not there yet, so the disk proves nothing about it.
        doubted = need._replace(view=need.view._replace(trusts_extensions=False))  # `chart.js` may be a folder.
        makes_names = scope.family == "write" and not need.narrowing.only_rewrites
        lines = NO_LINES if makes_names else lines_met_by(doubted, self._restrictions)
        if not os.path.lexists(top):
            return [need.as_settled() if lines and not self._may_make_folders() else need]
        narrowing = self._narrowing_of(need, scope, may_follow)
        follows = may_follow and (narrowing.follows_links or bool(narrowing.pattern))
        if not lines and not follows:
            return [need]
        changes = self._changes() if narrowing.ripgrep else ()
        is_link_itself = scope.family == "delete" and os.path.islink(top)
        walk = Walk(top, narrowing._replace(depth=0) if is_link_itself else narrowing, lines.needles, changes)
        reached = self._listing.reach(walk) if self._entries_left >= 0 else None
        self._entries_left -= reached.entries if reached else 0
        is_whole = self._entries_left >= 0
        if any(name and len(name) == 1 for name in narrowing.pattern):  # No folder is listed to find such a name.
            self.searched = None
        self._note(top)
        found = [Found(os.path.normpath(top), True)] if scope.is_tree and not narrowing.pattern else []
        found += (each for each in (reached.found if reached else ()) if _has_name(scope, each.path))
        met: list[Need] = []
        try:
            met += self._meet(found, top, need, lines)
            if any(self._meet(self._made_under(top, scope), top, need, lines)):
                lines = NO_LINES
        except _Unsettled:
            lines = NO_LINES
        linked = (
            [each for detour in reached.detours for each in self._follow(detour, need)] if reached and follows else []
        )
        if follows and not is_whole:
            self._unknowns.append(Unknown(scope.family, f"`{scope}` could not be searched for links to its end"))
        if not lines or not is_whole:
            return [need, *linked, *(() if need.uncertain else met)]
        if not (need.uncertain and scope.deep):
            return [need.as_settled(), *linked, *met]
        # A pattern is matched more widely than the shell would, so the command may well miss what was found.
        for file in met[:1]:
            advice = self.advice.get(file.effect)
            self.advice[scope] = f"it may reach `{shown(file.effect)}`" + (f"; {advice}" if advice else "")
        parts = tuple(spelling for file in met for spelling in (file.effect, *file.view.aliases))
        return [need._replace(view=need.view._replace(settled=True, skips_hidden=False, parts=parts)), *linked]

    def _made_under(self, top: str, scope: PathScope) -> list[Found]:
        """The new files that the same line writes there, and that the set may then take in."""
        written = (need.effect for need in self._action.needs if need.effect.family == "write")
        paths = (self._places.paths.get(effect, "") for effect in written if not effect.is_set)
        near = (path for path in paths if path.startswith(os.path.normpath(top)) and _has_name(scope, path))
        made = [Found(path, False) for path in near if not os.path.lexists(path)]
        if made:
            self.searched = None
        return made

    def _note(self, searched: str | Listed) -> None:
        if self.searched is not None:
            self.searched.append(searched)

    def _narrowing_of(self, need: Need, scope: PathScope, may_follow: bool) -> Narrowing:
        narrowing = need.narrowing
        if narrowing is NOT_NARROWED and (scope.family == "write" or (need.uncertain and scope.family == "read")):
            narrowing = narrowing._replace(follows_links=True)
        if narrowing.ripgrep and not self._listing.ignore_files.settings <= {"--hidden", "-."}:
            narrowing = narrowing._replace(follows_links=True)
        if not may_follow:
            narrowing = narrowing._replace(follows_links=False)
        if narrowing.pattern:
            return narrowing
        if need.view.skips_hidden:
            hidden = ((".", ""),)
            narrowing = narrowing._replace(
                skipped_files=narrowing.skipped_files + hidden, skipped_folders=narrowing.skipped_folders + hidden
            )
        return narrowing if scope.deep else narrowing._replace(depth=1)

    def _meet(self, found: Iterable[Found], top: str, need: Need, lines: WatchedLines) -> Iterator[Need]:
        """For each line, the first file inside it. A search reads nothing of a folder itself."""
        leave_out = need.narrowing.leave_out
        met: set[Restriction] = set()
        for path, is_folder, is_match in found:
            suspects = [line for line in lines.suspects(folded(path)) if line not in met]
            if not suspects or (is_folder and leave_out):
                continue
            file = Places.need(self._places, need.effect.family, path, size=0)  # As it is named, even if it is a link.
            if isinstance(file, Unknown):
                raise _Unsettled
            if inside := holding(suspects, file):
                met.update(inside)
                if leave_out and not is_match:
                    self.advice[file.effect] = advice_on(path, top, inside[0], leave_out)
                yield file.as_observed()

    def _follow(self, detour: Detour, need: Need) -> list[Need]:
        scope, path = need.effect, detour.path
        if not isinstance(scope, PathScope):
            return []
        is_folder = os.path.isdir(path) and (detour.is_entered or not os.path.islink(path))
        if is_folder and detour.depth != 0:
            name = None if detour.is_match else scope.name
            found = self._places.need(
                scope.family, path + os.sep, tree=True, name=name, uncertain=need.uncertain, size=need.size
            )
        elif (scope.family != "delete" or detour.is_match) and _has_name(scope, path):
            if is_folder and need.narrowing.leave_out:
                return []
            found = self._places.need(scope.family, path, size=need.size)
        else:
            return []
        if isinstance(found, Unknown):
            self._unknowns.append(found)
            return []
        rules = need.narrowing.ripgrep
        if (
            rules and not detour.is_match
        ):  # The ignore files on the way to the link count, and those above its target not.
            rules = rules._replace(globs_start=None, skips_hidden=False, ignore_files=frozenset())
        narrowing = need.narrowing._replace(first_name=None, pattern=(), depth=detour.depth, ripgrep=rules)
        if (found.effect, narrowing) in self._followed:
            return list(self._other_names([found._replace(narrowing=narrowing)]))
        self._followed.add((found.effect, narrowing))
        found = found._replace(narrowing=narrowing)
        if scope.contains(found.effect):  # Already paid for, though restrictions have yet to see this name.
            found = found.as_observed()
        if narrowing.leave_out and not detour.is_match and not found.effect.is_set:
            self.advice.setdefault(found.effect, advice_on(path, os.path.dirname(path), None, narrowing.leave_out))
        return [*self._settle(found, may_follow=True), *self._other_names([found])]

    def _in_repository(self, search: Search, tracked: TrackedFiles) -> list[Need]:
        here = self._places.need("read", ".", search.folder)
        folder = self._places.paths.get(here.effect) if isinstance(here, Need) else None
        if folder and not os.path.isdir(folder) and not self._may_make_folders():
            return []
        listed = self._listing.repositories.files(folder, tracked) if folder else None
        whole = Places.need(self._places, "read", listed.top, tree=True) if listed and listed.top else None
        if listed is None or not isinstance(whole, Need):
            return [] if listed and not listed.top else [search.need.as_observed()]
        whole, lines = whole._replace(narrowing=search.need.narrowing), lines_met_by(whole, self._restrictions)
        self._note(listed)
        names = listed.holding(lines.needles)
        try:
            return list(
                self._meet((Found(os.path.join(listed.top, n), False) for n in names), listed.top, whole, lines)
            )
        except _Unsettled:
            return [whole.as_observed()]

    def _after_other_commands(self, tracked: TrackedFiles) -> TrackedFiles:
        """With what the line's other git commands may stage, or bring into view."""
        views = (need.view for need in self._action.needs_and_observed)
        for facts in (view.command for view in views if view.command and view.command.words[:1] == ("git",)):
            if facts.known and facts.abilities == {"read"}:
                continue
            tracked = tracked._replace(in_index=True, untracked=True)
            if not (facts.known and facts.words[1:2] and facts.words[1] in _ONLY_STAGING):
                return tracked._replace(revisions=None)
        return tracked

    def _may_make_folders(self) -> bool:
        if self._listing.is_replay:
            return False
        return any(each.family == "write" for each in self._action.unknowns) or any(
            need.effect.family in ("write", "exec") for need in self._action.needs
        )

    def _changes(self) -> tuple[Change, ...]:
        """Those of the line's writes and deletes that may reach an ignore file."""
        if any(unknown.family in CHANGING_FAMILIES for unknown in self._action.unknowns):
            return ((os.sep, None),)
        found: list[Change] = []
        for need in self._action.needs_and_observed:
            scope, path = need.effect, self._places.paths.get(need.effect)
            if not isinstance(scope, PathScope) or scope.family == "read" or not path or need.view.skips_hidden:
                continue
            if scope.is_set or os.path.basename(path) in (*DECIDING_NAMES, "exclude", "ignore"):
                found.append((os.path.normpath(path), scope.name))
        return tuple(found)


def _has_name(scope: PathScope, path: str) -> bool:
    return scope.name is None or globs.matches(scope.name, normalize("NFC", os.path.basename(path)))


def _may_follow(need: Need) -> bool:
    return need.is_own_file or not need.view.observed
