"""Which fixes are offered, and applying all that narrow. A claim to narrow is believed only after a diff."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice

from planbound.analysis.dependents import Dependents, is_worse
from planbound.analysis.diagnostic import Diagnostic, Edit, Fix, Rule
from planbound.analysis.lint import RULES, run_rule
from planbound.analysis.rules import unused_grant, wider_than_used
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.analysis.usage import Checked
from planbound.base.text import quoted, shown
from planbound.plans.changes import loosens
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.shipped_sets import is_shipped

TIGHTENING = (unused_grant.RULE, wider_than_used.RULE)
Recheck = Callable[[ResolvedPlan], Checked | None]
_MOST_ROUNDS = 12
_MOST_TRIED_ALONE = 100


def fixes_for(snapshot: FileSnapshot, diagnostic: Diagnostic, dependents: Dependents | None = None) -> list[Fix]:
    """Each is for a person to choose. Several calls can share `dependents`, and so one search of the project."""
    if not isinstance(snapshot, PlanSnapshot):
        return list(diagnostic.fixes())
    if is_shipped(snapshot.path):
        return []
    dependents, text = dependents or Dependents(snapshot), snapshot.document.text
    offered = []
    for fix in diagnostic.fixes():
        if fix.unsafe and not _has_all_evidence(snapshot, dependents):
            continue
        if fix.narrows:
            after, is_valid = snapshot.with_edits(fix.edits).plan, snapshot.plan.first_error is None
            harmed = is_valid and dependents.harmed(text, after.document.text, with_traces=False)
            if (is_valid and after.first_error is not None) or (harmed and fix.unsafe):
                continue
            if loosens(snapshot.plan, after):
                # Such as taking a grant from a delegate, whose parent then keeps that much more.
                fix = fix._replace(title=f"{fix.title} (needs approval)", narrows=False)
            elif harmed:
                fix = fix._replace(title=f"{fix.title} (breaks {quoted(os.path.basename(harmed))})", narrows=False)
        offered.append(fix)
    return offered


def fix_all(
    snapshot: PlanSnapshot,
    recheck: Recheck,
    rules: Collection[Rule] = RULES,
    *,
    unsafe: bool = False,
    dependents: Dependents | None = None,
) -> tuple[str, list[str]]:
    """The text after every fix that narrows, and what each did. `recheck` checks the traces against a new version."""
    if is_shipped(snapshot.path):
        return snapshot.document.text, []
    if not snapshot.plan.is_understood:
        return snapshot.document.text, []  # What a broken line was meant to say is not known, so nothing is proved.
    fixer = _Fixer(snapshot, recheck, dependents or Dependents(snapshot))
    for _ in range(_MOST_ROUNDS):
        before = len(fixer.applied)
        # One rule at a time: a grant that is redundant beside another may be all that makes that other unused.
        for rule in rules:
            fixer.apply_rule(rule, unsafe)
        if len(fixer.applied) == before:
            break
    return fixer.current.document.text, fixer.applied


class _Fixer:
    def __init__(self, original: PlanSnapshot, recheck: Recheck, dependents: Dependents) -> None:
        self.current = original
        self.applied: list[str] = []
        self._original = original
        self._recheck = recheck
        self._dependents = dependents

    def apply_rule(self, rule: Rule, unsafe: bool) -> None:
        snapshot = self.current
        first_fixes = (fix for each in run_rule(rule, snapshot) for fix in islice(each.fixes(), 1) if fix.narrows)
        fixes = _apart(
            fix for fix in first_fixes if not fix.unsafe or (unsafe and _has_all_evidence(snapshot, self._dependents))
        )
        if not fixes or (rule.severity != "error" and self._hides_harm()):
            return
        result, kept = self._attempt(fixes), fixes
        if result is None:
            kept = []
            for fix in fixes[:_MOST_TRIED_ALONE] if len(fixes) > 1 else ():
                if after := self._attempt([*kept, fix]):
                    result, kept = after, [*kept, fix]
        self.applied += [f"{rule.name}: {_described(snapshot, fix)}" for fix in kept]
        self.current = result or snapshot

    def _hides_harm(self) -> bool:
        """A plan with errors decides nothing, so no run and no other file could show what a fix takes from it."""
        plan = self.current.plan
        return plan.first_error is not None and bool(plan.scenarios or self._dependents.paths)

    def _attempt(self, fixes: Sequence[Fix]) -> PlanSnapshot | None:
        before, edits = self.current, dict.fromkeys(edit for fix in fixes for edit in fix.edits)
        after = before.with_edits(edits)
        was_valid, is_valid = before.plan.first_error is None, after.plan.first_error is None
        if loosens(self._original.plan, after.plan) or (was_valid and not is_valid):
            return None
        if was_valid and self._dependents.harmed(before.document.text, after.document.text, with_traces=True):
            return None
        after = after.with_checked(self._recheck(after.plan) if is_valid else None)
        if was_valid and before.plan.scenarios:
            if before.checked is None or after.checked is None:
                return None if loosens(after.plan, before.plan) else after  # Unchecked, so nothing may be taken away.
            if is_worse(before.checked.report, after.checked.report):
                return None
        return after


def _has_all_evidence(snapshot: PlanSnapshot, dependents: Dependents) -> bool:
    checked, text = snapshot.checked, snapshot.document.text
    is_current = checked is not None and checked.shows_need and checked.resolved.document.text == text
    return is_current and dependents.doubt(text) is None


def _apart(fixes: Iterable[Fix]) -> list[Fix]:
    """Those whose edits cannot overlap. Any other waits for the next round."""
    taken: dict[int, Edit] = {}
    return [fix for fix in fixes if all(taken.setdefault(edit.line, edit) == edit for edit in fix.edits)]


def _described(snapshot: PlanSnapshot, fix: Fix) -> str:
    edit = fix.edits[0]
    line = snapshot.document.lines[edit.line]
    about = f" (`{shown(line.code)}`)" if line.words and edit[:2] != edit[2:4] else ""
    return fix.title[0].lower() + fix.title[1:] + about
