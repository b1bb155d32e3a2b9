"""Semantic tokens, in the protocol's packed form."""

from lsprotocol import types

from planbound.analysis.editor.tokens import TOKEN_KINDS, tokens
from planbound.lsp.connection import Json
from planbound.lsp.session import Session
from planbound.lsp.tracked_file import settled


async def of_document(session: Session, params: types.SemanticTokensParams) -> Json | None:
    snapshot = await settled(session.file(params.text_document.uri), 0)
    if snapshot is None:
        return None
    data: list[int] = []
    last_line = last_start = 0
    for number, line in enumerate(snapshot.document.lines):
        for span, kind, declares in tokens(line):
            start, end = session.mapper.units(line.text, span.start), session.mapper.units(line.text, span.end)
            offset = start - last_start if number == last_line else start
            data += number - last_line, offset, end - start, TOKEN_KINDS.index(kind), int(declares)
            last_line, last_start = number, start
    return {"data": data}
