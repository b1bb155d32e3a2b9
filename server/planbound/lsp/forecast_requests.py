"""The requests behind the forecast's page. `docs/protocol.md` describes them."""

from __future__ import annotations

import os
from itertools import count
from typing import TYPE_CHECKING

from lsprotocol import types

from planbound.analysis.edits import apply_edits, difference
from planbound.base.errors import InputError
from planbound.base.text import quoted, shown
from planbound.lsp.additions import ForecastActionParams, ForecastParams
from planbound.lsp.checks import Stopped
from planbound.lsp.connection import Json, Outdated, Refused
from planbound.lsp.forecast_features import lens_title
from planbound.lsp.forecasts import PlanForecast
from planbound.lsp.session import Session
from planbound.lsp.workspace_edits import document_edit, workspace_edit

if TYPE_CHECKING:
    from planbound.analysis.forecast.overview import Overview
    from planbound.analysis.forecast.recorded_runs import Progress
    from planbound.lsp.forecast_work import ForecastResults, ForecastWork

_SECONDS_TO_CATCH_UP = 1.0
_MOST_CAUSES = 300
_IDS = count(1)


async def overview(session: Session, params: ForecastParams) -> Json:
    forecast = _forecast_of(session, params.uri)
    if forecast.results or forecast.files is None:
        await forecast.settled(_SECONDS_TO_CATCH_UP)
    results, snapshot = forecast.results, forecast.snapshot
    if forecast.halted:
        return {"status": "halted", "message": forecast.halted}
    if forecast.files == [] or snapshot is None or not os.path.isabs(snapshot.path):
        return {"status": "no-runs"}
    if snapshot.plan.first_error is not None:
        return {"status": "has-errors", "line": snapshot.plan.first_error + 1}
    if results is None or not forecast.is_current:
        return {"status": "working", "message": forecast.task.doing, "fraction": forecast.fraction}
    known = forecast.shown[2] if forecast.shown and forecast.shown[1] is results else None
    try:
        found, document = await forecast.beside(
            "Trying fix", lambda work, progress: _described(work, results, known, progress, params.fixes)
        )
    except Stopped:
        if forecast.results is not results or not forecast.is_current or not params.fixes:
            return {"status": "working", "message": "", "fraction": 0}
        return await overview(session, ForecastParams(params.uri, fixes=False)) | {"fixes": "cancelled"}
    if params.fixes and not known:
        forecast.shown = next(_IDS), results, found
    has_fixes = bool(params.fixes or known)
    return document | {
        "status": "ready",
        "fixes": "measured" if has_fixes else "unmeasured",
        "id": forecast.shown[0] if forecast.shown and has_fixes else None,
        "can_undo": forecast.undo is not None and forecast.undo[0] == snapshot.document.text,
    }


async def act(session: Session, params: ForecastActionParams) -> bool:
    forecast = _forecast_of(session, params.uri)
    if params.action in ("cancel", "refresh"):
        forecast.cancel() if params.action == "cancel" else forecast.refresh()
        return True
    if params.action not in ("fix", "undo"):
        raise InputError(f"there is no action {quoted(params.action)}")
    if not session.client.can.apply_edit:
        raise Refused("this editor takes no edits from Planbound")
    if (snapshot := forecast.snapshot) is None:
        raise Outdated
    text = snapshot.document.text
    if params.action == "undo":
        if forecast.undo is None or forecast.undo[0] != text:
            raise Outdated
        edits, forecast.undo = difference(*forecast.undo), None
    else:
        # What a fix promises holds only for the text that it was measured on.
        if (
            not forecast.shown
            or forecast.shown[0] != params.overview
            or forecast.shown[1].snapshot.plan is not snapshot.plan
        ):
            raise Outdated
        found = forecast.shown[2]
        keys = dict(enumerate(cause.key for cause in found.causes))
        remedy = found.best if params.cause is None else found.remedies.get(keys.get(params.cause, ""))
        if remedy is None:
            raise InputError("the forecast offered no such fix")
        edits, forecast.undo = remedy.edits, (apply_edits(text, remedy.edits), text)
    edit = workspace_edit(session, [document_edit(session, snapshot, edits)])
    applying = types.ApplyWorkspaceEditParams(edit, "Undo a fix" if params.action == "undo" else "Spare questions")
    return (await session.client.server.workspace_apply_edit_async(applying)).applied


async def show(session: Session, uri: str) -> bool:
    """The lens was clicked. An editor without the page gets the gist as a message."""
    forecast = _forecast_of(session, uri)
    if forecast.halted:
        forecast.refresh()
    if not session.client.shows_results:
        found = await overview(session, ForecastParams(uri))
        causes = (f"{cause['calls']:,} {cause['subject']} ({_advice(cause)})" for cause in found.get("causes", ())[:3])
        title = lens_title(forecast) if forecast.files else "This project has no recorded runs"
        session.client.tell(shown(". ".join([title, *causes, "`planbound runs` lists every cause."]), 1000))
    return True


def _advice(cause: Json) -> str:
    lines = ", ".join(f"`{line['text']}`" for line in cause["fix"]["lines"]) if cause["fix"] else None
    return f"{lines} saves {cause['fix']['saves']:,}" if lines and not cause["risk"] else str(cause["explanation"])


def _described(
    work: ForecastWork, results: ForecastResults, known: Overview | None, progress: Progress, with_fixes: bool
) -> tuple[Overview, Json]:
    from planbound.analysis.forecast.causes import causes_of
    from planbound.analysis.forecast.overview import Overview
    from planbound.analysis.forecast.wording import base_json, overview_json

    if known is None and with_fixes:
        known = work.overview(results, progress)
    found = known or Overview(results.replay, results.unreadable, causes_of(results.replay), {}, None)
    document = overview_json(found._replace(causes=found.causes[:_MOST_CAUSES]), str)
    document["more_causes"] = len(found.causes[_MOST_CAUSES:])
    if (approved := results.snapshot.approved) and (before := work.under_baseline(results, progress)):
        document["base"] = base_json(shown(approved.label), before, results.replay)
    return found, document


def _forecast_of(session: Session, uri: str) -> PlanForecast:
    file = session.file(uri)
    if file is None or file.language != "plan":
        raise InputError("a forecast is for a plan that is open")
    return file.forecast
