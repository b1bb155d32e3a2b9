"""The handler of each request. `capabilities.py` lists the same methods, and what the client is told of each."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from lsprotocol import types

from planbound.lsp import additions, code_actions, commands, features, forecast_requests, renaming, semantic_tokens
from planbound.lsp.connection import Connection, Handler
from planbound.lsp.session import Session
from planbound.lsp.workspace import Workspace

Params = TypeVar("Params")


def handlers(connection: Connection, session: Session, workspace: Workspace) -> dict[str, Handler]:
    def route(kind: type[Params], handler: Callable[[Session, Params], Awaitable[object]]) -> Handler:
        return lambda params: handler(session, connection.typed(params, kind))

    def across_files(kind: type[Params], handler: Callable[[Session, Workspace, Params], Awaitable[object]]) -> Handler:
        return lambda params: handler(session, workspace, connection.typed(params, kind))

    return {
        types.TEXT_DOCUMENT_HOVER: route(types.HoverParams, features.hover),
        types.TEXT_DOCUMENT_COMPLETION: route(types.CompletionParams, features.completion),
        types.TEXT_DOCUMENT_CODE_LENS: route(types.CodeLensParams, features.code_lenses),
        types.TEXT_DOCUMENT_INLAY_HINT: route(types.InlayHintParams, features.inlay_hints),
        types.TEXT_DOCUMENT_DEFINITION: route(types.DefinitionParams, features.definition),
        types.TEXT_DOCUMENT_REFERENCES: route(types.ReferenceParams, features.references),
        types.TEXT_DOCUMENT_DOCUMENT_LINK: route(types.DocumentLinkParams, features.links),
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: route(types.DocumentSymbolParams, features.symbols),
        types.TEXT_DOCUMENT_FOLDING_RANGE: route(types.FoldingRangeParams, features.folding),
        types.TEXT_DOCUMENT_FORMATTING: route(types.DocumentFormattingParams, code_actions.formatting),
        types.TEXT_DOCUMENT_CODE_ACTION: route(types.CodeActionParams, code_actions.code_actions),
        types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: route(types.SemanticTokensParams, semantic_tokens.of_document),
        types.TEXT_DOCUMENT_PREPARE_RENAME: route(types.PrepareRenameParams, renaming.prepare),
        types.TEXT_DOCUMENT_RENAME: across_files(types.RenameParams, renaming.rename),
        types.WORKSPACE_WILL_RENAME_FILES: across_files(types.RenameFilesParams, renaming.move_files),
        types.WORKSPACE_EXECUTE_COMMAND: route(types.ExecuteCommandParams, commands.execute),
        additions.FILES: across_files(additions.NoParams, commands.list_files),
        additions.SCENARIOS: route(additions.FileParams, commands.scenarios),
        additions.CHECK: route(additions.CheckParams, commands.check),
        additions.APPROVAL: route(additions.FileParams, commands.approval),
        additions.TIMELINE: route(additions.TimelineParams, commands.show_timeline),
        additions.RECENT_RUNS: route(additions.FileParams, commands.list_recent_runs),
        additions.ENFORCEMENT: route(additions.FileParams, commands.enforcement),
        additions.FORECAST: route(additions.ForecastParams, forecast_requests.overview),
        additions.FORECAST_ACTION: route(additions.ForecastActionParams, forecast_requests.act),
        additions.INIT: route(additions.InitParams, commands.init),
    }
