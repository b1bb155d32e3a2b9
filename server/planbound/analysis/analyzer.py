"""Where the editor and the command line get their snapshots."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from planbound.analysis.approval import approved_for, not_compared
from planbound.analysis.snapshot import Approved, EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.base.errors import InputError
from planbound.plans.branch import Branch
from planbound.plans.git import CommitSource
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.resolver import Resolver
from planbound.plans.source import Source
from planbound.syntax.statements import Language

if TYPE_CHECKING:
    from planbound.analysis.usage import Checked


class Analyzer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.resolver = Resolver(source)
        self._branches: dict[str, Branch] = {}  # By project.

    def snapshot(self, path: str, language: Language, checked: Checked | None = None) -> FileSnapshot:
        """Raises `InputError` when the file cannot be read."""
        if language == "effects":
            return EffectsSnapshot(self.resolver, path, self.resolver.document(path, language))
        plan = self.resolver.resolve(path)
        return PlanSnapshot(self.resolver, plan, self._approved(plan), checked)

    def closed_plan(self, path: str) -> PlanSnapshot | None:
        with suppress(InputError):
            return PlanSnapshot(self.resolver, self.resolver.resolve(path))
        return None

    def forget(self, path: str) -> None:
        for resolver in (self.resolver, *(branch.before for branch in self._branches.values())):
            resolver.forget(path)

    def _approved(self, plan: ResolvedPlan) -> Approved | None:
        baseline = self.source.baseline(plan.path)
        if baseline is None:
            return None
        if not isinstance(baseline.source, CommitSource):
            return not_compared(baseline.label, plan.path, baseline.problem or "")
        branch = self._branches.get(plan.project)
        if branch is None or branch.commit is not baseline.source:
            branch = self._branches[plan.project] = Branch(baseline.label, baseline.source, self.resolver)
        return approved_for(branch, plan)
