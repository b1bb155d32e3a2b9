"""What the run's state adds to a command's need: whether its launcher answers for it, and what it may send."""

from planbound.actions.action import Need
from planbound.algebra.effect import Effect
from planbound.algebra.ledger import Ledger
from planbound.algebra.network import DataClass
from planbound.algebra.restrictions import UNRESTRICTED


def command_need(ledger: Ledger, need: Need, possible: DataClass, covering: set[Effect]) -> Need | None:
    """The need to rule on now; None when no line concerns it. `covering` collects the call's covered launchers."""
    view, facts = need.view, need.view.command
    if facts and possible:
        view = view._replace(command=facts._replace(data_class=possible))
    is_covered = need.started_by in covering
    if facts and facts.launches:
        if is_covered or ledger.covers_started(need.effect, view):
            covering.add(need.effect)
        else:
            covering.discard(need.effect)  # The same launcher again, after its grant ran out.
    if is_covered:
        if ledger.permit.restrictions.judge(need.effect, view) is UNRESTRICTED:
            return None
        view = view._replace(observed=True)
    return need if view is need.view else need._replace(view=view)
