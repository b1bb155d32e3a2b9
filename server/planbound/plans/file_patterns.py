"""The files that match a pattern. `glob` passes over what it cannot read in silence, and follows a loop for ever."""

import os
import re
import stat
from collections import deque
from collections.abc import Iterator
from fnmatch import fnmatch

from planbound.base.errors import InputError

_WILDCARD = re.compile(r"[*?[]")
_SEPARATOR = re.compile(f"[/{re.escape(os.sep)}]+")


def matching_files(start: str, pattern: str) -> Iterator[str]:
    """Raises `InputError` for a folder that cannot be read or a link to nothing, if a match could be there."""
    parts = _SEPARATOR.split(pattern)
    parts += ["*"] * (parts[-1] == "**")
    seen: set[tuple[int, int, int]] = set()
    due = deque([(start, 0)])
    while due:
        path, index = due.popleft()
        status = _status_of(path)
        if status and index == len(parts) and stat.S_ISREG(status.st_mode):
            yield os.path.normpath(path)
        if not status or index == len(parts) or not stat.S_ISDIR(status.st_mode):
            continue
        if (status.st_dev, status.st_ino, index) in seen:
            continue
        seen.add((status.st_dev, status.st_ino, index))
        part = parts[index]
        if not _WILDCARD.search(part):
            due.appendleft((os.path.join(path, part), index + 1))
            continue
        for entry in _matching_entries(path, part):
            step = entry.path, index + (part != "**")
            # Links wait, so that a folder that is reached twice goes by its own name.
            if entry.is_symlink():
                due.append(step)
            elif part != "**" or entry.is_dir():
                due.appendleft(step)
        if part == "**":
            due.appendleft((path, index + 1))


def _matching_entries(folder: str, part: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            visible = (entry for entry in entries if part.startswith(".") or not entry.name.startswith("."))
            return sorted((entry for entry in visible if fnmatch(entry.name, part)), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"cannot read the folder {os.path.normpath(folder)}: {str(error.strerror).lower()}") from None


def _status_of(path: str) -> os.stat_result | None:
    """None when nothing is there."""
    try:
        return os.stat(path)
    except (OSError, ValueError) as error:
        is_absent = isinstance(error, FileNotFoundError | NotADirectoryError)
        if is_absent and not os.path.islink(path):
            return None
        cause = "it is a link to nothing" if is_absent else str(getattr(error, "strerror", error)).lower()
        raise InputError(f"cannot read {os.path.normpath(path)}: {cause}") from None
