"""The files that rest on a plan, directly or not, through `use`, `within` or `against`."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from planbound.analysis.file_search import find_plan_files
from planbound.analysis.lint import errors_of
from planbound.analysis.snapshot import EffectsSnapshot, PlanSnapshot
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.checks.report import SuiteReport
from planbound.checks.store import TraceStore
from planbound.checks.suite import check_plan
from planbound.plans.changes import loosens
from planbound.plans.disk import work_tree_of
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.resolver import Resolver
from planbound.plans.source import Baseline, MissingFile, Source, locate
from planbound.syntax.document import language_of, split_lines
from planbound.syntax.lines import parse_line
from planbound.syntax.statements import Reference, Use

_MAY_REFER = re.compile(r"within|against|use\s|\.plan", re.IGNORECASE)


class References:
    """Which files name which, under some folders. They are searched when first asked about."""

    def __init__(self, source: Source, folders: Iterable[str], files: Iterable[str] = ()) -> None:
        self._source = source
        self._folders = [folder for folder in dict.fromkeys(folders) if os.path.isabs(folder) and os.path.isdir(folder)]
        self._files = list(files)

    @property
    def problems(self) -> list[str]:
        """What could not be read, and so may name any plan."""
        return self._index[1]

    def resting_on(self, path: str) -> list[str]:
        found = [path]
        for each in found:
            others = dict.fromkeys(self._index[0].get(os.path.realpath(each), ()))
            found += [other for other in others if other not in found]
        return found[1:]

    @cached_property
    def _index(self) -> tuple[dict[str, list[str]], list[str]]:
        # Outside git, the folder may be all of somebody's home.
        searches = [find_plan_files(top, None if work_tree_of(top) else limits.SEARCH_ENTRIES) for top in self._folders]
        problems = [problem for search in searches for problem in search.problems]
        found = (file for search in searches for file in (*search.files, *search.ignored))
        named_by: dict[str, list[str]] = {}
        for path in dict.fromkeys([*self._files, *found]):
            # Through a link, the same text is another plan, with traces of its own.
            named_by.setdefault(os.path.realpath(path), []).append(path)
            try:
                for named in {os.path.realpath(locate(name, path)) for name in self._names_in(path)}:
                    named_by.setdefault(named, []).append(path)
            except InputError as error:
                problems.append(str(error))
        return named_by, problems

    def _names_in(self, path: str) -> Iterator[str]:
        for text in filter(_MAY_REFER.search, split_lines(self._source.read(path))):
            line = parse_line(text, language_of(path))
            if isinstance(line.statement, Reference):
                yield line.statement.file
            elif isinstance(line.statement, Use) and not line.statement.is_set:
                yield line.statement.name
            elif line.problem:  # It may have been meant as one.
                yield from (word.text.strip("\"'") for word in line.words[:2])


class _Outcome(NamedTuple):
    """How one file fares under one version of the plan."""

    plan: ResolvedPlan | None  # None for an effect file.
    failing: set[int]  # Lines with an error, or that are not as expected.
    is_understood: bool


class Dependents:
    def __init__(self, snapshot: PlanSnapshot, references: References | None = None) -> None:
        self._path, self._source = snapshot.path, snapshot.source
        self._references = references or References(snapshot.source, [snapshot.plan.project])
        self._versions: dict[str, dict[str, _Outcome]] = {}
        self._reports: dict[ResolvedPlan, SuiteReport] = {}
        self._store = TraceStore()

    @cached_property
    def paths(self) -> list[str]:
        return self._references.resting_on(self._path)

    def doubt(self, text: str) -> str | None:
        """Why it is not known what other files need of the plan with this text."""
        unclear = (
            f"{path} rests on it, and has errors" for path, it in self._under(text).items() if not it.is_understood
        )
        return next(iter(self._references.problems), None) or next(unclear, None)

    def harmed(self, before: str, after: str, *, with_traces: bool) -> str | None:
        """A file that fares worse when the plan's text changes from one to the other."""
        earlier, later = self._under(before), self._under(after)
        for path, old in earlier.items():
            new = later[path]
            if not new.failing <= old.failing:
                return path
            if old.plan and new.plan and not old.failing:
                checks = with_traces and old.plan.scenarios
                if loosens(old.plan, new.plan) or (checks and is_worse(self._report(old.plan), self._report(new.plan))):
                    return path
        return None

    def _under(self, text: str) -> dict[str, _Outcome]:
        outcomes = self._versions.pop(text, None)
        if outcomes is None:
            resolver = Resolver(_WithText(self._source, self._path, text))
            outcomes = {path: _outcome_of(resolver, path) for path in self.paths}
        # One version is compared with many, so the two latest are enough.
        self._versions = dict([*self._versions.items()][-1:]) | {text: outcomes}
        in_use = {outcome.plan for version in self._versions.values() for outcome in version.values()}
        self._reports = {plan: report for plan, report in self._reports.items() if plan in in_use}
        return outcomes

    def _report(self, plan: ResolvedPlan) -> SuiteReport:
        if plan not in self._reports:
            self._reports[plan] = check_plan(plan.plan, self._store)
        return self._reports[plan]


def is_worse(before: SuiteReport, after: SuiteReport) -> bool:
    """Whether some run fares worse in the second check. So it may, if the runs are no longer the same."""
    if [(run.path, run.run) for run in before.traces] != [(run.path, run.run) for run in after.traces]:
        return True
    return any(
        (old.passed and (not new.passed or (old.status, new.status) == ("passed", "unproven")))
        or len(new.refusals) > len(old.refusals)
        for old, new in zip(before.traces, after.traces, strict=True)
    )


def _outcome_of(resolver: Resolver, path: str) -> _Outcome:
    try:
        if language_of(path) == "plan":
            plan = resolver.resolve(path)
            is_valid = plan.first_error is None
            return _Outcome(plan, set() if is_valid else {error.line for error in errors_of(plan)}, is_valid)
        tests = EffectsSnapshot(resolver, path, resolver.document(path, "effects"))
    except InputError as error:
        return _Outcome(None, set(), isinstance(error, MissingFile))
    failing = {result.line for result in tests.results if not result.as_expected}
    if tests.against is None:
        return _Outcome(None, set(range(len(tests.document.lines))), False)
    return _Outcome(None, failing, not tests.document.problems)


class _WithText:
    """A source in which one file, by whatever link it is reached, has other text."""

    def __init__(self, source: Source, path: str, text: str) -> None:
        self._source, self._real_path, self._text = source, os.path.realpath(path), text

    def read(self, path: str) -> str:
        return self._text if os.path.realpath(path) == self._real_path else self._source.read(path)

    def entries(self, folder: str) -> list[str]:
        return self._source.entries(folder)

    def project_of(self, path: str) -> str:
        return self._source.project_of(path)

    def baseline(self, path: str) -> Baseline | None:
        return None
