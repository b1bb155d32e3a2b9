"""Checking traces off the edit path: one worker, and for each plan only its newest version."""

from __future__ import annotations

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.errors import InputError
from planbound.plans.disk import expand
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.source import Source

if TYPE_CHECKING:
    from planbound.analysis.usage import Checked
    from planbound.checks.store import TraceStore

T = TypeVar("T")
_LOG = logging.getLogger(__name__)


class Stopped(Exception):
    """Raised inside long work that nobody wants any more."""


class Task:
    """One piece of work for the worker, which polls it: cancelling a future does not stop a thread."""

    def __init__(self, title: str = "Checking traces") -> None:
        self.title = title
        self.cancelled = False
        self.superseded = False
        self.doing = ""

    def poll(self) -> None:
        if self.cancelled or self.superseded:
            raise Stopped

    def reading(self, path: str, size: int) -> None:
        self.doing = f"{os.path.basename(path)}: {size // 1_000_000:,} MB"
        # What is being read will serve the next version too, so typing does not start it over.
        if self.cancelled:
            raise Stopped


class Worker:
    """A thread of its own, so that the one that reads stdin never waits for it."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._pool = ThreadPoolExecutor(1, "traces")
        self._store: TraceStore | None = None

    @property
    def store(self) -> TraceStore:
        if self._store is None:
            from planbound.checks.store import TraceStore  # The first diagnostics do not wait for the readers.

            self._store = TraceStore(self._source.read)
        return self._store

    async def run(self, task: Task, work: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, work)
        except asyncio.CancelledError:
            task.cancelled = True
            raise

    def keep_only(self, paths: list[str]) -> None:
        if self._store is not None:
            self._pool.submit(self._store.keep_only, paths)

    def check(self, snapshot: PlanSnapshot, task: Task) -> Checked:
        from planbound.analysis.rules import wider_than_used
        from planbound.analysis.usage import Checked
        from planbound.checks.suite import check_plan

        task.poll()
        report = check_plan(snapshot.plan.plan, self.store, cancelled=task.poll, progress=task.reading)
        checked = Checked(snapshot.plan, report, snapshot.checked)
        # Inference is slow, and remembered by the results: it is done here, once, and not while the user types.
        list(wider_than_used.check(PlanSnapshot(snapshot.resolver, snapshot.plan, None, checked)))
        return checked


class TraceChecks:
    """The results of one plan, and the check that will replace them."""

    def __init__(self) -> None:
        self.checked: Checked | None = None
        self.plan: ResolvedPlan | None = None  # The version last asked for.
        self.task = Task()
        self.running: asyncio.Task[None] | None = None
        self.unchecked = "Checking..."
        self.asked_for = False  # The user clicked, so size is no reason to hold back.

    def start(
        self,
        worker: Worker,
        snapshot: PlanSnapshot,
        most_bytes: int,
        done: Callable[[], None],
        watched: Callable[[Task, asyncio.Future[Checked | None]], Awaitable[Checked | None]],
    ) -> None:
        self.task.superseded = True
        task = self.task = Task()
        self.plan = snapshot.plan

        def work() -> Checked | None:
            task.poll()
            size = 0 if self.asked_for else _size_of_traces(snapshot.plan)
            if size > most_bytes:
                self.unchecked = f"Check this trace ({size // 1_000_000:,} MB in all)"
                return None
            return worker.check(snapshot, task)

        async def follow() -> None:
            try:
                checked = await watched(task, asyncio.ensure_future(worker.run(task, work)))
            except Stopped:
                checked, self.unchecked = None, "Cancelled: check again" if task.cancelled else self.unchecked
            except Exception:
                _LOG.exception("cannot check the traces of %s", snapshot.path)
                checked, self.unchecked = None, "Not checked: Planbound failed; see its log"
            if not task.superseded:
                self.checked, self.running = checked, None
                done()

        self.running = asyncio.ensure_future(follow())

    def pause(self) -> None:
        """While the plan has errors. The last results are kept, for the lines that have not changed."""
        self.task.superseded = True
        self.plan = self.running = None

    def stop(self) -> None:
        self.pause()
        self.checked = None

    async def settled(self, seconds: float) -> None:
        """Wait, for so long at most, until the results are those of the newest version."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.running and not self.running.done():
                    await asyncio.wait([self.running])


def trace_files(plan: ResolvedPlan) -> list[str]:
    files = []
    for _, said in plan.scenarios:
        with suppress(InputError):
            files += expand(said.pattern, plan.path)
    return files


def _size_of_traces(plan: ResolvedPlan) -> int:
    size = 0
    for path in set(trace_files(plan)):
        with suppress(OSError):
            size += os.path.getsize(path)
    return size
