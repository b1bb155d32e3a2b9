"""What ten times the input costs, along every axis on which a plan, a set of runs or a log can grow."""

import gc
import multiprocessing
import os
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from benchmarks.axes import AXES, Axis
from benchmarks.measuring import Row, against, in_turns
from planbound.cli.main import main


def measure(folder: Path) -> Iterator[Row]:
    for number, axis in enumerate(AXES):
        yield _row(axis, folder / str(number))


def _row(axis: Axis, folder: Path) -> Row:
    least, small, large = (_prepared(axis, folder / str(size), size) for size in (2, axis.size, 10 * axis.size))
    _seconds(least, axis.status)  # The imports and the grammar would otherwise hide the growth.
    tenfold, usual = in_turns(3, lambda: _forked(large, axis.status), lambda: _forked(small, axis.status), warm=False)
    return against(f"{axis.work}, n = {10 * axis.size:,}", tenfold, f"n = {axis.size:,}", usual, 12)


def _prepared(axis: Axis, folder: Path, size: int) -> list[str]:
    folder.mkdir(parents=True)
    return axis.prepare(folder, size)


def _forked(words: list[str], status: int) -> float:
    """In a copy of this process, so that no turn finds what an earlier one remembered."""
    gc.freeze()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(_seconds, (words, status))


def _seconds(words: list[str], status: int) -> float:
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        began = time.process_time()
        found = main(words)
        seconds = time.process_time() - began
    assert found == status, (words, found)
    return seconds
