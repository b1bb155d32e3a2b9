"""The receipt log: JSON Lines, each line with a version, a kind and a checksum. See `docs/receipt-log.md`."""

import json
from binascii import crc32
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from planbound.algebra.amounts import restore_totals
from planbound.algebra.ledger import Ledger
from planbound.algebra.permit import Permit
from planbound.algebra.records import RULES, Delegation, Reason, Receipt, Verdict
from planbound.algebra.runtime import Runtime
from planbound.algebra.stored import (
    Json,
    restore_effect,
    restore_grant,
    restore_permit,
    restore_view,
    store_budgets,
    store_permit,
    typed,
)
from planbound.algebra.view import PLAIN
from planbound.base.errors import InputError
from planbound.base.text import shown


class Header(NamedTuple):
    """The first record of a guard's or a hook's log: what the run is held to."""

    permit: Permit
    plan: Json  # The rest of the plan: its path, contract and origins.
    run: Json  # `root` and `home`; from the hook also `id` and `started`.


class CallRecord(NamedTuple):
    """A guard's or a hook's answer to one tool call. It follows that call's receipts."""

    sequence: int  # Among the calls, from 1.
    call_id: str | None
    tool: str | None
    agent: tuple[str, ...]
    logical_time: int
    decision: str  # allow, ask, deny, or none when the host was left to decide
    reason: str
    operation: str | None  # A digest of the tool and its arguments.
    data_class: str
    possible_class: str
    balances: Json  # See `balances_of`.
    log_checksum: int | None = None  # The CRC-32 of every byte before this line.
    details: Json | None = None  # What the hook needs to carry on; see `docs/receipt-log.md`.


class OutcomeRecord(NamedTuple):
    """What became of an earlier call. One that was refused has what it spent given back."""

    call: int  # Its sequence.
    outcome: str  # succeeded, failed or refused
    balances: Json
    ceilings: list[Json]  # What is left of each ceiling's grants.
    log_checksum: int | None = None


class VersionRecord(NamedTuple):
    """From here on the run is held to another version of its plan, under which the calls so far are charged again."""

    permit: Permit
    plan: Json
    cause: str  # narrowed, restricted or applied
    data_class: str
    possible_class: str
    balances: Json
    ceilings: list[Json]
    log_checksum: int | None = None


class EndRecord(NamedTuple):
    """The agent's session has ended. It may yet be resumed."""

    log_checksum: int | None = None


Record = Receipt | Delegation | Header | CallRecord | OutcomeRecord | VersionRecord | EndRecord
ClosingRecord = CallRecord | OutcomeRecord | VersionRecord | EndRecord  # The last of what the hook writes at once.


class Entry(NamedTuple):
    line: int  # From 1.
    record: Record | None  # None when it cannot be read.
    problem: str | None = None  # Why not, or that its checksum is wrong.


_KINDS: dict[type, str] = {
    Receipt: "receipt",
    Delegation: "delegation",
    Header: "header",
    CallRecord: "call",
    OutcomeRecord: "outcome",
    VersionRecord: "version",
    EndRecord: "end",
}
# A line has the version that brought its kind, so that an older release reads all that it can, and names the rest.
_VERSIONS = {kind: 2 if kind in ("outcome", "version", "end") else 1 for kind in _KINDS.values()}
_OUTCOMES = ("succeeded", "failed", "refused")
_ENVELOPE = ("schema_version", "record", "checksum")
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def record_to_json(record: Record) -> dict[str, object]:
    """One line of a log, as data. The checksum finds accidents and careless edits; it is no signature."""
    if isinstance(record, Header | VersionRecord):
        fields = {**record._asdict(), "permit": store_permit(record.permit)}
    elif isinstance(record, CallRecord):
        fields = {**record._asdict(), "agent": list(record.agent)}
        if record.details is None:
            del fields["details"]
    elif isinstance(record, OutcomeRecord | EndRecord):
        fields = record._asdict()
    else:
        fields = record.to_json()
    kind = _KINDS[type(record)]
    data = {"schema_version": _VERSIONS[kind], "record": kind, **fields}
    return {**data, "checksum": _checksum(data)}


def record_to_line(record: Record) -> str:
    """ASCII only, with its line feed."""
    return json.dumps(record_to_json(record), separators=(",", ":")) + "\n"


def is_log_record(data: object) -> bool:
    """Whether this parsed JSON value is a line of a receipt log, of any version."""
    return isinstance(data, Mapping) and "schema_version" in data and data.get("record") in _KINDS.values()


def read_records(items: Iterable[object]) -> Iterator[Entry]:
    """Parse lines, JSON objects, records or entries. Raises `InputError` for a log of a later version."""
    if isinstance(items, str | bytes):
        items = items.split("\n") if isinstance(items, str) else items.split(b"\n")
    for line, item in enumerate(items, 1):
        if isinstance(item, Entry):
            yield item
        elif isinstance(item, Record):
            yield Entry(line, item)
        elif isinstance(item, Mapping):
            yield _read_data(line, dict(item))
        elif not isinstance(item, str | bytes):
            yield Entry(line, None, "it is not a JSON object")
        elif entry := _read_line(line, item):
            yield entry


def recorded_permit(items: Iterable[object]) -> Permit | None:
    """The permit that a log's header pins; None when it has no intact header."""
    first = next(read_records(items), None)
    return first.record.permit if first and isinstance(first.record, Header) and not first.problem else None


def balances_of(runtimes: Iterable[Runtime]) -> Json:
    """For each permit that has decided anything: how many receipts it gave, and what is left where it has spent."""
    spent = ((runtime, spent_of(runtime.ledger)) for runtime in runtimes)
    return {each.permit.id: {"receipts": each.sequence, "left": left} for each, left in spent if each.sequence or left}


def spent_of(ledger: Ledger) -> Json:
    permit, left = ledger.permit, sorted(ledger.left.items())
    return store_budgets({at: budget for at, budget in left if budget != permit.kept.get(at, permit.grants[at].budget)})


def _checksum(data: Json) -> str:
    return f"{crc32(_canonical(data).encode()):08x}"


def _read_line(line: int, item: str | bytes) -> Entry | None:
    try:
        text = (item.decode() if isinstance(item, bytes) else item).removeprefix("\ufeff")
        if not text.strip():
            return None
        data = json.loads(text)
    except UnicodeDecodeError:
        return Entry(line, None, "it is not UTF-8")
    except (ValueError, RecursionError):
        return Entry(line, None, "it is not JSON, or is cut off")
    return _read_data(line, data) if isinstance(data, dict) else Entry(line, None, "it is not a JSON object")


def _read_data(line: int, data: Json) -> Entry:
    version = data.get("schema_version")
    known = _VERSIONS.get(str(data.get("record")), 1)
    if type(version) is int and version > known:
        raise InputError(
            f"line {line} of the log has schema_version {version}, and this Planbound reads only "
            f"version {known} of such a line; upgrade Planbound"
        )
    try:
        if not any(key in data for key in _ENVELOPE):  # What a record's own `to_json` gives.
            return Entry(line, _read_delegation(data) if "child_id" in data else _read_receipt(data))
        if typed(data, "schema_version", int) != known:
            raise ValueError(f"there is no schema_version {version}")
        if typed(data, "record", str) not in _READERS:
            raise ValueError("its `record` is of no known kind")
        record = _READERS[data["record"]](data)
        intact = data.pop("checksum", None) == _checksum(data)
    except KeyError as error:
        return Entry(line, None, f"it lacks `{shown(error.args[0], 200)}`")
    except ValueError as error:
        return Entry(line, None, shown(error, 200))
    except (LookupError, TypeError, AttributeError, RecursionError):
        return Entry(line, None, "a field has the wrong shape")
    return Entry(line, record, None if intact else "its checksum does not match, so it was altered")


def _read_receipt(data: Json) -> Receipt:
    data = {"restriction": None, "approved": False, "batch": 1, "rules": 1, **data}
    if not 1 <= typed(data, "rules", int) <= RULES:
        raise ValueError(f"it was decided under rules {data['rules']}, which this Planbound does not know")
    view = restore_view(typed(data, "view", dict)) if "view" in data else PLAIN
    return Receipt(
        typed(data, "sequence", int),
        typed(data, "invocation_id", str),
        typed(data, "permit_id", str),
        Verdict(data["verdict"]),
        typed(data, "grant_id", str, None),
        restore_effect(typed(data, "effect", str)),
        typed(data, "logical_time", int),
        typed(data, "byte_cost", int),
        Reason(data["reason"]),
        typed(data, "message", str),
        typed(data, "remaining_calls", int, None),
        typed(data, "remaining_bytes", int, None),
        typed(data, "restriction", str, None),
        typed(data, "approved", bool),
        typed(data, "batch", int),
        view if data["rules"] == RULES else view._replace(named_paths_only=True),
        restore_totals(data.get("remaining_totals", {})),
    )


def _read_delegation(data: Json) -> Delegation:
    return Delegation(
        typed(data, "sequence", int),
        typed(data, "after_receipt", int),
        typed(data, "permit_id", str),
        typed(data, "child_id", str),
        tuple(map(restore_grant, typed(data, "grants", list))),
        typed(data, "logical_time", int),
        typed(data, "granted", bool),
    )


def _read_header(data: Json) -> Header:
    return Header(restore_permit(typed(data, "permit", dict)), typed(data, "plan", dict), typed(data, "run", dict))


def _read_call(data: Json) -> CallRecord:
    return CallRecord(
        typed(data, "sequence", int),
        typed(data, "call_id", str, None),
        typed(data, "tool", str, None),
        tuple(map(str, typed(data, "agent", list))),
        typed(data, "logical_time", int),
        typed(data, "decision", str),
        typed(data, "reason", str),
        typed(data, "operation", str, None),
        typed(data, "data_class", str),
        typed(data, "possible_class", str),
        typed(data, "balances", dict),
        typed(data, "log_checksum", int, None),
        typed(data, "details", dict) if "details" in data else None,
    )


def _read_outcome(data: Json) -> OutcomeRecord:
    if data["outcome"] not in _OUTCOMES:
        raise ValueError("its `outcome` is of no known kind")
    return OutcomeRecord(typed(data, "call", int), data["outcome"], *_read_balances(data))


def _read_version(data: Json) -> VersionRecord:
    permit, plan = restore_permit(typed(data, "permit", dict)), typed(data, "plan", dict)
    cause, certain, possible = (typed(data, key, str) for key in ("cause", "data_class", "possible_class"))
    return VersionRecord(permit, plan, cause, certain, possible, *_read_balances(data))


def _read_balances(data: Json) -> tuple[Json, list[Json], int | None]:
    return typed(data, "balances", dict), typed(data, "ceilings", list), typed(data, "log_checksum", int, None)


_READERS: dict[str, Callable[[Json], Record]] = {
    "receipt": _read_receipt,
    "delegation": _read_delegation,
    "header": _read_header,
    "call": _read_call,
    "outcome": _read_outcome,
    "version": _read_version,
    "end": lambda data: EndRecord(typed(data, "log_checksum", int, None)),
}
