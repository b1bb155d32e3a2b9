"""Keeping an effect file's diagnostics still while one of its lines is half typed."""

from planbound.analysis.diagnostic import Diagnostic
from planbound.analysis.editor.kept_lines import lines_kept
from planbound.analysis.lint import run_rule
from planbound.analysis.rules.effect_files import EXPECTATION_FAILED, NOT_PERMITTED
from planbound.analysis.snapshot import EffectsSnapshot

_VERDICTS = (NOT_PERMITTED, EXPECTATION_FAILED)


def with_earlier_verdicts(
    found: list[Diagnostic], snapshot: EffectsSnapshot, earlier: EffectsSnapshot
) -> list[Diagnostic]:
    """A broken line may be one that spends a budget, so the lines under it keep what `earlier` said of them."""
    if not snapshot.document.problems or snapshot.against not in (None, earlier.against):
        return found
    first_doubt = min(number for number, _ in snapshot.document.problems)
    moved = {old: new for old, new in lines_kept(earlier.document, snapshot.document).items() if new > first_doubt}
    in_doubt = set(moved.values())
    kept = [each for each in found if each.rule not in _VERDICTS or each.line not in in_doubt]
    before = (each for rule in _VERDICTS for each in run_rule(rule, earlier) if each.line in moved)
    kept += (each._replace(line=moved[each.line], fixes=tuple) for each in before)
    return sorted(kept, key=lambda each: (each.line, each.span.start))
