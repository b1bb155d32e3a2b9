"""Where a hooked run stands. It follows from the log, and is kept beside it so that no call reads that whole."""

import json
from binascii import crc32
from contextlib import suppress
from typing import NamedTuple

from planbound import __version__
from planbound.algebra.expressions import read_data_class
from planbound.algebra.log import CallRecord, EndRecord, Header, OutcomeRecord, VersionRecord
from planbound.algebra.network import DataClass
from planbound.algebra.stored import Json
from planbound.base import limits
from planbound.guard.run_log import Placed, open_private
from planbound.hosts.registry import DEFAULT_HOST
from planbound.monitor.effects import Classes


class OpenCall(NamedTuple):
    """A recent call whose outcome is not known."""

    sequence: int
    id: str
    operation: str
    tool: str
    decision: str
    offset: int  # Of its records in the log.
    size: int
    recording: str  # The agent's own file that will tell the outcome, if that could change an answer.
    read_to: int  # How much of that file cannot hold it.


class RunState:
    def __init__(self) -> None:
        self.stamp: list[int] = []
        self.checksum = 0
        self.run: Json = {}
        self.plan_at = (0, 0)  # The header, or the latest version.
        self.calls = self.asked = self.denied = self.time = 0
        self.calls_before_version = 0
        self.has_ended = False
        self.balances: Json = {}
        self.ceilings: list[Json] = []
        self.readers = [[0] * len(DataClass), [0] * len(DataClass)]  # How many calls read, or may have, each class.
        self.open_calls: list[OpenCall] = []
        self.contract: list[Json] = []
        # These are not in the log. Without them, the saved plan is merely read again, or a call awaited again.
        self.last_awaited = 0
        self.plan_checksums: dict[str, int | None] = {}
        self.saved_plan = "in-force"  # Or `waiting` for `apply`, or `broken`.

    @property
    def host(self) -> str:
        return str(self.run.get("host", DEFAULT_HOST))

    @property
    def classes(self) -> Classes:
        certain, possible = (
            max((level for level in DataClass if each[level]), default=DataClass.PUBLIC) for each in self.readers
        )
        return certain, max(certain, possible)

    def take(self, write: Placed, checksum: int, refused: CallRecord | None = None) -> None:
        """Go past one write. `refused` is the call that it takes back, if it does."""
        self.checksum, record = checksum, write.records[-1]
        if isinstance(record, Header):
            self.run, self.plan_at = record.run, write[:2]
        elif isinstance(record, CallRecord):
            self._take_call(write, record)
        elif isinstance(record, OutcomeRecord):
            self.open_calls = [call for call in self.open_calls if call.sequence != record.call]
            if refused and refused.sequence > self.calls_before_version:
                self._count_reader(refused, -1)
        elif isinstance(record, VersionRecord):
            self.plan_at, self.calls_before_version = write[:2], self.calls
            self.readers = [[0] * len(DataClass), [0] * len(DataClass)]
            self._count_reader(record, 1)
            self.open_calls = [call for call in self.open_calls if call.decision != "deny" or call.recording]
        if isinstance(record, OutcomeRecord | VersionRecord):
            self.balances, self.ceilings = record.balances, record.ceilings
        self.has_ended = isinstance(record, EndRecord) or (self.has_ended and not isinstance(record, CallRecord))

    def _take_call(self, write: Placed, record: CallRecord) -> None:
        details = record.details or {}
        self.calls, self.time, self.balances = record.sequence, record.logical_time, record.balances
        self.ceilings = details.get("ceilings", [])
        self.asked += record.decision == "ask"
        self.denied += record.decision == "deny"
        if record.decision != "deny":
            self._count_reader(record, 1)
        names = record.call_id or "", record.operation or "", record.tool or "", record.decision
        self.open_calls.append(OpenCall(record.sequence, *names, *write[:2], *details.get("recording", ("", 0))))
        if len(self.open_calls) > limits.OPEN_CALLS:  # What the oldest spent stays spent.
            self.open_calls.remove(min(self.open_calls, key=lambda call: bool(call.recording)))

    def _count_reader(self, record: CallRecord | VersionRecord, change: int) -> None:
        details = record.details if isinstance(record, CallRecord) else None
        read = details["reads"] if details else (record.data_class, record.possible_class)
        for counts, level in zip(self.readers, read, strict=True):
            counts[read_data_class(level)] += change


def load_state(log_path: str, stamp: list[int]) -> RunState | None:
    """None unless it was saved, whole, for the log as it is now."""
    with suppress(FileNotFoundError, ValueError), open(_file_of(log_path), "rb") as file:
        checksum, _, body = file.readline().partition(b" ")
        data = json.loads(body)
        if int(checksum) == crc32(body) and data.pop("release") == __version__ and data["stamp"] == stamp:
            state = RunState()
            vars(state).update(data, open_calls=[OpenCall(*call) for call in data["open_calls"]])
            return state
    return None


def save_state(log_path: str, state: RunState) -> None:
    body = json.dumps({**vars(state), "release": __version__}, separators=(",", ":")).encode() + b"\n"
    # Overwritten in place, since half of it fails its checksum and only costs one reading of the log.
    with open_private(_file_of(log_path)) as file:
        file.write(b"%d %b" % (crc32(body), body))


def _file_of(log_path: str) -> str:
    return log_path + ".state"
