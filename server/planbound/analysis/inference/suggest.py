"""The line that would permit a refused effect."""

from planbound.actions.action import Action, Need
from planbound.algebra.budget import UNBOUNDED, Budget, Grant
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.fitting import fit
from planbound.algebra.index import GrantIndex
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason
from planbound.algebra.tool_scopes import amounts_of
from planbound.algebra.view import View
from planbound.analysis.hazards import runs_arbitrary_code, too_broad
from planbound.analysis.inference.commands import least_scope, script_kind
from planbound.analysis.inference.headroom import round_bytes, round_calls, round_seconds
from planbound.analysis.inference.scopes import can_be_written, generalize
from planbound.analysis.inference.tool_limits import totals_with_room
from planbound.monitor.own_commands import own_command_in
from planbound.monitor.ruling import Ruling, Status
from planbound.plans.plan import Plan


def line_for(ruling: Ruling) -> str | None:
    """None when no line would do, or none that should be offered."""
    grant = _grant_for(ruling, 0)
    return f"allow {grant}" if grant else None


def line_within_ceiling(plan: Plan, agent: tuple[str, ...], ruling: Ruling, now: int = 0) -> str | None:
    """The same, or a narrower line, such that `plan` still fits its ceiling. `now` is the run's time, for an expiry."""
    grant = grant_within_ceiling(plan, agent, ruling, now)
    return f"allow {grant}" if grant else None


def grant_within_ceiling(plan: Plan, agent: tuple[str, ...], ruling: Ruling, now: int = 0) -> Grant | None:
    grant = _grant_for(ruling, now)
    if grant is None or ruling.effect is None or not plan.ceiling_permits:
        return grant
    ceiling = plan.ceiling_permits[0].index
    replaced = None if ruling.position is None else ruling.permit.grants[ruling.position]
    others = [] if agent else [each for each in plan.permit.grants if each != replaced]
    candidates = [grant]
    for scope in (grant.effect, ruling.effect) if replaced is None else (grant.effect,):
        candidates += [Grant(scope, ceiling.grants[position].budget) for position in ceiling.containing(scope)]
    for candidate in candidates:
        inner = sorted([*others, candidate], key=lambda each: each.order)
        if candidate != replaced and can_be_written(candidate.effect) and not fit(inner, ceiling).misfits:
            return candidate
    return None


def _grant_for(ruling: Ruling, now: int) -> Grant | None:
    if ruling.status is not Status.REFUSED or ruling.effect is None or ruling.restriction is not None:
        return None
    if ruling.position is None:
        if _is_never_offered(ruling.effect, ruling.view):
            return None
        grant = Grant(_scope_for(least_scope(ruling.effect, ruling.view), ruling.permit))
        if runs_arbitrary_code(grant.effect) or too_broad(grant.effect):
            return None
    else:
        grant = _raised(ruling.permit.grants[ruling.position], ruling, now)
    return grant if can_be_written(grant.effect) else None


def _is_never_offered(effect: Effect, view: View) -> bool:
    if isinstance(effect, CommandScope):
        return script_kind(effect) == "inline" or bool(own_command_in(Action((Need(effect),))))
    if effect.family != "read":
        return False
    from planbound.analysis.inference.credentials import reads_credential  # It loads the parser, which is slow.

    return reads_credential(effect, view)


def lifts_a_limit(scope: Effect, index: GrantIndex) -> bool:
    """Whether a grant of `scope` would pay for what these grants hold to a limit."""
    return any(index.grants[position].budget != UNBOUNDED for position in index.meeting(scope))


def _scope_for(effect: Effect, permit: Permit) -> Effect:
    scope = generalize((effect,))[0]
    return effect if lifts_a_limit(scope, permit.index) and can_be_written(effect) else scope


def _raised(grant: Grant, ruling: Ruling, now: int) -> Grant:
    calls, size, expires, totals = grant.budget
    if calls is not None and ruling.reason is Reason.CALL_BUDGET_EXHAUSTED:
        calls = round_calls(2 * calls)
    if size is not None and (ruling.reason is Reason.BYTE_BUDGET_EXHAUSTED or size < ruling.byte_cost):
        size = round_bytes(size + max(size, ruling.byte_cost))
    if expires is not None and ruling.reason is Reason.PERMIT_EXPIRED:
        expires = round_seconds(2 * max(expires, now))
    if ruling.reason is Reason.TOTAL_EXHAUSTED:
        totals = totals_with_room(totals, totals, dict(totals), amounts_of(ruling.effect, totals))
    return Grant(grant.effect, Budget(calls, size, expires, totals))
