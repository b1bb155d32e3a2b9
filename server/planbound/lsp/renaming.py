"""Renaming a delegate or a defined name, and following files that move. Both reach into closed files."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from lsprotocol import types

from planbound.analysis.editor.moving import edits_for_moves
from planbound.analysis.editor.renaming import name_at, renamed
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.base.errors import InputError
from planbound.lsp.addresses import path_of
from planbound.lsp.buffers import key_of
from planbound.lsp.client import inert
from planbound.lsp.connection import Outdated, Refused
from planbound.lsp.features import point_of, range_of
from planbound.lsp.session import Session
from planbound.lsp.tracked_file import settled
from planbound.lsp.workspace import Workspace
from planbound.lsp.workspace_edits import document_edit, workspace_edit
from planbound.syntax.document import language_of


async def prepare(session: Session, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    snapshot = await settled(session.file(params.text_document.uri), 0)
    point = point_of(session, snapshot, params.position)
    name = name_at(snapshot, *point) if snapshot and point else None
    if not (snapshot and name):
        return None
    return types.PrepareRenamePlaceholder(range_of(session, snapshot, name.line, name.span), name.text)


async def rename(session: Session, workspace: Workspace, params: types.RenameParams) -> types.WorkspaceEdit:
    file = session.file(params.text_document.uri)
    asked = await settled(file, 0)
    point = point_of(session, asked, params.position)
    name = name_at(asked, *point) if asked and point else None
    if not (file and asked and name):
        raise Refused("Only a delegate or a defined name can be renamed.")
    paths = await workspace.search()
    snapshots = await _snapshots(session, [*paths, *session.analyzer.resolver.files_behind([file.path])])
    snapshot = next((each for each in snapshots if each.path == file.path), None)
    if snapshot is None or snapshot.document.text != asked.document.text:
        raise Outdated
    try:
        changes = renamed(snapshot, name, params.new_name, snapshots)
    except InputError as error:
        raise Refused(inert(str(error))) from None
    return workspace_edit(session, [document_edit(session, each, edits) for each, edits in changes])


async def move_files(
    session: Session, workspace: Workspace, params: types.RenameFilesParams
) -> types.WorkspaceEdit | None:
    moves = {path_of(each.old_uri): path_of(each.new_uri) for each in params.files}
    changes = [
        document_edit(session, snapshot, edits)
        for snapshot in await _snapshots(session, await workspace.search())
        if (edits := edits_for_moves(snapshot.document, snapshot.path, moves))
    ]
    return workspace_edit(session, changes) if changes else None


async def _snapshots(session: Session, paths: Iterable[str]) -> list[FileSnapshot]:
    """Of these files and of the open ones."""
    languages = {key_of(path): (path, language_of(path)) for path in paths}
    languages |= {key: (file.path, file.language) for key, file in session.files.items()}
    resolver = session.analyzer.resolver
    snapshots: list[FileSnapshot] = []
    for path, language in languages.values():
        await asyncio.sleep(0)
        with suppress(InputError):
            if language == "plan":
                snapshots.append(PlanSnapshot(resolver, resolver.resolve(path)))
            else:
                snapshots.append(EffectsSnapshot(resolver, path, resolver.document(path, language)))
    return snapshots
