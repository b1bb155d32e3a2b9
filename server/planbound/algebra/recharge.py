"""What a run has spent so far, charged again under another version of its permit, so that nothing is refilled."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from planbound.algebra.amounts import ZERO
from planbound.algebra.budget import Budget
from planbound.algebra.ledger import Ledger
from planbound.algebra.log import CallRecord, OutcomeRecord, Record
from planbound.algebra.permit import Permit
from planbound.algebra.records import Receipt, Verdict
from planbound.algebra.runtime import Runtime
from planbound.algebra.tool_scopes import conditions_of


class PastCall(NamedTuple):
    record: CallRecord
    receipts: list[Receipt]


class CallHistory:
    """The calls of a log that ran, or may have. Give it the records in order."""

    def __init__(self) -> None:
        self.calls: dict[int, PastCall] = {}
        self._receipts: list[Receipt] = []

    def take(self, record: Record | None) -> None:
        if isinstance(record, Receipt):
            self._receipts.append(record)
        elif isinstance(record, CallRecord):
            if record.decision != "deny":
                self.calls[record.sequence] = PastCall(record, self._receipts)
            self._receipts = []
        elif isinstance(record, OutcomeRecord) and record.outcome == "refused":
            self.calls.pop(record.call, None)


def recharged(permit: Permit, calls: Iterable[PastCall], before: Mapping[str, Runtime]) -> dict[str, Runtime]:
    """A runtime for each member of the permit's family, whose receipts are numbered on from `before`."""
    runtimes = {member.id: Runtime(member) for member in permit.family().values()}
    for name in runtimes.keys() & before.keys():
        runtimes[name].sequence = before[name].sequence
    for record, receipts in calls:
        ledger = runtimes[permit.acting(record.agent).id].ledger
        for receipt in receipts:
            if not receipt.view.observed:
                _charge_by_scope(ledger, receipt)
    return runtimes


def refund(ledger: Ledger, receipts: Iterable[Receipt]) -> None:
    """Give back what a call spent under this same permit."""
    for receipt in receipts:
        if receipt.verdict is Verdict.ALLOW and receipt.grant_id is not None:
            ledger.refund(ledger.permit.position(receipt.grant_id), receipt.byte_cost, receipt.effect)


def _charge_by_scope(ledger: Ledger, receipt: Receipt) -> None:
    """Restrictions are ignored, since the call has happened. A limit that it exceeds is used up."""
    ledger.time = max(ledger.time, receipt.logical_time)
    for position in _payers(ledger, receipt):
        calls, size, expires, totals = ledger.spend(position, receipt.byte_cost, receipt.effect)
        # The log has only the arguments that the plan named then, so a new total may be used up too.
        logged = conditions_of(receipt.effect)
        totals = tuple((argument, max(left, ZERO) if argument in logged else ZERO) for argument, left in totals)
        if (calls or 0) < 0 or (size or 0) < 0 or totals:
            ledger.left[position] = Budget(calls and max(calls, 0), size and max(size, 0), expires, totals)


def _payers(ledger: Ledger, receipt: Receipt) -> Iterator[int]:
    index = ledger.permit.index
    if scoped := index.paying(receipt.effect, receipt.view):
        able = [position for position in scoped if ledger.obstacle(position, receipt.byte_cost, receipt.effect) is None]
        yield from [index.payer(able)] if able else scoped
    elif receipt.effect.is_set or receipt.effect.family == "tool":  # The log does not say which part of it happened.
        yield from index.maybe_paying(receipt.effect, receipt.view)
