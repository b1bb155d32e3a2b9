"""The monitor's answer on one effect, and how to say it."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from planbound.actions.action import Need
from planbound.algebra.effect import Effect
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason
from planbound.algebra.restrictions import Restriction
from planbound.algebra.tool_scopes import ToolScope
from planbound.algebra.view import PLAIN, View
from planbound.base.text import count, shown
from planbound.plans.plan import Origin, Plan

_MOST_NEAR = 100


class Status(IntEnum):
    """From best to worst."""

    ALLOWED = 0
    UNPROVEN = 1  # The call does not show enough to tell.
    ASK = 2  # Inside an `ask` line.
    REFUSED = 3


class Breach(NamedTuple):
    """How a call goes against a contract line."""

    line: str  # `only-tools`, `attempts`, `once TOOL`, `once TOOL(...)` or a `require` line, as `Plan.origins` has it.
    attempt: int = 0
    attempts: int = 0
    earlier_call: str = ""  # The id of the call that a `once` tool would repeat.
    is_keyed: bool = False  # The line is `once TOOL(...)` or `require`.


class Objection(NamedTuple):
    status: Status
    breach: Breach
    sentence: str


class Ruling(NamedTuple):
    status: Status
    permit: Permit
    effect: Effect | None = None  # None when not even the effect is known.
    reason: Reason | None = None  # The runtime's, when it decided.
    position: int | None = None  # The grant that pays, or whose limit is in the way.
    paid: bool = False  # That grant pays, at once or after a yes.
    restriction: Restriction | None = None
    byte_cost: int = 0
    view: View = PLAIN
    note: str = ""  # Says more than `reason` can.
    maybe: tuple[int, ...] = ()  # Grants that an unproven effect may have needed.
    need: Need | None = None  # What the call asked for, when there is an effect.
    breach: Breach | None = None
    is_final: bool = False  # No yes can lift it, though no `deny` line is behind it.
    advice: str = ""  # How the call could be changed to stay clear of `restriction`.


def is_forbidden(ruling: Ruling) -> bool:
    """Whether not even a person's yes lets the call run."""
    return ruling.is_final or ruling.reason is Reason.DENIED_BY_RULE


def worst(rulings: Iterable[Ruling]) -> Status:
    return max((ruling.status for ruling in rulings), default=Status.ALLOWED)


def verdict_word(status: Status) -> str:
    """What a live guard would do, as an effect file spells it."""
    return ("allow", "ask", "ask", "deny")[status]


def deciding_text(ruling: Ruling) -> str:
    """Of the line behind the ruling. Empty if none is."""
    if ruling.breach is not None:
        return ruling.breach.line
    if ruling.restriction is not None:
        return ruling.restriction.text
    return "" if ruling.position is None else ruling.permit.grants[ruling.position].text


def deciding_line(plan: Plan, ruling: Ruling) -> Origin | None:
    text = deciding_text(ruling)
    return plan.origin(plan.permit if ruling.breach else ruling.permit, text) if text else None


def describe(ruling: Ruling) -> str:
    """One sentence, with credentials masked."""
    if ruling.effect is None:
        return shown(ruling.note, 300)
    return f"`{shown(ruling.effect)}` {_predicate(ruling)}"


def _predicate(ruling: Ruling) -> str:
    if ruling.note:
        return shown(ruling.note, 300)
    grant = "" if ruling.position is None else shown(ruling.permit.grants[ruling.position])
    line = shown(ruling.restriction)
    lent = ", less what its delegates reserve" if ruling.position in ruling.permit.kept else ""
    match ruling.reason:
        case Reason.GRANTED:
            return f"is granted by `{grant}`" if grant else "needs no grant"
        case Reason.DENIED_BY_RULE:
            return f"is forbidden by `{line}`"
        case Reason.APPROVAL_REQUIRED:
            return f"needs a person's yes under `{line}`"
        case Reason.MAY_MEET_RESTRICTION:
            return f"may meet `{line}`"
        case Reason.PERMIT_EXPIRED:
            return f"comes after `{grant}` has expired"
        case Reason.CALL_BUDGET_EXHAUSTED:
            return f"has exhausted the calls of `{grant}`{lent}"
        case Reason.BYTE_BUDGET_EXHAUSTED:
            return f"needs {count(ruling.byte_cost, 'byte')}, more than is left of `{grant}`{lent}"
        case Reason.TOTAL_EXHAUSTED:
            return f"needs more than is left of the total of `{grant}`{lent}"
        case Reason.AMOUNT_UNKNOWN:
            return f"has no number, or a negative one, for the total of `{grant}`"
    return "is not granted" + _unmet_condition(ruling)


def _unmet_condition(ruling: Ruling) -> str:
    """Why the grant of this tool that comes nearest does not hold the call."""
    effect, index = ruling.effect, ruling.permit.index
    if not isinstance(effect, ToolScope):
        return ""
    scopes = (index.grants[position].effect for position in index.nearby(effect)[:_MOST_NEAR])
    near = [scope for scope in scopes if isinstance(scope, ToolScope) and scope.tool.contains(effect)]
    nearest = min(near, key=lambda scope: len(scope.unmet_by(effect)), default=None)
    mismatch = nearest and nearest.why_not(effect)
    return f": {shown(mismatch.explanation, 200)}" if mismatch else ""
