"""Definitions, references, links and the outline."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from planbound.algebra.budget import Grant
from planbound.algebra.fitting import ask_cover
from planbound.algebra.restrictions import Restriction
from planbound.analysis.diagnostic import Location
from planbound.analysis.editor.comparison import compare, cover_of
from planbound.analysis.grant_facts import lent_from
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot, location_in, origin_in
from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.monitor.ruling import deciding_line
from planbound.plans.shipped_sets import set_path
from planbound.plans.source import locate
from planbound.syntax.document import Block, Document
from planbound.syntax.run_statements import TraceLine
from planbound.syntax.statements import Reference, Span, Use

if TYPE_CHECKING:
    from planbound.checks.report import SuiteReport
    from planbound.checks.store import TraceStore

_MOST_REFERENCES = 1000


class Link(NamedTuple):
    line: int
    span: Span
    path: str


class Symbol(NamedTuple):
    name: str
    keyword: str
    line: int
    end_line: int
    children: tuple[Symbol, ...] = ()


def definitions(snapshot: FileSnapshot, number: int, column: int) -> list[Location]:
    """The line that covers or decides this one, or the file that it names."""
    line = snapshot.document.lines[number]
    if isinstance(line.statement, Reference | TraceLine | Use):
        scenario = None
        if isinstance(snapshot, PlanSnapshot) and snapshot.checked and isinstance(line.statement, TraceLine):
            scenario = snapshot.checked.scenarios.get(line.statement)
        paths = scenario.files if scenario else [link.path for link in links(snapshot) if link.line == number]
        return [Location(path, 0, Span(0, 0)) for path in paths[:_MOST_REFERENCES]]
    if isinstance(snapshot, EffectsSnapshot):
        return _deciding(snapshot, number, column)
    plan, agent = snapshot.plan, snapshot.plan.agent_at(number)
    if agent is None:
        return []
    if isinstance(line.statement, Grant) and (cover := cover_of(plan, agent)) and line.statement.text in cover.indexes:
        outer = compare(cover.fitted, cover.indexes[line.statement.text], agent).outer
        return [location_in(cover.plan, cover.agent.line_of[outer.text])] if outer else []
    if isinstance(line.statement, Restriction) and line.statement.permits:
        parent = plan.parent_of(agent)
        holder = plan if parent else plan.ceiling
        if holder and (text := ask_cover(line.statement.permits, (parent or holder.top).permit)):
            return [location_in(holder, (parent or holder.top).line_of[text])]
    return []


def references(snapshot: PlanSnapshot, number: int, under: list[PlanSnapshot]) -> list[Location]:
    """The grants that draw on this line. `under` are the known plans that have this one as their ceiling."""
    grant, agent = snapshot.document.lines[number].statement, snapshot.plan.agent_at(number)
    if agent is None or not isinstance(grant, Grant | Restriction):
        return []
    loans = lent_from(agent).get(grant.text, ())
    found = [location_in(snapshot.plan, child.line_of[loan.text]) for loan, child in loans]
    for plan in (each.plan for each in under if not agent.chain):
        if fitted := plan.ceiling_fit:
            for inner, payer in zip(fitted.inner, fitted.payers, strict=True):
                if payer is not None and fitted.outer.grants[payer] == grant:
                    found.append(location_in(plan, plan.top.line_of[inner.text]))
    return found[:_MOST_REFERENCES]


def calls_decided_by(report: SuiteReport, store: TraceStore, path: str, number: int) -> list[Location]:
    """The traced calls that this line of a plan or of its ceiling paid for or restricted."""
    from planbound.checks.timeline import timeline  # The server starts without the readers.

    found: dict[Location, None] = {}
    for run in report.traces:
        with suppress(InputError):
            for call in timeline(report.plan, store, run.path, run.run)["calls"]:
                if any((effect["path"], effect["line"]) == (path, number + 1) for effect in call["effects"]):
                    found[Location(call["path"], call["line"] - 1)] = None
    return list(found)[:_MOST_REFERENCES]


def links(snapshot: FileSnapshot) -> Iterator[Link]:
    for number, statement in snapshot.document.statements:
        if isinstance(statement, Use) and statement.is_set:
            with suppress(InputError):
                yield Link(number, snapshot.document.lines[number].subject, set_path(statement.name))
        elif isinstance(statement, Reference | TraceLine | Use):
            with suppress(InputError):
                path = locate(statement[0], snapshot.path)
                if os.path.basename(path) in snapshot.source.entries(os.path.dirname(path)):
                    span = snapshot.document.lines[number].subject
                    yield Link(number, Span(span.start + 1, span.end - 1), path)


def outline(document: Document, block: Block | None = None) -> tuple[Symbol, ...]:
    block = block or document.root
    children = {child.start: child for child in document.blocks if child.parent is block}
    symbols = []
    number = block.start + 1
    while number < block.end:
        line, child = document.lines[number], children.get(number)
        last = min(child.end, len(document.lines) - 1) if child else number
        if child:
            symbols.append(Symbol(shown(child.name), "delegate", number, last, outline(document, child)))
        elif line.statement is not None:
            symbols.append(Symbol(shown(line.code), line.keyword, number, last))
        number = last + 1
    return tuple(symbols)


def folds(document: Document) -> Iterator[tuple[int, int, bool]]:
    """First line, last line, and whether it is a run of comments."""
    yield from ((block.start, block.end - 1, False) for block in document.blocks[1:] if block.end - 1 > block.start)
    start = None
    for number, line in enumerate([*document.lines, None]):
        if line and line.comment and not line.words:
            start = number if start is None else start
            continue
        if start is not None and number - 1 > start:
            yield start, number - 1, True
        start = None


def _deciding(snapshot: EffectsSnapshot, number: int, column: int) -> list[Location]:
    plan, result = snapshot.against, next((each for each in snapshot.results if each.line == number), None)
    if plan is None or result is None:
        return []
    clause = snapshot.document.lines[number].clause("AS")
    if clause and clause.start <= column <= clause.end:
        acting = plan.top.permit.acting([result.step.agent or ""])
        return [location_in(plan, each.block.start) for each in plan.agents[1:] if each.permit is acting]
    origins = dict.fromkeys(filter(None, (deciding_line(plan.plan, ruling) for ruling in result.rulings)))
    return [origin_in(plan, *origin) for origin in origins]
