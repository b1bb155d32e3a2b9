"""Masking a huge shell line, beside parsing it. The times are CPU time."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.measuring import Row, against, in_turns
from planbound.actions.builder import PastLimit
from planbound.actions.shell.parser import parse
from planbound.actions.shell.scanner import WorkBudget
from planbound.algebra.commands import CommandScope
from planbound.base.masking import mask_credentials

_CHARACTERS = 7_000_000
_WORDS = "--token hunter2 API_KEY=a1b2 -u me:pw https://me:pw@a.example mysql -pabc "


def measure(folder: Path) -> Iterator[Row]:
    line = "deploy " + _WORDS * (_CHARACTERS // len(_WORDS))
    for what, text in (("shell line", line), ("command's effect", CommandScope(line.split()).text)):
        works = (partial(mask_credentials, text), partial(_parse, line))
        masking, parsing = in_turns(3, *(partial(_cpu_seconds, work) for work in works))
        yield against(f"Masking a 7 MB {what} of credential-like words", masking, "parsing the line", parsing, 3)


def _parse(line: str) -> None:
    with suppress(PastLimit):
        parse(line, WorkBudget())


def _cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began
