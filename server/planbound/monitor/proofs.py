"""The checks behind a decision, for people."""

from planbound.algebra.ledger import Ledger
from planbound.algebra.proofs import list_checks
from planbound.algebra.records import Check, Request
from planbound.monitor.monitor import Decision, Monitor


def checks_behind(monitor: Monitor, decision: Decision) -> list[tuple[Check, ...]]:
    """For each ruling of a decision that has not been admitted; none where there is no effect."""
    real = monitor.runtime(decision.call.agent).ledger
    ledger, found = Ledger(real.permit), []
    ledger.left, ledger.time = dict(real.left), real.time
    for ruling in decision.rulings:
        request = ruling.effect and Request("call", ruling.effect, ruling.byte_cost, ruling.view)
        found.append(list_checks(ledger, request, unique=True) if request else ())
        if ruling.paid and ruling.position is not None:  # Each effect is decided on what the ones before it leave.
            ledger.spend(ruling.position, ruling.byte_cost, ruling.effect)
    return found
