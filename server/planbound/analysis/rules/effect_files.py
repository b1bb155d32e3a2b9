"""The two rules that make an effect file a test of its plan."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Related, Rule
from planbound.analysis.edits import replace
from planbound.analysis.snapshot import EffectsSnapshot, origin_in
from planbound.syntax.statements import Line, Span

if TYPE_CHECKING:
    from planbound.monitor.effect_steps import StepResult


def _check(stated: bool, snapshot: EffectsSnapshot) -> Iterator[Diagnostic]:
    from planbound.monitor.ruling import deciding_line, describe  # A plan's diagnostics do not wait for the monitor.

    for result in snapshot.results:
        if snapshot.against is None or result.as_expected or (result.step.expect is not None) != stated:
            continue
        line, ruling = snapshot.document.lines[result.line], result.deciding
        why = describe(ruling) if ruling else "it has no effect that needs a grant"
        if result.step.repeat > 1 and result.verdict != "allow":
            why += f" (from repeat {result.allowed + 1} on)"
        origin = ruling and deciding_line(snapshot.against.plan, ruling)
        related = [Related(origin_in(snapshot.against, *origin), "decided here")] if origin else []
        message = f"expected {result.step.expect}, but the verdict is {result.verdict}: {why}" if stated else why
        rule, span = (EXPECTATION_FAILED if stated else NOT_PERMITTED), line.clause("EXPECT") or line.subject
        yield rule.at(result.line, span, message, related=related, fixes=partial(_fixes, line, result))


def _fixes(line: Line, result: StepResult) -> Iterator[Fix]:
    clause = f"expect {result.verdict}"
    if span := line.clause("EXPECT"):
        yield Fix(f"Change to `{clause}`", (replace(result.line, span, clause),))
    else:
        yield Fix(f"Add `{clause}`", (replace(result.line, Span(line.span.end, line.span.end), f"  {clause}"),))


_PLAN = (("task.plan", "allow read-tree:.\ndeny  read:**/.env*\n"),)
NOT_PERMITTED = Rule(
    "effect-not-permitted",
    "Containment",
    "error",
    "The plan does not allow a line of an effect file that has no `expect`.",
    Example('against "task.plan"\nread:.env\n', "task.effects", _PLAN),
    'against "task.plan"\nread:.env  expect deny\n',
    check_effects=partial(_check, False),
)
EXPECTATION_FAILED = Rule(
    "expectation-failed",
    "Containment",
    "error",
    "The verdict on a line of an effect file is not the one that it expects. With `repeat`, the last one counts.",
    Example('against "task.plan"\nread:secrets.txt  expect deny\n', "task.effects", _PLAN),
    'against "task.plan"\nread:.env.local  expect deny\n',
    check_effects=partial(_check, True),
)
