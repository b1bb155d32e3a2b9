"""Codex: session rollouts of every age, and the output of `codex exec --json`."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, takewhile
from typing import Any

from planbound.base.text import count
from planbound.hosts.agent_recorder import AgentRecorder
from planbound.hosts.codex import exec_stream, own_folder
from planbound.hosts.codex.files import Earlier, children_of, history_of, meta_of
from planbound.hosts.codex.rollout_file import RolloutFile
from planbound.hosts.codex.sessions import began_before
from planbound.hosts.codex.tools import TOOLS
from planbound.runs import compressed
from planbound.runs.readers.values import Fields, object_of, objects_in, string_of
from planbound.runs.records import Record, Source
from planbound.runs.run import Run

NAME = "codex"
_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_STREAM = (*exec_stream.STARTS, *exec_stream.ITEMS, "turn.started")


def recognises(value: Any) -> bool:
    return any(map(_is_codex_record, objects_in(value)))


def read(source: Source) -> Iterator[Run]:
    records = _records(source)
    head = []
    for record in records:
        head.append(record)
        if _is_codex_record(object_of(record[1])):
            break
    if head and object_of(head[-1][1]).get("type") in _STREAM:
        yield from exec_stream.read_stream(chain(head, records), source.path, source.root)
        return
    recorder = AgentRecorder(source.path, NAME, source.root, TOOLS, own_folder())
    line, first = head[-1] if head else (1, None)
    meta = object_of(object_of(first).get("payload"))
    recorder.enter(meta.get("cwd"))
    history, is_whole = history_of(source.path, meta)
    if not is_whole:
        recorder.missing(line, "this session goes on from another, whose rollout is not found beside it")
    seen: set[tuple[str, str]] = set()
    files = [_read_file(source, RolloutFile(recorder, seen, None), earlier) for earlier in history]
    inherited = len(recorder.run.calls) if any(earlier.end is not None for earlier in history) else 0
    if history:
        recorder.begin_file(source.path)
    files.append(main := RolloutFile(recorder, seen, None))
    main.read(chain(head, records))
    if inherited := inherited + main.inherited:
        recorder.run.notes.append(
            f"this fork starts with {count(inherited, 'call')} of the session it came from, checked here too"
        )
    _read_sub_agents(source, recorder, files)
    recorder.run.files = list(dict.fromkeys(recorder.run.files))
    yield recorder.finish()


def _is_codex_record(record: Fields) -> bool:
    kind = record.get("type")
    if kind is None:
        is_first_line = {"id", "timestamp", "instructions"} <= record.keys()
        return is_first_line or "record_type" in record or ("session" in record and "items" in record)
    return kind in _STREAM or (kind in _WRAPPERS and "payload" in record)


def _records(source: Source) -> Iterator[Record]:
    for line, record in source.items():
        if type(record) is dict and "session" in record and isinstance(record.get("items"), list):
            yield line, {"type": "session_meta", "payload": record["session"]}
            yield from ((source.line_of(item, line), item) for item in record["items"])
        else:
            yield line, record


def _read_file(source: Source, file: RolloutFile, part: Earlier) -> RolloutFile:
    def is_inside(record: Record) -> bool:
        ordinal = object_of(record[1]).get("ordinal")
        return part.end is None or not isinstance(ordinal, int) or ordinal < part.end

    file.recorder.begin_file(part.path)
    file.path = part.path
    with closing(source.beside(part.path)) as other:
        file.read(takewhile(is_inside, _records(other)))
    return file


def _read_sub_agents(source: Source, recorder: AgentRecorder, files: list[RolloutFile]) -> None:
    """Read the rollouts of all that these files started, and of all that those did."""
    main, taken = files[-1], {os.path.realpath(file.path) for file in files}
    bases = {file.session for file in files} - {main.session}
    started: Counter[str] = Counter()  # The files of a thread that was reverted share its sub-agents.
    hint = (
        ""
        if compressed.can_open(compressed.SUFFIX)
        else f"; if Codex has compressed its file, {compressed.HOW_TO_OPEN}"
    )
    for parent in files:
        started[parent.session] += len(parent.starts)
        paths = children_of(parent.path, parent.session) if parent.starts else []
        if parent.session in bases:  # It may have started others since the fork.
            paths = [path for path in paths if not began_before(main.session, string_of(meta_of(path).get("id")))]
        recorder.missing_agents(parent.starts[: max(0, started[parent.session] - len(paths))], hint)
        for path in paths:
            if os.path.realpath(path) not in taken:
                taken.add(os.path.realpath(path))
                files.append(_read_file(source, RolloutFile(recorder, main.seen, parent), Earlier(path, None)))
