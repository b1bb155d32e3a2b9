"""A run in progress: its calls on their way into the monitor, and their receipts. `Guard` and the hook share this."""

from collections.abc import Callable, Sequence

from planbound.actions.action import Action
from planbound.actions.places import Places
from planbound.algebra.log import CallRecord, balances_of
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason, Receipt, Request, Verdict
from planbound.algebra.runtime import Runtime
from planbound.base.text import shown
from planbound.guard.masked_requests import masked_request, stand_in
from planbound.monitor.call import MonitoredCall
from planbound.monitor.disk_evidence import DiskEvidence
from planbound.monitor.monitor import Decision, Monitor
from planbound.monitor.protection import Protected
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.ruling import Ruling, Status, worst
from planbound.plans.plan import Plan

_LEDGER_SAYS_NO = frozenset(Reason) - {
    Reason.GRANTED,
    Reason.APPROVAL_REQUIRED,
    Reason.MAY_MEET_RESTRICTION,
    Reason.AMOUNT_UNKNOWN,
}


class LiveRun:
    """Not safe across threads or processes: its owner holds a lock."""

    def __init__(
        self, plan: Plan, places: Places, protected: Callable[[], Sequence[Protected]], *, holds_ceilings: bool = False
    ) -> None:
        self.plan = plan
        self.places = places
        self.monitor = Monitor(plan, places, holds_ceilings=holds_ceilings)
        self.calls = 0
        self._protected = protected

    def decide(
        self, call: MonitoredCall, action_on: Callable[[RealPlaces], Action], *, learns_ending: bool
    ) -> Decision:
        """`action_on` gives the call's action on the disk as it is now. Spends nothing."""
        call = call._replace(number=self.calls + 1)
        places = RealPlaces(self.places, self.monitor.permit(call.agent).restrictions)
        if call.arguments is None or call.tool not in self.plan.contract.defines:
            call = call._replace(action=action_on(places))
        evidence = DiskEvidence(places, self._protected, learns_ending=learns_ending)
        return self.monitor.decide(call, evidence)

    def conclude(self, decided: Decision, decision: str, reason: str) -> tuple[list[Receipt], CallRecord]:
        """The call's records. Unless it is denied, it is charged, and what it reads raises the run's class."""
        call, rulings = decided.call, decided.rulings
        monitor, runtime = self.monitor, self.monitor.runtime(call.agent)
        self.calls += 1
        if decision == "deny":
            receipts = self._refuse(runtime, rulings)
        else:
            monitor.admit(decided, times=0)
            receipts = self._charge(runtime, rulings)
        runtime.records.clear()
        runtime.used_ids.clear()  # The ids are made here, and never come again.
        record = CallRecord(
            self.calls,
            shown(call.id) or None,
            shown(call.tool),
            tuple(map(shown, call.agent)),
            monitor.time,
            decision,
            reason,
            call.identity or None,
            str(monitor.classes[0]),
            str(monitor.classes[1]),
            balances_of(monitor.runtimes.values()),
        )
        return receipts, record

    def _charge(self, runtime: Runtime, rulings: Sequence[Ruling]) -> list[Receipt]:
        approved = worst(rulings) is not Status.ALLOWED
        payable, outside = [], []
        for ruling, request in self._requests(runtime.permit, rulings):
            if ruling.reason not in _LEDGER_SAYS_NO:
                if request is not None:
                    payable.append(request._replace(approved=approved))
                elif ruling.position is not None:
                    payable.append(stand_in(ruling, ruling.position))
            elif request is not None and ruling.status is Status.REFUSED:
                outside.append(request)
        numbered = self._numbered([*payable, *outside])
        receipts = runtime.check_all(numbered[: len(payable)], self.monitor.time)
        if any(receipt.verdict is not Verdict.ALLOW for receipt in receipts):
            raise AssertionError("the runtime refused what the monitor let through")
        # The hook asks about these too. No grant pays for them, so their receipts are denials.
        return receipts + runtime.check_all(numbered[len(payable) :], self.monitor.time)

    def _refuse(self, runtime: Runtime, rulings: Sequence[Ruling]) -> list[Receipt]:
        pairs = self._requests(runtime.permit, rulings)
        requests = [request for _, request in pairs if request is not None]
        # A receipt is the runtime's own verdict. Where the refusal came from elsewhere, it would allow, and spend.
        if len(requests) < len(pairs) or all(ruling.reason is Reason.GRANTED for ruling, _ in pairs):
            return []
        if any(ruling.effect is None and ruling.reason is Reason.DENIED_BY_RULE for ruling in rulings):
            return []  # It touches a protected file. A receipt would blame a missing grant, though none would help.
        return runtime.check_all(self._numbered(requests), self.monitor.time)

    def _requests(self, permit: Permit, rulings: Sequence[Ruling]) -> list[tuple[Ruling, Request | None]]:
        return [
            (ruling, masked_request(permit, Request("", ruling.effect, ruling.byte_cost, ruling.view)))
            for ruling in rulings
            if ruling.effect is not None
        ]

    def _numbered(self, requests: list[Request]) -> list[Request]:
        return [request._replace(invocation_id=f"{self.calls}.{at}") for at, request in enumerate(requests, 1)]
