"""A snapshot of one file with all that bears on it. Every feature is a function of one of these.

A snapshot never changes, so any thread may read it while the user types. Its `with_` methods make new ones.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Final, NamedTuple

from planbound.actions.places import Places
from planbound.algebra.diff import Pairing, pair_agents
from planbound.analysis.diagnostic import Edit, Location
from planbound.analysis.edits import apply_edits
from planbound.analysis.programs import CATALOGUE
from planbound.monitor.local_places import local_places
from planbound.plans.changes import files_without_history
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.resolver import Resolver, referenced_name
from planbound.plans.used_files import UsedLine, UseLineNumber
from planbound.syntax.document import Document
from planbound.syntax.statements import Line

if TYPE_CHECKING:
    from planbound.analysis.seen_tools import SeenTools
    from planbound.analysis.usage import Checked
    from planbound.monitor.effect_steps import StepResult

NEW_PLAN = "the plan is new"


class Approved(NamedTuple):
    label: str
    plan: ResolvedPlan  # An empty one when there is a `lack` or a `problem`.
    moved: bool = False  # The file had another path.
    lack: str | None = None  # Why nothing counts as approved.
    problem: str | None = None  # Why what is approved cannot be known.


class PlanSnapshot:
    def __init__(
        self, resolver: Resolver, plan: ResolvedPlan, approved: Approved | None = None, checked: Checked | None = None
    ) -> None:
        self.resolver: Final = resolver
        self.source: Final = resolver.source
        self.plan: Final = plan
        self.path: Final = plan.path
        self.document: Final = plan.document
        self.approved: Final = approved
        # A plan that has errors decides nothing.
        self.checked: Final = checked if checked and plan.first_error is None else None
        self._last_checked: Final = checked
        self._recent_tools: SeenTools = {}

    @property
    def seen_tools(self) -> SeenTools:
        """What the runs did holds while a line is half typed, too."""
        checked = self.checked or self._last_checked
        return {**self._recent_tools, **(checked.seen_tools if checked else {})}

    @property
    def has_errors(self) -> bool:
        return self.plan.first_error is not None

    @cached_property
    def differs_from_baseline(self) -> bool:
        if self.approved is None:
            return False
        if self.approved.moved or self.approved.problem:
            return True
        now, before = (
            [document.text for each in plan.chain for document in each.documents.values()]
            for plan in (self.plan, self.approved.plan)
        )
        return now != before or any(files_without_history(self.approved.plan, self.plan))

    @cached_property
    def pairings(self) -> list[Pairing]:
        if self.approved is None or self.approved.problem:
            return []
        return pair_agents(self.approved.plan.top.permit, self.plan.top.permit, CATALOGUE)

    def with_recent_tools(self, seen: SeenTools) -> PlanSnapshot:
        """The same file, for a completion that also offers what the project's recent runs called."""
        snapshot = PlanSnapshot(self.resolver, self.plan, self.approved, self._last_checked)
        snapshot._recent_tools = seen
        return snapshot

    def with_checked(self, checked: Checked | None) -> PlanSnapshot:
        """The same file, with other results of its traces."""
        return PlanSnapshot(self.resolver, self.plan, self.approved, checked)

    def with_edits(self, edits: Iterable[Edit]) -> PlanSnapshot:
        return self.with_text(apply_edits(self.document.text, edits))

    def with_text(self, text: str) -> PlanSnapshot:
        """What this file would be after an edit."""
        document = Document(text, "plan", self.document)
        ceiling = self.plan.ceiling, self.plan.ceiling_error
        if referenced_name(document) != referenced_name(self.document):
            ceiling = self.resolver.referenced(document, self.path)
        uses = self.resolver.uses(document, self.path)
        plan = ResolvedPlan(self.path, self.plan.project, document, *ceiling, self.plan, uses)
        return PlanSnapshot(self.resolver, plan, self.approved, self.checked)


class EffectsSnapshot:
    def __init__(self, resolver: Resolver, path: str, document: Document) -> None:
        self.resolver: Final = resolver
        self.source: Final = resolver.source
        self.path: Final = path
        self.document: Final = document
        against, error = resolver.referenced(document, path)
        self.against: Final = against
        self.against_error: Final = error

    @property
    def has_errors(self) -> bool:
        return bool(self.document.problems or self.against_error)

    @cached_property
    def places(self) -> Places:
        return local_places(self.against.project if self.against else self.source.project_of(self.path))

    @cached_property
    def results(self) -> list[StepResult]:
        from planbound.monitor.effect_steps import decide_steps  # A plan's diagnostics do not wait for the monitor.
        from planbound.monitor.monitor import Monitor

        return list(decide_steps(Monitor(self.against.plan, self.places), self.document)) if self.against else []

    def with_edits(self, edits: Iterable[Edit]) -> EffectsSnapshot:
        return self.with_text(apply_edits(self.document.text, edits))

    def with_text(self, text: str) -> EffectsSnapshot:
        return EffectsSnapshot(self.resolver, self.path, Document(text, "effects", self.document))


FileSnapshot = PlanSnapshot | EffectsSnapshot


def location_in(plan: ResolvedPlan, number: int) -> Location:
    if isinstance(number, UseLineNumber):
        return location_of(number.used)
    return Location(plan.path, number, plan.document.lines[number].span)


def location_of(used: UsedLine) -> Location:
    return Location(used.file.path, used.number, used.line.span)


def origin_in(plan: ResolvedPlan, path: str, line: int) -> Location:
    """Where a line, counted from 1, of the plan or one of its ceilings stands."""
    return location_in(next(each for each in plan.chain if each.path == path), line - 1)


def first_statement(document: Document) -> tuple[int, Line]:
    return next(((number, line) for number, line in enumerate(document.lines) if line.words), (0, document.lines[0]))
