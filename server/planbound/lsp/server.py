"""Starting the server, and routing each message to its handler."""

import asyncio
import gc
import logging
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from lsprotocol import types

from planbound.analysis.file_search import has_our_ending
from planbound.lsp import additions, code_actions, commands, features, renaming, semantic_tokens
from planbound.lsp.abilities import Abilities
from planbound.lsp.addresses import Mapper
from planbound.lsp.client import Client
from planbound.lsp.connection import Connection
from planbound.lsp.lifetime import claim_stdout, end, end_with
from planbound.lsp.session import Session
from planbound.lsp.watching import Watcher
from planbound.lsp.workspace import Workspace

Params = TypeVar("Params")
_EVERY_FILE = types.FileOperationRegistrationOptions([types.FileOperationFilter(types.FileOperationPattern("**"))])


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
        looking = asyncio.gather(watcher.run(), workspace.run())
        gc.freeze()
        gc.enable()
        try:
            await connection.listen(output)
        finally:
            looking.cancel()
            end(connection.exit_status)

    asyncio.run(listen())


def _route_requests(connection: Connection, session: Session, workspace: Workspace) -> None:
    def route(
        method: str, kind: type[Params], handler: Callable[[Session, Params], Awaitable[object]], options: object = None
    ) -> None:
        connection.on_request(method, kind, partial(handler, session), options)

    def across_files(
        method: str,
        kind: type[Params],
        handler: Callable[[Session, Workspace, Params], Awaitable[object]],
        options: object = None,
    ) -> None:
        connection.on_request(method, kind, partial(handler, session, workspace), options)

    route(types.TEXT_DOCUMENT_HOVER, types.HoverParams, features.hover)
    route(types.TEXT_DOCUMENT_COMPLETION, types.CompletionParams, features.completion, features.COMPLETION_OPTIONS)
    route(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams, features.code_lenses)
    route(types.TEXT_DOCUMENT_INLAY_HINT, types.InlayHintParams, features.inlay_hints)
    route(types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams, features.definition)
    route(types.TEXT_DOCUMENT_REFERENCES, types.ReferenceParams, features.references)
    route(types.TEXT_DOCUMENT_DOCUMENT_LINK, types.DocumentLinkParams, features.links)
    route(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolParams, features.symbols)
    route(types.TEXT_DOCUMENT_FOLDING_RANGE, types.FoldingRangeParams, features.folding)
    route(types.TEXT_DOCUMENT_FORMATTING, types.DocumentFormattingParams, code_actions.formatting)
    route(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionParams, code_actions.code_actions, code_actions.OPTIONS)
    route(
        types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
        types.SemanticTokensParams,
        semantic_tokens.of_document,
        semantic_tokens.LEGEND,
    )
    route(types.TEXT_DOCUMENT_PREPARE_RENAME, types.PrepareRenameParams, renaming.prepare)
    across_files(types.TEXT_DOCUMENT_RENAME, types.RenameParams, renaming.rename)
    across_files(types.WORKSPACE_WILL_RENAME_FILES, types.RenameFilesParams, renaming.move_files, _EVERY_FILE)
    route(types.WORKSPACE_EXECUTE_COMMAND, types.ExecuteCommandParams, commands.execute)
    for command in additions.COMMANDS:
        connection.server.command(command)(lambda: None)  # Only to advertise it; `commands.execute` runs it.

    across_files("planbound/files", additions.NoParams, commands.list_files)
    route("planbound/scenarios", additions.FileParams, commands.scenarios)
    route("planbound/check", additions.CheckParams, commands.check)
    route("planbound/approval", additions.FileParams, commands.approval)
    route("planbound/timeline", additions.TimelineParams, commands.show_timeline)
    route("planbound/recentRuns", additions.FileParams, commands.list_recent_runs)
    route("planbound/init", additions.InitParams, commands.init)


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
    route(types.WORKSPACE_DID_DELETE_FILES, types.DeleteFilesParams, search, _EVERY_FILE)
    route(types.WORKSPACE_DID_RENAME_FILES, types.RenameFilesParams, search, _EVERY_FILE)
