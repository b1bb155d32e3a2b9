"""Whole comparisons in Markdown: against the baseline, against a ceiling or parent, and a trace's result."""

import os
from collections.abc import Sequence

from planbound.algebra.diff import DiffEntry, DiffVerdict, Loosening
from planbound.algebra.fitting import ask_cover
from planbound.analysis.editor.comparison import compare, cover_of
from planbound.analysis.editor.markdown import code, paragraphs, prose, table
from planbound.analysis.programs import CATALOGUE
from planbound.analysis.snapshot import NEW_PLAN, PlanSnapshot
from planbound.base.text import count
from planbound.checks.report import ScenarioReport
from planbound.plans.agents import Agent
from planbound.plans.changes import diff_plans
from planbound.plans.resolved import ResolvedPlan

_MOST_ROWS = 40


def changes_of(snapshot: PlanSnapshot) -> list[DiffEntry | Loosening]:
    """What needs approval against the baseline."""
    if snapshot.approved is None or not snapshot.differs_from_baseline:
        return []
    approved = snapshot.approved
    if approved.problem:
        return [Loosening("plan", f"cannot be compared: {approved.problem}")]
    diff = diff_plans(approved.plan, snapshot.plan, moved=approved.moved, programs=CATALOGUE)
    doubts = [Loosening("plan", approved.lack)] if approved.lack and approved.lack != NEW_PLAN else []
    return [*doubts, *(each for each in diff.entries if each.verdict is DiffVerdict.NEEDS_APPROVAL), *diff.loosenings]


def changes_headline(number: int) -> str:
    return f"{count(number, 'change')} {'needs' if number == 1 else 'need'} approval"


def baseline_markdown(snapshot: PlanSnapshot, most: int = _MOST_ROWS) -> str:
    if snapshot.approved is None:
        return "This file has no baseline in git to compare with."
    against, changes = code(snapshot.approved.label), changes_of(snapshot)
    if snapshot.approved.problem:
        return f"**Cannot be compared** with {against}: {prose(snapshot.approved.problem)}"
    if not snapshot.plan.is_understood:
        return f"**Cannot be compared** with {against} while line {(snapshot.plan.first_error or 0) + 1} has an error."
    if not changes:
        return f"Nothing needs approval against {against}."
    rows = [
        [
            (f"{code(change.agent)}: " if change.agent else "") + code(change),
            prose(change.explanation),
            prose(change.witness or ""),
        ]
        for change in changes[:most]
    ]
    heading = f"**{changes_headline(len(changes))}** against {against}"
    if snapshot.approved.lack == NEW_PLAN:
        heading = f"**This plan is new**: {against} does not have it, so {changes_headline(len(changes))}."
    elif snapshot.approved.moved:
        heading += f", where this plan is {code(os.path.relpath(snapshot.approved.plan.path, snapshot.plan.project))}"
    return paragraphs(heading, table(["change", "why", "for example"], rows), _more(changes, most))


def cover_markdown(plan: ResolvedPlan, agent: Agent) -> str | None:
    parent, cover = plan.parent_of(agent), cover_of(plan, agent)
    outer = parent or (plan.ceiling.top if plan.ceiling else None)
    if outer is None:
        return None
    role = "parent" if parent else "ceiling"
    rows: list[tuple[bool, int, list[str]]] = []
    for text, index in cover.indexes.items() if cover else ():
        assert cover is not None
        fits = cover.fitted.payers[index] is not None
        if len(rows) < _MOST_ROWS or (not fits and len(rows) < 2 * _MOST_ROWS):
            side = compare(cover.fitted, index, agent)
            cells = [code(text), code(side.outer) if side.outer else "", side.remark if fits else f"**{side.remark}**"]
            rows.append((fits, agent.line_of[text], cells))
    for line, scope in agent.permit.restrictions.permitting:
        holder = ask_cover(scope, outer.permit)
        cells = [code(line), code(holder) if holder else "", "fits" if holder else "**nothing there contains it**"]
        rows.append((bool(holder), agent.line_of[line.text], cells))
    outside = sum(cover.fitted.payers[index] is None for index in cover.indexes.values()) if cover else 0
    outside += len(agent.uncovered_asks(outer.permit))
    name = code(plan.ceiling.name) if plan.ceiling and not parent else code(outer.name or plan.id)
    heading = f"**{count(outside, 'line')} beyond** the {role} {name}" if outside else f"**Fits** the {role} {name}"
    inherited = [code(line) for line in outer.permit.restrictions.lines]
    return paragraphs(
        heading,
        table(["line", role, ""], [cells for *_, cells in sorted(rows)[:_MOST_ROWS]]) if rows else "It holds nothing.",
        _more([*agent.permit.grants, *agent.permit.restrictions.permitting], _MOST_ROWS),
        f"Inherited: {', '.join(inherited[:_MOST_ROWS])}" if inherited else None,
    )


def scenario_markdown(scenario: ScenarioReport) -> str:
    groups = [group for run in scenario.reports for group in run.groups() if group.finding.severity != "info"]
    rows = [
        [
            code(f"{os.path.basename(group.finding.path)}:{group.finding.line or 1}"),
            group.finding.rule + (f" ({group.count:,})" if group.count > 1 else ""),
            prose(group.finding.message),
        ]
        for group in groups[:_MOST_ROWS]
    ]
    findings = table(["where", "finding", ""], rows) if rows else None
    return paragraphs(f"**{prose(scenario.headline())}**", findings, _more(groups, _MOST_ROWS))


def _more(everything: Sequence[object], most: int) -> str | None:
    return f"And {len(everything) - most:,} more." if len(everything) > most else None
