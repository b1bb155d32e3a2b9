"""Loading a plan for use."""

import os

from planbound.base.errors import InputError
from planbound.plans.disk import DiskSource
from planbound.plans.plan import Plan
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.resolver import Resolver


class PlanError(InputError):
    """A plan has errors, so it decides nothing. The message lists them."""

    line: int | None = None  # Of the first, from 1.


def load_plan(path: str | os.PathLike[str]) -> Plan:
    """Read a plan file with its ceilings. Raises `InputError` if it cannot be read, `PlanError` if it has errors."""
    return usable(Resolver(DiskSource()).resolve(os.path.abspath(path))).plan


def usable(resolved: ResolvedPlan) -> ResolvedPlan:
    if resolved.first_error is None:
        return resolved
    from planbound.analysis.lint import error_lines, errors_of  # A plan that loads never pays for the rules.

    listed = error_lines(resolved.path, errors_of(resolved))
    error = PlanError("\n  ".join([f"{resolved.name} has errors, so it decides nothing:", *listed]))
    error.line = resolved.first_error + 1
    raise error
