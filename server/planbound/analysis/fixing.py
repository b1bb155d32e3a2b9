"""Which fixes are offered, and applying all that narrow. A claim to narrow is believed only after a diff."""

from collections.abc import Callable, Collection, Sequence
from itertools import islice

from planbound.analysis.diagnostic import Diagnostic, Edit, Fix, Rule
from planbound.analysis.edits import apply_edits
from planbound.analysis.lint import RULES, errors_of, run_rule
from planbound.analysis.rules import unused_grant, wider_than_used
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.analysis.usage import Checked
from planbound.base.text import shown
from planbound.plans.changes import loosens
from planbound.plans.resolved import ResolvedPlan

TIGHTENING = (unused_grant.RULE, wider_than_used.RULE)
_MOST_ROUNDS = 12
_MOST_TRIED_ALONE = 100


def fixes_for(snapshot: FileSnapshot, diagnostic: Diagnostic) -> list[Fix]:
    offered = []
    for fix in diagnostic.fixes():
        if isinstance(snapshot, PlanSnapshot) and fix.narrows:
            after = snapshot.with_text(apply_edits(snapshot.document.text, fix.edits)).plan
            if snapshot.plan.first_error is None and after.first_error is not None:
                continue
            if loosens(snapshot.plan, after):
                # Such as taking a grant from a delegate, whose parent then keeps that much more.
                fix = fix._replace(title=f"{fix.title} (needs approval)", narrows=False)
        offered.append(fix)
    return offered


def fix_all(
    snapshot: PlanSnapshot,
    recheck: Callable[[ResolvedPlan], Checked | None],
    rules: Collection[Rule] = RULES,
    *,
    unsafe: bool = False,
) -> tuple[str, list[str]]:
    """The text after every fix that narrows, and what each did. `recheck` checks the traces against a new version."""
    if snapshot.plan.form_problems or snapshot.plan.ceiling_error:
        return snapshot.document.text, []  # What a broken line was meant to say is not known, so nothing is proved.
    original = snapshot
    applied: list[str] = []
    for _ in range(_MOST_ROUNDS):
        before = len(applied)
        # One rule at a time: a grant that is redundant beside another may be all that makes that other unused.
        for rule in rules:
            fixes = [fix for each in run_rule(rule, snapshot) for fix in islice(each.fixes(), 1) if fix.narrows]
            fixes = [fix for fix in fixes if unsafe or not fix.unsafe]
            after, taken = _apply(original, snapshot, fixes, recheck)
            applied += [f"{rule.name}: {_described(snapshot, fix)}" for fix in taken]
            snapshot = after
        if len(applied) == before:
            break
    return snapshot.document.text, applied


def _apply(
    original: PlanSnapshot,
    snapshot: PlanSnapshot,
    fixes: Sequence[Fix],
    recheck: Callable[[ResolvedPlan], Checked | None],
) -> tuple[PlanSnapshot, Sequence[Fix]]:
    def attempt(chosen: Sequence[Fix]) -> PlanSnapshot | None:
        edits: list[Edit] = list(dict.fromkeys(edit for fix in chosen for edit in fix.edits))
        after = snapshot.with_text(apply_edits(snapshot.document.text, edits))
        valid = snapshot.plan.first_error is None
        if loosens(original.plan, after.plan) or (valid and errors_of(after.plan)):
            return None
        after = after.with_checked(recheck(after.plan) if after.plan.first_error is None else None)
        return None if _breaks_a_trace(snapshot.checked, after.checked) else after

    if not fixes:
        return snapshot, ()
    if together := attempt(fixes):
        return together, fixes
    kept: list[Fix] = []
    result = snapshot
    for fix in fixes[:_MOST_TRIED_ALONE]:
        if after := attempt([*kept, fix]):
            result, kept = after, [*kept, fix]
    return result, kept


def _described(snapshot: PlanSnapshot, fix: Fix) -> str:
    edit = fix.edits[0]
    line = snapshot.document.lines[edit.line]
    about = "" if edit[:2] == edit[2:4] else f" (`{shown(' '.join(word.text for word in line.words))}`)"
    return fix.title[0].lower() + fix.title[1:] + about


def _breaks_a_trace(before: Checked | None, after: Checked | None) -> bool:
    if before is None or after is None:
        return False
    pairs = zip(before.report.traces, after.report.traces, strict=False)
    return any((old.passed and not new.passed) or len(new.refusals) > len(old.refusals) for old, new in pairs)
