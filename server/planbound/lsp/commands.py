"""The commands behind the lenses, and the extension's own requests. `docs/protocol.md` lists them.

The readers of traces are imported on first use, so that the first diagnostics do not wait for them.
"""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from lsprotocol import types

from planbound.analysis.editor.markdown import plain_text
from planbound.analysis.editor.reviews import baseline_markdown, changes_headline, changes_of
from planbound.analysis.edits import trace_line_edit
from planbound.analysis.loading import usable
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.base.errors import InputError
from planbound.base.text import quoted, shorten, shown
from planbound.lsp import forecast_requests
from planbound.lsp.additions import (
    ADD_TRACE,
    APPLY_FIX,
    CHECK_TRACES,
    COMMANDS,
    ENFORCEMENT_COMMANDS,
    SHOW_FORECAST,
    SHOW_RUN,
    CheckParams,
    FileParams,
    InitParams,
    NoParams,
    TimelineParams,
)
from planbound.lsp.addresses import path_of
from planbound.lsp.checks import Stopped, Task
from planbound.lsp.connection import Json, Outdated
from planbound.lsp.session import Session
from planbound.lsp.workspace import Workspace
from planbound.lsp.workspace_edits import document_edit, workspace_edit
from planbound.plans.disk import expand
from planbound.plans.plan import Plan
from planbound.syntax.document import language_of

T = TypeVar("T")
_MOST_CHOICES = 5
_MOST_CHANGES = 1000
_MESSAGE_TYPES = {"passed": types.MessageType.Info, "unproven": types.MessageType.Warning}


async def execute(session: Session, params: types.ExecuteCommandParams) -> object:
    command, (uri, second, third, *_) = params.command, [*(params.arguments or ()), None, None, None]
    if command not in COMMANDS:
        raise InputError(f"there is no command {quoted(command)}")
    if not isinstance(uri, str):
        raise InputError("the first argument is the URI of a plan")
    if command in ENFORCEMENT_COMMANDS:
        from planbound.lsp import enforcement_commands

        return await enforcement_commands.execute(session, command, uri)
    if command in (CHECK_TRACES, SHOW_RUN):
        if second is not None and type(second) is not int:
            raise InputError("a `trace` line is given by its number, from 0")
        result = await (_check_run(session, uri) if command == SHOW_RUN else check(session, CheckParams(uri, second)))
        if not session.client.shows_results:
            said = result.get("message") or "; ".join(scenario["headline"] for scenario in result["scenarios"])
            session.client.tell(said, _MESSAGE_TYPES.get(result["status"], types.MessageType.Error))
        return result
    if command == SHOW_FORECAST:
        return await forecast_requests.show(session, uri)
    if command == APPLY_FIX:
        return await _apply_fix(session, uri, second, third)
    snapshot = _plan_snapshot(session, uri)
    if command == ADD_TRACE:
        return await _add_trace(session, uri, second if isinstance(second, str) else await _pick(session, snapshot))
    if not session.client.shows_results:
        session.client.tell(shown(_changes_in_brief(snapshot), 1000))
    return await approval(session, FileParams(uri))


async def approval(session: Session, params: FileParams) -> Json:
    session.follow(params.uri)
    snapshot = _plan_snapshot(session, params.uri)
    is_unknown = snapshot.approved is not None and not snapshot.plan.is_understood
    markdown = baseline_markdown(snapshot, _MOST_CHANGES)
    return {"requires_approval": is_unknown or bool(changes_of(snapshot)), "markdown": markdown}


async def enforcement(session: Session, params: FileParams) -> Json:
    from planbound.lsp.enforcement_commands import examine

    return await examine(session, params)


async def list_files(session: Session, workspace: Workspace, params: NoParams) -> list[str]:
    await workspace.search()
    return list(session.listed.values())


async def scenarios(session: Session, params: FileParams) -> list[Json]:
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


async def show_timeline(session: Session, params: TimelineParams) -> Json:
    from planbound.checks.timeline import timeline

    plan = _usable_plan(_snapshot(session, params.uri))
    return await _in_worker(session, lambda _: timeline(plan, session.worker.store, params.path, params.run))


async def list_recent_runs(session: Session, params: FileParams) -> list[Json]:
    from planbound.hosts.discovery import recent_runs

    project = session.source.project_of(path_of(params.uri))
    return [run._asdict() for run in await asyncio.to_thread(recent_runs, project)] if os.path.isabs(project) else []


async def init(session: Session, params: InitParams) -> Json:
    from planbound.guard.first_plan import initialize

    result = await _in_worker(session, lambda _: initialize(path_of(params.folder)))
    return result._asdict()


async def check(session: Session, params: CheckParams) -> Json:
    from planbound.checks.suite import check_plan

    uri, line, path = params.uri, params.line, params.path
    file = session.follow(uri)
    try:
        snapshot = _snapshot(session, uri)
        plan = _usable_plan(snapshot)
        paths = [snapshot.path] if isinstance(snapshot, EffectsSnapshot) else [path] if path else None
        number = line + 1 if line is not None and isinstance(snapshot, PlanSnapshot) else None
        kind = "effects" if isinstance(snapshot, EffectsSnapshot) else None

        def work(task: Task) -> Json:
            store, poll = session.worker.store, task.poll
            return check_plan(
                plan, store, line=number, paths=paths, input_format=kind, cancelled=poll, progress=task.reading
            ).to_json()

        result = await _in_worker(session, work)
    except InputError as error:
        return _not_checked(error)
    # The click also asks for the results in the editor, however large the traces are.
    has_traces = isinstance(snapshot, PlanSnapshot) and snapshot.plan.scenarios
    if has_traces and file.checks.checked is None and session.tracks(file):
        file.checks.asked_for = True
        session.refresh_one(file, recheck=True)
    return result


async def _check_run(session: Session, uri: str) -> Json:
    from planbound.lsp.enforcement_commands import newest_log

    try:
        log = await newest_log(uri)
    except InputError as error:
        return _not_checked(error)
    return await check(session, CheckParams(uri, path=log)) | {"log": log}


def _not_checked(error: InputError) -> Json:
    return {"schema_version": 1, "status": "error", "message": str(error), "traces": []}


async def _in_worker(session: Session, work: Callable[[Task], T]) -> T:
    task = Task()
    try:
        return await session.client.with_progress(
            task, asyncio.ensure_future(session.worker.run(task, lambda: work(task)))
        )
    except Stopped:
        raise InputError("the check was cancelled") from None


def _snapshot(session: Session, uri: str) -> FileSnapshot:
    file, path = session.file(uri), path_of(uri)
    return file.snapshot if file and file.snapshot else session.analyzer.snapshot(path, language_of(path))


def _plan_snapshot(session: Session, uri: str) -> PlanSnapshot:
    snapshot = _snapshot(session, uri)
    if not isinstance(snapshot, PlanSnapshot):
        raise InputError("this is for a plan, and the file is an effect file")
    return snapshot


def _changes_in_brief(snapshot: PlanSnapshot) -> str:
    changes = changes_of(snapshot)
    if not changes or not snapshot.plan.is_understood:
        return plain_text(baseline_markdown(snapshot))
    listed = "; ".join(f"{change} ({change.explanation})" for change in changes[:_MOST_CHOICES])
    return f"{changes_headline(len(changes))}. {listed}"


def _usable_plan(snapshot: FileSnapshot) -> Plan:
    if isinstance(snapshot, PlanSnapshot):
        return usable(snapshot.plan).plan
    if snapshot.against is None:
        raise InputError(snapshot.against_error or "this effect file has no `against` line, so no plan decides it")
    return snapshot.against.plan


async def _pick(session: Session, snapshot: PlanSnapshot) -> str | None:
    from planbound.hosts.discovery import recent_runs

    runs = await asyncio.to_thread(recent_runs, snapshot.plan.project, _MOST_CHOICES)
    if not runs:
        session.client.tell(
            'This project has no recorded runs. Name a trace file in a line such as `trace "run.jsonl"`.'
        )
        return None
    titles = {f"{index}. {shorten(run.title, 60)}": run.path for index, run in enumerate(runs, 1)}
    return titles.get(await session.client.choose("Check which run?", list(titles)) or "")


async def _add_trace(session: Session, uri: str, path: str | None) -> bool:
    snapshot = _snapshot(session, uri)  # Again: the text may have changed while the user chose.
    if path is None:
        return False
    edit = trace_line_edit(snapshot.document, snapshot.path, path)
    if not session.client.can.apply_edit:
        session.client.tell(f"This editor takes no edits from Planbound. Add this line: {edit.text.strip()}")
        return False
    return await _apply(session, workspace_edit(session, [document_edit(session, snapshot, [edit])]), "Add a trace")


async def _apply_fix(session: Session, uri: str, version: object, edit: object) -> bool:
    """A code action, for a client that takes those only as commands."""
    file = session.file(uri)
    if not isinstance(edit, dict) or not session.client.can.apply_edit:
        raise InputError("this command only applies a code action that the server offered")
    if file is None or file.version != version:
        raise Outdated
    return await _apply(session, session.client.connection.typed(edit, types.WorkspaceEdit), "Apply a fix")


async def _apply(session: Session, edit: types.WorkspaceEdit, label: str) -> bool:
    return (await session.client.server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, label))).applied
