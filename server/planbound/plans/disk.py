"""Files as they are on disk."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.plans.file_patterns import matching_files
from planbound.plans.source import Baseline, MissingFile, is_url, locate


class DiskSource:
    def __init__(self, base: str | None = None) -> None:
        """`base` names the baseline's git ref."""
        self.base = base
        self.baselines: dict[str, Baseline | None] = {}

    def read(self, path: str) -> str:
        return decode(read_bytes(path), path)

    def entries(self, folder: str) -> list[str]:
        try:
            with os.scandir(folder) as found:
                return sorted(entry.name + "/" * entry.is_dir() for entry in islice(found, limits.FILES_PER_GLOB))
        except (OSError, ValueError):
            return []

    def project_of(self, path: str) -> str:
        return work_tree_of(path) or os.path.dirname(path)

    def baseline(self, path: str) -> Baseline | None:
        from planbound.plans.git import find_baseline  # Imports subprocess, which the hook cannot afford.

        work_tree = work_tree_of(path)
        if work_tree is None:
            return None
        if work_tree not in self.baselines:
            self.baselines[work_tree] = find_baseline(work_tree, self.base, self)
        return self.baselines[work_tree]


def read_bytes(path: str) -> bytes:
    try:
        # Opening a pipe or a device could block for ever.
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise InputError(f"cannot read {path}: it is not a regular file")
        with open(path, "rb") as file:
            return file.read(limits.PLAN_FILE_BYTES + 1)
    except FileNotFoundError:
        raise MissingFile(f"cannot read {path}: no such file") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {str(getattr(error, 'strerror', error)).lower()}") from None


def decode(data: bytes, path: str) -> str:
    if len(data) > limits.PLAN_FILE_BYTES:
        raise InputError(f"cannot read {path}: it is larger than the limit of {limits.PLAN_FILE_BYTES >> 20} MiB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"cannot read {path}: line {line} is not UTF-8; save the file with that encoding") from None


def stamp_of(path: str) -> tuple[int, ...] | None:
    """Differs whenever the file does; None when there is none."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def work_tree_of(path: str) -> str | None:
    """An agent's sandbox leaves an empty `.git` in each folder that it may write, which must not hide the real one."""
    folder, nearest = path, None
    while os.path.isabs(folder):
        marker = os.path.join(folder, ".git")
        if os.path.lexists(marker):
            if not os.path.isdir(marker) or os.path.lexists(os.path.join(marker, "HEAD")):
                return folder
            if not os.stat(folder).st_mode & stat.S_ISVTX:  # The shared temporary folder is nobody's project.
                nearest = nearest or folder
        if (parent := os.path.dirname(folder)) == folder:
            break
        folder = parent
    return nearest


def expand(pattern: str, holder: str) -> list[str]:
    """The files that a `trace` line of the plan `holder` names, in order. Raises `InputError`."""
    if is_url(pattern):
        return []
    whole = locate(pattern, holder)
    if os.path.isfile(whole):
        return [whole]
    # Only what the line itself spells is a pattern: the plan's folder may have brackets in its name.
    anchor = "~/" if pattern.startswith("~/") else os.path.splitdrive(pattern)[0] + "/" * os.path.isabs(pattern)
    files = set()
    start, below = locate(anchor or ".", holder), pattern.removeprefix(anchor)
    # Agents compress their old recordings, and those must not drop out of a pattern unnoticed.
    packed = matching_files(start, below + ".zst") if below.endswith(".jsonl") else ()
    for path in chain(matching_files(start, below), packed):
        if path.removesuffix(".zst") not in files:
            files.add(path)
        if len(files) > limits.FILES_PER_GLOB:
            raise InputError(f"`{pattern}` matches more than the limit of {limits.FILES_PER_GLOB:,} files")
    return sorted(files)


@contextmanager
def draft_beside(path: str, data: bytes) -> Iterator[str]:
    """A file with this data safely on disk, ready to take the place of `path`. If it does not, it is removed."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix=".planbound-", dir=os.path.dirname(path)) as folder:
        draft = os.path.join(folder, "draft")
        with open(draft, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
