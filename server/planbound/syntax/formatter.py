"""The formatter. It changes only white space and the letter case of keywords; a broken line stays as it is."""

from itertools import groupby
from typing import NamedTuple

from planbound.syntax.document import LINE_END, Document
from planbound.syntax.grammar import keyword_of
from planbound.syntax.statements import Language, Line, Word

INDENT = "  "
_CLAUSES = frozenset(
    (
        *("CALLS", "BYTES", "EXPIRES", "TOTAL", "WITH", "EXCEPT", "ROOT", "TAG", "OPTIONAL", "REQUIRED"),
        *("EXPECT", "COST", "AT", "AS", "REPEAT"),
    )
)
_WIDEST_ALIGNED = 56


class _Row(NamedTuple):
    head: str
    clauses: str
    comment: str
    end: str
    aligned: bool = False


def format_text(text: str, language: Language) -> str:
    mark = "\ufeff" * text.startswith("\ufeff")
    document = Document(text.removeprefix(mark), language)
    ends = [*LINE_END.findall(text), document.line_end]
    steps = [0] * (len(document.lines) + 1)
    for block in document.blocks[1:]:
        steps[block.start + 1] += 1
        steps[block.end] -= 1
    rows: list[_Row] = []
    depth = 0
    for line, end, step in zip(document.lines, ends, steps, strict=False):
        depth += step
        rows.append(_row(line, INDENT * depth, end))
    paragraphs = [list(group) for _, group in groupby(rows, _is_blank)]
    written = []
    for index, paragraph in enumerate(paragraphs):
        if not _is_blank(paragraph[0]):
            written += _align(paragraph)
        elif 0 < index < len(paragraphs) - 1:
            # A lone CR before an LF would read as one CRLF, and the blank line would be lost.
            written.append("\r" if written[-1].endswith("\r") else paragraph[0].end)
    return mark + "".join(written)


def _is_blank(row: _Row) -> bool:
    return not row.head and not row.comment


def _row(line: Line, indent: str, end: str) -> _Row:
    if line.problem:
        return _Row(line.text, "", "", end)
    comment = line.text[line.comment.start :].rstrip() if line.comment else ""
    if not line.words:
        return _Row(comment and indent + comment, "", "", end)
    groups: list[list[str]] = [[]]
    for word in line.words:
        if word.kind in _CLAUSES and line.keyword != "define":
            groups.append([])
        groups[-1].append(_spell(word))
    if line.keyword in ("ask", "deny"):
        groups[0][0] = line.keyword.ljust(len("allow"))
    head, *clauses = map(" ".join, groups)
    aligned = line.keyword == "allow" or line.words[0].kind in ("EFFECT", "RUN")
    return _Row(indent + head, "  ".join(clauses), comment, end, aligned)


def _spell(word: Word) -> str:
    if word.kind in ("EFFECT", "TEMPLATE"):
        kind, _, scope = word.text.partition(":")
        return f"{kind.lower()}:{scope}"
    if word.kind == "KEYED_TOOL":
        tool, _, arguments = word.text.rpartition("(")
        return f"{tool}({''.join(arguments.split())}"
    return keyword_of(word.kind) or (word.text.lower() if word.kind == "CLASS" else word.text)


def _align(rows: list[_Row]) -> list[str]:
    widths = [len(row.head) for row in rows if row.aligned and row.clauses and len(row.head) <= _WIDEST_ALIGNED]
    width = max(widths, default=0)
    return [
        "  ".join(filter(None, (row.head.ljust(width * (row.aligned and bool(row.clauses))), row.clauses, row.comment)))
        + row.end
        for row in rows
    ]
