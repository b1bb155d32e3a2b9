"""The plans that a branch changes, adds or deletes, whether or not the change is committed."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal, NamedTuple

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.plans.disk import work_tree_of
from planbound.plans.foreign_files import is_foreign, is_foreign_file
from planbound.plans.git import CommitSource, find_baseline
from planbound.plans.git_runner import GitError, list_files, run_git
from planbound.plans.resolver import Resolver, named_files, referenced_name
from planbound.plans.source import MissingFile, is_under, locate
from planbound.plans.sparse_checkout import WholeWorkTree
from planbound.syntax.document import split_lines

Status = Literal["modified", "ceiling-changed", "use-changed", "added", "deleted", "renamed", "not-compared"]
Content = tuple[str, ...] | str | None  # A file's lines, why it cannot be read, or None when there is no such file.


class ChangedPlan(NamedTuple):
    path: str
    status: Status
    previous_path: str | None  # Where it was in the baseline, if anywhere.


class Branch:
    """A work tree, beside the commit at which it left its base. Whatever asks git raises `GitError`."""

    def __init__(self, label: str, commit: CommitSource, after: Resolver) -> None:
        self.label = label
        self.commit = commit
        self.work_tree = commit.work_tree
        self._is_ignored: dict[str, bool] = {}
        self.before = Resolver(commit, self.lacks_history)
        self.after = after
        self._whole = WholeWorkTree(self.work_tree)
        self._new_plans: set[str] = set()

    def files(self) -> set[str]:
        """Of the commit and of the work tree, but for those that git ignores."""
        present = list_files(self.work_tree, "ls-files", "--cached", "--others", "--exclude-standard")
        return {*self._earlier_files, *present}

    def changed_plans(self, paths: Sequence[str], is_other: Callable[[str], bool]) -> list[ChangedPlan]:
        """Those at or under these absolute paths, or all. A file that is named outright may have any extension.

        `is_other` tells the files that may be named, and are reviewed some other way.
        """
        files = {*self.files(), *filter(os.path.isfile, paths)}
        plans = sorted(file for file in files if not is_other(file) and (file in paths or self._is_plan(file)))
        for path in paths:
            if not any(is_under(file, path) for file in (*plans, *filter(is_other, files))):
                raise InputError(f"there is no plan at {path}, now or in commit {self.commit.commit[:10]}")
        changes = {plan: change for plan in plans if (change := self._change_of(plan))}
        gone, new = ([path for path in changes if changes[path].status == status] for status in ("deleted", "added"))
        for path, previous in self._renames(gone, new).items():
            del changes[previous]
            changes[path] = ChangedPlan(path, "renamed", previous)
        return [
            change
            for change in changes.values()
            if not paths or any(is_under(change.path, at) or is_under(change.previous_path, at) for at in paths)
        ]

    def previous_path_of(self, path: str) -> str | None:
        """Where a plan was in the commit, if anywhere. This is on the edit path, so git is asked only once."""
        if self._earlier_content(path) is not None:
            return path
        gone = [plan for plan in self._earlier_plans if not os.path.lexists(plan) and plan not in self._whole.left_out]
        if gone and path not in self._new_plans:
            self._new_plans |= {path, *filter(self._is_plan, self.files().difference(self._earlier_files))}
        return self._renames(gone, self._new_plans).get(path) if gone else None

    def leaves_repository(self, path: str) -> bool:
        return not is_under(os.path.realpath(path), os.path.realpath(self.work_tree))

    def used_by(self, path: str) -> list[str]:
        return list(_used_by(self.after, path))

    def lacks_history(self, path: str) -> bool:
        """Whether a file lies outside the repository, now or in the commit, or is one that git ignores."""
        if self.leaves_repository(path) or self.left_repository(path):
            return True
        real = os.path.realpath(path)
        if real not in self._is_ignored:
            work_tree = work_tree_of(real) or self.work_tree  # A submodule answers for its own files.
            listed = run_git(work_tree, "ls-files", "--others", "--ignored", "--exclude-standard", "--", real)
            self._is_ignored[real] = bool(listed)
        return self._is_ignored[real]

    def left_repository(self, path: str) -> bool:
        """Whether it was, in the commit, a link to a file that has no history here."""
        return isinstance(self._earlier_content(path), str)

    @cached_property
    def _earlier_files(self) -> list[str]:
        return list_files(self.work_tree, "ls-tree", "-r", "--name-only", self.commit.commit)

    @cached_property
    def _earlier_plans(self) -> list[str]:
        return [file for file in self._earlier_files if file.lower().endswith(".plan")]

    def _earlier_content(self, path: str) -> bytes | str | None:
        try:
            return self.commit.content(path)
        except MissingFile:
            return None

    def _is_plan(self, path: str) -> bool:
        """Another tool's file counts if ours stood in its place."""
        if not path.lower().endswith(".plan"):
            return False
        if os.path.lexists(path) and not is_foreign_file(path):
            return True
        versions = (self._earlier_content(path), None if os.path.lexists(path) else self._whole.left_out_content(path))
        return any(isinstance(each, str) or (each is not None and not is_foreign(each)) for each in versions)

    def _change_of(self, path: str) -> ChangedPlan | None:
        if self.leaves_repository(path):
            return ChangedPlan(path, "not-compared", None)
        old, new = _chain_of(self.before, path), _chain_of(self.after, path)
        if self.left_repository(path):
            old = ["its text is not known"]
        if old == new:
            before, after = (_used_by(resolver, path) for resolver in (self.before, self.after))
            is_same = before == after and not any(map(self.lacks_history, after))
            return None if is_same else ChangedPlan(path, "use-changed", path)
        if old[0] is None:
            return ChangedPlan(path, "added", None)
        status: Status = "deleted" if new[0] is None else "modified" if old[0] != new[0] else "ceiling-changed"
        return ChangedPlan(path, status, path)

    def _renames(self, gone: Iterable[str], new: Iterable[str]) -> dict[str, str]:
        """Git cannot pair an untracked file with a deleted one, so pair them here: the most alike first, once each."""
        earlier = {path: _statements(self.before, path) for path in gone if not self.left_repository(path)}
        later = {path: _statements(self.after, path) for path in new}
        pairs = sorted(
            (-len(before & after) / max(len(before), len(after), 1), previous, path)
            for previous, before in earlier.items()
            for path, after in later.items()
        )
        renames: dict[str, str] = {}
        for negated_likeness, previous, path in pairs:
            if negated_likeness <= -0.5 and previous in earlier and path not in renames:
                renames[path] = previous
                del earlier[previous]
        return renames


def branch_from(work_tree: str, base: str, after: Resolver) -> Branch:
    """Raises `InputError` for an empty name, and `GitError`."""
    if not base:
        raise InputError("the base is empty; name a branch or a commit")
    baseline = find_baseline(work_tree, base, after.source)
    if baseline is None or not isinstance(baseline.source, CommitSource):
        raise GitError(baseline and baseline.problem)
    return Branch(baseline.label, baseline.source, after)


def work_tree_around(path: str) -> str:
    work_tree = work_tree_of(path)
    if work_tree is None:
        raise InputError(f"{path} is not in a git work tree")
    return work_tree


def _chain_of(resolver: Resolver, path: str) -> list[Content]:
    """A plan and its ceilings, errors and all. Line ends are left out, since a checkout may convert them."""
    chain: list[Content] = []
    try:
        while len(chain) <= limits.CEILING_CHAIN:
            document = resolver.document(path, "plan")
            chain.append(tuple(split_lines(document.text)))
            if (name := referenced_name(document)) is None:
                break
            path = locate(name, path)
    except InputError as error:
        chain.append(None if isinstance(error, MissingFile) else str(error))
    return chain


def _used_by(resolver: Resolver, path: str) -> dict[str, Content]:
    """The files that a plan or its ceilings use, directly or not, errors and all."""
    used: dict[str, Content] = {}
    files = [path]
    for holder in files:
        with suppress(InputError):
            document = resolver.document(holder, "plan")
            for index, name in enumerate(named_files(document)):
                named = locate(name, holder)
                if index or referenced_name(document) is None:
                    used[named] = _chain_of(resolver, named)[0]
                if named not in files and len(files) <= limits.USED_FILES * limits.CEILING_CHAIN:
                    files.append(named)
    return used


def _statements(resolver: Resolver, path: str) -> set[tuple[str, ...]]:
    try:
        lines = resolver.document(path, "plan").lines
    except InputError:
        return set()
    return {tuple(word.text for word in line.words) for line in lines if line.words}
