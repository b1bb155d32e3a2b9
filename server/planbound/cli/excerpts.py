"""A diagnostic for the terminal, with the line that it is about."""

from unicodedata import combining, east_asian_width

from planbound.analysis.diagnostic import Diagnostic, Fix
from planbound.analysis.snapshot import FileSnapshot
from planbound.base.terminal import SEVERITY_STYLES, shown_path
from planbound.base.text import printable
from planbound.cli.output import paint
from planbound.syntax.statements import Line, Span

_CONTEXT = 80


def render(snapshot: FileSnapshot, diagnostic: Diagnostic, fix: Fix | None) -> str:
    style, number = SEVERITY_STYLES[diagnostic.severity], str(diagnostic.line + 1)
    before, marked, after = _pieces(snapshot.document.lines[diagnostic.line], diagnostic.span)
    margin = " " * len(number)
    notes = list(diagnostic.notes)
    for (path, line, _), message in diagnostic.related:
        notes.append(f"{message} ({f'line {line + 1}' if path == snapshot.path else f'{shown_path(path)}:{line + 1}'})")
    if fix:
        notes.append(f"{'unsafe fix' if fix.unsafe else 'fix'}: {fix.title[0].lower()}{fix.title[1:]}")
    heading = paint(f"{diagnostic.severity}[{diagnostic.rule.name}]", style)
    where = f"{printable(shown_path(snapshot.path))}:{number}:{diagnostic.span.start + 1}"
    return "\n".join(
        [
            heading + paint(f": {printable(diagnostic.message)}", "bold"),
            f"{margin}{paint('-->', 'blue')} {where}",
            f"{paint(f'{number} |', 'blue')} {before}{marked}{after}".rstrip(),
            f"{margin} {paint('|', 'blue')} {' ' * _width(before)}{paint('^' * max(_width(marked), 1), style)}",
            *(f"{margin} {paint('=', 'blue')} {printable(note)}" for note in notes),
        ]
    )


def _pieces(line: Line, span: Span) -> list[str]:
    """The text before, under and after the mark, safe to print."""
    text, masked = line.text, line.masked
    if masked != text:
        # Masking moves what follows it, and a credential that is cut in two would not be recognised.
        head, tail = text[: span.start], text[span.end :]
        start = len(head) if masked.startswith(head) else len(masked) - len(masked.lstrip())
        text, span = masked, Span(start, len(masked) - len(tail) * masked.endswith(tail))
    before, marked, after = text[: span.start], text[span.start : span.end], text[span.end :]
    before = before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:]
    if len(marked) > 2 * _CONTEXT:
        marked, after = marked[: 2 * _CONTEXT] + "…", ""
    after = after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…"
    return [printable(piece.replace("\t", "  ")) for piece in (before, marked, after)]


def _width(text: str) -> int:
    return sum(0 if combining(char) else 2 if east_asian_width(char) in "WF" else 1 for char in text)
