"""One session of an agent under the hook, which is a new process for every event."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from planbound.actions.action import Action, Need
from planbound.actions.places import places_for
from planbound.algebra.log import (
    CallRecord,
    EndRecord,
    Header,
    OutcomeRecord,
    Record,
    VersionRecord,
    balances_of,
    record_to_line,
    spent_of,
)
from planbound.algebra.network import DataClass
from planbound.algebra.recharge import CallHistory, PastCall, recharged, refund
from planbound.algebra.records import Receipt
from planbound.algebra.runtime import Runtime
from planbound.algebra.stored import Json, restore_budgets
from planbound.guard.live import LiveRun
from planbound.guard.pinning import pin, pinned_plan
from planbound.guard.plan_files import are_unchanged
from planbound.guard.run_log import Placed, RunLog, locked
from planbound.guard.run_state import OpenCall, RunState, load_state, save_state
from planbound.monitor.call import FAILED, SUCCEEDED, CallEvidence, TrackedCall
from planbound.monitor.contract import ContractTracker
from planbound.monitor.effects import classes_read_by
from planbound.monitor.monitor import Decision
from planbound.monitor.protection import Protected
from planbound.monitor.ruling import Status
from planbound.plans.plan import Plan


@contextmanager
def opened(path: str) -> Iterator["HookedRun"]:
    """The run whose log this is, for this process alone. Raises `InputError` if the log is damaged."""
    with locked(path):
        run = HookedRun(RunLog(path))
        yield run
        if run.has_begun:
            run.state.stamp = run.log.stamp
            run.state.contract = run.contract.store()
            save_state(path, run.state)


class HookedRun:
    plan: Plan  # The version in force, once the run has begun.
    contract: ContractTracker

    def __init__(self, log: RunLog) -> None:
        self.log = log
        self._header: Header | None = None  # Until it is written, along with the first call.
        state = load_state(log.path, log.stamp) if log.size else None
        self.state = state or RunState()
        if state:
            self._hold_to(pinned_plan(self._pinned()))
            self.contract.restore(state.contract)
        elif log.size:
            self._read_log()

    @property
    def has_begun(self) -> bool:
        return self.log.size > 0

    def begin(self, plan_path: str, run: Json) -> None:
        """Raises `InputError` for a plan that cannot be used."""
        from planbound.guard.versions import read_saved  # Only a first call, or a changed plan, needs the parser.

        plan, self.state.plan_checksums = read_saved(plan_path)
        if not isinstance(plan, Plan):
            raise plan
        root, home = os.path.realpath(plan.project), os.path.realpath(os.path.expanduser("~"))
        self.state.run = {**run, "started": round(time.time(), 3), "root": root, "home": home, "has_salt": True}
        self.log.make_salt()
        self._header = pin(plan, self.state.run)
        self._hold_to(plan)

    def salt(self, session: str) -> str:
        """For the digests of arguments. A run keeps the salt that it began with, which in 0.1.0 was its session."""
        return self.log.salt() if self.state.run.get("has_salt") else session

    def live(self, protected: Callable[[], Sequence[Protected]] = tuple) -> LiveRun:
        """The run as the log leaves it."""
        state = self.state
        run = LiveRun(self.plan, places_for(state.run["root"], state.run["home"]), protected, holds_ceilings=True)
        monitor = run.monitor
        run.calls, monitor.time, monitor.classes, monitor.contract = (
            state.calls,
            state.time,
            state.classes,
            self.contract,
        )
        for permit in self.plan.permit.family().values():
            if balance := state.balances.get(permit.id):
                runtime = monitor.runtimes[permit.id] = Runtime(permit)
                runtime.sequence = balance["receipts"]
                runtime.ledger.left.update(restore_budgets(balance["left"], permit))
        for ledger, left in zip(monitor.ceilings.ledgers if monitor.ceilings else (), state.ceilings, strict=False):
            ledger.left.update(restore_budgets(left, ledger.permit))
        return run

    def record_call(self, run: LiveRun, decided: Decision, answer: str, reason: str, details: Json) -> None:
        receipts, record = run.conclude(decided, answer, reason)
        tracked = self.contract.track(decided.call)
        reads = classes_read_by(self.plan, run.monitor.permit(decided.call.agent), decided.call.action)
        details |= {
            "reads": list(map(str, reads)),
            "changes_files": tracked.changes_files,
            "keys": dict(tracked.keys),
            "ceiling_draws": [list(draw) for draw in decided.ceiling_draws] if answer != "deny" else [],
            "ceilings": _ceilings_of(run),
        }
        if keyed := [
            (each.breach.line, each.status) for each in decided.rulings if each.breach and each.breach.is_keyed
        ]:
            details["breaches"] = [line for line, _ in keyed]
            details["certain_breaches"] = [line for line, status in keyed if status is Status.REFUSED]
        if answer == "deny":
            self.contract.finish(tracked, FAILED)
        self._append([*receipts, record._replace(details=details)])

    def past(self, call: OpenCall) -> PastCall:
        *before, record = self.log.records_at(call.offset, call.size)
        assert isinstance(record, CallRecord)
        return PastCall(record, [each for each in before if isinstance(each, Receipt)])

    def record_outcome(self, call: OpenCall, outcome: str) -> None:
        (record, receipts), balances, ceilings = self.past(call), self.state.balances, self.state.ceilings
        is_taken_back = outcome == "refused" and call.decision != "deny"
        if is_taken_back and call.sequence <= self.state.calls_before_version:
            balances, ceilings, _ = self._charged_again(self.plan, without=call.sequence)
        elif is_taken_back:
            run = self.live()
            refund(run.monitor.runtime(record.agent).ledger, receipts)
            if run.monitor.ceilings:
                run.monitor.ceilings.charge((record.details or {}).get("ceiling_draws", ()), -1)
            balances, ceilings = balances_of(run.monitor.runtimes.values()), _ceilings_of(run)
        _tell_of_outcome(self.contract, record, outcome)
        self._append([OutcomeRecord(call.sequence, outcome, balances, ceilings)], record if is_taken_back else None)

    def record_end(self) -> None:
        if not self.state.has_ended:
            self._append([EndRecord()])

    def follow_saved_plan(self) -> None:
        """Take a narrower version whole, and of any other only its new restrictions."""
        if are_unchanged(self.state.plan_checksums):
            return
        from planbound.guard.versions import diff_in_force, read_saved, restricted_by

        saved, checksums = read_saved(self.plan.path)
        if not isinstance(saved, Plan):
            self.state.saved_plan = "broken"
        elif diff_in_force(self.plan, saved).requires_approval:
            self.adopt(restricted_by(self.plan, saved), "restricted")
            self.state.saved_plan = "waiting"
        else:
            self.adopt(saved, "narrowed")
        self.state.plan_checksums = checksums

    def adopt(self, plan: Plan, cause: str) -> None:
        self.state.saved_plan, self.state.plan_checksums = "in-force", {}
        pinned = pin(plan, {})
        if pinned == pin(self.plan, {}):
            return
        balances, ceilings, classes = self._charged_again(plan)
        self._append([VersionRecord(plan.permit, pinned.plan, cause, *classes, balances, ceilings)])
        self._hold_to(plan)
        self._tell_of_log()

    def _charged_again(self, plan: Plan, without: int = 0) -> tuple[Json, list[Json], tuple[str, str]]:
        history = CallHistory()
        for write, _ in self.log.writes():
            for record in write.records:
                history.take(record)
        calls = [call for sequence, call in history.calls.items() if sequence != without]
        balances = balances_of(recharged(plan.permit, calls, self.live().monitor.runtimes).values())
        ceilings = [spent_of(recharged(permit, calls, {})[permit.id].ledger) for permit in plan.ceiling_permits]
        certain, possible = self.state.classes
        for record, receipts in calls:  # A new `classify` line also concerns what has been read.
            action = Action(tuple(Need(receipt.effect, receipt.view) for receipt in receipts))
            read = classes_read_by(plan, plan.permit.acting(record.agent), action)
            certain, possible = max(certain, read[0]), max(possible, read[1])
        return balances, ceilings, (str(DataClass(certain)), str(DataClass(possible)))

    def _append(self, records: list[Record], refused: CallRecord | None = None) -> None:
        header, self._header = self._header, None
        write, checksum = self.log.append([header, *records] if header else records, self.state.checksum)
        if header:
            size = len(record_to_line(header))
            self.state.take(Placed(0, size, [header]), 0)
            write = Placed(size, write.size - size, records)
        self.state.take(write, checksum, refused)

    def _hold_to(self, plan: Plan) -> None:
        self.plan, self.contract = plan, ContractTracker(plan.contract)

    def _pinned(self) -> Header | VersionRecord:
        [record] = self.log.records_at(*self.state.plan_at)
        assert isinstance(record, Header | VersionRecord)
        return record

    def _read_log(self) -> None:
        for write, checksum in self.log.writes():
            record, refused = write.records[-1], None
            if isinstance(record, OutcomeRecord) and record.outcome == "refused":
                calls = (call for call in self.state.open_calls if call.sequence == record.call)
                refused = next((self.past(call).record for call in calls if call.decision != "deny"), None)
            self.state.take(write, checksum, refused)
        self._hold_to(pinned_plan(self._pinned()))
        self._tell_of_log()

    def _tell_of_log(self) -> None:
        """Let the contract lines of the version in force see all that has happened."""
        calls: dict[int, CallRecord] = {}
        for write, _ in () if self.contract.is_empty else self.log.writes():
            record = write.records[-1]
            if isinstance(record, CallRecord) and record.decision == "deny":
                self.contract.finish(_tracked(record), FAILED)
                calls[record.sequence] = record
            elif isinstance(record, CallRecord):
                self.contract.start(_tracked(record), CallEvidence(learns_ending=False))
                calls[record.sequence] = record
            elif isinstance(record, OutcomeRecord) and record.call in calls:
                _tell_of_outcome(self.contract, calls.pop(record.call), record.outcome)


def _tracked(record: CallRecord) -> TrackedCall:
    details = record.details or {}
    names = record.call_id or "", record.tool or "", record.operation or ""
    return TrackedCall(record.sequence, *names, details.get("changes_files", False), details.get("keys", {}))


def _tell_of_outcome(contract: ContractTracker, record: CallRecord, outcome: str) -> None:
    if record.decision != "deny" or outcome == "succeeded":  # A denial counted as a failure when it was given.
        contract.finish(_tracked(record), SUCCEEDED if outcome == "succeeded" else FAILED)


def _ceilings_of(run: LiveRun) -> list[Json]:
    return [spent_of(ledger) for ledger in run.monitor.ceilings.ledgers] if run.monitor.ceilings else []
