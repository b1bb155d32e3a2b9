"""Edits in the protocol's form, each tied to the version of the document that it was made for."""

from collections.abc import Iterable, Sequence

from lsprotocol import types

from planbound.analysis.diagnostic import Edit
from planbound.analysis.snapshot import FileSnapshot
from planbound.lsp.addresses import uri_of
from planbound.lsp.connection import Outdated
from planbound.lsp.session import Session
from planbound.syntax.document import Document


def text_edits(session: Session, document: Document, edits: Iterable[Edit]) -> list[types.TextEdit]:
    def at(number: int, column: int) -> types.Position:
        return session.mapper.position(number, document.lines[number].text, column)

    return [types.TextEdit(types.Range(at(*edit[:2]), at(edit.end_line, edit.end_column)), edit.text) for edit in edits]


def document_edit(session: Session, snapshot: FileSnapshot, edits: Iterable[Edit]) -> types.TextDocumentEdit:
    """Raises `Outdated` if the open document is no longer that of the snapshot. A closed file has no version."""
    buffer = session.source.buffer(snapshot.path)
    # The version is read first: this may run beside an edit, which sets the text first.
    name = types.OptionalVersionedTextDocumentIdentifier(
        buffer.uri if buffer else uri_of(snapshot.path), buffer.version if buffer else None
    )
    if buffer and buffer.text != snapshot.document.text:
        raise Outdated
    return types.TextDocumentEdit(name, text_edits(session, snapshot.document, edits))


def workspace_edit(session: Session, changes: Sequence[types.TextDocumentEdit]) -> types.WorkspaceEdit:
    if session.client.can.versioned_edits:
        return types.WorkspaceEdit(document_changes=changes)
    return types.WorkspaceEdit(
        {each.text_document.uri: [edit for edit in each.edits if isinstance(edit, types.TextEdit)] for each in changes}
    )
