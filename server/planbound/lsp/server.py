"""Starting the server, and routing each message to its handler."""

import asyncio
import gc
import logging
import sys
from collections.abc import Awaitable
from functools import cache, partial

from lsprotocol import types

from planbound.analysis.file_search import has_our_ending
from planbound.lsp.abilities import Abilities
from planbound.lsp.additions import COMMANDS
from planbound.lsp.addresses import Mapper
from planbound.lsp.capabilities import EVERY_FILE, REQUESTS
from planbound.lsp.client import Client
from planbound.lsp.connection import Connection, Handler
from planbound.lsp.lifetime import claim_stdout, end, end_with
from planbound.lsp.live_watching import LiveWatcher
from planbound.lsp.session import Session
from planbound.lsp.watching import Watcher
from planbound.lsp.workspace import Workspace


def serve() -> None:
    """Speak LSP on stdio until the editor says `exit`, closes the stream or dies."""
    output = claim_stdout()
    logging.getLogger("pygls").setLevel(logging.ERROR)  # It warns of routine things, such as a late cancellation.
    # While the worker checks traces, each message would otherwise wait 5 ms for the interpreter, several times over.
    sys.setswitchinterval(0.0005)

    async def listen() -> None:
        connection = Connection()
        session = Session(Client(connection))
        watcher, workspace = Watcher(session), Workspace(session)
        _route_requests(connection, session, workspace)
        _route_notifications(connection, session, watcher, workspace)
        looking = asyncio.gather(watcher.run(), workspace.run(), LiveWatcher(session).run())
        gc.freeze()
        gc.enable()
        try:
            await connection.listen(output)
        finally:
            looking.cancel()
            end(connection.exit_status)

    asyncio.run(listen())


def _route_requests(connection: Connection, session: Session, workspace: Workspace) -> None:
    @cache
    def handlers() -> dict[str, Handler]:
        from planbound.lsp import routes  # On the first request, so that the first diagnostics do not wait for it.

        return routes.handlers(connection, session, workspace)

    def handle(method: str, params: object) -> Awaitable[object]:
        return handlers()[method](params)

    for method, options in REQUESTS.items():
        connection.on_request(method, partial(handle, method), options)
    for command in COMMANDS:
        connection.server.command(command)(lambda: None)  # Only to advertise it; `commands.execute` runs it.


def _route_notifications(connection: Connection, session: Session, watcher: Watcher, workspace: Workspace) -> None:
    def initialize(params: types.InitializeParams) -> None:
        options = params.initialization_options if isinstance(params.initialization_options, dict) else {}
        encoding = connection.server.workspace.position_encoding
        session.mapper = Mapper(getattr(encoding, "value", encoding) or "utf-16")
        session.client.can = Abilities(params.capabilities)
        session.client.shows_results = options.get("showsResults") is True
        session.set_baseline(options.get("baseline"))
        folders = [folder.uri for folder in params.workspace_folders or ()]
        workspace.change_folders(added=folders or filter(None, [params.root_uri]))
        end_with(params.process_id or 0)

    def configure(params: types.DidChangeConfigurationParams) -> None:
        settings = params.settings.get("planbound") if isinstance(params.settings, dict) else None
        if isinstance(settings, dict):
            session.set_baseline(settings.get("baseline"))

    def change_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = ([folder.uri for folder in each] for each in (params.event.added, params.event.removed))
        workspace.change_folders(added, removed)

    def cancel(params: types.WorkDoneProgressCancelParams) -> None:
        if task := session.client.tasks.get(params.token):
            task.cancelled = True

    def look(_: object) -> None:
        watcher.wake()
        workspace.wake()

    def search(_: object) -> None:
        watcher.wake()
        workspace.search_soon()

    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        saved = (each.type == types.FileChangeType.Changed and has_our_ending(each.uri) for each in params.changes)
        (look if all(saved) else search)(params)

    connection.on_initialize(initialize)
    connection.on_exit(lambda: end(connection.exit_status))
    route = connection.on_notification
    route(types.INITIALIZED, types.InitializedParams, lambda _: workspace.start())
    route(types.WORKSPACE_DID_CHANGE_CONFIGURATION, types.DidChangeConfigurationParams, configure)
    route(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, types.DidChangeWorkspaceFoldersParams, change_folders)
    route(types.WINDOW_WORK_DONE_PROGRESS_CANCEL, types.WorkDoneProgressCancelParams, cancel)
    route(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams, session.open)
    route(types.TEXT_DOCUMENT_DID_CHANGE, types.DidChangeTextDocumentParams, session.change)
    route(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams, session.close)
    route(types.TEXT_DOCUMENT_DID_SAVE, types.DidSaveTextDocumentParams, look)
    route(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, types.DidChangeWatchedFilesParams, files_changed)
    route(types.WORKSPACE_DID_DELETE_FILES, types.DeleteFilesParams, search, EVERY_FILE)
    route(types.WORKSPACE_DID_RENAME_FILES, types.RenameFilesParams, search, EVERY_FILE)
