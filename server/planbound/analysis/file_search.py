"""Finding the plans and effect files under a folder, for the command line and for the editor's workspace."""

import os
from contextlib import suppress
from typing import NamedTuple

from planbound.hosts.registry import SETTINGS_FOLDERS
from planbound.plans.disk import work_tree_of
from planbound.plans.foreign_files import is_foreign_file
from planbound.plans.git_runner import GitError, ignored_under

_ENDINGS = (".plan", ".effects")
_INSTALLED = ("node_modules", "__pycache__", "site-packages")
_HIDDEN_BUT_SEARCHED = (*SETTINGS_FOLDERS, ".github", ".planbound")


class FoundFiles(NamedTuple):
    files: list[str]  # Absolute, in order.
    problems: list[str]  # A message for each folder that could not be read.
    ignored: list[str]  # Those that git ignores one by one. A folder that it ignores is not looked into.


def find_plan_files(folder: str, most_entries: int | None = None) -> FoundFiles:
    """Leaves out what git ignores, other tools' files, installed packages, most hidden folders and links to folders."""
    top, found, ignored = os.path.abspath(folder), FoundFiles([], [], []), set[str]()

    def report(error: OSError) -> None:
        found.problems.append(f"cannot read the folder {error.filename}: {str(error.strerror).lower()}")

    entries = 0
    for here, folders, names in os.walk(top, onerror=report):
        entries += len(folders) + len(names)
        if most_entries is not None and entries > most_entries:
            found.problems.append(f"{top} holds more than the limit of {most_entries:,} files and folders")
            break
        if ".git" in folders or ".git" in names or (here == top and work_tree_of(top)):
            with suppress(GitError):  # Then too much is found, and nothing is missed.
                listed = ignored_under(here)
                # Git also lists a folder in which it happens to ignore each file, along with those files.
                ignored |= listed.difference(map(os.path.dirname, listed))
        folders[:] = sorted(name for name in folders if _is_searched(name) and os.path.join(here, name) not in ignored)
        for path in (os.path.join(here, name) for name in sorted(names) if has_our_ending(name)):
            if not is_foreign_file(path):
                (found.ignored if path in ignored else found.files).append(path)
    return found


def has_our_ending(path: str) -> bool:
    name = os.path.basename(path)
    return name.lower().endswith(_ENDINGS) and not name.startswith((".#", "._"))  # Emacs's locks, macOS's forks


def _is_searched(name: str) -> bool:
    return name not in _INSTALLED and (not name.startswith(".") or name in _HIDDEN_BUT_SEARCHED)
