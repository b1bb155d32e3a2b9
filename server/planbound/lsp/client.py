"""What the server says to the client unasked, as far as the client can take it."""

from __future__ import annotations

import asyncio
import re
import uuid
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planbound.lsp.abilities import Abilities
from planbound.lsp.connection import Connection, Json

if TYPE_CHECKING:
    from planbound.lsp.checks import Task

T = TypeVar("T")
_PROGRESS_SECONDS = 0.3


class Client:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.server = connection.server
        self.can = Abilities(types.ClientCapabilities())
        self.shows_results = False
        self.tasks: dict[types.ProgressToken, Task] = {}
        self._refreshing: set[str] = set()
        self._refresh_again: set[str] = set()

    def publish(self, uri: str, version: int | None, diagnostics: list[Json]) -> None:
        params = {"uri": uri, "diagnostics": diagnostics, **({} if version is None else {"version": version})}
        self.connection.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(kind, inert(message)))

    async def choose(self, question: str, choices: list[str]) -> str | None:
        items = [types.MessageActionItem(title) for title in choices]
        params = types.ShowMessageRequestParams(types.MessageType.Info, inert(question), items)
        answer = await self.server.window_show_message_request_async(params)
        return answer.title if answer and answer.title in choices else None

    async def confirm(self, question: str, detail: str, action: str) -> bool:
        if not self.shows_results:
            return await self.choose(f"{question}\n\n{detail}", [action, "Cancel"]) == action
        params = {"question": inert(question), "detail": inert(detail), "action": action}
        return await self.server.protocol.send_request_async("planbound/confirm", params) is True

    def enforcement_changed(self, uri: str) -> None:
        self._tell_views("planbound/enforcementChanged", {"uri": uri})

    def results_changed(self, uri: str) -> None:
        self._tell_views("planbound/resultsChanged", {"uri": uri})

    def approval_changed(self, uri: str) -> None:
        self._tell_views("planbound/approvalChanged", {"uri": uri})

    def forecast_changed(self, params: Json) -> None:
        self._tell_views("planbound/forecastChanged", params)

    def files_changed(self) -> None:
        self._tell_views("planbound/filesChanged", {})

    def refresh_annotations(self) -> None:
        """Lenses and hints depend on other files, and a client asks for them again only when told to."""
        if self.can.refresh_lenses:
            self._refresh(types.WORKSPACE_CODE_LENS_REFRESH)
        if self.can.refresh_hints:
            self._refresh(types.WORKSPACE_INLAY_HINT_REFRESH)

    async def with_progress(self, task: Task, work: asyncio.Future[T]) -> T:
        """Await `work`. If it takes a while, show how far it is, with a button to cancel it."""
        token = str(uuid.uuid4())
        try:
            await asyncio.wait([work], timeout=_PROGRESS_SECONDS)
            if not work.done() and self.can.progress:
                with suppress(JsonRpcException, TimeoutError):
                    await self._show_progress(token, task, work)
            return await work
        finally:
            work.cancel()
            if self.tasks.pop(token, None):
                self._progress(token, types.WorkDoneProgressEnd())

    async def _show_progress(self, token: str, task: Task, work: asyncio.Future[T]) -> None:
        creating = self.server.window_work_done_progress_create_async(types.WorkDoneProgressCreateParams(token))
        await asyncio.wait_for(creating, 10 * _PROGRESS_SECONDS)
        self.tasks[token] = task
        self._progress(token, types.WorkDoneProgressBegin(task.title, cancellable=True))
        while not work.done():
            self._progress(token, types.WorkDoneProgressReport(message=inert(task.doing)))
            await asyncio.wait([work], timeout=_PROGRESS_SECONDS)

    def _tell_views(self, method: str, params: Json) -> None:
        if self.shows_results:
            self.connection.notify(method, params)

    def _progress(self, token: str, value: object) -> None:
        self.server.progress(types.ProgressParams(token, value))

    def _refresh(self, method: str) -> None:
        # One at a time, so that requests do not pile up behind a client that is slow to answer.
        if method in self._refreshing:
            self._refresh_again.add(method)
            return

        def answered(_: object) -> None:
            self._refreshing.discard(method)
            if method in self._refresh_again:
                self._refresh_again.discard(method)
                self._refresh(method)

        self._refreshing.add(method)
        self.server.protocol.send_request(method).add_done_callback(answered)


def inert(message: str) -> str:
    """VS Code makes links of `[text](command:...)` in messages, and icons of `$(name)`."""
    return re.sub(r"([\]$])\(", r"\1 (", message)
