"""Making and applying edits. They keep comments and the file's own line ends."""

import re
from collections.abc import Iterable, Sequence

from planbound.algebra.amounts import spell_total
from planbound.algebra.budget import KEYWORDS, Grant, spell_clause
from planbound.algebra.items import quote
from planbound.algebra.revision import shared_ends
from planbound.analysis.diagnostic import Edit
from planbound.plans.source import name_from
from planbound.syntax.document import LINE_END, Block, Document, split_lines
from planbound.syntax.formatter import INDENT
from planbound.syntax.statements import Span


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Edits must not overlap. Two at one place keep their order."""
    starts = [0, *(match.end() for match in LINE_END.finditer(text))]
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:4]):
        pieces += [text[done : starts[edit.line] + edit.column], edit.text]
        done = starts[edit.end_line] + edit.end_column
    return "".join([*pieces, text[done:]])


def difference(old: str, new: str) -> list[Edit]:
    """One edit from `old` to `new`, without the lines that they share at either end; none if they are equal."""
    if old == new:
        return []
    before, after = (re.findall(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]++", text) for text in (old, new))
    head, tail = shared_ends(before, after)
    lines, end = split_lines(old), len(before) - tail
    last = (end, 0) if end < len(lines) else (end - 1, len(lines[-1]))
    return [Edit(head, 0, *last, "".join(after[head : len(after) - tail]))]


def replace(line: int, span: Span, text: str) -> Edit:
    return Edit(line, span.start, line, span.end, text)


def remove_line(document: Document, number: int) -> Edit:
    line = document.lines[number]
    start = int(line.text.startswith("\ufeff"))
    if number + 1 < len(document.lines):
        return Edit(number, start, number + 1, 0, "")
    return Edit(number, start, number, len(line.text), "")


def rewrite_grant(document: Document, number: int, grants: Sequence[Grant]) -> Edit:
    """Put these grants in the place of one. Its comment stays on the last."""
    line = document.lines[number]
    old = line.statement
    if len(grants) == 1 and isinstance(old, Grant) and old.budget == grants[0].budget:
        return replace(number, line.subject, grants[0].effect.text)
    if len(grants) == 1 and isinstance(old, Grant) and old.effect == grants[0].effect:
        changed = [index for index in range(len(KEYWORDS)) if old.budget[index] != grants[0].budget[index]]
        totals = {*old.budget.totals} ^ {*grants[0].budget.totals}
        if not changed and len(dict(totals)) == 1 and len(totals) == 2:
            [total] = totals - {*old.budget.totals}
            return replace(number, line.total(total[0]) or line.span, spell_total(*total))
        if len(changed) == 1 and not totals and (span := line.clause(KEYWORDS[changed[0]].upper())):
            limit = grants[0].budget.numbers[changed[0]]
            if limit is not None:
                return replace(number, span, spell_clause(changed[0], limit))
    return rewrite(document, number, [allow_line(grant) for grant in grants])


def rewrite(document: Document, number: int, statements: Sequence[str]) -> Edit:
    line = document.lines[number]
    return replace(number, line.span, (document.line_end + _indent(document, number)).join(statements))


def allow_line(grant: Grant) -> str:
    return "  ".join([f"allow {grant.effect}", *grant.budget.clauses()])


def insert_into(document: Document, block: Block, statements: Sequence[str]) -> Edit:
    """Add lines to a block: after its last of the same sort, or else where they read naturally."""
    restrictions = [number for number, _ in block.restrictions]
    restricts = statements[0].startswith(("ask", "deny"))
    anchors = (restricts and restrictions) or block.grant_lines or restrictions or [at for at, _ in block.uses]
    if anchors:
        return insert_after(document, anchors[-1], statements, _indent(document, anchors[-1]))
    if block.parent:
        return insert_after(document, block.start, statements, _indent(document, block.start) + INDENT)
    heading = [number for number in (document.first("plan"), document.first("within")) if number is not None]
    if heading:
        return insert_after(document, max(heading), statements)
    first = next((number for number, line in enumerate(document.lines) if line.words), None)
    if first is None:
        return append(document, statements)
    start = int(document.lines[first].text.startswith("\ufeff"))
    return Edit(first, start, first, start, "".join(statement + document.line_end for statement in statements))


def insert_after(document: Document, number: int, statements: Sequence[str], indent: str = "") -> Edit:
    end = len(document.lines[number].text)
    return Edit(number, end, number, end, "".join(document.line_end + indent + each for each in statements))


def append(document: Document, statements: Sequence[str]) -> Edit:
    last = len(document.lines) - 1
    if document.lines[last].text:
        return insert_after(document, last, statements)
    return Edit(last, 0, last, 0, "".join(statement + document.line_end for statement in statements))


def trace_line_edit(document: Document, holder: str, trace: str) -> Edit:
    statement = f"trace {quote(name_from(holder, trace))}"
    others = [number for number, _ in document.statements if document.lines[number].keyword == "trace"]
    if others:
        return insert_after(document, others[-1], [statement])
    return append(document, ["", statement] if document.text.strip() else [statement])


def _indent(document: Document, number: int) -> str:
    line = document.lines[number]
    return line.text[: line.span.start].removeprefix("\ufeff")
