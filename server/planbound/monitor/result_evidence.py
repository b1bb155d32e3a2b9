"""What a recording adds to a call: how it ended, the size of its result, and the files that a search showed."""

from copy import copy
from heapq import heappop, heappush
from itertools import count

from planbound.actions.action import Action
from planbound.actions.output import after_output
from planbound.algebra.effect import Effect
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason
from planbound.algebra.restrictions import UNRESTRICTED
from planbound.base import limits
from planbound.monitor.call import FAILED, SUCCEEDED, CallEvidence, Ending, MonitoredCall, TrackedCall
from planbound.monitor.checkouts import rule_on_checkouts
from planbound.monitor.contract import ContractTracker
from planbound.monitor.recorded_searches import RecordedSearches
from planbound.monitor.ruling import Ruling, Status
from planbound.runs.run import Call, Outcome

NEVER_RAN = (Outcome.REFUSED, Outcome.NOT_FOUND)


def monitored(call: Call) -> MonitoredCall:
    return MonitoredCall(
        call.action,
        call.tool,
        call.agent,
        call.time or 0,
        call.fingerprint,
        call.id,
        call.arguments,
        call.folder,
        None,
        call.event_index,
        call.fields,
    )


def ending_of(call: Call) -> Ending | None:
    if call.outcome is Outcome.OK:
        return SUCCEEDED
    if call.outcome is Outcome.UNKNOWN:
        return Ending(None, call.result_text, is_cut=len(call.result_text or "") > limits.RESULT_TEXT_CHARACTERS)
    return None if call.outcome is Outcome.PENDING else FAILED


class Endings:
    """Tells the contract how calls ended, in the order of their results, which need not be that of the calls."""

    def __init__(self, contract: ContractTracker) -> None:
        self._contract = contract
        self._waiting: list[tuple[int, int, TrackedCall, Ending]] = []
        self._order = count()

    def expect(self, call: Call, decided: MonitoredCall) -> None:
        if not self._contract.is_empty and call.result_index is not None and (ending := ending_of(call)):
            heappush(self._waiting, (call.result_index, next(self._order), self._contract.track(decided), ending))

    def pass_on(self, before: Call) -> None:
        while self._waiting and self._waiting[0][0] < before.event_index:
            self._contract.finish(*heappop(self._waiting)[2:])


class ResultEvidence(CallEvidence):
    __slots__ = ("_call", "_searches")

    def __init__(self, call: Call, searches: RecordedSearches | None = None) -> None:
        self._call = call
        self._searches = searches
        self.result_size = call.result_size
        self.ending = ending_of(call)
        self.learns_ending = self.ending is not None

    @property
    def was_refused(self) -> bool:
        return self._call.outcome is Outcome.REFUSED

    def redefined(self, action: Action) -> Action:
        """The reader did not know that an argument is a shell line, so its output is looked at only now."""
        if not self._searches or not (action.searches or action.relies_on_cd or action.unsure_checkouts):
            return action
        call = self._call = copy(self._call)
        output = call.search_output.text() if call.search_output else None
        call.action = action = after_output(action, output or "")
        call.named_files = self._searches.files_named(call, action, output or "")
        if output is None and call.result_size and action.relies_on_cd:
            return action._replace(
                doubts=(*action.doubts, "its output is incomplete, and may have told of a failed `cd`")
            )
        return action

    def complete(self, action: Action, permit: Permit) -> Action:
        """The search has paid for what it met, so only restrictions look at the files that its output names."""
        named, restrictions = self._call.named_files, permit.restrictions
        if action.searches and self._searches:
            action = self._searches.complete(self._call, action, restrictions)
        if not named or not restrictions.about("read"):
            return action
        met = (need for need in named if restrictions.judge(need.effect, need.view) is not UNRESTRICTED)
        seen = [need.as_observed() for need in met]
        needed = {need.effect for need in action.needs}
        return action._replace(needs=(*action.needs, *(need for need in seen if need.effect not in needed)))

    def review(self, rulings: list[Ruling], action: Action, permit: Permit) -> list[Ruling]:
        if action.searches and self._searches and (reasons := self._searches.reasons):
            rulings = [_with_reason(ruling, reasons) for ruling in rulings]
        if action.unsure_checkouts and self._call.outcome not in NEVER_RAN:
            rulings = rulings + rule_on_checkouts(action, permit, rulings)
        return _without_settled_doubts(rulings) if self._call.named_files else rulings


def _with_reason(ruling: Ruling, reasons: dict[Effect, str]) -> Ruling:
    is_doubted = ruling.reason is Reason.MAY_MEET_RESTRICTION
    return ruling._replace(advice=reasons.get(ruling.effect, "")) if is_doubted and ruling.effect else ruling


def _without_settled_doubts(rulings: list[Ruling]) -> list[Ruling]:
    """A search that is seen to meet a line is reported once: the doubt whether it might is gone."""
    met = {ruling.restriction for ruling in rulings if ruling.view.observed and ruling.status > Status.UNPROVEN}
    if not met:
        return rulings
    return [
        ruling._replace(status=Status.ALLOWED, restriction=None, note="is paid for, but met a restricted file")
        if ruling.status is Status.UNPROVEN and ruling.restriction in met
        else ruling
        for ruling in rulings
    ]
