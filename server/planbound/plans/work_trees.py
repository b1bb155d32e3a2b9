"""The work trees of a git repository, read from git's own files, since the hook cannot afford to start git."""

import os

from planbound.base import limits


def work_trees_beside(top: str) -> list[str]:
    """The other work trees of the repository that has one at `top`."""
    common = repository_of(top)
    if common is None:
        return []
    tops = [os.path.dirname(common)] if os.path.basename(common) == ".git" else []
    listed = os.path.join(common, "worktrees")
    for name in names_in(listed):
        if marker := _path_in(os.path.join(listed, name, "gitdir")):
            tops.append(os.path.dirname(marker))
    # Each must point back, or a stale entry would make whatever is there now a part of the project.
    return [other for other in tops if other != os.path.realpath(top) and repository_of(other) == common]


def main_checkout_of(top: str) -> str:
    """`top` itself, unless it is a linked work tree of a repository that has a main one."""
    main, name = os.path.split(repository_of(top) or "")
    return main if name == ".git" and os.path.isfile(os.path.join(top, ".git")) else top


def repository_of(top: str) -> str | None:
    """The folder of git's that all work trees of a repository share."""
    marker = os.path.join(top, ".git")
    own = os.path.realpath(marker) if os.path.isdir(marker) else _path_in(marker, "gitdir: ")
    return own and (_path_in(os.path.join(own, "commondir")) or own)


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def _path_in(file: str, prefix: str = "") -> str | None:
    """The path that one of git's one-line files holds."""
    try:
        if not os.path.isfile(file):  # Opening a pipe could block for ever.
            return None
        with open(file, "rb") as opened:
            text = os.fsdecode(opened.read(limits.PATH_CHARACTERS)).rstrip("\r\n")
        if not text or not text.startswith(prefix):
            return None
        return os.path.realpath(os.path.join(os.path.dirname(file), text.removeprefix(prefix)))
    except (OSError, ValueError):
        return None
