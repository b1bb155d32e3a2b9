"""The files whose contents a git command may show, as git lists them."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache

from planbound.actions.action import TrackedFiles
from planbound.actions.path_text import is_excluding_pathspec
from planbound.base import limits
from planbound.base.errors import PlanboundError
from planbound.monitor.needles import Needles
from planbound.monitor.watched_lines import folded
from planbound.plans.disk import stamp_of

# Nothing here reads a file's contents or checks a signature, so no program that the repository names is run.
_CHANGED_NAMES = (
    *("log", "-z", "--format=", "--name-only", "--no-renames", "--root", "-m", "--no-show-signature", "--no-notes"),
    "--no-ext-diff",
)
_SETTINGS = ("diff.relative=false", "log.follow=false", "log.diffMerges=separate")
_EVERY_REVISION = ("--all", "--reflog", "--full-history")
_MOST_TREES = 8


class Listed:
    def __init__(self, top: str, names: tuple[str, ...]) -> None:
        self.top = top  # Of the work tree. Empty outside a repository.
        self.names = names  # From the top.
        self._holding: dict[Needles, list[str]] = {}

    def holding(self, needles: Needles) -> list[str]:
        """The names of the files whose folded path holds one of these."""
        if needles not in self._holding:
            paths = ((name, folded(f"{self.top}/{name}")) for name in (self.names if needles else ()))
            self._holding[needles] = [name for name, path in paths if needles.held_by(path)]
        return self._holding[needles]


class Repositories:
    """Asks git each question once. Each answer is None when git gives none."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, ...], bytes | PlanboundError] = {}
        self._listed: dict[tuple[str, TrackedFiles], Listed | None] = {}

    def files(self, folder: str, tracked: TrackedFiles) -> Listed | None:
        if (folder, tracked) not in self._listed:
            try:
                listed = self._list(folder, tracked) if tracked.is_listable else None
            except PlanboundError as error:
                # Outside a repository, `git diff A B` compares two folders.
                has_none = "not a git repository" in str(error) and len(tracked.unsorted + tracked.pathspecs) < 2
                listed = Listed("", ()) if has_none else None
            self._listed[folder, tracked] = listed
        return self._listed[folder, tracked]

    def has_revisions(self, folder: str, tracked: TrackedFiles) -> bool:
        """Whether the repository still has what a command was given, and the history behind it."""
        try:
            if tracked.extent == "history" and self._text(folder, "rev-parse", "--is-shallow-repository") != "false":
                return False
            self._text(folder, "rev-parse", "--show-toplevel")
        except PlanboundError:
            return False
        return self._commits(folder, _sorted_operands(folder, tracked)[0]) is not None

    def _list(self, folder: str, tracked: TrackedFiles) -> Listed:
        top = self._text(folder, "rev-parse", "--show-toplevel")
        revisions, pathspecs = _sorted_operands(folder, tracked)
        if all(map(is_excluding_pathspec, pathspecs)):
            pathspecs = [":/", *pathspecs]
        commits = self._commits(folder, revisions)
        head = self._commits(folder, ["HEAD"]) or []
        listing = ["ls-files", "-z", "--full-name", "--cached"]
        outputs = []
        if tracked.in_index or tracked.untracked:
            others = ("--others", "--exclude-standard") if tracked.untracked else ()
            outputs.append(self._run(folder, *listing, *others, "--", *pathspecs))
        if tracked.revisions is None or commits is None or (tracked.extent == "trees" and len(commits) > _MOST_TREES):
            named = tuple(commit for commit in commits or () if commit[0] != "^")
            if state := self._state_of_history(folder, head):
                outputs.append(_history(folder, state, named, tuple(pathspecs)))
        elif tracked.extent == "trees":
            for commit in dict.fromkeys(each.removeprefix("^") for each in (*head, *commits)):
                outputs.append(self._run(folder, *listing, f"--with-tree={commit}", "--", *pathspecs))
        elif commits or head:
            walking = ("--no-walk",) if tracked.extent == "commits" else tracked.options
            outputs.append(self._run(folder, *_CHANGED_NAMES, *walking, *(commits or head), "--", *pathspecs))
        names = dict.fromkeys(os.fsdecode(b"\0".join(outputs)).split("\0"))
        return Listed(top, tuple(filter(None, names)))

    def _state_of_history(self, folder: str, head: list[str]) -> tuple[object, ...]:
        """Differs once a tip moves, the reflog grows or a shallow clone is deepened. Empty if there is no commit."""
        files = ("--git-path", "logs/HEAD", "--git-path", "shallow")
        reflog, shallow, *tips = self._text(folder, "rev-parse", *files, "--all").split("\n")
        stamps = (stamp_of(os.path.join(folder, file)) for file in (reflog, shallow))
        return (*tips, *head, *stamps) if tips or head else ()

    def _commits(self, folder: str, revisions: Sequence[str]) -> list[str] | None:
        """Their hashes, with `^` before those that a range leaves out. None unless each is a commit."""
        if not revisions:
            return []
        if any(revision.startswith("-") for revision in revisions):
            return None
        try:
            objects = self._text(folder, "rev-parse", *revisions, "--").split()[:-1]
            if list(revisions) == ["HEAD"]:
                return objects
            return self._text(folder, "rev-parse", *(f"{each}^{{commit}}" for each in objects), "--").split()[:-1]
        except PlanboundError:
            return None

    def _text(self, folder: str, *arguments: str) -> str:
        return os.fsdecode(self._run(folder, *arguments)).removesuffix("\n")

    def _run(self, folder: str, *arguments: str) -> bytes:
        key = (folder, *arguments)
        if key not in self._answers:
            try:
                self._answers[key] = _git(folder, *arguments)
            except PlanboundError as error:
                self._answers[key] = error
        if isinstance(answer := self._answers[key], PlanboundError):
            raise answer.with_traceback(None)
        return answer


@lru_cache(maxsize=32)
def _history(folder: str, state: tuple[object, ...], commits: tuple[str, ...], pathspecs: tuple[str, ...]) -> bytes:
    """What any commit has changed. It is slow to list, and stays the same for as long as `state` does."""
    return _git(folder, *_CHANGED_NAMES, *_EVERY_REVISION, *commits, "--", *pathspecs)


def _git(folder: str, *arguments: str) -> bytes:
    from planbound.plans.git_runner import run_git  # Most calls ask git nothing.

    return run_git(folder, "--no-literal-pathspecs", *arguments, settings=_SETTINGS, seconds=limits.HOOK_SECONDS / 6)


def _sorted_operands(folder: str, tracked: TrackedFiles) -> tuple[list[str], list[str]]:
    """The revisions and the pathspecs. Without `--`, the paths start at the first word that can only be one."""
    words = tracked.unsorted
    is_path = (
        os.path.lexists(os.path.join(folder, word)) or re.search(r"^:[!^(]|^:/$|^[^{:]*[*?\[]", word) for word in words
    )
    first = next((at for at, found in enumerate(is_path) if found), len(words))
    return [*(tracked.revisions or ()), *words[:first]], [*words[first:], *tracked.pathspecs]
