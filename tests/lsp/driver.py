"""An editor for tests: it keeps each document's text, as a real one does, and waits on conditions."""

import asyncio
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from lsprotocol import types

from tests.support import write_files

PATIENCE = 60


class Editor:
    def __init__(self, client, folder):
        self.client = client
        self.folder = folder
        self.texts = {}
        self.versions = {}

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def id(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def write(self, name, text):
        write_files(self.folder, {name: text})

    async def open(self, name, text, language=None, *, saved=True):
        if saved and ":" not in name:
            self.write(name, text)
        self.texts[name], self.versions[name] = text, 1
        language = language or ("planbound-effects" if name.endswith(".effects") else "planbound")
        item = types.TextDocumentItem(self.uri(name), language, 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self.settle(name)

    def close(self, name):
        del self.versions[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id(name)))

    def send(self, name, where, text):
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(version=self.versions[name], uri=self.uri(name))
        change = types.TextDocumentContentChangePartial(where, text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        start, end = (offset_of(self.texts[name], each) for each in (where.start, where.end))
        self.texts[name] = self.texts[name][:start] + text + self.texts[name][end:]

    async def replace(self, name, old, new):
        start = self.texts[name].index(old)
        self.send(name, types.Range(*(position_of(self.texts[name], at) for at in (start, start + len(old)))), new)
        await self.settle(name)

    async def apply(self, name, edits):
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            self.send(name, edit.range, edit.new_text)
        await self.settle(name)

    async def settle(self, name):
        """Messages are handled in order, and lenses wait for the traces: once they come, all is published."""
        async with asyncio.timeout(PATIENCE):
            while "Checking..." in await self.lenses(name):
                pass

    def diagnostics(self, name):
        return list(self.client.diagnostics.get(self.uri(name), ()))

    def codes(self, name):
        return [diagnostic.code for diagnostic in self.diagnostics(name)]

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                await asyncio.sleep(0.02)

    async def lenses(self, name):
        found = await self.client.text_document_code_lens_async(types.CodeLensParams(self.id(name)))
        return {lens.command.title: lens for lens in found}

    def at(self, name, text):
        return position_of(self.texts[name], self.texts[name].index(text))

    async def hover(self, name, text):
        found = await self.client.text_document_hover_async(types.HoverParams(self.id(name), self.at(name, text)))
        return found and found.contents.value

    async def actions(self, name, text, only=None):
        where = types.Range(self.at(name, text), self.at(name, text))
        params = types.CodeActionParams(self.id(name), where, types.CodeActionContext([], only))
        return {action.title: action for action in await self.client.text_document_code_action_async(params)}

    async def fix(self, name, text, title, only=None):
        action = (await self.actions(name, text, only))[title]
        await self.apply(name, self.edits_in(action.edit)[name])

    def edits_in(self, edit):
        """By file name. Each must be for the version that is open, or have none if its file is closed."""
        edits = {}
        for change in edit.document_changes:
            name = Path(url2pathname(urlsplit(change.text_document.uri).path)).relative_to(self.folder).as_posix()
            assert change.text_document.version == self.versions.get(name)
            edits[name] = change.edits
        return edits

    async def run(self, command, *arguments):
        return await self.client.workspace_execute_command_async(types.ExecuteCommandParams(command, list(arguments)))


def position_of(text, offset):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le", "surrogatepass")) // 2)


def offset_of(text, position):
    start = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", text))][position.line]
    units = text[start:].encode("utf-16-le", "surrogatepass")[: 2 * position.character]
    return start + len(units.decode("utf-16-le", "surrogatepass"))
