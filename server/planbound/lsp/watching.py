"""Noticing changes on disk by looking. Traces and git's refs often lie outside what an editor would watch."""

import asyncio
import logging
import os
import time
from collections.abc import Iterable
from contextlib import suppress

from planbound.analysis.snapshot import PlanSnapshot
from planbound.lsp.checks import trace_files
from planbound.lsp.session import OpenFile, Session
from planbound.plans.disk import stamp_of, work_tree_of
from planbound.plans.source import Baseline

_LOG = logging.getLogger(__name__)
_SECONDS = 0.5
_Stamps = dict[str, tuple[int, ...] | None]


class Watcher:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._wake = asyncio.Event()
        self._plans: _Stamps = {}
        self._traces: dict[OpenFile, _Stamps] = {}
        self._refs: dict[str, _Stamps] = {}
        self._git_folders: dict[str, list[str]] = {}

    def wake(self) -> None:
        self._wake.set()

    async def run(self) -> None:
        pause = _SECONDS
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), pause)
            self._wake.clear()
            began = time.monotonic()
            try:
                await self._look()
            except Exception:
                _LOG.exception("cannot look for changes on disk")
            # A glob over a huge tree must not keep a core busy.
            pause = max(_SECONDS, 10 * (time.monotonic() - began))

    async def _look(self) -> None:
        session, base = self._session, self._session.source.base
        files = list(session.files.values())
        plans = [file.buffer.path for file in files] + session.analyzer.resolver.files_behind(
            file.buffer.path for file in files
        )
        plan_stamps, traces, baselines = await asyncio.to_thread(self._gather, files, plans, base)
        for buffer in (file.buffer for file in files):
            on_disk = plan_stamps[buffer.path] is not None
            buffer.gone = not on_disk and (buffer.gone or buffer.was_on_disk)
            buffer.was_on_disk = on_disk
        # A check under way is left to finish, or a trace that keeps growing would never be shown.
        stale = {file for file in traces if traces[file] != self._traces.get(file) and not file.checks.running}
        self._traces = {file: traces[file] if file in stale else self._traces.get(file, {}) for file in traces}
        if base == session.source.base:
            session.source.baselines.update(baselines)
        if stale or baselines or plan_stamps != self._plans:
            self._plans = plan_stamps
            session.refresh(lambda file: file in stale and not file.checks.task.cancelled)

    def _gather(
        self, files: list[OpenFile], plans: list[str], base: str | None
    ) -> tuple[_Stamps, dict[OpenFile, _Stamps], dict[str, Baseline | None]]:
        traces = {}
        for file in files:
            if isinstance(file.snapshot, PlanSnapshot) and file.snapshot.plan.scenarios:
                store = self._session.worker.store
                paths = trace_files(file.snapshot.plan)
                traces[file] = _stamps(each for path in paths for each in store.files_behind(path))
        trees = {tree for file in files if (tree := work_tree_of(file.buffer.path))}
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
            if stamps != self._refs.get(tree):
                self._refs[tree] = stamps
                source = self._session.source
                baseline = find_baseline(tree, base, source)
                if _identity(baseline) != _identity(source.baselines.get(tree)):
                    yield tree, baseline


def _identity(baseline: Baseline | None) -> object:
    return baseline and (baseline.label, baseline.problem, getattr(baseline.source, "commit", None))


def _stamps(paths: Iterable[str]) -> _Stamps:
    return {path: stamp_of(path) for path in paths}
