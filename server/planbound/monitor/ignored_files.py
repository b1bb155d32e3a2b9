"""The files under a folder that ripgrep is sure to pass over because git ignores them."""

import os
from functools import cached_property

from planbound.base import limits

# Git's own settings must ignore nothing that ripgrep would search.
_SETTINGS = ("core.ignoreCase=false", f"core.excludesFile={os.devnull}")
_OVERRIDING = (".ignore", ".rgignore")


class IgnoredFiles:
    """Whatever is in doubt is not among them. git is asked at most once, and only when a path is looked up."""

    def __init__(self, top: str) -> None:
        self._top = os.path.normpath(top)

    def __contains__(self, path: object) -> bool:
        if not isinstance(path, str) or os.environ.get("RIPGREP_CONFIG_PATH"):
            return False
        line = [os.path.normpath(path)]
        while (above := os.path.dirname(line[-1])) != line[-1]:
            line.append(above)
        if any(_takes_back(os.path.join(folder, name)) for folder in line[1:] for name in _OVERRIDING):
            return False
        return not self._listed.isdisjoint(line)

    @cached_property
    def _listed(self) -> frozenset[str]:
        from planbound.plans.git_runner import GitError, ignored_under  # Most searches meet no restricted file.

        try:
            return ignored_under(self._top, settings=_SETTINGS, seconds=limits.HOOK_SECONDS / 6)
        except GitError:
            return frozenset()


def _takes_back(ignore_file: str) -> bool:
    """Whether a file that outranks `.gitignore` may have a `!` line."""
    if not os.path.isfile(ignore_file):
        return False
    with open(ignore_file, "rb") as file:
        return b"!" in file.read()
