"""The output of `codex exec --json`."""

from collections.abc import Iterator

from planbound.base.text import quoted
from planbound.hosts.agent_recorder import AgentRecorder
from planbound.hosts.codex import own_folder
from planbound.hosts.codex.items import report_in
from planbound.hosts.codex.tools import TOOLS
from planbound.runs.readers.values import Fields, is_object, object_of, skip_unless_call, string_of
from planbound.runs.recorded_values import text_id
from planbound.runs.recorder import Recorder
from planbound.runs.records import Record
from planbound.runs.run import Outcome, Run

STARTS = ("thread.started", "session.created")
ITEMS = ("item.started", "item.updated", "item.completed")
_QUIET = ("agent_message", "assistant_message", "reasoning", "todo_list", "error", "plan")
_LOSSY = (
    "`codex exec --json` records neither a command's folder nor what is typed into one, "
    "nor images that are viewed; check the session's rollout, which does"
)


def read_stream(records: Iterator[Record], path: str, root: str | None) -> Iterator[Run]:
    recorder = AgentRecorder(path, "codex", root, TOOLS, own_folder())
    started: dict[str, Record] = {}
    for line, record in records:
        if not is_object(recorder, line, record):
            continue
        kind = record.get("type")
        if kind in STARTS:
            name = string_of(record.get("thread_id") or record.get("session_id"))
            _add_unfinished(recorder, started)
            if recorder.run.name not in ("", name):
                yield _finish(recorder)
                recorder = AgentRecorder(path, "codex", root, TOOLS, own_folder())
            recorder.run.name = name
        elif kind in ITEMS:
            _read_item(recorder, line, object_of(record.get("item")), started, completed=kind == "item.completed")
        else:
            skip_unless_call(recorder, line, record)
    _add_unfinished(recorder, started)
    yield _finish(recorder)


def _read_item(recorder: Recorder, line: int, item: Fields, started: dict[str, Record], *, completed: bool) -> None:
    item_id, kind = text_id(item.get("id")), item.get("type") or item.get("item_type")
    if kind in _QUIET:
        return
    report = report_in(item)
    if not completed and report is not None and report.tool == "exec_command":
        if recorder.awaiting(item_id) is None:
            recorder.call(line, item_id, report.tool, report.arguments)
    elif not completed:
        # Other items may lack their arguments until they complete.
        started[item_id] = line, item
    elif report is None:
        started.pop(item_id, None)
        recorder.unreadable(line, f"it may be a tool call, but the item type {quoted(kind)} is not known in codex")
    else:
        first_line, _ = started.pop(item_id, (line, None))
        is_open = report.tool == "exec_command" and recorder.awaiting(item_id)
        if is_open or recorder.call(first_line, item_id, report.tool, report.arguments):
            recorder.result(line, item_id, report.outcome, report.output)


def _add_unfinished(recorder: Recorder, started: dict[str, Record]) -> None:
    for item_id, (line, item) in started.items():
        if report := report_in(item):
            recorder.call(line, item_id, report.tool, report.arguments)
        else:
            _read_item(recorder, line, item, {}, completed=True)
    started.clear()


def _finish(recorder: AgentRecorder) -> Run:
    calls = recorder.run.calls
    started = [call for call in calls if call.tool == "spawn_agent" and call.outcome is Outcome.OK]
    # Of some sub-agents the stream shows only that they were waited for.
    recorder.missing_agents(started or [call for call in calls if call.tool == "wait_agent"][:1])
    if command := next((call for call in calls if call.tool == "exec_command"), None):
        # Relative paths may lie anywhere. One doubt says so for the whole run.
        command.action = command.action._replace(doubts=(*command.action.doubts, _LOSSY))
    elif calls:
        recorder.run.notes.append(_LOSSY)
    return recorder.finish()
