"""A recorded `git checkout NAME` whose output does not show that NAME was a branch."""

from collections.abc import Sequence

from planbound.actions.action import Action, Need, Unknown
from planbound.algebra.budget import UNBOUNDED
from planbound.algebra.ledger import Ledger
from planbound.algebra.permit import Permit
from planbound.algebra.records import Verdict
from planbound.monitor.ruling import Ruling, Status

_DOUBT = "the output does not show that `git checkout` was given a branch, and it throws away the changes of a path"


def rule_on_checkouts(action: Action, permit: Permit, rulings: Sequence[Ruling]) -> list[Ruling]:
    """Nothing is in doubt if the plan would allow it as a path too, and that would use up no further limit."""
    needs = [each.write for each in action.unsure_checkouts]
    for need in action.needs_and_observed:
        if (facts := need.view.command) and facts.words[:2] == ("git", "checkout"):
            facts = facts._replace(abilities=facts.abilities | {"destroy"})
            needs.append(need._replace(view=need.view._replace(command=facts)))
    ledger = Ledger(permit)
    paid = {(each.effect, each.position) for each in rulings if each.paid}

    def is_allowed(need: Need | Unknown) -> bool:
        if isinstance(need, Unknown):
            return False
        verdict, _, at, _ = ledger.decide(need.effect, 0, need.view, False)
        is_free = at is None or permit.grants[at].budget == UNBOUNDED
        return verdict is Verdict.ALLOW and (is_free or (need.effect.family == "exec" and (need.effect, at) in paid))

    return [] if all(map(is_allowed, needs)) else [Ruling(Status.UNPROVEN, permit, note=_DOUBT)]
