"""The runs that a forecast is made from. One that cannot be read is named, and does not stop the others."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.checks.judging import Recording
from planbound.checks.store import TraceStore
from planbound.hosts.discovery import RecentRun, looks_like_a_part, parts_among
from planbound.plans.disk import stamp_of
from planbound.runs.run import Run

Progress = Callable[[int, int], None]  # Is told how many of how many are done, and may raise to cancel.


class RecordedRun(NamedTuple):
    run: Run
    number: int  # Among the runs of its file, from 0.
    title: str
    modified: float


class UnreadableRun(NamedTuple):
    path: str
    reason: str


class RecordedRuns(NamedTuple):
    runs: list[RecordedRun]  # Oldest first.
    unreadable: list[UnreadableRun]


def named_run(path: str) -> RecentRun:
    path = os.path.abspath(path)
    return RecentRun(path, "", os.path.getmtime(path) if stamp_of(path) else 0, "")


def read_recorded_runs(
    project: str, files: Sequence[RecentRun], store: TraceStore, progress: Progress | None = None
) -> RecordedRuns:
    """`files` are oldest first. A sub-agent's file counts with its parent's, if that is among them."""
    found: dict[str, list[RecordedRun]] = {}
    unreadable: dict[str, UnreadableRun] = {}
    parts: set[str] = set()
    for done, file in enumerate(sorted(files, key=lambda each: looks_like_a_part(each.path))):

        def advance(_: int = 0, done: int = done) -> None:
            if progress:
                progress(done, len(files))

        advance()
        if file.path in parts:
            continue
        try:
            loaded = store.load_for(project, file.path, progress=advance)
            if not isinstance(loaded, Recording):
                raise InputError(f"{file.path} is an effect file, and no recorded run")
        except InputError as error:
            unreadable[file.path] = UnreadableRun(file.path, shown(error, 600))
            continue
        found[file.path] = [
            RecordedRun(run, number, file.title or shown(run.name, 80), file.modified)
            for number, run in enumerate(loaded.runs)
        ]
        parts.update(part for run in loaded.runs for part in parts_among(file.path, run.files))
    paths = [path for path in dict.fromkeys(file.path for file in files) if path not in parts]
    return RecordedRuns(
        [run for path in paths for run in found.get(path, ())], [unreadable[at] for at in paths if at in unreadable]
    )
