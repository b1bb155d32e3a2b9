"""Problems with the lines that a `use` brings in, and writing those lines out in its place."""

import os
from collections.abc import Iterable, Iterator

from planbound.algebra.items import quote
from planbound.analysis.diagnostic import Diagnostic, Fix, Related
from planbound.analysis.edits import apply_edits, rewrite
from planbound.analysis.snapshot import PlanSnapshot, location_of
from planbound.base.text import shown
from planbound.plans.changes import loosens
from planbound.plans.used_files import UsedLine, UseLineNumber
from planbound.syntax.statements import Use

# A file that several plans share is bound to overlap with some of their lines, and to give one more than it needs.
_NO_FAULT_OF_A_USED_LINE = ("duplicate-grant", "redundant-grant", "wider-than-used")
_FIXED_BY_ADDING_A_LINE = ("can-edit-own-plan",)


def on_use_lines(snapshot: PlanSnapshot, diagnostics: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """Each one about a used line links to it, and loses the fixes that were meant for a line of this file."""
    for diagnostic in diagnostics:
        number, rule = diagnostic.line, diagnostic.rule
        if not isinstance(number, UseLineNumber):
            yield diagnostic
            continue
        used = number.used
        is_ignored = rule.name in used.line.ignores and diagnostic.severity != "error" and rule.name != "needs-approval"
        if rule.name not in _NO_FAULT_OF_A_USED_LINE and not is_ignored:
            yield diagnostic._replace(
                line=int(number),
                span=snapshot.document.lines[number].subject,
                message=f"`{shown(spelled(used), 120)}` in {name_of(used)}: {diagnostic.message}",
                related=(Related(location_of(used), "the line that is used"), *diagnostic.related),
                fixes=diagnostic.fixes if rule.name in _FIXED_BY_ADDING_A_LINE else tuple,
            )


def spelled(used: UsedLine) -> str:
    return " ".join(word.text for word in used.line.words)


def name_of(used: UsedLine) -> str:
    name = os.path.basename(used.file.path)
    return f"the set `{name.removesuffix('.plan')}`" if used.file.is_set else f"`{shown(name)}`"


def writing_out(snapshot: PlanSnapshot, number: int) -> Fix | None:
    """The lines of a `use` in its place, so that one of them can be narrowed."""
    use, used = snapshot.document.lines[number].statement, snapshot.plan.uses.get(number)
    if not isinstance(use, Use) or used is None or not used.lines:
        return None
    name = use.name if use.is_set else quote(use.name)
    lines = [each.line.text[each.line.span.start :].rstrip() for each in used.lines]
    # The comment of the `use` line stays after the last line, and must not end up inside another.
    if snapshot.document.lines[number].comment and used.lines[-1].line.comment:
        lines[-1] = spelled(used.lines[-1])
    edits = (rewrite(snapshot.document, number, lines),)
    after = snapshot.with_text(apply_edits(snapshot.document.text, edits)).plan
    # Written in a plan, the `ask` of a set also permits after a yes.
    return Fix(f"Write out the lines of `{shown(name)}`" + " (needs approval)" * loosens(snapshot.plan, after), edits)
