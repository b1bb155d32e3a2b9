"""Running the rules over a file."""

from collections.abc import Iterator
from itertools import islice

from planbound.analysis.diagnostic import Diagnostic, Rule
from planbound.analysis.rules import (
    broad_grant,
    budget_oversubscribed,
    can_edit_own_plan,
    credential_in_plan,
    delegation_exceeds_parent,
    duplicate_grant,
    effect_files,
    exceeds_ceiling,
    form,
    grant_never_applies,
    ineffective_limit,
    misleading_restriction,
    misspelled_name,
    needs_approval,
    redundant_grant,
    risky_command_prefix,
    runs_arbitrary_code,
    secret_can_leave,
    trace_failed,
    unresolved_reference,
    unused_grant,
    wider_than_used,
)
from planbound.analysis.rules.unused_ignore import rule_for
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.analysis.used_lines import diagnostics_of
from planbound.plans.disk import DiskSource
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.resolver import Resolver

_RULES_ON_STATEMENTS = (
    form.SYNTAX,
    form.INVALID_SCOPE,
    form.INVALID_BUDGET,
    unresolved_reference.RULE,
    exceeds_ceiling.RULE,
    effect_files.NOT_PERMITTED,
    effect_files.EXPECTATION_FAILED,
    duplicate_grant.RULE,
    grant_never_applies.RULE,
    ineffective_limit.RULE,
    misleading_restriction.RULE,
    redundant_grant.RULE,
    delegation_exceeds_parent.RULE,
    budget_oversubscribed.RULE,
    misspelled_name.RULE,
    unused_grant.RULE,
    wider_than_used.RULE,
    needs_approval.RULE,
    broad_grant.RULE,
    runs_arbitrary_code.RULE,
    risky_command_prefix.RULE,
    can_edit_own_plan.RULE,
    secret_can_leave.RULE,
    credential_in_plan.RULE,
    trace_failed.RULE,
)
RULES = (*_RULES_ON_STATEMENTS, rule_for(_RULES_ON_STATEMENTS))
SEVERITIES = ("error", "warning", "info", "hint")
_MOST_ERRORS = 10


def lint(snapshot: FileSnapshot, most: int | None = None) -> list[Diagnostic]:
    """Every diagnostic in the order of the file, or at most `most` of each rule."""
    found: list[Diagnostic] = []
    explained: set[int] = set()
    for rule in RULES:
        diagnostics = run_rule(rule, snapshot)
        if rule in (unused_grant.RULE, wider_than_used.RULE):
            # That a line is not needed is no news once it is known why.
            diagnostics = (diagnostic for diagnostic in diagnostics if diagnostic.line not in explained)
        some = list(islice(diagnostics, most))
        if rule.family == "Containment" or rule is misspelled_name.RULE:
            explained.update(diagnostic.line for diagnostic in some)
        found += some
    return sorted(found, key=lambda diagnostic: (diagnostic.line, diagnostic.span.start))


def errors_of(plan: ResolvedPlan) -> list[Diagnostic]:
    """The errors of form, ceiling and delegation."""
    snapshot = PlanSnapshot(Resolver(DiskSource()), plan)
    errors = (diagnostic for rule in RULES if rule.severity == "error" for diagnostic in run_rule(rule, snapshot))
    return sorted(errors, key=lambda diagnostic: diagnostic.line)


def error_lines(path: str, errors: list[Diagnostic]) -> list[str]:
    listed = [f"{path}:{each.line + 1}: {each.message} [{each.rule.name}]" for each in errors[:_MOST_ERRORS]]
    return listed + [f"and {len(errors) - len(listed):,} more"] * (len(errors) > len(listed))


def run_rule(rule: Rule, snapshot: FileSnapshot) -> Iterator[Diagnostic]:
    for diagnostic in diagnostics_of(rule, snapshot):
        if not (rule.name in snapshot.document.lines[diagnostic.line].ignores and diagnostic.can_be_ignored):
            yield diagnostic
