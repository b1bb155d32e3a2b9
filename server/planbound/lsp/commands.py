"""The commands behind the lenses, and the extension's own requests. `docs/protocol.md` lists them."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from lsprotocol import types

from planbound.analysis.editor.reviews import baseline_markdown, changes_headline, changes_of
from planbound.analysis.edits import trace_line_edit
from planbound.analysis.loading import usable
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.base.errors import InputError
from planbound.base.text import printable, shorten, shown
from planbound.checks.report import SuiteReport
from planbound.checks.suite import check_plan
from planbound.checks.timeline import timeline
from planbound.guard.setup import initialize
from planbound.hosts.discovery import recent_runs
from planbound.lsp.addresses import path_of
from planbound.lsp.checks import Stopped, Task
from planbound.lsp.code_actions import text_edits
from planbound.lsp.publishing import Json
from planbound.lsp.server import ADD_TRACE, CHECK_TRACES, SHOW_DIFF
from planbound.lsp.session import Session
from planbound.plans.disk import expand
from planbound.plans.plan import Plan
from planbound.syntax.document import language_of

T = TypeVar("T")
_MOST_CHOICES = 5
_MOST_CHANGES = 1000


async def execute(session: Session, params: types.ExecuteCommandParams) -> object:
    command, (uri, second, *_) = params.command, [*(params.arguments or ()), None, None]
    if command == CHECK_TRACES:
        result = await _check(session, uri, second, None)
        if not session.client.shows_results:
            said = result.get("message") or "; ".join(scenario["headline"] for scenario in result["scenarios"])
            passed = result["status"] in ("passed", "unproven")
            session.client.tell(said, types.MessageType.Info if passed else types.MessageType.Error)
        return result
    snapshot = _snapshot(session, uri)
    if command == SHOW_DIFF and isinstance(snapshot, PlanSnapshot):
        changes = changes_of(snapshot)
        if not session.client.shows_results:
            listed = "; ".join(f"{change} ({change.explanation})" for change in changes[:_MOST_CHOICES])
            session.client.tell(shown(f"{changes_headline(len(changes))}. {listed}", 1000))
        return {"requires_approval": bool(changes), "markdown": baseline_markdown(snapshot, _MOST_CHANGES)}
    if command == ADD_TRACE and isinstance(snapshot, PlanSnapshot):
        return await _add_trace(
            session, str(uri), second if isinstance(second, str) else await _pick(session, snapshot)
        )
    raise InputError(f"`{printable(command)}` is not a command for this file")


async def check(session: Session, params: Any) -> Json:
    return await _check(session, params.uri, getattr(params, "line", None), getattr(params, "path", None))


async def scenarios(session: Session, params: Any) -> list[Json]:
    snapshot = _snapshot(session, params.uri)

    def listed() -> list[Json]:
        found = []
        for number, said in snapshot.plan.scenarios if isinstance(snapshot, PlanSnapshot) else ():
            files = []
            with suppress(InputError):
                files = expand(said.pattern, snapshot.path)
            found.append({"line": number + 1, "pattern": said.pattern, "files": files})
        return found

    return await asyncio.to_thread(listed)


async def show_timeline(session: Session, params: Any) -> Json:
    plan = _usable_plan(_snapshot(session, params.uri))
    return await _in_worker(session, lambda _: timeline(plan, session.worker.store, params.path, params.run))


async def list_recent_runs(session: Session, params: Any) -> list[Json]:
    project = session.source.project_of(path_of(params.uri))
    return [run._asdict() for run in await asyncio.to_thread(recent_runs, project)] if os.path.isabs(project) else []


async def init(session: Session, params: Any) -> Json:
    return (await _in_worker(session, lambda _: initialize(path_of(params.folder))))._asdict()


async def _check(session: Session, uri: object, line: object, path: str | None) -> Json:
    if line is not None and type(line) is not int:
        raise InputError("a `trace` line is given by its number, from 0")
    try:
        snapshot = _snapshot(session, uri)
        plan = _usable_plan(snapshot)
        paths = [snapshot.path] if isinstance(snapshot, EffectsSnapshot) else [path] if path else None
        number = line + 1 if line is not None and isinstance(snapshot, PlanSnapshot) else None
        kind = "effects" if isinstance(snapshot, EffectsSnapshot) else None

        def work(task: Task) -> SuiteReport:
            store, poll = session.worker.store, task.poll
            return check_plan(
                plan, store, line=number, paths=paths, input_format=kind, cancelled=poll, progress=task.reading
            )

        result = await _in_worker(session, lambda task: work(task).to_json())
    except InputError as error:
        return {"schema_version": 1, "status": "error", "message": str(error), "traces": []}
    # The click also asks for the results in the editor, however large the traces are.
    if (file := session.file(str(uri))) and file.checks.checked is None and isinstance(snapshot, PlanSnapshot):
        file.checks.asked_for = True
        session.refresh(lambda other: other is file)
    return result


async def _in_worker(session: Session, work: Callable[[Task], T]) -> T:
    task = Task()
    try:
        return await session.client.with_progress(
            task, asyncio.ensure_future(session.worker.run(task, lambda: work(task)))
        )
    except Stopped:
        raise InputError("the check was cancelled") from None


def _snapshot(session: Session, uri: object) -> FileSnapshot:
    if not isinstance(uri, str):
        raise InputError("the first argument is the URI of a plan")
    file, path = session.file(uri), path_of(uri)
    return file.snapshot if file and file.snapshot else session.analyzer.snapshot(path, language_of(path))


def _usable_plan(snapshot: FileSnapshot) -> Plan:
    if isinstance(snapshot, PlanSnapshot):
        return usable(snapshot.plan).plan
    if snapshot.against is None:
        raise InputError(snapshot.against_error or "this effect file has no `against` line, so no plan decides it")
    return snapshot.against.plan


async def _pick(session: Session, snapshot: PlanSnapshot) -> str | None:
    runs = await asyncio.to_thread(recent_runs, snapshot.plan.project, _MOST_CHOICES)
    if not runs:
        session.client.tell(
            'This project has no recorded runs. Name a trace file in a line such as `trace "run.jsonl"`.'
        )
        return None
    titles = {f"{index}. {shorten(run.title, 60)}": run.path for index, run in enumerate(runs, 1)}
    question = types.ShowMessageRequestParams(
        types.MessageType.Info, "Check which run?", [types.MessageActionItem(title) for title in titles]
    )
    answer = await session.client.server.window_show_message_request_async(question)
    return titles.get(answer.title) if answer else None


async def _add_trace(session: Session, uri: str, path: str | None) -> bool:
    snapshot = _snapshot(session, uri)  # Again: the text may have changed while the user chose.
    if path is None:
        return False
    edits = text_edits(session, snapshot.document, [trace_line_edit(snapshot.document, snapshot.path, path)])
    change = types.ApplyWorkspaceEditParams(types.WorkspaceEdit({uri: edits}), "Add a trace")
    return (await session.client.server.workspace_apply_edit_async(change)).applied
