"""What runs did, effect by effect, as a plan's monitor saw it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from planbound.actions.action import Action, Unknown
from planbound.actions.places import Places
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.index import GrantIndex
from planbound.algebra.network import NetworkScope
from planbound.algebra.paths import PathScope
from planbound.algebra.permit import Permit, index_grants
from planbound.algebra.records import Reason
from planbound.algebra.view import PLAIN, View
from planbound.analysis.hazards import too_broad
from planbound.analysis.inference.commands import job_length, least_scope, script_kind
from planbound.checks.report import RunReport
from planbound.monitor.call import CallEvidence, MonitoredCall
from planbound.monitor.effect_steps import action_of_step, agent_of_step
from planbound.monitor.monitor import Monitor
from planbound.monitor.ruling import Ruling, Status
from planbound.plans.contract import NO_CONTRACT
from planbound.plans.plan import Plan
from planbound.runs.run import Outcome, Run
from planbound.syntax.statements import Step

NOT_RECORDED = "not-recorded"
NO_PLAN = Plan(path="", project="", permit=Permit("none", index_grants(())), contract=NO_CONTRACT, origins={})


class Use(NamedTuple):
    run: int
    agent: tuple[str, ...]
    effect: Effect
    time: int
    size: int | None = None
    times: int | None = 1  # None when the trace does not show how often.
    # The trace hides what it was about, and a grant for all that it might be would be far too wide. Any grant that
    # it might have used leaves it unproven, so this one, which allows nothing real, stands in when there is no other.
    stand_in: Effect | None = None
    is_unknown: bool = False  # Only the family is known, and `effect` is the stand-in.
    may_ask: bool = False  # An `ask` line would not fail its run.
    as_written: bool = False  # A person chose this scope, in an effect file.
    view: View = PLAIN

    @property
    def least(self) -> Effect:
        """The scope to generalize from."""
        return self.effect if self.as_written else least_scope(self.effect, self.view)

    def payers(self, index: GrantIndex) -> list[int]:
        return index.paying(self.effect, self.view)

    def may_draw_on(self, scope: Effect) -> bool:
        return scope.family == self.effect.family and (self.is_unknown or self.view.may_be_in(scope, self.effect))


def uses_of_run(run: Run, number: int, plan: Plan = NO_PLAN) -> Iterator[Use]:
    monitor = Monitor(plan, run.places)
    for call in run.calls:
        if call.outcome in (Outcome.REFUSED, Outcome.NOT_FOUND):
            continue
        may_ask = not call.prompts_bypassed and not run.annotated
        for use in _uses(monitor, number, call.action, call.agent, call.time or 0, call.result_size):
            yield use._replace(may_ask=may_ask)


def uses_of_steps(plan: Plan, steps: Iterable[Step], places: Places, number: int) -> Iterator[Use]:
    """One use for all the repeats of a line."""
    monitor = Monitor(plan, places)
    for step in steps:
        action = action_of_step(step, places)
        for use in _uses(monitor, number, action, agent_of_step(step), step.at or 0, step.cost or 0):
            yield use._replace(times=use.times and step.repeat, as_written=isinstance(step.subject, Effect))


def refused_uses(report: RunReport, number: int) -> Iterator[Use]:
    """What a check refused for want of a grant or of budget."""
    refused = {(id(call), ruling.effect) for call, ruling in report.refusals if _covers_what_it_starts(ruling)}
    for call, ruling in report.refusals:
        if ruling.need and (id(call), ruling.need.started_by) in refused:
            continue
        effect = ruling.effect
        if effect is None:
            yield from (_use_of_unknown(number, call.agent, unknown) for unknown in call.action.unknowns)
        elif ruling.restriction is None:
            uncertain = effect.is_set and any(need.uncertain and need.effect == effect for need in call.action.needs)
            stand_in = next(_stand_ins(least_scope(effect, ruling.view)), None) if uncertain else None
            yield Use(number, call.agent, effect, call.time or 0, ruling.byte_cost, 1, stand_in, view=ruling.view)


def _uses(monitor: Monitor, run: int, action: Action, agent: tuple[str, ...], now: int, size: int) -> Iterator[Use]:
    decision = monitor.decide(MonitoredCall(action, None, agent, now), CallEvidence(size))
    monitor.admit(decision)
    launchers = {ruling.effect for ruling in decision.rulings if _covers_what_it_starts(ruling)}
    for ruling in decision.rulings:
        if (need := ruling.need) is None or need.view.observed or need.started_by in launchers:
            continue
        if ruling.reason is Reason.DENIED_BY_RULE or (ruling.reason is Reason.APPROVAL_REQUIRED and not ruling.paid):
            continue  # A `deny` or an `ask` line settles it, and no grant pays.
        effect = ruling.effect or need.effect
        cost = ruling.byte_cost if need.size is not None or effect.family == "read" else None
        stand_in = next(_stand_ins(least_scope(effect, need.view)), None) if need.uncertain else None
        yield Use(run, agent, effect, monitor.time, cost, None if need.repeated else 1, stand_in, view=need.view)
    for unknown in action.unknowns:
        yield _use_of_unknown(run, agent, unknown)


def _covers_what_it_starts(ruling: Ruling) -> bool:
    """Whether this command lacks a grant, and the one inferred for it will go by its words."""
    if ruling.status is not Status.REFUSED or ruling.position is not None or ruling.effect is None:
        return False
    return isinstance(least_scope(ruling.effect, ruling.view), CommandScope)


def _use_of_unknown(run: int, agent: tuple[str, ...], unknown: Unknown) -> Use:
    stand_in: Effect
    if unknown.family == "net":
        stand_in = NetworkScope(f"{NOT_RECORDED}.invalid", ("GET",))
    else:
        stand_in = PathScope(unknown.family, ".", (NOT_RECORDED,))
    return Use(run, agent, stand_in, 0, None, None, stand_in, is_unknown=True)


def _stand_ins(effect: Effect) -> Iterator[Effect]:
    if isinstance(effect, CommandScope):
        if job_length(effect) is None and script_kind(effect) != "inline":
            yield CommandScope((*effect.argv, NOT_RECORDED))
    elif isinstance(effect, PathScope) and effect.is_tree:
        is_whole_project = not effect.segments and effect.family != "read"
        if too_broad(effect) or is_whole_project:
            yield next(effect.examples(NOT_RECORDED))
