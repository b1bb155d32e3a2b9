"""What the forecast adds to lenses, hints, hovers and completion. Its modules are imported only once it has results."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types

from planbound.analysis.editor.annotations import Hint
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot, first_statement
from planbound.base.text import count
from planbound.lsp.additions import SHOW_FORECAST
from planbound.lsp.buffers import key_of
from planbound.lsp.checks import Stopped
from planbound.lsp.forecasts import PlanForecast
from planbound.lsp.session import Session
from planbound.lsp.tracked_file import TrackedFile
from planbound.syntax.statements import Span

_SECONDS_FOR_LENS = 0.25
_SECONDS_FOR_HOVER = 1.5


async def nearly_current(file: TrackedFile) -> None:
    """A short wait spares the lens a flicker at each key."""
    if file.forecast.results:
        await file.forecast.settled(_SECONDS_FOR_LENS)


def lenses(session: Session, file: TrackedFile) -> list[types.CodeLens]:
    forecast = file.forecast
    if not forecast.files or forecast.snapshot is None:
        return []
    number, line = first_statement(forecast.snapshot.document)
    command = types.Command(lens_title(forecast), SHOW_FORECAST, arguments=[file.uri])
    return [types.CodeLens(session.mapper.range(number, line.text, line.span), command)]


def lens_title(forecast: PlanForecast) -> str:
    from planbound.analysis.forecast.wording import share

    results, has_errors = forecast.results, forecast.snapshot and forecast.snapshot.has_errors
    if forecast.halted:
        return f"No forecast ({forecast.halted.lower()}): try again"
    if results is None:
        runs = count(len(forecast.files or ()), "recent run")
        return f"{runs}: no forecast while the plan has errors" if has_errors else f"Reading {runs}..."
    replay = results.replay
    parts = [
        f"{count(replay.asked, 'question')} ({share(replay.asked, replay.calls)})" if replay.asked else "no questions"
    ]
    parts += [f"{replay.denied:,} denied"] * bool(replay.denied)
    if not replay.runs:
        return f"{count(len(results.unreadable), 'recent run')} cannot be read"
    parts += [f"{len(results.unreadable):,} unread"] * bool(results.unreadable)
    state = "" if forecast.is_current else ", before the error" if has_errors else ", updating..."
    return f"{count(len(replay.runs), 'recent run')}: {', '.join(parts)}{state}"


def hints(file: TrackedFile, snapshot: FileSnapshot, first: int, last: int) -> Iterator[Hint]:
    results = file.forecast.results
    if not results or not results.replay.runs or file.forecast.halted or not isinstance(snapshot, PlanSnapshot):
        return
    from planbound.analysis.forecast.line_costs import hint_for, key_of_line

    for number in range(first, min(last + 1, len(snapshot.document.lines))):
        key = key_of_line(snapshot, number)
        if key in results.costs and (label := hint_for(snapshot, number, results.costs[key], len(results.replay.runs))):
            yield Hint(number, snapshot.document.lines[number].span.end, label)


async def about_line(session: Session, snapshot: FileSnapshot, number: int, span: Span) -> str | None:
    """For the hover of a whole statement."""
    forecast = _forecast_of(session, snapshot)
    if not forecast or not forecast.results or span != snapshot.document.lines[number].span:
        return None
    with suppress(TimeoutError, Stopped):
        async with asyncio.timeout(_SECONDS_FOR_HOVER):
            await forecast.settled(_SECONDS_FOR_HOVER)
            if (results := forecast.results) and results.snapshot.document is snapshot.document and results.replay.runs:
                return await forecast.beside("", lambda work, _: work.about_line(results, number))
    return None


def with_recent_tools(session: Session, snapshot: FileSnapshot) -> FileSnapshot:
    forecast = _forecast_of(session, snapshot)
    if forecast and forecast.work and isinstance(snapshot, PlanSnapshot):
        return snapshot.with_recent_tools(forecast.work.seen_tools)
    return snapshot


def _forecast_of(session: Session, snapshot: FileSnapshot) -> PlanForecast | None:
    file = session.files.get(key_of(snapshot.path))
    return file.forecast if file else None
