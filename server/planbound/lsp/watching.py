"""Noticing changes on disk by looking. Traces and git's refs often lie outside what an editor would watch."""

import asyncio
import logging
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress

from planbound.analysis.snapshot import PlanSnapshot
from planbound.lsp.checks import trace_files
from planbound.lsp.session import Session
from planbound.lsp.tracked_file import TrackedFile
from planbound.plans.disk import stamp_of, work_tree_of
from planbound.plans.source import Baseline

_LOG = logging.getLogger(__name__)
_SECONDS = 0.5
_RETRY_SECONDS = 5.0
Stamps = dict[str, object]


class Poller(ABC):
    """Looks twice a second, or at once when it is woken."""

    def __init__(self) -> None:
        self._wake = asyncio.Event()
        self.worked = 0.0  # The seconds of the last look that went on what had changed, and not on looking.

    @abstractmethod
    async def look(self) -> None: ...

    def wake(self) -> None:
        self._wake.set()

    async def run(self) -> None:
        pause = _SECONDS
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), pause)
            self._wake.clear()
            began, self.worked = time.monotonic(), 0.0
            try:
                await self.look()
            except Exception:
                _LOG.exception("cannot look for changes on disk")
            # A glob over a huge tree must not keep a core busy.
            pause = max(_SECONDS, 10 * (time.monotonic() - began - self.worked))


class Watcher(Poller):
    """Of the open files, and of git."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._plans: Stamps = {}
        self._refs: dict[str, Stamps] = {}
        self._git_folders: dict[str, list[str]] = {}

    async def look(self) -> None:
        session, base = self._session, self._session.source.base
        files = list(session.files.values())
        paths = [file.path for file in files]
        plans = paths + session.analyzer.resolver.files_behind(paths)
        folders = {os.path.dirname(file.path) for file in (*files, *session.closed.values())}
        plan_stamps, traces, baselines = await asyncio.to_thread(self._gather, files, plans, folders, base)
        for buffer in (file.buffer for file in files if file.buffer and file.path in plan_stamps):
            on_disk = plan_stamps[buffer.path] is not None
            buffer.gone = not on_disk and (buffer.gone or buffer.was_on_disk)
            buffer.was_on_disk = on_disk
        # A check under way is left to finish, or a trace that keeps growing would never be shown.
        stale = {file for file in traces if traces[file] != file.trace_stamps and not file.checks.running}
        for file in stale:
            file.trace_stamps = traces[file]
        if base == session.source.base:
            session.source.baselines.update(baselines)
        if stale or baselines or plan_stamps != self._plans:
            self._plans = plan_stamps
            session.refresh(lambda file: file in stale and not file.checks.task.cancelled)

    def _gather(
        self, files: list[TrackedFile], plans: list[str], folders: set[str], base: str | None
    ) -> tuple[Stamps, dict[TrackedFile, Stamps], dict[str, Baseline | None]]:
        traces = {file: stamps_of_traces(self._session, file) for file in files}
        trees = set(filter(None, map(work_tree_of, folders)))
        return _stamps(plans) | dict.fromkeys(trees), traces, dict(self._moved_baselines(trees, base))

    def _moved_baselines(self, trees: set[str], base: str | None) -> Iterable[tuple[str, Baseline | None]]:
        for tree in trees:
            from planbound.plans.git import find_baseline, folders_of_refs

            folders = self._git_folders[tree] = self._git_folders.get(tree) or folders_of_refs(tree)
            tops = [os.path.join(folder, name) for folder in folders for name in ("refs", "reftable")]
            names = [
                os.path.join(folder, name)
                for folder in folders
                for name in ("HEAD", "packed-refs", "config", "shallow")
            ]
            stamps = _stamps([*names, *(below for top in tops for below, _, _ in os.walk(top))])
            source = self._session.source
            if (known := source.baselines.get(tree)) and known.problem:
                # The cure may lie anywhere, such as in the user's own git settings.
                stamps["retry"] = time.monotonic() // _RETRY_SECONDS
            if stamps != self._refs.get(tree):
                self._refs[tree] = stamps
                baseline = find_baseline(tree, base, source)
                if _identity(baseline) != _identity(source.baselines.get(tree)):
                    yield tree, baseline


def stamps_of_traces(session: Session, file: TrackedFile) -> Stamps:
    """Of the files that a plan's `trace` lines name, and of their sub-agents' files."""
    snapshot = file.snapshot
    if not isinstance(snapshot, PlanSnapshot) or not snapshot.plan.scenarios:
        return {}
    paths = (each for path in trace_files(snapshot.plan) for each in session.worker.store.files_behind(path))
    return {path: session.source.stamp(path) for path in paths}


def _identity(baseline: Baseline | None) -> object:
    return baseline and (baseline.label, baseline.problem, getattr(baseline.source, "commit", None))


def _stamps(paths: Iterable[str]) -> Stamps:
    return {path: stamp_of(path) for path in paths}
