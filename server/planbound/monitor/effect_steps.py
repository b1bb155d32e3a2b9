"""An effect file, decided line by line as a live guard would: a line that is not allowed spends nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from planbound.actions.action import Action, Need
from planbound.actions.argument_values import fields_of
from planbound.actions.declared_commands import declared_need
from planbound.actions.identity import identity_of
from planbound.actions.places import Places
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.names import NameScope
from planbound.algebra.paths import PathScope
from planbound.algebra.tool_scopes import conditions_of
from planbound.hosts import model_apis
from planbound.monitor.call import SUCCEEDED, CallEvidence, MonitoredCall
from planbound.monitor.monitor import Decision, Monitor
from planbound.monitor.ruling import Ruling, Status, verdict_word, worst
from planbound.monitor.tool_arguments import as_call
from planbound.plans.contract import Contract
from planbound.syntax.document import Document
from planbound.syntax.statements import Step


class StepResult(NamedTuple):
    line: int  # From 0.
    step: Step
    rulings: list[Ruling]  # Of the last repeat.
    allowed: int  # How many of the repeats were allowed.
    # What the allowed repeats drew on: rulings, and how many times each.
    spent: list[tuple[list[Ruling], int]]

    @property
    def verdict(self) -> str:
        return verdict_word(worst(self.rulings))

    @property
    def as_expected(self) -> bool:
        return self.verdict == (self.step.expect or "allow")

    @property
    def deciding(self) -> Ruling | None:
        return max(self.rulings, key=lambda ruling: ruling.status, default=None)


def decide_steps(monitor: Monitor, document: Document) -> Iterator[StepResult]:
    for number, step in steps_of(document):
        yield decide_step(monitor, number, step)


def steps_of(document: Document) -> list[tuple[int, Step]]:
    return [(number, step) for number, step in document.statements if isinstance(step, Step)]


def decide_step(monitor: Monitor, number: int, step: Step, *, stop_before_last: bool = False) -> StepResult:
    spent: list[tuple[list[Ruling], int]] = []
    allowed, wanted = 0, step.repeat - stop_before_last
    rulings: list[Ruling] = []
    while allowed < wanted:
        decision = decide_once(monitor, step)
        rulings = decision.rulings
        if decision.status is not Status.ALLOWED:
            break
        # All further repeats that the same grants can pay for are decided alike, unless `once` forbids a repeat.
        call, contract = decision.call, monitor.plan.contract
        is_once = (call.identity and call.tool in contract.once) or any(
            call.tool == each.tool for each in contract.once_by
        )
        times = 1 if is_once else monitor.affordable(call.agent, decision.draws, wanted - allowed)
        monitor.admit(decision, times)
        monitor.finish(decision, SUCCEEDED)
        allowed += times
        spent.append((rulings, times))
    return StepResult(number, step, rulings, allowed, spent)


def decide_once(monitor: Monitor, step: Step) -> Decision:
    """One repeat of the line, which is not charged."""
    tool = _tool_of(step, monitor.plan.contract)
    agent, subject = agent_of_step(step), step.subject
    fields = {"command": subject} if isinstance(subject, str) else fields_of(conditions_of(subject))
    identity = identity_of(tool or "", fields) if fields and tool in monitor.plan.contract.once else ""
    arguments = None
    if isinstance(subject, NameScope):
        step = step._replace(subject=as_call(subject, monitor.permit(agent)))
        arguments = fields or None  # A line that gives arguments is a whole call, so a `define` applies.
    action = action_of_step(step, monitor.places, tool)
    call = MonitoredCall(action, tool, agent, step.at or 0, identity, arguments=arguments, fields=fields)
    return monitor.decide(call, CallEvidence(step.cost or 0))


def _tool_of(step: Step, contract: Contract) -> str | None:
    """A `run` line is a call of whichever shell tool the plan names, and `tool:NAME` is a call of that tool."""
    if isinstance(step.subject, str):
        named = {*contract.once, *contract.keyed_tools} if contract.only_tools is None else contract.only_tools
        return next((tool for tool in model_apis.SHELL_TOOLS if tool in named), model_apis.SHELL_TOOLS[0])
    effect = step.subject
    if not isinstance(effect, NameScope) or effect.family != "tool" or effect.is_set or "/" in effect.name[0]:
        return None
    if effect.name[0] in contract.keyed_tools or (
        conditions_of(effect) and effect.name[0] in {*contract.once, *contract.defines}
    ):
        return effect.name[0]
    is_defined_effect = any(each.startswith("tool:") for templates in contract.defines.values() for each in templates)
    return None if is_defined_effect else effect.name[0]


def agent_of_step(step: Step) -> tuple[str, ...]:
    return (step.agent,) if step.agent else ()


def action_of_step(step: Step, places: Places, tool: str | None = None) -> Action:
    if isinstance(step.subject, Effect):
        return Action((_need(step.subject, places)._replace(size=step.cost or 0),))

    action = model_apis.TOOLS.action_of(tool or model_apis.SHELL_TOOLS[0], {"command": step.subject}, places)
    if step.cost is None:
        return action
    # The stated cost stands in for each size that the line does not show. Reads share it.
    unsized = (need.size is None and need.effect.family != "read" for need in action.needs)
    pairs = zip(action.needs, unsized, strict=True)
    return action._replace(needs=tuple(need._replace(size=step.cost) if fill else need for need, fill in pairs))


def _need(effect: Effect, places: Places) -> Need:
    """Restrictions see a written path under every spelling, as they see a traced one."""
    if isinstance(effect, PathScope) and effect.name is None:
        placed = places.need(effect.family, effect.path, tree=effect.deep)
        if isinstance(placed, Need):
            spellings = tuple(each for each in (placed.effect, *placed.view.aliases) if each != effect)
            return Need(effect, placed.view._replace(aliases=spellings))
    return declared_need(effect) if isinstance(effect, CommandScope) else Need(effect)
