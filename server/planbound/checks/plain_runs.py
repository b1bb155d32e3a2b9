"""A file of any format as plain runs, for those who look at it without a plan."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from planbound.actions.identity import identity_of
from planbound.checks.effect_files import NAME, EffectFile, call_of_step
from planbound.checks.receipt_logs import ReceiptLog
from planbound.checks.store import Loaded, TraceStore
from planbound.hosts.reading import read_messages
from planbound.monitor.effect_steps import steps_of
from planbound.monitor.local_places import local_places
from planbound.runs.recorder import operation_id_of, succeeded, unreadable_record
from planbound.runs.run import Call, Event, Run
from planbound.runs.trace import Trace


def read_trace(path: object, *, input_format: str | None = None, root: str | None = None) -> Trace:
    """Read a trace file of any known format, or messages in memory. Raises `InputError` when it cannot be used."""
    root = root and os.fsdecode(root)
    if not isinstance(path, str | bytes | os.PathLike):
        return Trace._of_runs(read_messages(path, input_format=input_format, root=root))
    loaded = TraceStore(remembers=False).load(os.fsdecode(path), root, input_format)
    return Trace._of_runs(runs_in(loaded, root), loaded if isinstance(loaded, EffectFile | ReceiptLog) else None)


def runs_in(loaded: Loaded, root: str | None = None) -> list[Run]:
    """Effect files and receipt logs have no events of their own, so each of their calls is given two."""
    if isinstance(loaded, EffectFile):
        places = local_places(os.path.abspath(root or os.path.dirname(loaded.path)))
        run = Run(loaded.path, NAME, "", places, files=[loaded.path])
        loaded.require_well_formed()
        steps = list(enumerate(steps_of(loaded.document)))
        if any(step.repeat > 1 for _, (_, step) in steps):
            run.notes.append("a line with `repeat` is listed once")
        return [_with_calls(run, (call_of_step(run.path, at + 1, index, step, places) for index, (at, step) in steps))]
    if isinstance(loaded, ReceiptLog):
        (run,) = loaded.runs
        problems = [unreadable_record(run.path, line, problem) for line, _, problem in loaded.entries if problem]
        return [_with_calls(replace(run, calls=[], events=[], problems=problems), run.calls)]
    return loaded.runs


def _with_calls(run: Run, calls: Iterable[Call]) -> Run:
    for call in calls:
        index = len(run.events)
        fingerprint = identity_of(call.tool, [call.summary, *(need.effect.text for need in call.action.needs)])
        run.calls.append(replace(call, event_index=index, result_index=index + 1, fingerprint=fingerprint))
        run.events += _events_of(run.calls[-1])
    return run


def _events_of(call: Call) -> Iterator[Event]:
    for kind, ok in (("call", None), ("result", succeeded(call))):
        yield Event(kind, call.tool, call.id, operation_id_of(call), ok, call.path, call.line)
