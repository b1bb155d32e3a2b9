"""Open documents, and a source in which they stand in for the files on disk."""

import os
import re

from lsprotocol import types

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.lsp.addresses import Mapper, path_of
from planbound.plans.disk import DiskSource, stamp_of, work_tree_of
from planbound.plans.source import Baseline
from planbound.syntax.document import language_of
from planbound.syntax.statements import Language

# pygls also ends a line at a form feed, U+2028 and six more, and its edits then land on the wrong one.
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]*+\Z")
_LANGUAGES: dict[str, Language] = {"planbound-effects": "effects"}


class Buffer:
    def __init__(self, item: types.TextDocumentItem) -> None:
        self.uri = item.uri
        self.path = path_of(item.uri)
        self.language: Language = _LANGUAGES.get(item.language_id) or language_of(self.path)
        self.version = item.version
        self.text = item.text
        self._lines = _split(item.text)
        self.was_on_disk = os.path.isfile(self.path)
        # Its file was deleted and it has not been edited since. Editors keep such a document open for a while.
        self.gone = False

    def change(self, params: types.DidChangeTextDocumentParams, mapper: Mapper) -> None:
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                self._replace(change.range, change.text, mapper)
            else:
                self._lines = _split(change.text)
        self.text = "".join(self._lines)
        self.version = params.text_document.version
        self.gone = False

    def _replace(self, where: types.Range, text: str, mapper: Mapper) -> None:
        lines = self._lines
        (first, start), (last, end) = sorted(self._locate(each, mapper) for each in (where.start, where.end))
        # The line before is split again too: a CR at its end may now be followed by an LF.
        above = max(first - 1, 0)
        changed = _split("".join(lines[above:first]) + lines[first][:start] + text + lines[last][end:])
        lines[above : last + 1] = changed if last == len(lines) - 1 else changed[:-1]

    def _locate(self, position: types.Position, mapper: Mapper) -> tuple[int, int]:
        if position.line >= len(self._lines):
            return len(self._lines) - 1, len(self._lines[-1])
        return position.line, mapper.column(self._lines[position.line].rstrip("\r\n"), position.character)


def _split(text: str) -> list[str]:
    """Lines with their ends. The last has none, and may be empty."""
    lines = _LINE.findall(text)
    return lines[:-1] if len(lines) > 1 and not lines[-2].endswith(("\r", "\n")) else lines


class BufferSource(DiskSource):
    def __init__(self) -> None:
        super().__init__()
        self.buffers: dict[str, Buffer] = {}  # By `key_of` their path.
        self.baseline_errors: list[str] = []  # Not yet shown.

    def buffer(self, path: str) -> Buffer | None:
        return self.buffers.get(key_of(path))

    def read(self, path: str) -> str:
        buffer = self.buffer(path)
        if buffer is None or buffer.gone:
            return super().read(path)
        if len(buffer.text) > limits.PLAN_FILE_BYTES:
            raise InputError(f"cannot read {path}: it is larger than the limit of {limits.PLAN_FILE_BYTES >> 20} MiB")
        return buffer.text

    def stamp(self, path: str) -> object:
        """Differs whenever what `read` gives does."""
        buffer = self.buffer(path)
        return buffer.text if buffer and not buffer.gone else stamp_of(path)

    def baseline(self, path: str) -> Baseline | None:
        is_known = work_tree_of(path) in self.baselines
        baseline = super().baseline(path)
        if baseline and baseline.problem and self.base and not is_known:
            self.baseline_errors.append(f"`planbound.baseline`: {baseline.problem}")
        return baseline


def key_of(path: str) -> str:
    return os.path.normcase(path)
