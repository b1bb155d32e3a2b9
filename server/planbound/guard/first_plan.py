"""A project's first plan, from the runs that its agents have recorded."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from planbound.analysis.inference.project import project_plan
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.text import count
from planbound.hosts.discovery import recent_runs, recordings_that_cannot_be_opened, recordings_with_too_long_a_head
from planbound.hosts.projects import top_around
from planbound.hosts.reading import read_runs
from planbound.plans.disk import DiskSource, work_tree_of
from planbound.runs.compressed import HOW_TO_OPEN
from planbound.runs.run import Run
from planbound.syntax.values import spell_name

PLAN_NAME = "agent.plan"

_STARTER = """\
# What an agent may do in this project. Whatever no line allows is refused.
# Once there is a recorded run, `planbound infer TRACE --against agent.plan` prints the lines that it needs.
plan {name}

use secrets  # never reads credentials

allow read-tree:.

# A folder that it may change, a command with any further arguments, a host:
# allow write-tree:src  calls 100
# allow exec-prefix:git,status
# allow net:example.org,GET

# Building and testing, with python, node, go, rust, java or make:
# use python

# Only after a person's yes, and never:
# ask   exec-prefix:git,push
# deny  read-tree:private

# Recorded runs to check against this plan:
# trace "runs/*.jsonl"
"""


class Initialized(NamedTuple):
    path: str
    created: bool  # False when the file was there already, and was left alone.
    runs: int  # How many the plan was written from.
    notes: list[str]


def default_plan(folder: str) -> str:
    return os.path.join(work_tree_of(os.path.abspath(folder)) or os.path.abspath(folder), PLAN_NAME)


def initialize(folder: str, progress: Callable[[str], None] | None = None) -> Initialized:
    """Write `agent.plan` at the top of the project around `folder`. Raises `InputError`.

    `progress` gets the path of each run before it is read.
    """
    if not os.path.isdir(folder):
        raise InputError(f"{folder} is not a folder")
    path = default_plan(folder)
    project = os.path.dirname(path)
    untouched = Initialized(path, False, 0, [])
    if os.path.lexists(path):
        return untouched
    name = os.path.basename(project).strip() or "agent"
    runs, notes = _recorded(project, progress)
    if runs:
        text, caveats = project_plan(name, runs, [each.rstrip("/") for each in DiskSource().entries(project)])
        notes += caveats
    else:
        text = _STARTER.format(name=spell_name(name))
    return untouched._replace(created=True, runs=len(runs), notes=notes) if _create(path, text) else untouched


def _recorded(project: str, progress: Callable[[str], None] | None) -> tuple[list[Run], list[str]]:
    """The newest runs that made a call, and notes."""
    runs: list[Run] = []
    files = 0
    notes = []
    for recent in recent_runs(project, limit=10 * limits.RUNS_FOR_A_FIRST_PLAN):
        if files == limits.RUNS_FOR_A_FIRST_PLAN:
            notes.append(f"only the newest {files} runs were read; `planbound runs` shows what the others would need")
            break
        if progress:
            progress(recent.path)
        try:
            found = read_runs(recent.path)
            if root := top_around(found[0].places, project):
                found = read_runs(recent.path, root=root)
        except InputError as error:
            notes.append(f"left out a run: {error}")
            continue
        if found := [run for run in found if run.calls]:
            runs += found
            files += 1
    too_long = f"its first {limits.TRACE_HEAD_BYTES >> 20} MiB do not say where it ran; `planbound infer` reads it"
    for paths, kind, why in (
        (recordings_that_cannot_be_opened(), "compressed", HOW_TO_OPEN),
        (recordings_with_too_long_a_head(), "such", too_long),
    ):
        if paths:
            others = f" and {count(len(paths) - 1, f'other {kind} run')}" * (len(paths) > 1)
            notes.append(f"left out {paths[0]}{others}, which may be this project's: {why}")
    return runs, notes


def _create(path: str, text: str) -> bool:
    """False when the file has appeared in the meantime."""
    data = text.encode()
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o666)
        try:
            with open(descriptor, "wb") as file:
                file.write(data)
        except BaseException:
            with suppress(OSError):
                os.remove(path)  # Half a plan would be left alone for ever.
            raise
    except FileExistsError:
        return False
    except OSError as error:
        raise InputError(f"cannot write {path}: {str(error.strerror).lower()}") from None
    return True
