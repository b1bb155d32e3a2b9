"""A hooked run as an onlooker sees it. It takes no lock and writes nothing, so the hook never waits for it."""

import os
import time
from typing import NamedTuple

from planbound.algebra.log import CallRecord, Header, OutcomeRecord, Record, VersionRecord, read_records
from planbound.algebra.recharge import CallHistory, PastCall
from planbound.algebra.records import Receipt
from planbound.algebra.stored import Json
from planbound.analysis.editor.questions import Question
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.guard.log_names import logs_of
from planbound.guard.outcomes import learn_outcomes
from planbound.guard.pinning import pinned_plan
from planbound.guard.run_log import Placed, default_folder
from planbound.guard.run_state import OpenCall, RunState
from planbound.hosts.registry import hook_protocol_of
from planbound.plans.plan import Plan

_MOST_QUESTIONS = 200


class WatchedRun(NamedTuple):
    """One moment of a run."""

    log: str
    started: float  # Seconds since the epoch, as `modified` is.
    modified: float
    calls: int
    asked: int
    denied: int
    is_observed: bool  # Its last call was only logged.
    has_ended: bool
    plan: Plan  # The version in force.
    balances: Json
    questions: tuple[Question, ...]  # The latest calls that were asked about or denied, oldest first.
    history: tuple[PastCall, ...]


class RunWatcher:
    """The runs of one plan that made a call lately. Each look reads only what was added since the last."""

    def __init__(self, plan_path: str) -> None:
        self._plan_path = plan_path
        self._readers: dict[str, _LogReader] = {}

    def look(self) -> tuple[list[WatchedRun], list[str]]:
        """Newest first, and why any other log of that time cannot be read."""
        runs: list[WatchedRun] = []
        errors, readers = [], {}
        for _, log in logs_of(default_folder(), self._plan_path):
            try:
                status = os.stat(log)
                if time.time() - status.st_mtime > limits.RUN_IDLE_SECONDS:
                    continue
                reader = self._readers.get(log)
                if reader is None or reader.inode != status.st_ino or reader.offset > status.st_size:
                    reader = _LogReader(log, status.st_ino)
                readers[log] = reader
                runs += filter(None, [reader.look(status)])
            except FileNotFoundError:
                continue
            except (InputError, OSError) as error:
                errors.append(str(error))
        self._readers = readers
        return sorted(runs, key=lambda run: -run.modified), errors


class _LogReader:
    def __init__(self, path: str, inode: int) -> None:
        self.inode, self.offset = inode, 0
        self.state = RunState()
        self._path = path
        self._plan: Plan | None = None
        self._history = CallHistory()
        self._receipts: list[Receipt] = []
        self._questions: dict[int, Question] = {}
        self._is_observed = False
        self._latest: WatchedRun | None = None

    def look(self, status: os.stat_result) -> WatchedRun | None:
        """The same object for as long as nothing changes."""
        if status.st_size > self.offset:
            self._read_on()
        if self._plan is None:
            return None
        # The hook learns of a no only at its next event, which may be long in coming.
        learn_outcomes(self, hook_protocol_of(self.state.host))
        state = self.state
        self._latest = self._latest or WatchedRun(
            self._path,
            state.run.get("started", status.st_mtime),
            status.st_mtime,
            state.calls,
            state.asked,
            state.denied,
            self._is_observed,
            state.has_ended,
            self._plan,
            state.balances,
            tuple(self._questions.values()),
            tuple(self._history.calls.values()),
        )
        return self._latest

    def record_outcome(self, call: OpenCall, outcome: str) -> None:
        self._take(OutcomeRecord(call.sequence, outcome, self.state.balances, self.state.ceilings))

    def _read_on(self) -> None:
        with open(self._path, "rb") as file:
            file.seek(self.offset)
            # A line without its end is still being written.
            while (line := file.readline(limits.TRACE_LINE_BYTES)).endswith(b"\n"):
                for entry in read_records([line]):
                    if (
                        entry.record is None
                        or entry.problem
                        or (self._plan is None) != isinstance(entry.record, Header)
                    ):
                        raise InputError(f"the log {self._path} is damaged. A new session starts a new log")
                    self._take(entry.record)
                self.offset += len(line)

    def _take(self, record: Record) -> None:
        self._history.take(record)
        if isinstance(record, Receipt):
            self._receipts.append(record)
            return
        self._latest = None
        self.state.take(Placed(0, 0, [record]), 0)
        if isinstance(record, Header | VersionRecord):
            self._plan = pinned_plan(record)
        elif isinstance(record, CallRecord):
            self._is_observed = bool((record.details or {}).get("observed"))
            if record.decision in ("ask", "deny"):
                answer = "observed" if self._is_observed else "denied" if record.decision == "deny" else "open"
                self._questions[record.sequence] = Question(PastCall(record, self._receipts), answer)
                if len(self._questions) > _MOST_QUESTIONS:
                    del self._questions[next(iter(self._questions))]
            self._receipts = []
        elif (
            isinstance(record, OutcomeRecord) and (asked := self._questions.get(record.call)) and asked.answer == "open"
        ):
            self._questions[record.call] = asked._replace(answer="no" if record.outcome == "refused" else "yes")
