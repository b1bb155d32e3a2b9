"""Code lenses and inlay hints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from planbound.algebra.amounts import ZERO, show_number
from planbound.algebra.budget import Grant
from planbound.algebra.diff import DiffEntry
from planbound.analysis.editor.comparison import left_in_words
from planbound.analysis.editor.kept_lines import lines_kept
from planbound.analysis.editor.reviews import changes_headline, changes_of
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot, first_statement
from planbound.base.text import count
from planbound.monitor.effect_steps import StepResult
from planbound.plans.agents import Agent
from planbound.syntax.run_statements import TraceLine

if TYPE_CHECKING:
    from planbound.analysis.usage import Checked
    from planbound.checks.report import SuiteReport


class Lens(NamedTuple):
    line: int
    title: str
    action: Literal["check", "check-line", "diff", "add-trace"]


class Hint(NamedTuple):
    line: int
    column: int
    label: str


def lenses(snapshot: PlanSnapshot, unchecked: str, earlier: Checked | None = None) -> Iterator[Lens]:
    """`unchecked` says why there are no results, for when there are none. `earlier` are the last that there were."""
    plan, checked, document = snapshot.plan, snapshot.checked, snapshot.document
    top = first_statement(document)[0]
    broken = None if plan.first_error is None else f"Not checked: line {plan.first_error + 1} has an error"
    # A `trace` line keeps its lens while it is half typed, or the lines under it would jump.
    half_typed = {number: None for number, _ in document.problems if document.lines[number].keyword == "trace"}
    traces: dict[int, TraceLine | None] = {**half_typed, **dict(plan.scenarios)}
    if not traces:
        yield Lens(top, "Check a trace...", "add-trace")
    else:
        yield Lens(top, broken or (_summary(checked.report) if checked else "Check traces"), "check")
    if title := _approval(snapshot):
        yield Lens(top, title, "diff")
    for number, said in sorted(traces.items()):
        results = earlier if broken else checked
        scenario = results.scenarios.get(said) if results and said else None
        if not broken:
            yield Lens(number, scenario.headline() if scenario else unchecked, "check-line")
        elif scenario and scenario.status in ("failed", "unproven"):
            yield Lens(number, f"{broken}. Before that: {scenario.headline()}", "check-line")
        else:
            yield Lens(number, broken, "check-line")


def hints(snapshot: FileSnapshot, first: int, last: int, earlier: FileSnapshot | None = None) -> Iterator[Hint]:
    """`earlier` is the last version without errors. It speaks for the lines that an error leaves in doubt."""
    lines = snapshot.document.lines
    if isinstance(snapshot, EffectsSnapshot):
        labels = _verdicts(snapshot, earlier if isinstance(earlier, EffectsSnapshot) else None)
    else:
        labels = _budgets(snapshot, range(first, last + 1), earlier if isinstance(earlier, PlanSnapshot) else None)
    return (Hint(number, lines[number].span.end, label) for number, label in labels if first <= number <= last)


def _approval(snapshot: PlanSnapshot) -> str | None:
    if snapshot.approved and snapshot.approved.problem:
        return "Cannot be compared with its baseline"
    changes = changes_of(snapshot)
    if snapshot.plan.is_understood:
        return changes_headline(len(changes)) if changes else None
    # A line that is being typed is not yet a line that was removed, but what the others ask for needs approval.
    wider = sum(isinstance(change, DiffEntry) for change in changes)
    return f"At least {changes_headline(wider)}" if wider else None


def _summary(report: SuiteReport) -> str:
    outcomes = Counter(run.verdict for run in report.traces)
    outcomes["unreadable"] = sum(len(scenario.errors) for scenario in report.scenarios)
    outcomes["missing"] = sum(scenario.status == "failed" and not scenario.files for scenario in report.scenarios)
    words = ("passed", "unproven", "failed", "unreadable", "missing")
    tally = ", ".join(f"{outcomes[word]:,} {word}" for word in words if outcomes[word])
    return f"Check {count(outcomes.total(), 'trace')}: {tally}" if tally else "Check traces: no file matches"


def _verdicts(snapshot: EffectsSnapshot, earlier: EffectsSnapshot | None) -> Iterator[tuple[int, str]]:
    document = snapshot.document
    now = {result.line: result for result in snapshot.results}
    # A broken line may be one that spends a budget, so only the lines above it are certain.
    first_doubt = min((number for number, _ in document.problems), default=len(document.lines))
    before: dict[int, StepResult] = {}
    if earlier and snapshot.has_errors:
        moved = lines_kept(earlier.document, document)
        before = {moved[result.line]: result for result in earlier.results if result.line in moved}
    for number in sorted(now.keys() | before.keys()):
        result, old = now.get(number), before.get(number)
        if result and (number < first_doubt or (old and _verdict(old) == _verdict(result))):
            yield number, f"{'✓' if result.as_expected else '✗'} {_verdict(result)}"
        elif old:
            yield number, f"? was {_verdict(old)}"
        elif result:
            yield number, f"? {_verdict(result)}"


def _verdict(result: StepResult) -> str:
    return result.verdict + f" after {result.allowed:,} allowed" * (0 < result.allowed < result.step.repeat)


def _budgets(snapshot: PlanSnapshot, wanted: range, earlier: PlanSnapshot | None) -> Iterator[tuple[int, str]]:
    if not snapshot.has_errors:
        return _grant_hints(snapshot, wanted, snapshot.checked)
    if not snapshot.plan.form_problems:
        return _grant_hints(snapshot, wanted, earlier.checked if earlier else None)
    if earlier is None:
        return iter(())
    # A broken line may be a delegate's grant, or the brace that says whose the others are.
    moved = lines_kept(earlier.document, snapshot.document)
    visible = {old for old, new in moved.items() if new in wanted}
    return ((moved[number], label) for number, label in _grant_hints(earlier, visible, earlier.checked))


def _grant_hints(snapshot: PlanSnapshot, wanted: Container[int], checked: Checked | None) -> Iterator[tuple[int, str]]:
    for agent in snapshot.plan.agents:
        for number, grant in zip(agent.block.grant_lines, agent.block.grants, strict=True):
            if number in wanted and (label := ", ".join(_grant_labels(checked, agent, grant))):
                yield number, label


def _grant_labels(checked: Checked | None, agent: Agent, grant: Grant) -> Iterator[str]:
    position = agent.permit.index.positions.get(grant.text)
    if position is None:
        return
    kept = agent.permit.kept.get(position, grant.budget)
    if kept != grant.budget:
        yield f"keeps {left_in_words(kept)}"
    use = checked.use_of(agent, grant.text) if checked and checked.report.traces else None
    if use is not None:
        yield count(use.most_calls, "call") if kept.calls is None else f"{use.most_calls:,}/{kept.calls:,} calls"
        if kept.bytes is not None:
            yield f"{use.most_bytes:,}/{kept.bytes:,} bytes"
        for argument, limit in kept.totals:
            yield f"{show_number(use.most_totals.get(argument, ZERO))}/{show_number(limit)} {argument}"
