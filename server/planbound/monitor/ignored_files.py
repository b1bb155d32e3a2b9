"""The files under a folder that ripgrep is sure to pass over because git ignores them."""

import os
from functools import cached_property

from planbound.base import limits

# No hook of the repository runs, and git's own settings ignore nothing that ripgrep would search.
_SETTINGS = ("core.fsmonitor=false", "core.ignoreCase=false", f"core.excludesFile={os.devnull}")
_LISTING = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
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
        import shutil
        import subprocess  # Both are slow to import, and most searches meet no restricted file.

        git = shutil.which("git")
        if git is None or not os.path.isabs(git):
            return frozenset()
        command = [git, *(word for setting in _SETTINGS for word in ("-c", setting)), "-C", self._top, *_LISTING]
        try:
            listing = subprocess.run(command, capture_output=True, check=True, timeout=limits.HOOK_SECONDS / 6).stdout
        except (OSError, subprocess.SubprocessError):
            return frozenset()
        paths = {os.path.normpath(os.path.join(self._top, os.fsdecode(name))) for name in listing.split(b"\0") if name}
        # A folder that is named outright is searched, ignored or not.
        return frozenset(path for path in paths if path.startswith(os.path.join(self._top, "")))


def _takes_back(ignore_file: str) -> bool:
    """Whether a file that outranks `.gitignore` may have a `!` line."""
    if not os.path.isfile(ignore_file):
        return False
    with open(ignore_file, "rb") as file:
        return b"!" in file.read()
