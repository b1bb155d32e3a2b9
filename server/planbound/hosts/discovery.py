"""Finding recorded files: a project's runs on this machine, and the files that belong to one run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from planbound.base import limits
from planbound.base.masking import mask_credentials
from planbound.base.text import printable, shorten
from planbound.hosts import claude_code, codex, copilot
from planbound.hosts.claude_code import files as claude_code_files
from planbound.hosts.codex import files as codex_files
from planbound.hosts.copilot import files as copilot_files
from planbound.hosts.projects import top_of
from planbound.hosts.recorded_files import Companions, RecordedFiles
from planbound.plans.disk import work_tree_of
from planbound.plans.work_trees import work_trees_beside
from planbound.runs.compressed import can_open
from planbound.runs.records import first_records
from planbound.runs.run import Run

_FILES: dict[str, RecordedFiles] = {
    claude_code.HOST.name: claude_code_files,
    codex.HOST.name: codex_files,
    copilot.HOST.name: copilot_files,
}
_HEAD_RECORDS = 40
_RECORDS_TO_TELL_WHOSE = 16


class RecentRun(NamedTuple):
    path: str
    format: str
    modified: float  # Seconds since the epoch.
    title: str  # The session's title or first prompt, on one line; may be empty.


def recent_runs(project: str, limit: int = 50) -> list[RecentRun]:
    """The runs that started in `project`, below it or in another of its work trees, newest first.

    Sub-agents come with their parents. A repository that is nested in the project is another project.
    """
    tops = {os.path.abspath(project), os.path.realpath(project), *work_trees_beside(project)}
    starts = tuple(map(_comparable, tops))
    in_git = work_tree_of(os.path.abspath(project)) is not None

    def is_inside(folder: str) -> bool:
        if not (os.path.isabs(folder) and _comparable(folder).startswith(starts)):
            return False
        top = top_of(folder) if in_git else None
        return top is None or any(start.startswith(_comparable(top)) for start in starts)

    found: list[RecentRun] = []
    for modified, path, name in sorted(_candidates(), reverse=True):
        if len(found) >= limit:
            break
        read_head = _FILES[name].head_of
        # Most files are other projects', and say so at once.
        first = read_head(first_records(path, 1))
        if first is None or (first.folder and not is_inside(first.folder)):
            continue
        head = read_head(first_records(path, _HEAD_RECORDS))
        if head and is_inside(head.folder):
            title = mask_credentials(" ".join(head.title[:1000].split()))
            found.append(RecentRun(path, name, modified, printable(shorten(title, 80))))
    return found


def recordings_that_cannot_be_opened() -> list[str]:
    """Compressed files, when nothing here can open them. Any of them may be the project's."""
    return sorted(path for files in _FILES.values() for path in files.recordings() if not can_open(path))


def recordings_with_too_long_a_head() -> list[str]:
    """Files that do not say where they ran in as much as is read of each. Any of them may be the project's."""
    found = []
    for _, path, name in _candidates():
        with suppress(OSError):
            if os.path.getsize(path) > limits.TRACE_HEAD_BYTES and can_open(path):
                head = _FILES[name].head_of(first_records(path, _HEAD_RECORDS))
                found += [path] if head and not head.folder else []
    return sorted(found)


def companions_of(path: str, runs: Sequence[Run] = ()) -> Companions:
    head = first_records(path, _RECORDS_TO_TELL_WHOSE) if os.path.isfile(path) else []
    found = [files.companions(path, head, runs) for files in _FILES.values()]
    return Companions([file for each in found for file in each.files], [at for each in found for at in each.folders])


def looks_like_a_part(path: str) -> bool:
    return any(files.looks_like_a_part(path) for files in _FILES.values())


def parts_among(path: str, read: Sequence[str]) -> set[str]:
    """The files that need no check of their own, once the run in `path` has been read from the files `read`."""
    others = [os.path.normpath(file) for file in read if file != path]
    return {part for files in _FILES.values() for part in files.parts_among(path, others)}


def _candidates() -> Iterator[tuple[float, str, str]]:
    for name, files in _FILES.items():
        for path in files.recordings():
            with suppress(OSError):  # Removed since it was listed.
                if os.path.isfile(path):
                    yield os.path.getmtime(path), path, name


def _comparable(folder: str) -> str:
    return os.path.join(os.path.normcase(os.path.normpath(folder)), "")
