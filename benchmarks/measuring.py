"""Timing, and one row of the results."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

PLANBOUND = str(Path(sys.executable).with_name("planbound"))
_PEAK = """\
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Row(NamedTuple):
    work: str
    ours: str
    peer: str = ""
    ratio: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        goal = ""
        if self.ratio is not None and self.at_most is not None:
            goal = f"at most {self.at_most:g}x" + ": **missed**" * (self.ratio > self.at_most)
        elif self.ratio is not None and self.at_least is not None:
            goal = f"at least {self.at_least:g}x" + ": **missed**" * (self.ratio < self.at_least)
        ratio = "" if self.ratio is None else f"{self.ratio:,.{2 if self.ratio < 10 else 0}f}x"
        return f"| {self.work} | {self.ours} | {self.peer} | {ratio} | {goal} |"


def against(work: str, ours: float, peer_name: str, peer: float, at_most: float) -> Row:
    return Row(work, spell(ours), f"{peer_name}: {spell(peer)}", ours / peer, at_most)


def spell(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs"


def timed(work: Callable[[], object]) -> float:
    """In processor time, which other processes disturb far less than they do the clock."""
    began = time.process_time()
    work()
    return time.process_time() - began


def in_turns(rounds: int, *works: Callable[[], float], warm: bool = True) -> list[float]:
    """The median of each. They take turns, so that a busy moment hits all alike, and an added first turn warms up."""
    times = [[work() for work in works] for _ in range(rounds + warm)]
    return [median(column) for column in zip(*times[warm:], strict=True)]


class Ran(NamedTuple):
    seconds: float  # By the clock.
    processor_seconds: float
    output: bytes


def run(command: Sequence[str], given: bytes = b"") -> Ran:
    began, used = time.perf_counter(), _used_by_children()
    output = subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout
    return Ran(time.perf_counter() - began, _used_by_children() - used, output)


def _used_by_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_for_peak(command: Sequence[str], given: bytes = b"") -> tuple[float, float]:
    """Processor seconds and megabytes. A small process stands between, since a child's peak starts at its parent's."""
    ran = run([sys.executable, "-c", _PEAK, *command], given)
    return ran.processor_seconds, int(ran.output) * (1 if sys.platform == "darwin" else 1024) / 1e6
