"""What the `use` lines of a plan bring in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.plans.shipped_sets import set_document, set_path
from planbound.plans.source import locate
from planbound.syntax.document import Block, Document
from planbound.syntax.statements import Define, Line, Use

_MAY_BE_USED = ("allow", "ask", "deny", "classify", "define", "use")

ReadDocument = Callable[[str], Document]


class UsedFile(NamedTuple):
    path: str
    document: Document
    is_set: bool


class UsedLine(NamedTuple):
    file: UsedFile
    number: int

    @property
    def line(self) -> Line:
        return self.file.document.lines[self.number]


class Used(NamedTuple):
    """All that one `use` line reaches, less what an earlier line of its block has brought in."""

    files: tuple[UsedFile, ...]
    lines: tuple[UsedLine, ...]
    error: str | None = None
    error_at: UsedLine | None = None


class UseLineNumber(int):
    """The number of a `use` line, where it stands for one of the lines that it brings in.

    So a rule reports on the `use` line without knowing of it, and the report can still link to the line that it means.
    """

    used: UsedLine

    @staticmethod
    def of(number: int, used: UsedLine) -> UseLineNumber:
        made = UseLineNumber(number)
        made.used = used
        return made


Uses = Mapping[int, Used]  # By the number of each `use` line.


def _no_files(path: str) -> Document:
    raise InputError(f"cannot read {path} here")


def expand_uses(document: Document, path: str, read: ReadDocument = _no_files) -> Uses:
    uses: dict[int, Used] = {}
    for block in (block for block in document.blocks if block.uses):
        expansion = _Expansion(document, block, read)
        uses |= {number: expansion.of(use, path) for number, use in block.uses}
    return uses


def path_of_use(use: Use, holder: str) -> str:
    """Raises `InputError`."""
    return set_path(use.name) if use.is_set else locate(use.name, holder)


class _Expansion:
    """Of one block."""

    def __init__(self, document: Document, block: Block, read: ReadDocument) -> None:
        self._read = read
        self._is_delegate = block.parent is not None
        self._defines = {said.tool: said for _, said in document.statements if isinstance(said, Define)}
        self._done: set[str] = set()
        self._files: list[UsedFile] = []
        self._lines: list[UsedLine] = []
        self._at: UsedLine | None = None

    def of(self, use: Use, holder: str) -> Used:
        self._files, self._lines, self._at = [], [], None
        try:
            self._take(use, (holder,))
        except InputError as error:
            return Used(tuple(self._files), (), str(error), self._at)
        return Used(tuple(self._files), tuple(self._lines))

    def _take(self, use: Use, chain: tuple[str, ...]) -> None:
        path = path_of_use(use, chain[-1])
        if path in chain:
            raise InputError(f"`use` lines form a circle through `{use.name}`")
        if path in self._done:
            return
        if len(self._done) + len(chain) > limits.USED_FILES:
            raise InputError(f"the block uses more than the limit of {limits.USED_FILES} files")
        file = UsedFile(path, set_document(use.name) if use.is_set else self._read(path), use.is_set)
        self._files.append(file)
        problems = dict(file.document.problems)
        for number, line in enumerate(file.document.lines):
            if not line.words and number not in problems:
                continue
            self._at = UsedLine(file, number)
            if fault := problems[number].message if number in problems else self._fault_of(line):
                raise InputError(f"line {number + 1} of `{use.name}`: {fault}")
            if isinstance(line.statement, Use):
                self._take(line.statement, (*chain, path))
            else:
                self._lines.append(self._at)
        self._done.add(path)

    def _fault_of(self, line: Line) -> str | None:
        said = line.statement
        if line.keyword not in _MAY_BE_USED:
            return (
                f"a used file holds only `allow`, `ask`, `deny`, `classify`, `define` and `use`, not `{line.keyword}`"
            )
        if isinstance(said, Define) and self._is_delegate:
            return "`define` belongs at the top level, and this file is used in a `delegate`"
        if isinstance(said, Define) and self._defines.setdefault(said.tool, said) != said:
            return f"`{said.tool}` is already defined in another way"
        return None
