"""The rulings on the effects of one call, each on what the ones before it leave."""

from collections.abc import Sequence

from planbound.actions.action import Action, Need, Unknown
from planbound.algebra.effect import Effect
from planbound.algebra.ledger import Ledger
from planbound.algebra.masked_view import with_mark_of
from planbound.algebra.names import secret
from planbound.algebra.network import DataClass, NetworkScope
from planbound.algebra.paths import ANCHORS, PathScope
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason, Verdict
from planbound.algebra.restrictions import UNRESTRICTED
from planbound.algebra.view import PLAIN, View
from planbound.base.credential_names import looks_like_credential
from planbound.monitor.commands import command_need
from planbound.monitor.given_paths import rule_on_given_paths
from planbound.monitor.ruling import Ruling, Status
from planbound.plans.plan import Plan

_OBSERVED = View(observed=True)

# The highest class of data that a run has read, and the highest that it may have.
Classes = tuple[DataClass, DataClass]


def rule_on_effects(
    plan: Plan, ledger: Ledger, action: Action, before: Classes, result_size: int
) -> tuple[list[Ruling], Classes]:
    """The rulings, and the run's classes if the call happens. The ledger ends as it began."""
    permit = ledger.permit
    needs = _with_secrets(plan, permit, action) if action.variables else action.needs
    if action.observed_views:
        needs = (*needs, *_restricted_paths(action, permit))
    classes = _classes_after(before, needs, action.unknowns, permit)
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
            is_judged = (need.effect == effect and _stands_for_all(need) for need in needs)
            if permit.restrictions.judge(effect) is not UNRESTRICTED and not any(is_judged):
                rulings.append(_rule_on(ledger, Need(effect, _OBSERVED), 0, classes))
        if action.given_paths:
            rulings += rule_on_given_paths(action.given_paths, permit)
    for unknown in action.unknowns:
        rulings.append(_rule_on_unknown(ledger, unknown))
    for doubt in action.doubts:
        rulings.append(Ruling(Status.UNPROVEN, permit, note=doubt))
    for ruling in rulings:
        if ruling.paid and ruling.position is not None and permit.grants[ruling.position].counted:
            ledger.refund(ruling.position, ruling.byte_cost, ruling.effect)
    return rulings, classes


def classes_read_by(plan: Plan, permit: Permit, action: Action) -> Classes:
    """The classes of a run that makes this call alone."""
    needs = (*_with_secrets(plan, permit, action), *_restricted_paths(action, permit))
    return _classes_after((DataClass.PUBLIC, DataClass.PUBLIC), needs, action.unknowns, permit)


def _with_secrets(plan: Plan, permit: Permit, action: Action) -> Sequence[Need]:
    """The action's needs, with a `secret:` for each variable that is one."""
    scopes = ((name, secret(name)) for name in action.variables)
    secrets = (
        Need(scope)
        for name, scope in scopes
        if scope.text in plan.named_secrets or looks_like_credential(name) or permit.restrictions.names(scope)
    )
    return (*action.needs, *secrets)


def _classes_after(before: Classes, needs: Sequence[Need], unknowns: Sequence[Unknown], permit: Permit) -> Classes:
    certain, possible = before
    classifies = permit.restrictions.classifies
    for need in needs:
        if need.effect.family == "secret":
            return DataClass.SECRET, DataClass.SECRET
        if classifies and need.effect.family == "read":
            judgement = permit.restrictions.judge(need.effect, need.view)
            if judgement.possible_class:
                certain, possible = max(certain, judgement.data_class), max(possible, judgement.possible_class)
    if unknowns and any(unknown.family == "read" for unknown in unknowns):
        possible = max([possible, *(line.data_class for line in permit.restrictions.about("read"))])
    return certain, possible


def _stands_for_all(need: Need) -> bool:
    """Whether restrictions see all of its effect, so that another use of the same path adds nothing."""
    return not (need.view.name_only or need.view.skips_hidden or need.view.settled)


def _restricted_paths(action: Action, permit: Permit) -> list[Need]:
    """The paths that no grant has to pay for, but that a restriction concerns under one of their spellings."""
    unpaid = set(action.observed) - {need.effect for need in action.needs if _stands_for_all(need)}
    seen = (Need(effect, view) for effect, view in action.observed_views if effect in unpaid)
    return [need for need in seen if permit.restrictions.judge(need.effect, need.view) is not UNRESTRICTED]


def _shares(size: int, needs: Sequence[Need]) -> list[int]:
    """The result's size, split evenly between the reads. The last read's share comes first."""
    if len(needs) == 1:
        return [size]
    readers = sum(need.size is None and need.effect.family == "read" for need in needs)
    return [size // readers + (index < size % readers) for index in reversed(range(readers))]


def _rule_on(ledger: Ledger, need: Need, cost: int | None, classes: Classes) -> Ruling:
    permit, effect, view = ledger.permit, need.effect, need.view
    certain, possible = classes
    if type(effect) is NetworkScope:  # `isinstance` is slow for an abstract base.
        effect = effect.carrying(max(certain, effect.data_class))
        if need.web_port and permit.tells_web_ports_apart:
            effect = effect.on_port(need.web_port)
        effect = with_mark_of(need.effect, effect)
    verdict, reason, position, restriction = ledger.decide(effect, cost or 0, view, False)
    if verdict is Verdict.DENY:
        refused = Ruling(
            Status.REFUSED, permit, effect, reason, position, False, restriction, cost or 0, view, need=need
        )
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
        ledger.spend(position, cost or 0, effect)
    return Ruling(
        status, permit, effect, reason, position, position is not None, restriction, cost or 0, view, note, (), need
    )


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
