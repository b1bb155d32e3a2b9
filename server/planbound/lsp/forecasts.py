"""Keeping an open plan's forecast up to date with its text and with the project's runs. Nothing waits for it."""

from __future__ import annotations

import asyncio
import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from planbound.analysis.snapshot import PlanSnapshot
from planbound.lsp.checks import Stopped, Task
from planbound.lsp.client import Client
from planbound.lsp.connection import Json

if TYPE_CHECKING:
    from planbound.analysis.forecast.overview import Overview
    from planbound.analysis.forecast.recorded_runs import Progress
    from planbound.hosts.discovery import RecentRun
    from planbound.lsp.forecast_work import ForecastResults, ForecastWork

T = TypeVar("T")
_LOG = logging.getLogger(__name__)
_THREAD = ThreadPoolExecutor(1, "forecasts")
_SECONDS_BEFORE_START = 0.2  # The first diagnostics, lenses and hints come before the readers are imported.
_SECONDS_BETWEEN_LOOKS = 3.0
_SECONDS_BETWEEN_REPORTS = 0.3


class PlanForecast:
    def __init__(self) -> None:
        self.snapshot: PlanSnapshot | None = None  # The newest version, errors and all.
        self.results: ForecastResults | None = None  # Of the last version without errors, or of an earlier one.
        self.work: ForecastWork | None = None
        self.files: list[RecentRun] | None = None  # None until they have been looked for.
        self.halted: str | None = None  # Why nothing is done until the user asks.
        self.task = Task()
        self.fraction = 0.0  # Of the task's present step.
        self.shown: tuple[int, ForecastResults, Overview] | None = None  # The last overview, with its id.
        self.undo: tuple[str, str] | None = None  # The plan's text after the last fix, and before it.
        self._read: list[RecentRun] | None = None
        self._side_tasks: set[Task] = set()
        self._loops: list[asyncio.Task[None]] = []
        self._wake, self._look, self._idle = asyncio.Event(), asyncio.Event(), asyncio.Event()

    @property
    def is_current(self) -> bool:
        return bool(self.results and self.snapshot and self.results.snapshot.plan is self.snapshot.plan)

    def follow(self, snapshot: PlanSnapshot, uri: str, client: Client) -> None:
        before, self.snapshot, self._uri, self._client = self.snapshot, snapshot, uri, client
        if not self._loops and os.path.isabs(snapshot.path):
            self._loops = [asyncio.ensure_future(each()) for each in (self._keep_looking, self._keep_current)]
        if before is None or (before.plan, before.approved) != (snapshot.plan, snapshot.approved):
            self._supersede()

    def stop(self) -> None:
        self.cancel()
        for loop in self._loops:
            loop.cancel()
        self._loops = []
        self.snapshot = self.files = self.undo = None
        self._forget()

    def cancel(self) -> None:
        for task in (self.task, *self._side_tasks):
            task.cancelled = True

    def refresh(self) -> None:
        """Read the runs and the disk again, as after a cancellation."""
        self.task.superseded = True
        self._forget()
        self._supersede()
        self._look.set()

    async def settled(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), seconds)

    async def beside(self, title: str, work: Callable[[ForecastWork, Progress], T]) -> T:
        """More work on the current results. Raises `Stopped` as soon as they are replaced."""
        task, own, results = Task("Forecast"), self.work, self.results

        def run() -> T:
            task.poll()
            if not (own and results and own.holds_runs_of(results)):
                raise Stopped
            return work(own, self._progress(task, title))

        self._side_tasks.add(task)
        try:
            return await self._client.with_progress(task, asyncio.get_running_loop().run_in_executor(_THREAD, run))
        finally:
            task.superseded = True
            self._side_tasks.discard(task)

    def _forget(self) -> None:
        self.results = self.work = self.halted = self.shown = self._read = None

    def _supersede(self) -> None:
        for task in self._side_tasks:
            task.superseded = True
        if self.files != []:
            self._idle.clear()
            self._wake.set()

    async def _keep_looking(self) -> None:
        await asyncio.sleep(_SECONDS_BEFORE_START)
        while snapshot := self.snapshot:
            began = time.monotonic()
            try:
                files = await asyncio.to_thread(_find_runs, snapshot)
            except Exception:
                _LOG.exception("cannot look for the recent runs of %s", snapshot.path)
                files = self.files or []
            if files != self.files:
                self.files = files
                self._idle.clear()
                self._wake.set()
                await self._idle.wait()
            # A run in progress is read again whenever it has grown, which must not keep a core busy.
            pause = max(_SECONDS_BETWEEN_LOOKS, min(60, 10 * (time.monotonic() - began)))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._look.wait(), pause)
            self._look.clear()

    async def _keep_current(self) -> None:
        while await self._wake.wait():
            self._wake.clear()
            if self.files is None or self.snapshot is None:
                continue
            had_runs = bool(self.results or self.halted)
            if not self.files:
                self._forget()
            elif not self.halted:
                await self._catch_up(self.snapshot, self.files)
            if not self._wake.is_set():
                self._idle.set()
            if self.files or had_runs:
                self._announce()

    async def _catch_up(self, snapshot: PlanSnapshot, files: list[RecentRun]) -> None:
        """An edit does not stop it: the next version starts from its results, so little is done in vain."""
        from planbound.lsp.forecast_work import ForecastWork  # The look for runs has imported it.

        task = self.task = Task("Forecast")
        own, earlier, must_read = self.work or ForecastWork(), self.results, files != self._read
        valid = snapshot if not snapshot.has_errors else earlier.snapshot if earlier and must_read else None
        self.work = own

        def work() -> ForecastResults | None:
            if must_read:
                own.read(snapshot.plan.project, files, self._progress(task, "Reading run"))
            return own.results_for(valid, earlier, self._progress(task, "Replaying run")) if valid else earlier

        running = asyncio.get_running_loop().run_in_executor(_THREAD, work)
        try:
            # Only the first reading gets a progress bar, or one would come and go for as long as an agent works.
            results = await (running if earlier else self._watched(task, running))
        except Stopped:
            self.halted = None if task.superseded else "Cancelled"
        except Exception:
            _LOG.exception("cannot forecast %s", snapshot.path)
            self.halted, self.results = "Planbound failed; see its log", None
        else:
            if not task.superseded:
                self.results, self._read = results, files

    async def _watched(self, task: Task, running: asyncio.Future[T]) -> T:
        watched = asyncio.ensure_future(self._client.with_progress(task, running))
        self._announce()
        while (await asyncio.wait([watched], timeout=_SECONDS_BETWEEN_REPORTS))[1]:
            self._client.forecast_changed({"uri": self._uri})
        return watched.result()

    def _progress(self, task: Task, step: str) -> Progress:
        def report(done: int, total: int) -> None:
            task.doing, self.fraction = f"{step} {done + 1:,} of {total:,}", done / total
            task.poll()

        return report

    def _announce(self) -> None:
        params: Json = {"uri": self._uri}
        if self.results and self.is_current:
            params |= {"asked": self.results.replay.asked, "denied": self.results.replay.denied}
        self._client.forecast_changed(params)
        self._client.refresh_annotations()


def _find_runs(snapshot: PlanSnapshot) -> list[RecentRun]:
    from planbound.lsp.forecast_work import find_runs

    return find_runs(snapshot)
