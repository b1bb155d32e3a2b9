"""A plan's `trace` lines as a suite of scenarios."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from planbound.base.errors import InputError
from planbound.base.masking import mask_credentials
from planbound.base.text import listing
from planbound.checks.check import check_loaded
from planbound.checks.report import RunReport, ScenarioReport, SuiteReport
from planbound.checks.store import TraceStore
from planbound.hosts.discovery import looks_like_a_part, parts_among
from planbound.plans.disk import expand
from planbound.plans.plan import Plan
from planbound.syntax.run_statements import TraceLine


class Job(NamedTuple):
    """One file to check."""

    path: str
    root: str | None
    input_format: str | None
    strict: bool


Result = list[RunReport] | str  # The text says why the file could not be read.


def check_plan(
    plan: Plan,
    store: TraceStore,
    *,
    line: int | None = None,
    paths: Sequence[str] | None = None,
    tags: Collection[str] = (),
    strict: bool = False,
    root: str | None = None,
    input_format: str | None = None,
    cancelled: Callable[[], None] | None = None,
    progress: Callable[[str, int], None] | None = None,
    run_jobs: Callable[[list[Job]], Iterable[Result]] | None = None,
) -> SuiteReport:
    """Check the plan's `trace` lines, or the one at `line` (from 1), or `paths`.

    With both, the paths are checked as that line would check them. `progress` gets a file that is being read and the
    bytes read of it so far. `run_jobs` checks files some other way than one after another here.
    """
    selected = [
        (at, said) for at, said in plan.scenarios if line in (None, at) and (not tags or {*tags} & {*said.tags})
    ]
    given = None if paths is None else list(dict.fromkeys(map(os.path.abspath, paths)))
    work: list[tuple[ScenarioReport, bool, list[Job]]] = []
    if given is not None and line is None:
        roots = {} if root else roots_of_files(plan)
        jobs = [Job(path, root or roots.get(path), input_format, strict) for path in given]
        work.append((ScenarioReport(None, " ".join(paths or ())), False, jobs))
    else:
        for number, said in selected:
            scenario = ScenarioReport(number, mask_credentials(said.pattern), required=said.required, tags=said.tags)
            files = _expanded(plan, said, scenario) if given is None else given
            jobs = [Job(path, root or said.root, input_format, strict) for path in files]
            work.append((scenario, said.expect_fail, jobs))
    run_jobs = run_jobs or partial(map, partial(run_job, plan, store, cancelled=cancelled, progress=progress))
    for (scenario, expect_fail, _), results in zip(work, _results([jobs for *_, jobs in work], run_jobs), strict=True):
        for job, result in results:
            scenario.files.append(job.path)
            if isinstance(result, str):
                scenario.errors.append(result)
                continue
            for report in result:
                report.expect_fail = expect_fail
            scenario.reports += result
    return SuiteReport(plan, [scenario for scenario, *_ in work], _why_none(plan, line, tags))


def run_job(
    plan: Plan,
    store: TraceStore,
    job: Job,
    *,
    cancelled: Callable[[], None] | None = None,
    progress: Callable[[str, int], None] | None = None,
) -> Result:
    def advance(size: int) -> None:
        # A caller that follows the reading decides there whether to stop it.
        if progress:
            progress(job.path, size)
        elif cancelled:
            cancelled()

    try:
        loaded = store.load_for(plan.project, job.path, job.root, job.input_format, advance)
        return check_loaded(plan, loaded, strict=job.strict, cancelled=cancelled)
    except InputError as error:
        return str(error)


def roots_of_files(plan: Plan) -> dict[str, str]:
    """Each file that a `trace` line with a `root` names, so that it is judged the same when it is checked alone."""
    roots: dict[str, str] = {}
    for _, said in reversed(plan.scenarios):
        if said.root is not None:
            with suppress(InputError):
                roots.update(dict.fromkeys(expand(said.pattern, plan.path), said.root))
    return roots


def _expanded(plan: Plan, said: TraceLine, scenario: ScenarioReport) -> list[str]:
    try:
        return expand(said.pattern, plan.path)
    except InputError as error:
        scenario.errors.append(str(error))
        return []


def _results(
    scenarios: list[list[Job]], run_jobs: Callable[[list[Job]], Iterable[Result]]
) -> Iterator[list[tuple[Job, Result]]]:
    """Each scenario's results, without the files that another of its files brings in as a sub-agent's."""
    done: list[dict[Job, Result]] = [{} for _ in scenarios]
    claimed: list[set[str]] = [set() for _ in scenarios]
    # Files named like a sub-agent's wait for the second round, by when most have been read with their parents.
    for late in (False, True):
        due = [
            (index, job)
            for index, jobs in enumerate(scenarios)
            for job in jobs
            if looks_like_a_part(job.path) == late and job.path not in claimed[index]
        ]
        for (index, job), result in zip(due, run_jobs([job for _, job in due]), strict=True):
            done[index][job] = result
            for report in () if isinstance(result, str) else result:
                claimed[index].update(parts_among(job.path, report.files))
    for jobs, results, taken in zip(scenarios, done, claimed, strict=True):
        yield [(job, results[job]) for job in jobs if job.path not in taken]


def _why_none(plan: Plan, line: int | None, tags: Collection[str]) -> str:
    if line is not None:
        return f"line {line} is not a `trace` line"
    if not plan.scenarios:
        return "the plan has no `trace` line, and no trace was given"
    known = sorted({f"`{tag}`" for _, said in plan.scenarios for tag in said.tags})
    hint = f"; the plan has {listing(known, 'and')}" if known else ""
    return f"no `trace` line has the tag {listing([f'`{tag}`' for tag in tags])}{hint}"
