"""Loading a plan for use."""

import os

from planbound.base.errors import InputError
from planbound.plans.disk import DiskSource
from planbound.plans.plan import Plan
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.resolver import Resolver

_MOST_ERRORS = 10


class PlanError(InputError):
    """A plan has errors, so it decides nothing. The message lists them."""

    line: int | None = None  # Of the first, from 1.


def load_plan(path: str | os.PathLike[str]) -> Plan:
    """Read a plan file with its ceilings. Raises `InputError` if it cannot be read, `PlanError` if it has errors."""
    return usable(Resolver(DiskSource()).resolve(os.path.abspath(path))).plan


def usable(resolved: ResolvedPlan) -> ResolvedPlan:
    if resolved.first_error is None:
        return resolved
    from planbound.analysis.lint import errors_of  # A plan that loads never pays for the rules.

    errors = errors_of(resolved)
    listed = [f"{resolved.path}:{each.line + 1}: {each.message} [{each.rule.name}]" for each in errors[:_MOST_ERRORS]]
    more = [f"and {len(errors) - len(listed):,} more"] * (len(errors) > len(listed))
    error = PlanError("\n  ".join([f"{resolved.name} has errors, so it decides nothing:", *listed, *more]))
    error.line = resolved.first_error + 1
    raise error
