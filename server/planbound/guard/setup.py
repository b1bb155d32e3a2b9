"""A project's first plan, from the runs that its agents have recorded."""

import glob
import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from planbound.algebra.items import quote
from planbound.analysis.inference.caveats import causes_of_failure, wide_grants
from planbound.analysis.inference.writing import least_plan, plan_of_text
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.text import count
from planbound.checks.check import check_run
from planbound.hosts.discovery import RecentRun, lasting_pattern, recent_runs, recordings_that_cannot_be_opened
from planbound.hosts.projects import top_around
from planbound.hosts.reading import read_runs
from planbound.plans.disk import work_tree_of
from planbound.runs.compressed import HOW_TO_OPEN
from planbound.runs.run import Run
from planbound.syntax.values import spell_name

PLAN_NAME = "agent.plan"

_WHY_LEFT_OUT = {"failed": "fails whatever is granted", "unproven": "is unproven whatever is granted"}
_STARTER = """\
# What an agent may do in this project. Whatever no line allows is refused.
# Once there is a recorded run, `planbound infer TRACE --against agent.plan` prints the lines that it needs.
plan {name}

allow read-tree:.

# A folder that it may change, a command with any further arguments, a host:
# allow write-tree:src  calls 100
# allow exec-prefix:git,status
# allow net:example.org,GET

# Only after a person's yes, and never:
# ask   exec-prefix:git,push
# deny  read:**/.env*  except read:.env.example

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
    runs, trace_lines, notes = _recorded(project, progress)
    if runs:
        text, caveats = _plan_from(name, runs, trace_lines)
        notes += caveats
    else:
        text = _STARTER.format(name=spell_name(name))
    return untouched._replace(created=True, runs=len(runs), notes=notes) if _create(path, text) else untouched


def _recorded(project: str, progress: Callable[[str], None] | None) -> tuple[list[Run], dict[str, str], list[str]]:
    """The newest runs that made a call, the `trace` line for each file, and notes."""
    runs: list[Run] = []
    trace_lines: dict[str, str] = {}
    notes = []
    for recent in recent_runs(project, limit=10 * limits.RUNS_FOR_A_FIRST_PLAN):
        if len(trace_lines) == limits.RUNS_FOR_A_FIRST_PLAN:
            notes.append(f"only the newest {len(trace_lines)} runs were read; `planbound infer --against` adds others")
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
            trace_lines[recent.path] = f"trace {quote(_pattern_for(recent))}"
    if unopened := recordings_that_cannot_be_opened():
        others = f" and {count(len(unopened) - 1, 'other compressed run')}" * (len(unopened) > 1)
        notes.append(f"left out {unopened[0]}{others}, which may be this project's: {HOW_TO_OPEN}")
    return runs, trace_lines, notes


def _pattern_for(run: RecentRun) -> str:
    folder, pattern = lasting_pattern(run)
    folder, home = os.path.join(folder, ""), os.path.join(os.path.abspath(os.path.expanduser("~")), "")
    start = "~/" if folder.startswith(home) else ""
    return start + glob.escape(folder.removeprefix(home)).replace(os.sep, "/") + pattern


def _plan_from(name: str, runs: list[Run], trace_lines: dict[str, str]) -> tuple[str, list[str]]:
    heading = [f"Inferred from {count(len(runs), 'recorded run')}. It allows what they did: remove what you would not."]
    plan = plan_of_text(least_plan(name, runs))
    reports = [check_run(plan, run) for run in runs]
    failing = {report.path: _WHY_LEFT_OUT[report.status] for report in reports if not report.passed}
    notes = [*wide_grants(plan.permit.grants), *causes_of_failure(reports)]
    ending = ["# The runs that it was inferred from. `planbound trace` checks them again."]
    ending += (f"# {line}  ({failing[path]})" if path in failing else line for path, line in trace_lines.items())
    return least_plan(name, runs, heading=heading, ending=ending), notes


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
