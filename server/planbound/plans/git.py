"""The commit that counts as approved, and files as they are in it."""

import os
import re

from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.plans.disk import decode, work_tree_of
from planbound.plans.git_runner import GitError, run_git
from planbound.plans.source import Baseline, MissingFile, Source, is_under

_DEFAULT_BRANCHES = ("HEAD", "main", "master")
_MOST_LINKS = 8
_BLOB = re.compile(rb"[0-9a-f]+ blob [0-9]+")
_STEP = re.compile("[~^]")
_NEVER_A_BRANCH = re.compile(r"HEAD|[0-9a-f]{40}|[0-9a-f]{64}")
_DEEPEN = "fetch its history with `git fetch --unshallow`"


def find_baseline(work_tree: str, ref: str | None, outside: Source) -> Baseline | None:
    """Where `HEAD` left `ref`, or the remote's default branch, else `HEAD`. None before the first commit."""
    label = ref or "HEAD"
    if not ref and _is_only_marked(work_tree):
        return None
    try:
        # Git would pass over a damaged `.git`, and answer for a repository further up.
        if _line(work_tree, "rev-parse", "--show-prefix"):
            raise GitError("its `.git` is not a repository")
        default = None if ref else _default_branch(work_tree)
        if default:
            label = default.removeprefix("refs/remotes/")
        elif not ref and _has_no_commit(work_tree):
            return None
        elif not ref and _is_shallow(work_tree):
            raise GitError("this is a shallow clone without the remote's default branch; fetch that, or name a base")
        commit = _fork_point(work_tree, default or _full_name(work_tree, label), label)
    except GitError as error:
        return Baseline(label, outside, str(error))
    return Baseline(label, CommitSource(work_tree, commit, outside))


def _is_only_marked(work_tree: str) -> bool:
    """Sandboxes leave an empty `.git`. With no repository above it, there is no history to miss."""
    try:
        return not os.listdir(os.path.join(work_tree, ".git")) and not work_tree_of(os.path.dirname(work_tree))
    except OSError:
        return False


def _default_branch(work_tree: str) -> str | None:
    """That of `origin`, else of any other remote, by its full name."""
    patterns = (f"refs/remotes/*/{name}" for name in _DEFAULT_BRANCHES)
    listed = _line(work_tree, "for-each-ref", "--format=%(refname) %(symref)", *patterns)
    refs = sorted(
        (line.split() for line in listed.splitlines()),
        key=lambda ref: (ref[0].split("/")[2] != "origin", _DEFAULT_BRANCHES.index(ref[0].rpartition("/")[2])),
    )
    return refs[0][-1] if refs else None


def _full_name(work_tree: str, ref: str) -> str:
    """A remote's branch comes first, then a branch. Git would take a tag, which anyone who can push may add."""
    name = _STEP.split(ref)[0]
    steps = ref.removeprefix(name)
    if _NEVER_A_BRANCH.fullmatch(name) or "@" in name[:1] or "@{" in name:
        return ref
    remote, branch = f"refs/remotes/{name}", f"refs/heads/{name}"
    known = _line(work_tree, "for-each-ref", "--format=%(refname)", remote, branch).splitlines()
    if remote in known:
        return remote + steps
    if any(name.startswith(f"{each}/") for each in _line(work_tree, "remote").splitlines()):
        raise GitError(f"git knows no commit `{shown(ref)}` of that remote; fetch it")
    return branch + steps if branch in known else ref


def _fork_point(work_tree: str, name: str, label: str) -> str:
    tip = _line(work_tree, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    commit = tip and _line(work_tree, "merge-base", "HEAD", tip)
    if commit:
        return commit
    cause = f"`HEAD` shares no commit with `{shown(label)}`" if tip else f"git knows no commit `{shown(label)}`"
    raise GitError(f"{cause} in this shallow clone; {_DEEPEN}" if _is_shallow(work_tree) else cause)


def _has_no_commit(work_tree: str) -> bool:
    head = _line(work_tree, "rev-parse", "--verify", "--quiet", "HEAD")
    return not head and bool(_line(work_tree, "symbolic-ref", "--quiet", "HEAD"))


def _is_shallow(work_tree: str) -> bool:
    return _line(work_tree, "rev-parse", "--is-shallow-repository") == "true"


def folders_of_refs(work_tree: str) -> list[str]:
    """Git's own folders: whenever a baseline moves, one of these or a folder under their `refs` changes."""
    try:
        listed = _line(work_tree, "rev-parse", "--git-dir", "--git-common-dir")
    except GitError:
        listed = ".git"
    return [os.path.join(work_tree, folder) for folder in dict.fromkeys(listed.splitlines())]


class CommitSource:
    """A commit's files. What lies outside the work tree has no history here, and is read from `outside`.

    Raises `GitError` when git cannot tell what the commit holds.
    """

    def __init__(self, work_tree: str, commit: str, outside: Source) -> None:
        self.work_tree = work_tree
        self.commit = commit
        self._outside = outside
        self._answers: dict[str, bytes | GitError] = {}
        self._submodules: dict[str, CommitSource | None] = {}

    def read(self, path: str) -> str:
        content = self.content(path)
        return decode(content, path) if isinstance(content, bytes) else self._outside.read(content)

    def content(self, path: str) -> bytes | str:
        """The file's bytes, or the path outside the work tree at which it or its links end."""
        tops, target = [os.path.join(top, "") for top in (self.work_tree, os.path.realpath(self.work_tree))], path
        for _link in range(_MOST_LINKS):
            top = next(filter(target.startswith, tops), None)
            if top is None:
                return target
            target = tops[0] + target.removeprefix(top)
            header, _, body = self._answer_for(target).partition(b"\n")
            if header.startswith(b"symlink "):  # It leaves the commit's tree.
                target = os.path.normpath(os.path.join(tops[0], os.fsdecode(body[:-1])))
            elif _BLOB.fullmatch(header):
                return body[:-1]
            elif submodule := self._submodule_of(target):
                return submodule.content(target)
            else:
                break
        raise MissingFile(f"cannot read {path}: no such file in commit {self.commit[:10]}")

    def entries(self, folder: str) -> list[str]:
        if not is_under(folder, self.work_tree):
            return self._outside.entries(folder)
        listed = run_git(self.work_tree, "ls-tree", "-z", self.commit, "--", f"{self._name(folder)}/")
        rows = (os.fsdecode(row).partition("\t") for row in listed.split(b"\0") if row)
        return sorted(name.rpartition("/")[2] + "/" * (" blob " not in about) for about, _, name in rows)

    def project_of(self, path: str) -> str:
        return self.work_tree

    def baseline(self, path: str) -> Baseline | None:
        return None

    def _answer_for(self, path: str) -> bytes:
        """A failure is remembered too, or the editor would run git at every key."""
        if path not in self._answers:
            try:
                self._answers[path] = self._ask_for(path)
            except GitError as error:
                self._answers[path] = error
        answer = self._answers[path]
        if isinstance(answer, GitError):
            raise GitError(str(answer))
        return answer

    def _ask_for(self, path: str) -> bytes:
        """Links are followed as the commit has them: a branch may have pointed one elsewhere."""
        name = self._name(path)
        if "\n" in name:
            raise InputError(f"cannot read {path!r} from git: its name holds a line break")
        request = os.fsencode(f"{self.commit}:{name}\n")
        answer = run_git(self.work_tree, "cat-file", "--batch", "--follow-symlinks", given=request)
        # Git says the same of a file that the commit never had, and of one whose content it has lost.
        is_missing = answer == request[:-1] + b" missing\n"
        if is_missing and run_git(self.work_tree, "ls-tree", self.commit, "--", name).split()[1:2] == [b"blob"]:
            raise GitError(f"the content of `{shown(name)}` in commit {self.commit[:10]} is missing from git")
        return answer

    def _submodule_of(self, path: str) -> "CommitSource | None":
        folder = work_tree_of(path)
        if folder is None or len(folder) <= len(self.work_tree):
            return None
        if folder not in self._submodules:
            commit = _line(self.work_tree, "rev-parse", "--verify", "--quiet", f"{self.commit}:{self._name(folder)}")
            self._submodules[folder] = CommitSource(folder, commit, self._outside) if commit else None
        return self._submodules[folder]

    def _name(self, path: str) -> str:
        return os.path.relpath(path, self.work_tree).replace(os.sep, "/")


def _line(work_tree: str, *arguments: str) -> str:
    """Empty when git's answer is no."""
    return os.fsdecode(run_git(work_tree, *arguments, may_say_no=True)).strip()
