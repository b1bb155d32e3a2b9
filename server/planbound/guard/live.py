"""A run in progress: judging a call before it happens, then charging it. `Guard` and the hook share this."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from planbound.actions.action import Action, Need
from planbound.actions.places import Places
from planbound.actions.tools import ToolTable
from planbound.algebra.expressions import read_data_class
from planbound.algebra.log import CallRecord, balances_of
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason, Receipt, Request, Verdict
from planbound.algebra.runtime import Runtime
from planbound.algebra.stored import restore_budgets
from planbound.base.text import shown
from planbound.guard.masked import masked_request, stand_in
from planbound.monitor.monitor import Monitor
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.ruling import Ruling, Status, deciding_line, describe, worst
from planbound.plans.plan import Origin, Plan

_REASONS_SHOWN = 5
_LEDGER_SAYS_NO = frozenset(Reason) - {Reason.GRANTED, Reason.APPROVAL_REQUIRED, Reason.MAY_MEET_RESTRICTION}


class LiveCall(NamedTuple):
    tool: str
    agent: tuple[str, ...]
    action: Action
    call_id: str | None = None
    operation: str | None = None  # Set for a `once` tool.


class LiveRun:
    """Not safe across threads or processes: its owner holds a lock."""

    def __init__(self, plan: Plan, places: Places, last: CallRecord | None = None) -> None:
        """`last` carries on from an earlier process."""
        self.plan = plan
        self.places = places
        self.monitor = monitor = Monitor(plan, places)
        self.calls = 0
        if last is None:
            return
        self.calls, monitor.time = last.sequence, last.logical_time
        monitor.data_class, monitor.possible_class = map(read_data_class, (last.data_class, last.possible_class))
        for permit in plan.permit.family().values():
            if balance := last.balances.get(permit.id):
                runtime = monitor.runtimes[permit.id] = Runtime(permit)
                runtime.sequence = balance["receipts"]
                runtime.ledger.left.update(restore_budgets(balance["left"], permit))

    def look(self, agent: tuple[str, ...]) -> RealPlaces:
        """A fresh look at the disk, for this agent's next call."""
        self.monitor.places = places = RealPlaces(self.places, self.monitor.runtime(agent).permit.restrictions)
        return places

    def action_of(
        self, tools: ToolTable, tool: str, arguments: object, places: RealPlaces, folder: str | None = None
    ) -> Action:
        action = tools.action_of(tool, arguments, places, folder)
        if not tools.is_fixed(tool):
            action = self.monitor.as_defined(
                tool, action, arguments if isinstance(arguments, Mapping) else None, folder
            )
        needs = (*action.needs, *(Need(effect, view) for effect, view in action.observed_views))
        return action._replace(needs=(*needs, *places.other_names(need.effect for need in needs)))

    def judge(self, call: LiveCall, now: int) -> list[Ruling]:
        """Spends nothing."""
        rulings = self.monitor.preview(call.action, call.agent, now)
        permit = self.monitor.runtime(call.agent).permit
        # The monitor would size a read by its result, which does not exist yet.
        unsized = {need.effect for need in call.action.needs if need.size is None}
        rulings = [_unless_bytes_count(ruling) if ruling.effect in unsized else ruling for ruling in rulings]
        if isinstance(places := self.monitor.places, RealPlaces):
            rulings += [Ruling(Status.UNPROVEN, permit, note=doubt) for doubt in places.doubts]
        listed = self.plan.contract.only_tools
        if listed is not None and call.tool not in listed:
            rulings.append(self.objection(Status.REFUSED, call, "is not listed in `only-tools`", "only-tools"))
        return rulings

    def objection(self, status: Status, call: LiveCall, predicate: str, line: str) -> Ruling:
        """A ruling by the contract line with this keyword."""
        note = f"`{shown(call.tool, 80)}` {predicate}{self._at(self.plan.origin(self.plan.permit, line))}"
        return Ruling(status, self.monitor.runtime(call.agent).permit, note=note)

    def conclude(
        self, call: LiveCall, rulings: Sequence[Ruling], decision: str, reason: str
    ) -> list[Receipt | CallRecord]:
        """The call's records. Unless it is denied, it is charged, and what it reads raises the run's class."""
        monitor, runtime = self.monitor, self.monitor.runtime(call.agent)
        self.calls += 1
        if decision == "deny":
            receipts = self._refuse(runtime, rulings)
        else:
            monitor.record(call.action, call.agent, monitor.time, charge=False)
            receipts = self._charge(runtime, rulings)
        runtime.records.clear()
        runtime.used_ids.clear()  # The ids are made here, and never come again.
        record = CallRecord(
            self.calls,
            call.call_id and shown(call.call_id),
            shown(call.tool),
            tuple(map(shown, call.agent)),
            monitor.time,
            decision,
            reason,
            None if decision == "deny" else call.operation,
            str(monitor.data_class),
            str(monitor.possible_class),
            balances_of(monitor.runtimes.values()),
        )
        return [*receipts, record]

    def reasons(self, rulings: Sequence[Ruling]) -> list[str]:
        """Why the call is not allowed, worst first, or else why it is. Credentials are masked."""
        doubted = worst(rulings) is not Status.ALLOWED
        telling = [ruling for ruling in rulings if (ruling.status if doubted else not ruling.view.observed)]
        # Beside a `deny`, advice on what would permit the rest only misleads.
        telling = [ruling for ruling in telling if ruling.reason is Reason.DENIED_BY_RULE] or telling
        telling.sort(key=lambda ruling: -ruling.status)
        sentences = list(dict.fromkeys(self._sentence(ruling) for ruling in telling[:_REASONS_SHOWN]))
        if len(telling) > _REASONS_SHOWN:
            sentences.append(f"and {len(telling) - _REASONS_SHOWN:,} more")
        return sentences or ["it has no effect that needs a grant"]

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

    def _sentence(self, ruling: Ruling) -> str:
        sentence = describe(ruling) + self._at(deciding_line(self.plan, ruling))
        if ruling.status is not Status.REFUSED or ruling.restriction is not None or ruling.effect is None:
            return sentence
        from planbound.analysis.inference.suggest import line_for  # Allowed calls do not pay for the import.

        line = line_for(ruling, self.monitor.time)
        if line is None:
            return sentence
        delegate = ruling.permit.id.removeprefix(self.plan.id)[1:]
        block = f" under `delegate {shown(delegate)}`" if delegate else ""
        return f"{sentence}; `{shown(line, 300)}`{block} in {self._name(self.plan.path)} would permit it"

    def _at(self, origin: Origin | None) -> str:
        return "" if origin is None else f" ({self._name(origin.path)}:{origin.line})"

    def _name(self, path: str) -> str:
        return shown(path.removeprefix(os.path.join(self.plan.project, "")))


def _unless_bytes_count(ruling: Ruling) -> Ruling:
    grant = None if ruling.position is None else ruling.permit.grants[ruling.position]
    if ruling.status is not Status.ALLOWED or grant is None or grant.budget.bytes is None:
        return ruling
    return ruling._replace(status=Status.UNPROVEN, note=f"has an unknown size, and `{grant}` counts bytes")
