"""Code lenses and inlay hints."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from planbound.algebra.budget import Grant
from planbound.analysis.editor.comparison import left_in_words
from planbound.analysis.editor.reviews import changes_headline, changes_of
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot, first_statement
from planbound.base.text import count
from planbound.checks.report import SuiteReport
from planbound.plans.agents import Agent


class Lens(NamedTuple):
    line: int
    title: str
    action: Literal["check", "check-line", "diff", "add-trace"]


class Hint(NamedTuple):
    line: int
    column: int
    label: str


def lenses(snapshot: PlanSnapshot, unchecked: str) -> Iterator[Lens]:
    """`unchecked` says why there are no results, for when there are none."""
    plan, checked, top = snapshot.plan, snapshot.checked, first_statement(snapshot.document)[0]
    broken = None if plan.first_error is None else f"Not checked: line {plan.first_error + 1} has an error"
    if not plan.scenarios:
        yield Lens(top, "Check a trace...", "add-trace")
    else:
        yield Lens(top, broken or (_summary(checked.report) if checked else "Check traces"), "check")
    if snapshot.approved and snapshot.approved.problem:
        yield Lens(top, "Cannot be compared with its baseline", "diff")
    elif not (plan.form_problems or plan.ceiling_error) and (changes := len(changes_of(snapshot))):
        yield Lens(top, changes_headline(changes), "diff")
    for number, said in plan.scenarios:
        scenario = checked.scenarios.get(said) if checked else None
        yield Lens(number, broken or (scenario.headline() if scenario else unchecked), "check-line")


def hints(snapshot: FileSnapshot, first: int, last: int) -> Iterator[Hint]:
    lines = snapshot.document.lines
    if isinstance(snapshot, EffectsSnapshot):
        for result in snapshot.results:
            if first <= result.line <= last:
                partly = f" after {result.allowed:,} allowed" * (0 < result.allowed < result.step.repeat)
                mark = "✓" if result.as_expected else "✗"
                yield Hint(result.line, lines[result.line].span.end, f"{mark} {result.verdict}{partly}")
        return
    for agent in snapshot.plan.agents:
        for number, grant in zip(agent.block.grant_lines, agent.block.grants, strict=True):
            if first <= number <= last and (label := ", ".join(_grant_labels(snapshot, agent, grant))):
                yield Hint(number, lines[number].span.end, label)


def _summary(report: SuiteReport) -> str:
    runs = report.traces
    outcomes = Counter(run.verdict for run in runs)
    outcomes["unreadable"] = sum(len(scenario.errors) for scenario in report.scenarios)
    outcomes["missing"] = sum(scenario.required and not scenario.files for scenario in report.scenarios)
    words = ("passed", "unproven", "failed", "unreadable", "missing")
    tally = ", ".join(f"{outcomes[word]:,} {word}" for word in words if outcomes[word])
    return f"Check {count(outcomes.total(), 'trace')}: {tally}" if tally else "Check traces: no file matches"


def _grant_labels(snapshot: PlanSnapshot, agent: Agent, grant: Grant) -> Iterator[str]:
    position = agent.permit.index.positions.get(grant.text)
    if position is None:
        return
    kept = agent.permit.kept.get(position, grant.budget)
    if kept != grant.budget:
        yield f"keeps {left_in_words(kept)}"
    use = snapshot.checked.use_of(agent, grant.text) if snapshot.checked and snapshot.checked.report.traces else None
    if use is not None:
        yield count(use.most_calls, "call") if kept.calls is None else f"{use.most_calls:,}/{kept.calls:,} calls"
        if kept.bytes is not None:
            yield f"{use.most_bytes:,}/{kept.bytes:,} bytes"
