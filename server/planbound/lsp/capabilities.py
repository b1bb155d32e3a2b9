"""The requests that the server answers, with the options that the client is told of. `routes.py` has their handlers."""

from lsprotocol import types

from planbound.analysis.editor.tokens import TOKEN_KINDS
from planbound.lsp import additions

EVERY_FILE = types.FileOperationRegistrationOptions([types.FileOperationFilter(types.FileOperationPattern("**"))])
_ACTION_KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor, additions.FIX_ALL, additions.TIGHTEN]

REQUESTS: dict[str, object] = {
    types.TEXT_DOCUMENT_HOVER: None,
    types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=[*':/,+=(" ']),
    types.TEXT_DOCUMENT_CODE_LENS: None,
    types.TEXT_DOCUMENT_INLAY_HINT: None,
    types.TEXT_DOCUMENT_DEFINITION: None,
    types.TEXT_DOCUMENT_REFERENCES: None,
    types.TEXT_DOCUMENT_DOCUMENT_LINK: None,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: None,
    types.TEXT_DOCUMENT_FOLDING_RANGE: None,
    types.TEXT_DOCUMENT_FORMATTING: None,
    types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(_ACTION_KINDS),
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: types.SemanticTokensLegend(list(TOKEN_KINDS), ["declaration"]),
    types.TEXT_DOCUMENT_PREPARE_RENAME: None,
    types.TEXT_DOCUMENT_RENAME: None,
    types.WORKSPACE_WILL_RENAME_FILES: EVERY_FILE,
    types.WORKSPACE_EXECUTE_COMMAND: None,
    **dict.fromkeys(additions.REQUESTS),
}
