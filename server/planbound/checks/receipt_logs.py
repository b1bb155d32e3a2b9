"""The `receipts` format: a log of a runtime, a guard or the hook, read as a run and audited."""

import os
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter

from planbound.actions.action import Action, Need
from planbound.actions.places import places_for
from planbound.algebra.audit import audit_receipts
from planbound.algebra.log import CallRecord, Entry, Header, OutcomeRecord, VersionRecord, is_log_record, read_records
from planbound.algebra.permit import Permit
from planbound.algebra.records import Delegation, Reason, Receipt, Verdict
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.checks.judging import LoggedCall, Recording
from planbound.plans.plan import Plan
from planbound.runs.readers.values import list_of
from planbound.runs.recorder import succeeded
from planbound.runs.records import first_records
from planbound.runs.run import Event, Finding, Outcome, Run

NAME = "receipts"
_HEAD_RECORDS = 4
_Lined = tuple[int, Receipt]


class ReceiptLog(Recording):
    def __init__(self, path: str, entries: list[Entry]) -> None:
        first = entries[0]
        self.header = first.record if isinstance(first.record, Header) and not first.problem else None
        self.first_line = first.line
        self._path = path
        self.entries = entries
        self._audited: tuple[Permit, list[Finding]] | None = None
        super().__init__([_run_of(path, entries)])

    def earlier_permit(self, plan: Plan) -> Permit | None:
        """The permit in the header, if that is another version of this plan."""
        versions = [record for _, record, _ in self.entries if isinstance(record, Header | VersionRecord)]
        if self.header is None or versions[-1].permit == plan.permit:
            return None
        same = self.header.permit.id == plan.id or self.header.plan.get("path") == plan.path
        return self.header.permit if same else None

    def audit(self, plan: Plan) -> list[Finding]:
        permit = self.earlier_permit(plan) or plan.permit
        if self._audited is None or self._audited[0] != permit:
            findings = [
                Finding("audit", "error", message, self._path, line, reason=str(code))
                for line, code, message in audit_receipts(permit, self.entries).findings
            ]
            self._audited = permit, findings
        return self._audited[1]


def is_receipt_log(path: str) -> bool:
    records = first_records(path, _HEAD_RECORDS) if os.path.isfile(path) else []
    return any(
        is_log_record(record) or {"invocation_id", "permit_id", "verdict"} <= record.keys() for record in records
    )


def read_receipt_log(path: str, progress: Callable[[int], None] | None = None) -> ReceiptLog:
    try:
        entries = list(read_records(_lines(path, progress)))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if not any(entry.record for entry in entries):
        raise InputError(f"{path} has no record of a receipt log")
    return ReceiptLog(path, entries)


def _lines(path: str, progress: Callable[[int], None] | None) -> Iterator[bytes]:
    size = 0
    with open(path, "rb") as file:
        while line := file.readline(limits.TRACE_LINE_BYTES):
            size += len(line)
            if size > limits.RUN_LOG_BYTES:
                raise InputError(f"it is larger than the limit of {limits.RUN_LOG_BYTES // limits.MIB} MiB for a log")
            if progress and size % limits.MIB < len(line):
                progress(size)
            yield line


def _run_of(path: str, entries: list[Entry]) -> Run:
    run = Run(path, NAME, "", places_for(None), files=[path])
    parents = {each.child_id: each.permit_id for _, each, _ in entries if isinstance(each, Delegation)}
    outcomes = {each.call: each.outcome for _, each, _ in entries if isinstance(each, OutcomeRecord)}
    versions = [(at, _keyed_lines(each)) for at, each, _ in entries if isinstance(each, Header | VersionRecord)]
    for line, receipts, record in _calls_of(entries):
        agent = record.agent if record else _agent_of(receipts[0][1].permit_id, parents)
        call = _call_of(path, line, [receipt for _, receipt in receipts], record, agent)
        if record and record.details is not None:
            _add_what_became_of(call, record, outcomes.get(record.sequence))
        if record and (version := bisect(versions, line, key=itemgetter(0))):
            details = record.details or {}
            call.enforced = versions[version - 1][1].difference(map(str, list_of(details.get("breaches"))))
            call.broken = frozenset(map(str, list_of(details.get("certain_breaches"))))
        run.calls.append(call)
        if record and record.tool and call.outcome is not Outcome.REFUSED:  # So that contract lines are checked.
            call.event_index, call.result_index = len(run.events), len(run.events) + 1
            run.events += (
                Event(kind, call.tool, call.id, None, succeeded(call), path, line) for kind in ("call", "result")
            )
    return run


def _keyed_lines(header: Header | VersionRecord) -> frozenset[str]:
    origins = header.plan.get("origins")
    lines = origins.get(header.permit.id) if isinstance(origins, dict) else None
    keyed = (
        line for line in lines or () if line.startswith("require ") or (line.startswith("once ") and line[-1] == ")")
    )
    return frozenset(keyed) if isinstance(lines, dict) else frozenset()


def _calls_of(entries: list[Entry]) -> Iterator[tuple[int, list[_Lined], CallRecord | None]]:
    """A guard closes each call with a record. A bare runtime only says which receipts were decided together."""
    guarded = any(isinstance(entry.record, Header | CallRecord) for entry in entries)
    waiting: list[_Lined] = []
    for line, record, _ in entries:
        if isinstance(record, CallRecord):
            yield waiting[0][0] if waiting else line, waiting, record
            waiting = []
        elif isinstance(record, Receipt):
            waiting.append((line, record))
            if not guarded and len(waiting) >= record.batch:
                yield waiting[0][0], waiting, None
                waiting = []
    if waiting:
        yield waiting[0][0], waiting, None


def _agent_of(permit_id: str, parents: dict[str, str]) -> tuple[str, ...]:
    """A child that was made at run time draws on its parent. A planned one has its chain in its id."""
    for _ in range(limits.DELEGATE_DEPTH):
        permit_id = parents.get(permit_id, permit_id)
    return tuple(permit_id.split("/")[1:])


def _call_of(
    path: str, line: int, receipts: list[Receipt], record: CallRecord | None, agent: tuple[str, ...]
) -> LoggedCall:
    verdicts = {receipt.verdict for receipt in receipts}
    ran = Verdict.ALLOW in verdicts or (record is not None and record.decision != "deny")
    call = LoggedCall(
        (record.call_id if record else receipts[0].invocation_id) or f"#{line}",
        (record.tool or "") if record else receipts[0].effect.family,
        path,
        line,
        -1,
        Action(tuple(_needs_of(receipts))),
        shown(" ".join(receipt.effect.text for receipt in receipts[:8] if not receipt.view.observed)),
        str(line),
        agent,
        (record or receipts[0]).logical_time,
        outcome=Outcome.OK if ran else Outcome.REFUSED,
        approved=any(receipt.approved for receipt in receipts),
        left_open=record is not None and record.decision == "ask",
    )
    if not ran:
        call.denial = _refusal(receipts) or (shown(record.reason, 300) if record else "")
    elif record and call.left_open and Verdict.DENY not in verdicts and not any(each.restriction for each in receipts):
        # No effect and no `ask` line led to the question, so the hook could not tell what the call does.
        call.action = call.action._replace(doubts=(record.reason,))
    return call


def _needs_of(receipts: list[Receipt]) -> Iterator[Need]:
    """To be judged by today's rules, and perhaps under another plan."""
    paid = [receipt for receipt in receipts if receipt.effect.family == "exec" and not receipt.view.observed]
    for receipt in receipts:
        view = receipt.view._replace(named_paths_only=False)
        if view.command and view.command.launches and paid and receipt is paid[-1]:
            # What it started has no receipt, so only a grant that covers that too may hold it.
            view = view._replace(command=view.command._replace(known=False))
        yield Need(receipt.effect, view, receipt.byte_cost)


def _add_what_became_of(call: LoggedCall, record: CallRecord, outcome: str | None) -> None:
    details = record.details or {}
    doubts = tuple(map(str, list_of(details.get("doubts"))))
    is_observed = bool(details.get("observed"))  # Nobody was asked, and nothing was stopped.
    if outcome == "refused":
        call.outcome, call.approved, call.left_open = Outcome.REFUSED, False, False
    elif outcome or is_observed:
        call.outcome = Outcome.FAILED if outcome == "failed" else Outcome.OK
        call.approved, call.left_open, call.denial = record.decision == "ask" and not is_observed, False, ""
        if record.decision == "deny" and not call.action.needs:
            doubts = (record.reason,)
    if outcome and record.operation:
        call.fingerprint = record.operation
    call.action = call.action._replace(doubts=doubts)


def _refusal(receipts: Iterable[Receipt]) -> str:
    for receipt in receipts:
        if receipt.verdict is Verdict.DENY and receipt.reason is not Reason.OTHER_EFFECT_REFUSED:
            return f"`{shown(receipt.effect)}` was denied: {shown(receipt.message)}"
    return ""
