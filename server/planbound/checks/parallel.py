"""Checking many files in several processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from planbound.base.errors import PlanboundError
from planbound.checks.report import RunReport
from planbound.checks.store import TraceStore
from planbound.checks.suite import Job, Result, run_job
from planbound.plans.plan import Plan

_Reduce = Callable[[RunReport], None]
_worker: list[tuple[Plan, _Reduce]] = []


def run_in_processes(plan: Plan, reduce: _Reduce, processes: int, jobs: list[Job]) -> Iterator[Result]:
    """Results in the order of `jobs`. `reduce` strips from each report what need not be sent back."""
    # The largest go first, so that no process is left alone with one at the end.
    order = sorted(range(len(jobs)), key=lambda index: -_size(jobs[index].path))
    pool = ProcessPoolExecutor(min(processes, len(jobs)), initializer=_start, initargs=(plan, reduce))
    try:
        futures = {index: pool.submit(_work, jobs[index]) for index in order}
        for index in range(len(jobs)):
            yield futures.pop(index).result()
    except BrokenExecutor:
        raise PlanboundError("a checking process was killed, perhaps for lack of memory; try `--jobs 1`") from None
    except KeyboardInterrupt:
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except (OSError, ValueError):
        return 0


def _start(plan: Plan, reduce: _Reduce) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback.
    _worker.append((plan, reduce))
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed, as by `timeout`, cannot tell its workers, and they would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(job: Job) -> Result:
    plan, reduce = _worker[0]
    result = run_job(plan, TraceStore(remembers=False), job)
    for report in () if isinstance(result, str) else result:
        reduce(report)
    return result
