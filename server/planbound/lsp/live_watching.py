"""Following the open plans' enforcement and runs, off the edit path."""

from __future__ import annotations

import asyncio
import logging
import os
from typing import TYPE_CHECKING

from planbound.analysis.diagnostic import Location
from planbound.analysis.snapshot import PlanSnapshot
from planbound.lsp.connection import Json
from planbound.lsp.publishing import notice
from planbound.lsp.session import Session
from planbound.lsp.tracked_file import TrackedFile
from planbound.lsp.watching import Poller

if TYPE_CHECKING:
    from planbound.lsp.live_plan import LiveState

_LOG = logging.getLogger(__name__)


class LiveWatcher(Poller):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    async def look(self) -> None:
        for file in list(self._session.files.values()):
            await look_at(self._session, file)


def can_be_enforced(file: TrackedFile) -> bool:
    return isinstance(file.snapshot, PlanSnapshot) and file.buffer is not None and os.path.isabs(file.path)


async def live_state(session: Session, file: TrackedFile, seconds: float = 1.0) -> LiveState | None:
    """For the text in the editor, unless that takes too long: then the last that is known."""
    state, snapshot = file.live.state, file.snapshot
    if isinstance(snapshot, PlanSnapshot) and not (state and state.resolved is snapshot.plan):
        looking = file.live.looking = asyncio.ensure_future(look_at(session, file))
        await asyncio.wait([looking], timeout=seconds)
    return file.live.state if can_be_enforced(file) else None


async def look_at(session: Session, file: TrackedFile) -> None:
    live = file.live
    async with live.turn:
        snapshot, before, had_failed = file.snapshot, live.state, live.has_failed
        if not (isinstance(snapshot, PlanSnapshot) and can_be_enforced(file)):
            return

        def look() -> LiveState:
            from planbound.lsp.live_plan import LivePlan  # The first diagnostics do not wait for the hosts.

            live.plan = live.plan or LivePlan(file.path)
            return live.plan.look(snapshot)

        try:
            state, live.has_failed = await asyncio.to_thread(look), False
        except Exception:
            if not had_failed:
                _LOG.exception("cannot tell whether %s is in force", file.path)
            state, live.has_failed = None, True  # What was last known may be false by now.
        if (state is before and live.has_failed == had_failed) or live is not file.live:
            return
        live.state = state
        live.diagnostics = _diagnostics(session, snapshot, state) if state else []
        session.publish()
        if not (before and state) or _shown(before) != _shown(state):
            session.client.refresh_annotations()
            session.client.enforcement_changed(file.uri)
        if state and state.runs != (before.runs if before else []):
            session.client.results_changed(file.uri)


def _shown(state: LiveState) -> object:
    about_saving = state.saved_is_broken, state.saved_waits, state.unsaved_waits
    return state.status, state.runs, len(state.running), state.errors, about_saving, state.has_fixes


def _diagnostics(session: Session, snapshot: PlanSnapshot, state: LiveState) -> list[Json]:
    encoder = session.encoder(snapshot)
    return [
        notice(offer.message, "info", encoder.range(Location(snapshot.path, offer.line))) | {"code": "agent-asked"}
        for offer in state.offers
    ]
