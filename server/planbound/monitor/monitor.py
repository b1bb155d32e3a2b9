"""One run under one plan. Every verdict on a call, wherever it is shown, comes from `Monitor.decide`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planbound.actions.places import Places
from planbound.algebra.ledger import Ledger
from planbound.algebra.network import DataClass
from planbound.algebra.permit import Permit
from planbound.algebra.runtime import Runtime
from planbound.monitor.call import CallEvidence, Ending, MonitoredCall
from planbound.monitor.ceilings import CeilingDraw, Ceilings
from planbound.monitor.contract import ContractTracker
from planbound.monitor.effects import Classes, rule_on_effects
from planbound.monitor.ruling import Ruling, Status, deciding_line, worst
from planbound.monitor.sub_agents import rule_on_start
from planbound.plans.plan import Plan

Draw = tuple[int, int]  # The position of a grant, and the bytes that one effect takes from it.


class Decision(NamedTuple):
    call: MonitoredCall  # With the action that was ruled on.
    evidence: CallEvidence
    rulings: list[Ruling]
    classes: Classes  # Of the run, if the call happens.
    ceiling_draws: Sequence[CeilingDraw] = ()

    @property
    def status(self) -> Status:
        return worst(self.rulings)

    @property
    def draws(self) -> list[Draw]:
        """Each effect that a grant pays for is charged, even if it needed a yes, or another effect is refused."""
        return [(each.position, each.byte_cost) for each in self.rulings if each.paid and each.position is not None]


class Monitor:
    """`decide` a call, `admit` it if it happens, and `finish` it when its end is known. Not safe across threads."""

    def __init__(self, plan: Plan, places: Places, *, holds_ceilings: bool = False) -> None:
        """A plan fits its ceilings, so they need holding only where a person can let a call outside the plan run."""
        self.ceilings = Ceilings(plan) if holds_ceilings and plan.ceiling_permits else None
        self.plan = plan
        self.places = places
        self.runtimes: dict[str, Runtime] = {}  # By permit id: all instances of a sub-agent type share one.
        self.classes: Classes = (DataClass.PUBLIC, DataClass.PUBLIC)
        self.time = 0
        self.contract = ContractTracker(plan.contract)
        self._by_agent: dict[tuple[str, ...], Runtime] = {}

    def decide(self, call: MonitoredCall, evidence: CallEvidence) -> Decision:
        """Spends nothing. Only the clock moves."""
        ledger = self.ledger_at(call.agent, call.time)
        permit, action = ledger.permit, call.action
        if call.tool and call.arguments is not None and call.tool in self.plan.contract.defines:
            from planbound.actions.templates import defined_action  # Most plans define nothing.

            templates, places = self.plan.contract.defines[call.tool], evidence.places or self.places
            action = defined_action(call.tool, templates, call.arguments, places, call.folder)
        action = evidence.complete(action, permit)
        if action is not call.action:
            call = call._replace(action=action)
        rulings, classes = rule_on_effects(self.plan, ledger, action, self.classes, evidence.result_size)
        rulings = evidence.review(rulings, action, permit)
        if call.starts is not None:
            rulings += rule_on_start(self.plan.permit, permit, call.starts)
        if not self.contract.is_empty:
            for status, breach, sentence in self.contract.objections(call, evidence):
                rulings.append(Ruling(status, permit, note=sentence, breach=breach))
        if self.ceilings is None:
            return Decision(call, evidence, rulings, classes)
        refusals, draws = self.ceilings.rule_on(call, permit, self.time, self.classes, evidence.result_size)
        return Decision(call, evidence, [*map(self._final_if_a_ceilings, rulings), *refusals], classes, draws)

    def admit(self, decision: Decision, times: int = 1) -> None:
        """The call happens, whatever the decision was. With `times` 0, its receipts have charged it already."""
        self.classes = decision.classes
        self.charge(decision.call.agent, decision.draws, times)
        if self.ceilings:
            self.ceilings.charge(decision.ceiling_draws, times or 1)
        if not self.contract.is_empty:
            self.contract.start(self.contract.track(decision.call), decision.evidence)

    def finish(self, decision: Decision, ending: Ending) -> None:
        self.contract.finish(self.contract.track(decision.call), ending)

    def charge(self, agent: tuple[str, ...], draws: Iterable[Draw], times: int = 1) -> None:
        ledger = self.runtime(agent).ledger
        for position, size in draws:
            ledger.spend(position, size * times, times)

    def affordable(self, agent: tuple[str, ...], draws: Iterable[Draw], most: int) -> int:
        """How many times, up to `most`, these grants can pay for all of these draws."""
        ledger = self.runtime(agent).ledger
        totals: dict[int, tuple[int, int]] = {}
        for position, size in draws:
            calls, before = totals.get(position, (0, 0))
            totals[position] = calls + 1, before + size
        for position, total in totals.items():
            if ledger.obstacle(position, 0):
                return 0
            for left, each in zip(ledger.remaining(position), total, strict=False):
                if left is not None and each:
                    most = min(most, left // each)
        return most

    def _final_if_a_ceilings(self, ruling: Ruling) -> Ruling:
        breach, ceiling = ruling.breach, self.plan.contract.ceiling
        if breach is None or ceiling is None or ruling.status is not Status.REFUSED:
            return ruling
        if breach.line == "attempts":
            return ruling._replace(is_final=ceiling.attempts is not None and breach.attempt > ceiling.attempts)
        origin = deciding_line(self.plan, ruling)
        is_inherited = breach.line != "only-tools" and origin is not None and origin.path != self.plan.path
        return ruling._replace(is_final=is_inherited or breach.line.removeprefix("once ") in ceiling.once)

    def permit(self, agent: tuple[str, ...]) -> Permit:
        return self.runtime(agent).permit

    def runtime(self, agent: tuple[str, ...] = ()) -> Runtime:
        runtime = self._by_agent.get(agent)
        if runtime is None:
            permit = self.plan.permit.acting(agent)
            runtime = self._by_agent[agent] = self.runtimes.setdefault(permit.id, Runtime(permit))
        return runtime

    def ledger_at(self, agent: tuple[str, ...], now: int) -> Ledger:
        """The agent's ledger, with the run's one clock moved on to `now`."""
        ledger = self.runtime(agent).ledger
        if now > self.time:
            self.time = now
        ledger.time = self.time
        return ledger
