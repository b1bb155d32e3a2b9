"""A whole file: its lines, and the blocks that its braces make."""

from __future__ import annotations

import re
from bisect import bisect
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import cast

from planbound.algebra.budget import Grant
from planbound.algebra.restrictions import Restriction
from planbound.algebra.revision import shared_ends
from planbound.base import limits
from planbound.syntax.lines import parse_line
from planbound.syntax.run_statements import Require
from planbound.syntax.statements import Define, Delegate, Language, Line, Problem, Statement, Use

LINE_END = re.compile(r"\r\n|\r|\n")
ONLY_ONE = ("plan", "within", "against", "attempts", "gate")


def language_of(path: str) -> Language:
    return "effects" if path.lower().endswith(".effects") else "plan"


def split_lines(text: str) -> list[str]:
    """Only LF, CRLF and CR end a line, as in editors. `str.splitlines` knows eight more."""
    return LINE_END.split(text) if "\r" in text else text.split("\n")


_MOST_CIRCLES = 20  # Finding each one costs a pass over all lines. The others show once these are mended.


class Block:
    """The top level, or one `delegate`. Line numbers start at 0."""

    def __init__(self, name: str, start: int, parent: Block | None) -> None:
        self.name = name
        self.start = start
        self.end = start
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.grants: list[Grant] = []
        self.grant_lines: list[int] = []
        self.restrictions: list[tuple[int, Restriction]] = []
        self.uses: list[tuple[int, Use]] = []
        self.children: dict[str, Block] = {}


class Document:
    def __init__(self, text: str, language: Language, previous: Document | None = None) -> None:
        """Only the lines that differ from `previous` are parsed."""
        self.text = text
        self.language = language
        self.lines: list[Line] = []
        self._statements: list[Statement | None] = []  # Of each line, apart, so that a run of grants is one slice.
        self._others: list[int] = []  # The lines that are not grants.
        self._read(previous if previous and previous.language == language else None)
        self.root = Block("", -1, None)
        self.blocks = [self.root]
        self.statements: list[tuple[int, Statement]] = []  # All but grants, restrictions and delegates.
        self.problems: list[tuple[int, Problem]] = []
        self._arrange()

    @property
    def line_end(self) -> str:
        match = LINE_END.search(self.text)
        return match[0] if match else "\n"

    def block_at(self, number: int) -> Block:
        """The innermost block that holds this line. Its `delegate` line and its brace belong to the one around it."""
        return next((block for block in reversed(self.blocks) if block.start < number < block.end), self.root)

    def first(self, keyword: str) -> int | None:
        return next((number for number, _ in self.statements if self.lines[number].keyword == keyword), None)

    def _read(self, previous: Document | None) -> None:
        text, known = self.text, previous.lines if previous else []
        above = below = 0
        start, end = 0, len(text)
        # A lone CR ends a line too, and such a file is simply split again.
        if previous and all(each.count("\r") == each.count("\r\n") for each in (text, previous.text) if "\r" in each):
            head, tail = shared_ends(previous.text, text)
            start = text.rfind("\n", 0, head) + 1
            end = found if (found := text.find("\n", len(text) - tail)) >= 0 else len(text)
            above, below = text.count("\n", 0, start), text.count("\n", end)
        stop = len(known) - below
        parsed = {line.text: line for line in known[above:stop]}
        changed = []
        for each in split_lines(text[start:end].removesuffix("\r") if below else text[start:end]):
            changed.append(parsed.get(each) or parsed.setdefault(each, parse_line(each, self.language)))
        statements = [line.statement for line in changed]
        others = [above + index for index, each in enumerate(statements) if type(each) is not Grant]
        self.lines, self._statements, self._others = changed, statements, others
        if previous and (above or below):
            shift = above + len(changed) - stop
            self.lines = known[:above] + changed + known[stop:]
            self._statements = previous._statements[:above] + statements + previous._statements[stop:]
            self._others = [at for at in previous._others if at < above] + others
            self._others += [at + shift for at in previous._others if at >= stop]

    def _arrange(self) -> None:
        block, done = self.root, 0
        misplaced: list[tuple[int, Block]] = []
        for number in (*self._others, len(self.lines)):
            block.grants += cast("list[Grant]", self._statements[done:number])
            block.grant_lines += range(done, number)
            if (done := number + 1) > len(self.lines):
                break
            line, statement = self.lines[number], self._statements[number]
            if line.problem:
                self.problems.append((number, line.problem))
            if isinstance(statement, Restriction):
                block.restrictions.append((number, statement))
            elif isinstance(statement, Use):
                block.uses.append((number, statement))
                self.statements.append((number, statement))
            elif isinstance(statement, Delegate) or (line.problem and self._opens(number, block)):
                block = self._open(number, block)
            elif line.keyword == "}" and block.parent:
                block.end = number
                block = block.parent
            elif line.keyword == "}" and not line.problem:
                self._complain(number, "this `}` closes no `delegate`")
            elif statement is not None:
                self.statements.append((number, statement))
                misplaced.append((number, block))
        self.root.end = len(self.lines)
        while block.parent:
            block.end = len(self.lines)
            if not self.lines[block.start].problem:
                self._complain(block.start, "this `delegate` is not closed; expected `}` on a line of its own")
            block = block.parent
        for number, around in misplaced:
            if around.end < len(self.lines):
                self._complain(
                    number, f"`{self.lines[number].keyword}` belongs at the top level, outside any `delegate`"
                )
        self._find_repeats()
        self._find_circles()

    def _opens(self, number: int, block: Block) -> bool:
        """Whether a broken line is best read as opening a block, so that its `}` is not blamed too."""
        line = self.lines[number]
        if self.language != "plan" or not line.words or block.depth > limits.DELEGATE_DEPTH:
            return False
        if line.keyword != "delegate" and line.words[-1].text != "{":
            return False
        closes, opens = (len(lines) - bisect(lines, number) for lines in self._braces)
        return closes > opens + block.depth

    @cached_property
    def _braces(self) -> list[list[int]]:
        return [[at for at in self._others if self.lines[at].keyword == keyword] for keyword in ("}", "delegate")]

    def _open(self, number: int, parent: Block) -> Block:
        statement = self.lines[number].statement
        block = Block(statement.name if isinstance(statement, Delegate) else f"(line {number + 1})", number, parent)
        self.blocks.append(block)
        if block.depth == limits.DELEGATE_DEPTH + 1:
            self._complain(number, f"delegates nest deeper than the limit of {limits.DELEGATE_DEPTH}")
        elif twin := parent.children.get(block.name):
            self._complain(number, f"line {twin.start + 1} already has a delegate of this name")
        else:
            parent.children[block.name] = block
        return block

    def _find_repeats(self) -> None:
        seen: dict[object, int] = {}
        for number, statement in self.statements:
            keyword = self.lines[number].keyword
            if isinstance(statement, Define):
                if (first := seen.setdefault((keyword, statement.tool), number)) != number:
                    self._complain(number, f"line {first + 1} already defines this tool")
            elif keyword in ONLY_ONE and (first := seen.setdefault(keyword, number)) != number:
                self._complain(number, f"a file has one `{keyword}` line, and line {first + 1} is one already")

    def _find_circles(self) -> None:
        lines: dict[tuple[str, str], list[int]] = {}
        for number, statement in self.statements:
            if isinstance(statement, Require):
                lines.setdefault((statement.first.tool, statement.then.tool), []).append(number)
        for _ in range(_MOST_CIRCLES):
            order: TopologicalSorter[str] = TopologicalSorter()
            for first, then in lines:
                order.add(then, first)
            try:
                order.prepare()
                return
            except CycleError as error:
                for number in lines.pop(max(pairwise(error.args[1]), key=lines.__getitem__)):
                    self._complain(number, "with the `require` lines above, these tools wait for each other for ever")

    def _complain(self, number: int, message: str) -> None:
        self.problems.append((number, Problem("syntax", message, self.lines[number].span)))
