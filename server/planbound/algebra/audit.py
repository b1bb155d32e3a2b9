"""The offline audit: decide every record of a log again, and compare."""

from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from planbound.algebra.errors import PermitError
from planbound.algebra.log import (
    CallRecord,
    EndRecord,
    Entry,
    Header,
    OutcomeRecord,
    VersionRecord,
    balances_of,
    read_records,
    recorded_permit,
)
from planbound.algebra.permit import Permit, require_permit
from planbound.algebra.recharge import CallHistory, recharged, refund
from planbound.algebra.records import Delegation, Receipt, Request
from planbound.algebra.runtime import Runtime
from planbound.base.text import count, shown


class AuditCode(StrEnum):
    SEQUENCE_MISMATCH = "SequenceMismatch"
    PERMIT_MISMATCH = "PermitMismatch"
    REPLAY_MISMATCH = "ReplayMismatch"
    INVALID_RECEIPT = "InvalidReceipt"


class AuditFinding(NamedTuple):
    receipt_index: int  # The record's place in what was given, from 1: in a file, its line.
    code: AuditCode
    message: str


class AuditReport(NamedTuple):
    checked: int  # Receipts, delegations, and records that could not be read.
    passed: bool
    findings: tuple[AuditFinding, ...]

    def __bool__(self) -> bool:
        return self.passed

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "findings": [finding._asdict() for finding in self.findings]}


def audit_receipts(permit: Permit, records: Iterable[object]) -> AuditReport:
    """Replay receipts and delegations, given as objects, JSON objects or lines, under `permit` and its delegates.

    Where the log has new versions of its plan, each call is judged by that of its time. `permit` may be any of them.
    A dropped tail cannot be seen. Raises `InputError` for a log of a later version.
    """
    require_permit(permit)
    entries = list(read_records(records))
    if any(isinstance(record, VersionRecord) and record.permit == permit for _, record, _ in entries):
        permit = recorded_permit(entries) or permit
    replay = _Replay(permit)
    for entry in entries:
        replay.take(entry)
    replay.close_batch()
    findings = sorted(replay.findings, key=lambda finding: finding.receipt_index)
    return AuditReport(replay.checked, not findings, tuple(findings))


class _Replay:
    def __init__(self, permit: Permit) -> None:
        self.permit = permit
        self.planned = {member.id for member in permit.family().values()}
        # Nothing stops a host from giving two children one id, so an id can have several runtimes, oldest first.
        self.runtimes = {member.id: [Runtime(member)] for member in permit.family().values()}
        self.delegations: dict[Runtime, int] = {}
        self.batch: list[tuple[int, Receipt]] = []
        self.findings: list[AuditFinding] = []
        self.checked = self.calls = self.seen = 0
        self.history = CallHistory()
        self.calls_before_version = 0

    def take(self, entry: Entry) -> None:
        line, record, problem = entry
        if problem:
            self.report(line, AuditCode.INVALID_RECEIPT, f"the record is not valid: {problem}")
        if self.batch and not _same_batch(self.batch[0][1], record):
            self.close_batch()
        self.seen += 1
        if isinstance(record, Header):
            self.check_header(line, record)
        elif isinstance(record, CallRecord):
            self.check_call(line, record)
        elif isinstance(record, OutcomeRecord | VersionRecord):
            self.charge_again(record)
            self.check_balances(line, record.balances)
        elif not isinstance(record, EndRecord):
            self.checked += 1
        self.history.take(record)
        if isinstance(record, Delegation):
            self.replay_delegation(line, record)
        elif isinstance(record, Receipt):
            self.batch.append((line, record))
            if type(record.batch) is not int or len(self.batch) >= record.batch:
                self.close_batch()

    def close_batch(self) -> None:
        batch, self.batch = self.batch, []
        if not batch:
            return
        line, first = batch[0]
        runtime = self.runtime_of(line, first.permit_id, first.sequence)
        if runtime is None:
            return
        if len(batch) != first.batch:
            message = f"the receipt is one of {first.batch} decided together, and the log has {len(batch)} of them here"
            self.report(line, AuditCode.SEQUENCE_MISMATCH, message)
        expected = runtime.sequence + 1
        for at, receipt in batch:
            self.check_sequence(at, "receipt", receipt.sequence, expected)
            # Going on from the recorded number makes one gap one finding.
            expected = (receipt.sequence if type(receipt.sequence) is int else expected) + 1
        requests = [Request(r.invocation_id, r.effect, r.byte_cost, r.view, r.approved) for _, r in batch]
        try:
            replayed = runtime.check_all(requests, first.logical_time)
        except (PermitError, TypeError, AttributeError) as error:
            self.report(line, AuditCode.INVALID_RECEIPT, f"the record is not valid: {error}")
        else:
            for (at, receipt), again in zip(batch, replayed, strict=True):
                if receipt != again:
                    self.compare(at, receipt, again._replace(sequence=receipt.sequence, batch=receipt.batch))
        runtime.sequence = expected - 1
        runtime.records.clear()

    def replay_delegation(self, line: int, record: Delegation) -> None:
        runtime = self.runtime_of(line, record.permit_id, record.after_receipt + 1)
        if runtime is None:
            return
        self.check_sequence(line, "delegation", record.sequence, self.delegations.get(runtime, 0) + 1)
        self.delegations[runtime] = record.sequence
        if record.after_receipt != runtime.sequence:
            message = f"the delegation was made after {count(record.after_receipt, 'receipt')}, not {runtime.sequence}"
            self.report(line, AuditCode.SEQUENCE_MISMATCH, message)
        try:
            child = runtime.delegate(record.child_id, record.grants, record.logical_time)
        except PermitError as error:
            if error.code != "ChildAuthorityExceeded":
                self.report(line, AuditCode.INVALID_RECEIPT, f"the record is not valid: {error}")
                return
        else:
            if child.id not in self.planned:
                self.runtimes.setdefault(child.id, []).append(Runtime(child))
        again = runtime.records.pop()
        assert isinstance(again, Delegation)
        self.compare(line, record, again._replace(sequence=record.sequence, after_receipt=record.after_receipt))

    def check_header(self, line: int, header: Header) -> None:
        if self.seen > 1:
            self.report(line, AuditCode.SEQUENCE_MISMATCH, "a header can only be the first record")
        elif header.permit != self.permit or _reserved(header.permit) != _reserved(self.permit):
            which = "another version of " if header.permit.id == self.permit.id else ""
            self.report(line, AuditCode.PERMIT_MISMATCH, f"the log was written under {which}`{header.permit.id}`")

    def check_call(self, line: int, call: CallRecord) -> None:
        self.check_sequence(line, "call", call.sequence, self.calls + 1)
        self.calls = call.sequence
        self.check_balances(line, call.balances)

    def charge_again(self, record: OutcomeRecord | VersionRecord) -> None:
        if isinstance(record, VersionRecord):
            self.permit, self.calls_before_version = record.permit, self.calls
        elif record.outcome != "refused" or (past := self.history.calls.pop(record.call, None)) is None:
            return
        elif record.call > self.calls_before_version:
            with suppress(KeyError):  # A receipt of an unknown grant has been reported.
                refund(self.runtimes[self.permit.acting(past.record.agent).id][0].ledger, past.receipts)
            return
        before = {name: runtimes[0] for name, runtimes in self.runtimes.items()}
        after = recharged(self.permit, self.history.calls.values(), before)
        self.runtimes = {name: [runtime] for name, runtime in after.items()}

    def check_balances(self, line: int, balances: object) -> None:
        # After one finding every later balance is off too, and would only bury it.
        if not self.findings and balances != balances_of(runtimes[0] for runtimes in self.runtimes.values()):
            self.report(line, AuditCode.REPLAY_MISMATCH, "the balances are not what the receipts leave")

    def check_sequence(self, line: int, kind: str, recorded: int, expected: int) -> None:
        if recorded != expected:
            message = f"{kind} {recorded} stands where {kind} {expected} should"
            self.report(line, AuditCode.SEQUENCE_MISMATCH, message)

    def runtime_of(self, line: int, permit_id: str, sequence: int) -> Runtime | None:
        known = self.runtimes.get(permit_id)
        if known is None:
            message = f"the record belongs to `{permit_id}`, which is not `{self.permit.id}` or a delegate of it"
            self.report(line, AuditCode.PERMIT_MISMATCH, message)
            return None
        if len(known) == 1:
            return known[0]
        return next((runtime for runtime in reversed(known) if runtime.sequence + 1 == sequence), known[-1])

    def compare(self, line: int, recorded: Receipt | Delegation, replayed: Receipt | Delegation) -> None:
        fields = zip(recorded._fields, recorded, replayed, strict=True)
        changes = [f"`{name}` is {said}, but replays as {right}" for name, said, right in fields if said != right]
        if changes:
            self.report(line, AuditCode.REPLAY_MISMATCH, "; ".join(changes[:3]))

    def report(self, line: int, code: AuditCode, message: str) -> None:
        self.findings.append(AuditFinding(line, code, shown(message, 400)))


def _same_batch(first: Receipt, record: object) -> bool:
    return isinstance(record, Receipt) and (record.permit_id, record.batch) == (first.permit_id, first.batch)


def _reserved(permit: Permit) -> list[object]:
    return [member.held() for member in permit.family().values()]
