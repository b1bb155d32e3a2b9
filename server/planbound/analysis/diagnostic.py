"""Diagnostics, fixes and rules as plain data. Lines start at 0, and columns count code points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from planbound.syntax.statements import Span

if TYPE_CHECKING:
    from planbound.analysis.snapshot import EffectsSnapshot, PlanSnapshot

Severity = Literal["error", "warning", "info", "hint"]


class Location(NamedTuple):
    path: str
    line: int
    span: Span | None = None  # None: the whole line, of a file that is not at hand.


class Related(NamedTuple):
    location: Location
    message: str


class Edit(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    narrows: bool = False  # A rule's claim, which `fixing` checks with a diff before anyone sees it.
    resolves: bool = True  # False when it is only a step, and the diagnostic may stay.
    unsafe: bool = False  # It rests on the evidence of runs, so it is applied only when someone chooses it.


class Diagnostic(NamedTuple):
    rule: Rule
    line: int
    span: Span
    message: str
    severity: Severity
    related: tuple[Related, ...] = ()
    notes: tuple[str, ...] = ()
    fixes: Callable[[], Iterable[Fix]] = tuple  # Made only when asked for, which typing does not.

    @property
    def can_be_ignored(self) -> bool:
        return self.severity != "error" and self.rule.name != "needs-approval"


class Example(NamedTuple):
    """A file for the rule's page, with the files around it. `baseline` is its approved version."""

    text: str
    name: str = "task.plan"
    others: tuple[tuple[str, str], ...] = ()
    baseline: str | None = None


class Rule(NamedTuple):
    name: str
    family: str
    severity: Severity
    explanation: str
    bad: Example
    good: str  # The same file, mended.
    check: Callable[[PlanSnapshot], Iterator[Diagnostic]] | None = None
    check_effects: Callable[[EffectsSnapshot], Iterator[Diagnostic]] | None = None
    fades: bool = False  # The line does nothing, so editors grey it out.

    def at(
        self,
        line: int,
        span: Span,
        message: str,
        *,
        related: Iterable[Related] = (),
        notes: Iterable[str | None] = (),
        fixes: Callable[[], Iterable[Fix]] = tuple,
    ) -> Diagnostic:
        return Diagnostic(self, line, span, message, self.severity, tuple(related), tuple(filter(None, notes)), fixes)
