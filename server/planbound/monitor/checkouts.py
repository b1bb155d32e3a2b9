"""A recorded `git checkout NAME` whose output does not show that NAME was a branch."""

from planbound.actions.action import Action, Need
from planbound.algebra.ledger import Ledger
from planbound.algebra.permit import Permit
from planbound.algebra.records import Verdict
from planbound.monitor.ruling import Ruling, Status

_DOUBT = "the output does not show that `git checkout` was given a branch, and it throws away the changes of a path"


def rule_on_checkouts(action: Action, permit: Permit) -> list[Ruling]:
    """Nothing is in doubt if the plan would allow it as a path too."""
    needs = [each.write for each in action.unsure_checkouts]
    for need in action.needs:
        if (facts := need.view.command) and facts.words[:2] == ("git", "checkout"):
            facts = facts._replace(abilities=facts.abilities | {"destroy"})
            needs.append(need._replace(view=need.view._replace(command=facts)))
    ledger = Ledger(permit)
    verdicts = (isinstance(each, Need) and ledger.decide(each.effect, 0, each.view, False).verdict for each in needs)
    if all(verdict is Verdict.ALLOW for verdict in verdicts):
        return []
    return [Ruling(Status.UNPROVEN, permit, note=_DOUBT)]
