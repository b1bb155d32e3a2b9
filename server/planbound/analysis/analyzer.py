"""Where the editor and the command line get their snapshots."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from planbound.analysis.snapshot import Approved, EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.base.errors import InputError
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
        self._baselines: dict[str, Resolver] = {}  # By project.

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
        for resolver in (self.resolver, *self._baselines.values()):
            resolver.forget(path)

    def _approved(self, plan: ResolvedPlan) -> Approved | None:
        baseline = self.source.baseline(plan.path)
        if baseline is None:
            return None
        resolver = self._baselines.get(plan.project)
        if resolver is None or resolver.source is not baseline.source:
            resolver = self._baselines[plan.project] = Resolver(baseline.source)
        with suppress(InputError):
            return Approved(baseline.label, resolver.resolve(plan.path, like=plan.document))
        return None
