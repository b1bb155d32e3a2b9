"""One run under one plan. Every verdict on a call, wherever it is shown, comes from `Monitor.decide`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planbound.actions.places import Places
from planbound.algebra.amounts import EXACT, sum_of
from planbound.algebra.effect import Effect
from planbound.algebra.ledger import Ledger
from planbound.algebra.network import DataClass
from planbound.algebra.permit import Permit
from planbound.algebra.runtime import Runtime
from planbound.algebra.tool_scopes import amounts_of
from planbound.monitor.call import CallEvidence, Ending, MonitoredCall
from planbound.monitor.ceilings import CeilingDraw, Ceilings
from planbound.monitor.contract import ContractTracker
from planbound.monitor.effects import Classes, rule_on_effects
from planbound.monitor.ruling import Ruling, Status, deciding_line, worst
from planbound.monitor.sub_agents import rule_on_start
from planbound.monitor.tool_arguments import with_arguments
from planbound.plans.plan import Plan

Draw = tuple[int, int, Effect | None]  # The position of a grant, the bytes that an effect takes, and that effect.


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
        paid = (each for each in self.rulings if each.paid)
        return [(each.position, each.byte_cost, each.effect) for each in paid if each.position is not None]


class Monitor:
    """`decide` a call, `admit` it if it happens, and `finish` it when its end is known. Not safe across threads."""

    def __init__(self, plan: Plan, places: Places, *, holds_ceilings: bool = False) -> None:
        """A plan fits its ceilings, so they need holding only where a person can let a call outside the plan run."""
        self.ceilings = Ceilings(plan) if holds_ceilings and plan.ceiling_permits else None
        self._naming_ceilings = [each for each in plan.ceiling_permits if holds_ceilings and each.named_arguments]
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
            action = evidence.redefined(defined_action(call.tool, templates, call.arguments, places, call.folder))
        if permit.named_arguments or self._naming_ceilings:
            action = with_arguments(action, call.tool, call.fields, (permit, *self._naming_ceilings))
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
        for position, size, effect in draws:
            ledger.spend(position, size * times, effect, times)

    def affordable(self, agent: tuple[str, ...], draws: Iterable[Draw], most: int) -> int:
        """How many times, up to `most`, these grants can pay for all of these draws."""
        ledger = self.runtime(agent).ledger
        by_grant: dict[int, list[Draw]] = {}
        for draw in draws:
            by_grant.setdefault(draw[0], []).append(draw)
        for position, own in by_grant.items():
            if ledger.obstacle(position, 0):
                return 0
            budget = ledger.remaining(position)
            for left, each in ((budget.calls, len(own)), (budget.bytes, sum(size for _, size, _ in own))):
                if left is not None and each:
                    most = min(most, left // each)
            for total in budget.totals:
                if amount := sum_of(each for _, _, effect in own for each in amounts_of(effect, (total,)).values()):
                    most = min(most, int(EXACT.divide_int(total[1], amount)))
        return most

    def _final_if_a_ceilings(self, ruling: Ruling) -> Ruling:
        breach, ceiling = ruling.breach, self.plan.contract.ceiling
        if breach is None or ceiling is None or ruling.status is not Status.REFUSED:
            return ruling
        if breach.line == "attempts":
            return ruling._replace(is_final=ceiling.attempts is not None and breach.attempt > ceiling.attempts)
        origin = deciding_line(self.plan, ruling)
        is_inherited = breach.line != "only-tools" and origin is not None and origin.path != self.plan.path
        is_the_ceilings_too = breach.line.removeprefix("once ") in ceiling.once or breach.line in ceiling.keyed_lines
        return ruling._replace(is_final=is_inherited or is_the_ceilings_too)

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
