"""Problems with the lines that a `use` brings in, and writing those lines out in its place."""

import os
from collections.abc import Iterable, Iterator

from planbound.algebra.items import quote
from planbound.analysis.diagnostic import Diagnostic, Fix, Related, Rule
from planbound.analysis.edits import rewrite
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot, location_of
from planbound.base.text import shown
from planbound.plans.changes import loosens
from planbound.plans.used_files import UsedLine, UseLineNumber
from planbound.syntax.statements import Use

# A file that several plans share is bound to overlap with some of their lines, and to give one more than it needs.
_NO_FAULT_OF_A_USED_LINE = ("duplicate-grant", "redundant-grant", "wider-than-used")
_FIXED_BY_ADDING_A_LINE = ("can-edit-own-plan",)


def diagnostics_of(rule: Rule, snapshot: FileSnapshot) -> Iterable[Diagnostic]:
    """All that a rule finds, silenced or not."""
    if isinstance(snapshot, PlanSnapshot):
        found = rule.check(snapshot) if rule.check else ()
        return _on_use_lines(snapshot, found) if snapshot.plan.uses else found
    return rule.check_effects(snapshot) if rule.check_effects else ()


def _on_use_lines(snapshot: PlanSnapshot, diagnostics: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """Each one about a used line links to it, and loses the fixes that were meant for a line of this file."""
    for diagnostic in diagnostics:
        number, rule = diagnostic.line, diagnostic.rule
        if not isinstance(number, UseLineNumber):
            yield diagnostic
            continue
        used = number.used
        is_ignored = rule.name in used.line.ignores and diagnostic.can_be_ignored
        if rule.name not in _NO_FAULT_OF_A_USED_LINE and not is_ignored:
            yield diagnostic._replace(
                line=int(number),
                span=snapshot.document.lines[number].subject,
                message=f"`{shown(used.line.code, 120)}` in {_name_of(used)}: {diagnostic.message}",
                related=(Related(location_of(used), "the line that is used"), *diagnostic.related),
                fixes=diagnostic.fixes if rule.name in _FIXED_BY_ADDING_A_LINE else tuple,
            )


def _name_of(used: UsedLine) -> str:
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
        lines[-1] = used.lines[-1].line.code
    edits = (rewrite(snapshot.document, number, lines),)
    after = snapshot.with_edits(edits).plan
    # Written in a plan, the `ask` of a set also permits after a yes.
    return Fix(f"Write out the lines of `{shown(name)}`" + " (needs approval)" * loosens(snapshot.plan, after), edits)
