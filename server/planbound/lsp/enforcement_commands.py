"""Turning a plan on and off, and giving its runs a new version. Each happens only on a person's command."""

import asyncio
import os
from collections.abc import Iterator

from lsprotocol import types

from planbound.algebra.diff import Diff, DiffEntry, DiffVerdict, Loosening
from planbound.analysis.editor.markdown import plain_text
from planbound.base.errors import InputError
from planbound.base.text import count, shown
from planbound.guard.installing.changes import Changes, install, uninstall
from planbound.guard.installing.doctor import doctor
from planbound.guard.installing.status import status_of
from planbound.guard.runs_in_progress import apply
from planbound.guard.versions import diff_in_force, read_saved
from planbound.guard.watched_run import RunWatcher
from planbound.hosts.registry import HOSTS
from planbound.lsp import enforcement_text
from planbound.lsp.additions import APPLY, DOCTOR, OBSERVE, UNINSTALL, FileParams
from planbound.lsp.addresses import path_of
from planbound.lsp.connection import Json
from planbound.lsp.live_watching import look_at
from planbound.lsp.session import Session
from planbound.plans.plan import Plan
from planbound.syntax.document import language_of

_MOST_CHANGES = 30
_NOT_DONE: Json = {"done": False, "needs_attention": False}


async def execute(session: Session, command: str, uri: str) -> Json:
    path = _plan_path(uri)
    if command == DOCTOR:
        result = await examine(session, FileParams(uri))
        if not session.client.shows_results:
            session.client.tell(plain_text(result["markdown"]))
        return result
    try:
        if command == APPLY:
            return await _apply(session, path)
        return await (
            _uninstall(session, path) if command == UNINSTALL else _install(session, path, command == OBSERVE)
        )
    except (InputError, OSError) as error:
        session.client.tell(shown(str(error), 1000), types.MessageType.Error)
        return _NOT_DONE
    finally:
        if file := session.file(uri):
            await look_at(session, file)


async def examine(session: Session, params: FileParams) -> Json:
    path, file = _plan_path(params.uri), session.file(params.uri)
    state = file.live.state if file else None

    def work() -> Json:
        status, saved = doctor(path), read_saved(path).plan
        markdown = enforcement_text.page(status, saved if isinstance(saved, Plan) else None, state)
        return {"state": status.state, "markdown": markdown}

    return await asyncio.to_thread(work)


async def newest_log(uri: str) -> str:
    runs, errors = await asyncio.to_thread(RunWatcher(_plan_path(uri)).look)
    if not runs:
        raise InputError(errors[0] if errors else "no agent has run under this plan in the last day")
    return min(runs, key=lambda run: run.has_ended).log


def _plan_path(uri: str) -> str:
    path = path_of(uri)
    if not os.path.isabs(path) or language_of(path) != "plan":
        raise InputError("this is for a plan that is saved in a project")
    return path


async def _install(session: Session, path: str, observes: bool) -> Json:
    client, name = session.client, shown(os.path.basename(path))
    status, hosts = await asyncio.to_thread(status_of, path), []
    if other := enforcement_text.other_plan(status):
        detail = f"A project has one plan in force, and this one has {shown(other, None)}."
        if not await client.confirm(f"Put {name} in its place?", detail, "Replace"):
            return _NOT_DONE
    if not status.agents:
        names = {host.title: host.name for host in HOSTS}
        if not (title := await client.choose("No agent is set up here yet. Which will you use?", list(names))):
            return _NOT_DONE
        hosts = [names[title]]
    changes = await asyncio.to_thread(install, path, hosts, observes=observes)
    left = [
        f"{agent.title}: {enforcement_text.what_is_left(problem)}"
        for agent in changes.status.agents
        for problem in agent.problems
    ]
    said = enforcement_text.headline(changes.status).partition(": see ")[0]
    return _report(session, f"{name}: {said[0].lower()}{said[1:]}.", changes, left)


async def _uninstall(session: Session, path: str) -> Json:
    if other := enforcement_text.other_plan(await asyncio.to_thread(status_of, path)):
        detail = f"The plan in force in this project is {shown(other, None)}."
        if not await session.client.confirm("Turn that plan off?", detail, "Turn Off"):
            return _NOT_DONE
    changes = await asyncio.to_thread(uninstall, path)
    said = "The hook is out of this project's settings." if changes.changed else "No plan was on in this project."
    return _report(session, "The plan may still be on." if changes.errors else said, changes, [])


def _report(session: Session, said: str, changes: Changes, left: list[str]) -> Json:
    again = " Start your agent again if it is running." * bool(changes.changed)
    session.client.tell(said + again)
    for line in (*(changes.errors or left), *changes.notes):
        session.client.tell(shown(line, 1000), types.MessageType.Warning)
    return {"done": not changes.errors, "needs_attention": bool(left or changes.errors)}


async def _apply(session: Session, path: str) -> Json:
    name = shown(os.path.basename(path))
    # This very version is shown and then applied, whatever is saved while the person reads.
    saved = (await asyncio.to_thread(read_saved, path)).plan
    if not isinstance(saved, Plan):
        raise saved
    runs, errors = await asyncio.to_thread(RunWatcher(path).look)
    for error in errors:
        session.client.tell(shown(error, 1000), types.MessageType.Warning)
    # A run that has ended may be resumed, but while one goes on, that is the one that the person means.
    going = [run for run in runs if not run.has_ended]
    runs = going or runs
    diffs = await asyncio.to_thread(lambda: {run.log: diff_in_force(run.plan, saved) for run in runs})
    waiting = [log for log, diff in diffs.items() if diff.requires_approval]
    if not waiting:
        nothing = (
            f"The saved {name} allows nothing more than its runs have." if runs else f"No run of {name} is going on."
        )
        session.client.tell(f"{nothing} There is nothing to apply.")
        return _NOT_DONE
    lines = list(dict.fromkeys(line for log in waiting for line in _newly_allowed(diffs[log])))
    if len(lines) > _MOST_CHANGES:
        raise InputError(
            f"{len(lines):,} changes are too many to review in a dialog. Start a new session, which takes the plan as "
            "it is saved, or run `planbound apply` in a terminal"
        )
    noun = "running agent" if going else "ended run"
    whom = f"the {noun}" if len(waiting) == 1 else count(len(waiting), noun)
    detail = "\n".join(["It newly allows:", "", *lines, "", "What has been spent stays spent."])
    if not await session.client.confirm(f"Apply {name} to {whom}?", detail, "Apply"):
        return _NOT_DONE
    for log in waiting:
        await asyncio.to_thread(apply, saved, log)
    session.client.tell(f"{name} is in force in {whom}.")
    return {"done": True, "needs_attention": False}


def _newly_allowed(diff: Diff) -> Iterator[str]:
    wider = (each for each in diff.entries if each.verdict is DiffVerdict.NEEDS_APPROVAL)
    changes: list[DiffEntry | Loosening] = [*wider, *diff.loosenings]
    for change in changes:
        agent = f" (delegate {shown(change.agent, None)})" if change.agent else ""
        why = f": {shown(change.explanation, None)}" if isinstance(change, Loosening) else ""
        example = f"\n    for example {shown(change.witness, None)}" if change.witness else ""
        yield f"• {shown(change, None)}{agent}{why}{example}"
