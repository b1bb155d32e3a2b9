"""One run under one plan. Trace checks, effect files, the guard and the hook all get their answers here."""

from collections.abc import Mapping, Sequence

from planbound.actions.action import Action, Need, Unknown
from planbound.actions.places import Places
from planbound.algebra.effect import Effect
from planbound.algebra.ledger import Ledger
from planbound.algebra.names import secret
from planbound.algebra.network import DataClass, NetworkScope
from planbound.algebra.paths import ANCHORS, PathScope
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason, Verdict
from planbound.algebra.restrictions import UNRESTRICTED
from planbound.algebra.runtime import Runtime
from planbound.algebra.view import PLAIN, View
from planbound.base.masking import looks_like_credential
from planbound.monitor.commands import command_need
from planbound.monitor.ruling import Ruling, Status
from planbound.plans.plan import Plan

_OBSERVED = View(observed=True)


class Monitor:
    def __init__(self, plan: Plan, places: Places) -> None:
        self.plan = plan
        self.places = places
        self.runtimes: dict[str, Runtime] = {}  # By permit id: all instances of a sub-agent type share one.
        # The highest class that the run has read, and the highest that it may have.
        self.data_class = self.possible_class = DataClass.PUBLIC
        self.time = 0
        self._by_agent: dict[tuple[str, ...], Runtime] = {}
        lines = (line for permit in plan.permit.family().values() for line in permit.restrictions.about("read"))
        self._classifies = any(line.verb == "classify" for line in lines)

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

    def as_defined(
        self, tool: str, action: Action, arguments: Mapping[str, object] | None, folder: str | None = None
    ) -> Action:
        """The action that the plan's `define` line gives this call, if it has one."""
        templates = self.plan.contract.defines.get(tool)
        if templates is None:
            return action
        from planbound.actions.templates import defined_action  # Most plans define nothing.

        return defined_action(tool, templates, arguments, self.places, folder)

    def record(
        self, action: Action, agent: tuple[str, ...] = (), now: int = 0, result_size: int = 0, *, charge: bool = True
    ) -> list[Ruling]:
        """Judge a call that happened. Each effect that a grant pays for is charged, even if it needed a yes."""
        rulings, classes = self._judge(action, agent, now, result_size)
        self.data_class, self.possible_class = classes
        if not charge:
            self._refund(rulings, agent)
        return rulings

    def preview(self, action: Action, agent: tuple[str, ...] = (), now: int = 0, result_size: int = 0) -> list[Ruling]:
        """Judge a call that has not happened. Only the clock moves."""
        rulings, _ = self._judge(action, agent, now, result_size)
        self._refund(rulings, agent)
        return rulings

    def needs_of(self, action: Action, permit: Permit) -> Sequence[Need]:
        """The action's needs, with a `secret:` for each variable that is one."""
        if not action.variables:
            return action.needs
        scopes = (secret(name) for name in action.variables)
        return (*action.needs, *(Need(scope) for scope in scopes if self._is_secret(scope, scope.name[0], permit)))

    def _is_secret(self, scope: Effect, name: str, permit: Permit) -> bool:
        return scope.text in self.plan.named_secrets or looks_like_credential(name) or permit.restrictions.names(scope)

    def _judge(
        self, action: Action, agent: tuple[str, ...], now: int, result_size: int
    ) -> tuple[list[Ruling], tuple[DataClass, DataClass]]:
        ledger = self.ledger_at(agent, now)
        permit = ledger.permit
        needs = self.needs_of(action, permit) if action.variables else action.needs
        if action.observed_views:
            needs = (*needs, *_restricted_paths(action, permit))
        classes = self._classes_after(needs, action.unknowns, permit)
        rulings = []
        shares = None
        covering: set[Effect] = set()
        for need in needs:
            if need.view.command or need.started_by:
                if (command := command_need(ledger, need, classes[1], covering)) is None:
                    continue
                need = command
            cost = need.size
            if cost is None and need.effect.family == "read":
                shares = shares or _shares(result_size, needs)
                cost = shares.pop()
            rulings.append(_rule_on(ledger, need, cost, classes))
        if permit.restrictions.lines:
            viewed = dict(action.observed_views)
            for effect in (effect for effect in action.observed if effect not in viewed):
                if permit.restrictions.judge(effect) is not UNRESTRICTED and all(n.effect != effect for n in needs):
                    rulings.append(_rule_on(ledger, Need(effect, _OBSERVED), 0, classes))
        for unknown in action.unknowns:
            rulings.append(_rule_on_unknown(ledger, unknown))
        for doubt in action.doubts:
            rulings.append(Ruling(Status.UNPROVEN, permit, note=doubt))
        return rulings, classes

    def _classes_after(
        self, needs: Sequence[Need], unknowns: Sequence[Unknown], permit: Permit
    ) -> tuple[DataClass, DataClass]:
        certain, possible = self.data_class, self.possible_class
        for need in needs:
            if need.effect.family == "secret":
                return DataClass.SECRET, DataClass.SECRET
            if self._classifies and need.effect.family == "read":
                judgement = permit.restrictions.judge(need.effect, need.view)
                if judgement.possible_class:
                    certain, possible = max(certain, judgement.data_class), max(possible, judgement.possible_class)
        if unknowns and any(unknown.family == "read" for unknown in unknowns):
            possible = max([possible, *(line.data_class for line in permit.restrictions.about("read"))])
        return certain, possible

    def _refund(self, rulings: list[Ruling], agent: tuple[str, ...]) -> None:
        ledger = self.runtime(agent).ledger
        for ruling in rulings:
            if ruling.paid and ruling.position is not None:
                ledger.refund(ruling.position, ruling.byte_cost)


def _restricted_paths(action: Action, permit: Permit) -> list[Need]:
    """The paths that no grant has to pay for, but that a restriction concerns under one of their spellings."""
    unpaid = set(action.observed) - {need.effect for need in action.needs}
    seen = (Need(effect, view) for effect, view in action.observed_views if effect in unpaid)
    return [need for need in seen if permit.restrictions.judge(need.effect, need.view) is not UNRESTRICTED]


def _shares(size: int, needs: Sequence[Need]) -> list[int]:
    """The result's size, split evenly between the reads. The last read's share comes first."""
    if len(needs) == 1:
        return [size]
    readers = sum(need.size is None and need.effect.family == "read" for need in needs)
    return [size // readers + (index < size % readers) for index in reversed(range(readers))]


def _rule_on(ledger: Ledger, need: Need, cost: int | None, classes: tuple[DataClass, DataClass]) -> Ruling:
    permit, effect, view = ledger.permit, need.effect, need.view
    certain, possible = classes
    if type(effect) is NetworkScope:  # `isinstance` is slow for an abstract base.
        effect = effect.carrying(max(certain, effect.data_class))
    verdict, reason, position, restriction = ledger.decide(effect, cost or 0, view, False)
    if verdict is Verdict.DENY:
        refused = Ruling(Status.REFUSED, permit, effect, reason, position, False, restriction, cost or 0, view)
        return _perhaps_granted(refused, effect) if need.uncertain and restriction is None else refused
    status, note = Status.ALLOWED, ""
    if verdict is Verdict.NEEDS_APPROVAL:
        status = Status.ASK if reason is Reason.APPROVAL_REQUIRED else Status.UNPROVEN
    elif type(effect) is NetworkScope and possible > effect.data_class:
        for level in map(DataClass, range(effect.data_class + 1, possible + 1)):
            if ledger.decide(effect.carrying(level), cost or 0, view, False).verdict is not Verdict.ALLOW:
                status, note = Status.UNPROVEN, f"may carry {level} data, which the run may have read"
                break
    if position is not None and permit.grants[position].counted:
        grant = permit.grants[position]
        if status is Status.ALLOWED and need.repeated and (grant.budget.calls is not None or cost):
            status, note = Status.UNPROVEN, f"happens an unknown number of times, and `{grant}` counts them"
        elif status is Status.ALLOWED and cost is None and grant.budget.bytes is not None:
            status, note = Status.UNPROVEN, f"has an unknown size, and `{grant}` counts bytes"
        ledger.spend(position, cost or 0)
    return Ruling(status, permit, effect, reason, position, position is not None, restriction, cost or 0, view, note)


def _perhaps_granted(refused: Ruling, effect: Effect) -> Ruling:
    """Some unknown member of a set happened. No grant can pay for all of the set, but one may hold that member."""
    permit = refused.permit
    others = tuple(_meeting(permit, effect, refused.view))
    if not others and not any(refused.view.may_be_in(scope, effect) for _, scope in permit.restrictions.permitting):
        return refused
    note = "is only partly granted, and the call does not show which part it used"
    return refused._replace(status=Status.UNPROVEN, note=note, maybe=others)


def _meeting(permit: Permit, effect: Effect, view: View) -> list[int]:
    positions = permit.index.maybe_paying(effect, view)
    if isinstance(effect, NetworkScope):
        # A grant for a lower class shares no call with an effect that carries exactly its own.
        shared = ((at, permit.grants[at].effect.intersect(effect)[0]) for at in positions)
        return [at for at, part in shared if isinstance(part, NetworkScope) and part.data_class == effect.data_class]
    return positions


def _rule_on_unknown(ledger: Ledger, unknown: Unknown) -> Ruling:
    permit, family = ledger.permit, unknown.family
    maybe = tuple(permit.index.of_family(family))
    if not maybe and not any(scope.family == family for _, scope in permit.restrictions.permitting):
        note = f"{unknown.explanation}, and no `{family}` is granted"
        return Ruling(Status.REFUSED, permit, reason=Reason.NO_MATCHING_GRANT, note=note)
    if family != "net":
        decisions = [ledger.decide(PathScope(family, anchor, (), deep=True), 0, PLAIN, False) for anchor in ANCHORS]
        payers = [position for verdict, _, position, _ in decisions if verdict is Verdict.ALLOW]
        if len(payers) == len(ANCHORS) and not any(at is None or permit.grants[at].counted for at in payers):
            note = f"{unknown.explanation}, but every path is granted"
            return Ruling(Status.ALLOWED, permit, reason=Reason.GRANTED, note=note, maybe=maybe)
    return Ruling(Status.UNPROVEN, permit, note=unknown.explanation, maybe=maybe)
