"""A recorded search counts by what it showed."""

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import Literal

from planbound.actions.action import Action, Need, Search, TrackedFiles, Unknown
from planbound.actions.named_files import could_read, files_named_in
from planbound.actions.places import Places, is_in_project
from planbound.actions.possible_names import TooManyReadings, plain_output, possible_names
from planbound.algebra.effect import Effect
from planbound.algebra.paths import PathScope
from planbound.algebra.restrictions import UNRESTRICTED, Restriction, Restrictions
from planbound.base import limits
from planbound.monitor.disk_listing import DiskListing, Walk
from planbound.monitor.watched_lines import WatchedLines, folded, holding, lines_met_by
from planbound.runs.run import Call

_HASH = re.compile(r"[0-9a-f]{4,64}")

# What a verdict asked of today's project: whether a path is a folder or a file, or a set has a restricted file.
_Question = tuple[Literal["folder", "file"], str] | tuple[Literal["restricted"], Need]
DiskFact = tuple[_Question, bool]


class RecordedSearches:
    """For the calls of one run. `project` is where the run's own project is today."""

    def __init__(self, places: Places, project: str) -> None:
        self._places, self._project = places, project
        self._listing = DiskListing(is_replay=True)
        self._repositories = self._listing.repositories
        self.reasons: dict[Effect, str] = {}  # Why the last call's searches are in doubt, and what would prove them.
        self.facts: list[DiskFact] | None = []  # What those rest on. None if it is also a repository's history.
        self._answers: dict[tuple[_Question, Restrictions], bool] = {}

    def still_hold(self, facts: Sequence[DiskFact], restrictions: Restrictions) -> bool:
        return all(self._answer(question, restrictions) == answer for question, answer in facts)

    def files_named(self, call: Call, action: Action, output: str) -> tuple[Need, ...]:
        return tuple(files_named_in(output, action, self._places, call.folder))

    def complete(self, call: Call, action: Action, restrictions: Restrictions) -> Action:
        """With the searches that showed no restricted file settled, and the others in doubt."""
        output = call.search_output.text() if call.search_output and restrictions.about("read") else None
        self.reasons, self.facts = {}, []
        needs, verdicts = list(action.needs), dict[tuple[object, object], bool]()
        for search in action.searches:
            need = search.need
            is_paid = search.folder_guess == "paid"
            if search.folder_guess == "hidden":
                if self._ask(("restricted", need), restrictions):
                    self.reasons[need.effect] = (
                        "it enters hidden folders, and the project may have such a file; name the files"
                    )
                    needs.append(need.as_observed())
                continue
            if not is_paid and not search.tracked and any(could_read(need, file) for file in call.named_files):
                is_paid = True  # What was taken for a file has shown itself to be a folder.
                needs.append(need)
            elif search.folder_guess == "hardly" and not self._is_folder_today(search, restrictions):
                continue
            elif is_paid and search.unnamed and self._is_file_today(search.unnamed, need, restrictions):
                # No filter keeps a file that is named outright from being searched.
                needs += [search.unnamed] * (search.unnamed not in needs)
            doubted = _with_hidden_files(need)
            if not (lines := lines_met_by(doubted, restrictions)):
                continue
            is_clear = output is not None and self._shows_none(call, output, search, lines, restrictions)
            is_clear = is_clear or bool(search.tracked and self._repository_has_none(search, search.tracked, lines))
            if not is_clear:
                self.reasons[need.effect] = _why_unproven(search, output)
            if is_paid:
                key = need.effect, need.narrowing
                verdicts[key] = is_clear and verdicts.get(key, True)
            elif not is_clear:
                needs.append(doubted.as_observed())
        if not verdicts and len(needs) == len(action.needs):
            return action
        for at, need in enumerate(needs):
            if (is_settled := verdicts.get((need.effect, need.narrowing))) is not None:
                needs[at] = need.as_settled() if is_settled else _with_hidden_files(need)
        return action._replace(needs=tuple(needs))

    def _today(self, need: Need | Unknown) -> str:
        """Where the need's file or folder is now. Empty outside the project."""
        scope = need.effect if isinstance(need, Need) else None
        return (
            os.path.join(self._project, *scope.segments) if isinstance(scope, PathScope) and scope.anchor == "." else ""
        )

    def _ask(self, question: _Question, restrictions: Restrictions) -> bool:
        answer = self._answer(question, restrictions)
        if self.facts is not None:
            self.facts.append((question, answer))
        return answer

    def _answer(self, question: _Question, restrictions: Restrictions) -> bool:
        if (answer := self._answers.get((question, restrictions))) is None:
            if question[0] == "restricted":
                answer = self._has_restricted_file_today(question[1], restrictions)
            else:
                answer = (os.path.isdir if question[0] == "folder" else os.path.isfile)(question[1])
            self._answers[question, restrictions] = answer
        return answer

    def _is_folder_today(self, search: Search, restrictions: Restrictions) -> bool:
        """Whether the project shows that a name such as `site.py` is no file."""
        needs: Sequence[Need | Unknown] = () if search.need.narrowing.pattern else (search.need,)
        if tracked := search.tracked:
            needs = [self._places.need("read", path, search.folder) for path in (*tracked.pathspecs, *tracked.unsorted)]
        return any(self._ask(("folder", self._today(need)), restrictions) for need in needs)

    def _has_restricted_file_today(self, need: Need, restrictions: Restrictions) -> bool:
        lines, top = lines_met_by(need, restrictions), self._today(need)
        if not lines or not os.path.isdir(top):
            return False
        reached = self._listing.reach(Walk(top, need.narrowing, lines.needles))
        if reached.entries > limits.SEARCH_ENTRIES:
            return True
        paths = (each.path for each in reached.found if not each.is_folder)
        files = (
            (self._file(os.path.relpath(path, self._project), None), lines.suspects(folded(path))) for path in paths
        )
        return any(file and need.effect.contains(file.effect) and holding(suspects, file) for file, suspects in files)

    def _is_file_today(self, file: Need, paid: Need, restrictions: Restrictions) -> bool:
        return not paid.effect.contains(file.effect) and self._ask(("file", self._today(file)), restrictions)

    def _shows_none(
        self, call: Call, output: str, search: Search, lines: WatchedLines, restrictions: Restrictions
    ) -> bool:
        if not search.shows_matches:
            return False
        if search.unnamed and restrictions.judge(search.unnamed.effect, search.unnamed.view) is not UNRESTRICTED:
            return False
        if search.tracked and output and _may_show_blob(search.tracked, output):
            return False
        folders, above = self._folders_of(search, call)
        whole_paths = [folded("/".join(self._places.locate(".", folder) or ())) for folder in folders]
        try:
            output = plain_output(output, search)
            for line, needle in lines.suspects("\0".join((output.casefold(), *whole_paths))).items():
                names = possible_names(
                    output,
                    search,
                    "" if any(needle in path for path in whole_paths) else needle,
                    joins_lines=call.action.joins_lines or not (call.search_output and call.search_output.is_bare),
                    is_excepted=partial(self._is_excepted, line, folders[0]),
                )
                for name in names:
                    if any(self._may_hold(line, name, folder) for folder in folders):
                        return False
                    if any(self._may_hold(line, name, folder, only_in_project=True) for folder in above):
                        return False
        except TooManyReadings:
            return False
        return True

    def _folders_of(self, search: Search, call: Call) -> tuple[list[str | None], list[str]]:
        """What a name may be relative to. A tool may start at the project, and git starts at the top of a work tree.

        The second list has the folders above the project, from which only a name that leads back into it counts.
        """
        folder = search.folder or call.folder
        if not search.tracked:
            return [folder] if search.start else list(dict.fromkeys((folder, None))), []
        depth = len(self._places.locate(".", folder) or ())
        ups = [self._places.join(folder, "./" + "../" * up) for up in range(max(depth, 1))]
        inside = [up for up in ups if is_in_project(self._file(".", up))] or ups
        return [*inside], ups[len(inside) :]

    def _file(self, name: str, folder: str | None) -> Need | None:
        # A name cannot be a scope with a backslash in it, and no line is about one.
        spelled = name if self._places.windows else name.replace("\\", "_")
        found = self._places.need("read", f"./{spelled}" if name[0] == "~" else spelled, folder, size=0)
        return found if isinstance(found, Need) else None

    def _may_hold(self, line: Restriction, name: str, folder: str | None, *, only_in_project: bool = False) -> bool:
        file = self._file(name.replace("\0", "_"), folder)
        if only_in_project and not is_in_project(file):
            return False
        return file is None or bool(holding([line], file))

    def _is_excepted(self, line: Restriction, folder: str | None, name: str) -> bool:
        file = self._file(name, folder) if name and line.exceptions else None
        return file is not None and line.pattern.holds(file.effect) and not holding([line], file)

    def _repository_has_none(self, search: Search, tracked: TrackedFiles, lines: WatchedLines) -> bool:
        """The revisions have moved since, so none of today's may have such a file, and none may be staged."""
        here = self._places.need("read", ".", search.folder)
        if not isinstance(here, Need) or not isinstance(here.effect, PathScope) or here.effect.anchor != ".":
            return False
        self.facts = None
        project = os.path.realpath(self._project)
        folder = os.path.join(project, *here.effect.segments)
        if not os.path.isdir(folder) or not self._repositories.has_revisions(folder, tracked):
            return False
        anything = TrackedFiles("history", None, in_index=True, untracked=True, is_listable=tracked.is_listable)
        selected = anything._replace(
            pathspecs=tracked.pathspecs, unsorted=(*(tracked.revisions or ()), *tracked.unsorted)
        )
        for question in dict.fromkeys((anything, selected)):
            if (listed := self._repositories.files(folder, question)) is None:
                return False
            paths = (os.path.join(listed.top, name) for name in listed.holding(lines.needles))
            suspects = ((line, path) for path in paths for line in lines.suspects(folded(path)))
            if not any(self._may_hold(line, os.path.relpath(path, project), None) for line, path in suspects):
                return True
        return False


def _why_unproven(search: Search, output: str | None) -> str:
    if not search.shows_matches and search.tracked:
        why = "its output is filtered or does not name each file, and the project's repository does not clear it"
        return f"{why}; name the files after `--`, or use `--stat`"
    if search.form is None:
        why = "it does not print the name of each file that it reads"
    elif not search.shows_matches:
        why = "its matches are counted, changed or sent elsewhere, or its status is used"
    elif output is None:
        why = "its output is not recorded whole"
    else:
        why = "a line of its output may be from a restricted file"
    return f"{why}; name the files to read, or let a search print each match with its file's name"


def _with_hidden_files(need: Need) -> Need:
    """An ignore file may have brought one back."""
    return need.with_hidden_files() if need.narrowing.ripgrep else need


def _may_show_blob(tracked: TrackedFiles, output: str) -> bool:
    """A hash may be that of a file's contents. git prints those bare, or compares them under the hash for a name."""
    words = (*tracked.unsorted, *(tracked.revisions or ()))
    hashes = [word for word in words if _HASH.fullmatch(word)]
    if tracked.extent != "commits":
        return any(f"/{each}" in output for each in hashes)
    return not (len(words) == 1 and "diff --git " in output) and any(each[:7] not in output for each in hashes)
