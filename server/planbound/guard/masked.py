"""Keeping credentials out of receipts, in such a way that the receipts still replay."""

from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.errors import ScopeError
from planbound.algebra.permit import Permit
from planbound.algebra.records import Request
from planbound.algebra.stored import restore_effect
from planbound.algebra.view import View
from planbound.base.masking import mask_credentials
from planbound.monitor.ruling import Ruling


def masked_request(permit: Permit, request: Request) -> Request | None:
    """The request with its credentials masked; None when the permit would decide that one differently."""
    effect, view = request.effect, request.view
    try:
        masked = _masked(effect)
        seen = _masked_view(view)
    except ScopeError:
        return None
    if (masked, seen) == (effect, view):
        return request
    same_grants = permit.index.paying(masked, seen) == permit.index.paying(effect, view)
    same_lines = permit.restrictions.judge(masked, seen) == permit.restrictions.judge(effect, view)
    return request._replace(effect=masked, view=seen) if same_grants and same_lines else None


def stand_in(ruling: Ruling, position: int) -> Request:
    """A request that charges the same grant: its own scope, which says no more than the plan does."""
    return Request("", ruling.permit.grants[position].effect, ruling.byte_cost, approved=True)


def _masked_view(view: View) -> View:
    aliases, parts, passed_by = (tuple(map(_masked, each)) for each in (view.aliases, view.parts, view.passed_by))
    facts = view.command
    if facts and isinstance(words := _masked(CommandScope(facts.words)), CommandScope):
        facts = facts._replace(words=words.argv)
    return view._replace(aliases=aliases, parts=parts, command=facts, passed_by=passed_by)


def _masked(effect: Effect) -> Effect:
    text = mask_credentials(effect.text)
    return effect if text == effect.text else restore_effect(text)
