"""The `effects` format: a run written by hand, checked as a plan's unit test."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from planbound.actions.places import Places
from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.checks.evidence import Evidence, RulingEvidence
from planbound.checks.report import RunReport
from planbound.checks.tally import Tally
from planbound.monitor.effect_steps import (
    StepResult,
    action_of_step,
    agent_of_step,
    decide_steps,
    steps_of,
)
from planbound.monitor.local_places import local_places
from planbound.monitor.monitor import Monitor
from planbound.monitor.ruling import describe
from planbound.plans.plan import Plan
from planbound.runs.run import Call, Finding, Outcome
from planbound.syntax.document import Document
from planbound.syntax.statements import Step

NAME = "effects"


class EffectFile(NamedTuple):
    path: str
    document: Document

    def require_well_formed(self) -> None:
        if self.document.problems:
            number, problem = min(self.document.problems)
            raise InputError(f"{self.path}:{number + 1}: {problem.message}")


def read_effect_file(path: str, text: str, previous: EffectFile | None = None) -> EffectFile:
    if previous and previous.document.text == text:
        return previous
    document = Document(text, "effects", previous.document if previous else None)
    if not document.problems and not steps_of(document):
        raise InputError(f"{path} has no effect and no `run` line")
    return EffectFile(path, document)


def check_effect_file(plan: Plan, file: EffectFile, *, cancelled: Callable[[], None] | None = None) -> RunReport:
    report = RunReport(file.path, NAME, files=(file.path,), malformed=bool(file.document.problems))
    tally = Tally(plan, report)
    for number, problem in sorted(file.document.problems):
        tally.add_problem(Finding("syntax", "error", problem.message, file.path, number + 1))
    # A broken line would have spent something, so the lines after it cannot be decided either.
    for call, result in () if report.malformed else decided_steps(plan, file):
        if cancelled:
            cancelled()
        report.calls += result.step.repeat
        for rulings, times in result.spent:
            for ruling in rulings:
                tally.use(call, ruling, True, times)
        if result.verdict != "allow":
            for ruling in result.rulings:
                tally.use(call, ruling, False, result.step.repeat - result.allowed)
            tally.use_unknowns(call, call.action)
        if not result.as_expected:
            rule = "expectation-failed" if result.step.expect else "effect-not-permitted"
            if result.deciding:
                plain = RulingEvidence(rule, "error", plan, call, result.deciding)
                finding = plain.finding._replace(message=surprise(result))
                report.evidence.append(Evidence(finding, plain.origin, call, result.deciding, call.line))
            else:
                tally.add_problem(Finding(rule, "error", surprise(result), file.path, call.line))
    tally.finish()
    if report.evidence:
        report.status = "failed"  # A gate is for runs that nobody controls; a test holds or it does not.
    return report


def decided_steps(plan: Plan, file: EffectFile) -> Iterator[tuple[Call, StepResult]]:
    """Each line as a call, with what a live guard would have made of it."""
    places = local_places(plan.project)
    for index, result in enumerate(decide_steps(Monitor(plan, places), file.document)):
        yield call_of_step(file.path, result.line + 1, index, result.step, places), result


def call_of_step(path: str, line: int, index: int, step: Step, places: Places) -> Call:
    tool = "run" if isinstance(step.subject, str) else step.subject.family
    action, summary, agent = action_of_step(step, places), shown(step.subject), agent_of_step(step)
    return Call(f"#{index + 1}", tool, path, line, index, action, summary, "", agent, step.at, outcome=Outcome.OK)


def surprise(result: StepResult) -> str:
    """Why a line is not as expected."""
    step = result.step
    sentence = describe(result.deciding) if result.deciding else "the line has no effect"
    if step.repeat > 1 and result.verdict != "allow":
        sentence += f" (repeat {result.allowed + 1:,} of {step.repeat:,})"
    return f"expected {step.expect}, but the answer is {result.verdict}: {sentence}" if step.expect else sentence
