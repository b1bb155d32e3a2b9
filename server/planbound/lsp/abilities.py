"""What the client said that it can take. Whatever it left out, it cannot."""

from lsprotocol import types


class Abilities:
    def __init__(self, capabilities: types.ClientCapabilities) -> None:
        text = capabilities.text_document or types.TextDocumentClientCapabilities()
        workspace = capabilities.workspace or types.WorkspaceClientCapabilities()
        edit = workspace.workspace_edit or types.WorkspaceEditClientCapabilities()
        self.markdown_hovers = bool(text.hover and types.MarkupKind.Markdown in (text.hover.content_format or ()))
        self.code_action_literals = bool(text.code_action and text.code_action.code_action_literal_support)
        self.nested_symbols = bool(text.document_symbol and text.document_symbol.hierarchical_document_symbol_support)
        self.apply_edit = bool(workspace.apply_edit)
        self.versioned_edits = bool(edit.document_changes)
        self.create_files = types.ResourceOperationKind.Create in (edit.resource_operations or ())
        self.refresh_lenses = bool(workspace.code_lens and workspace.code_lens.refresh_support)
        self.refresh_hints = bool(workspace.inlay_hint and workspace.inlay_hint.refresh_support)
        self.progress = bool(capabilities.window and capabilities.window.work_done_progress)
