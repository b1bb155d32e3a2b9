"""The library's checks of a run, under a plan or the file at a path."""

import os

from planbound.analysis.loading import load_plan
from planbound.analysis.trace_text import report_blocks
from planbound.checks import check
from planbound.checks.report import SuiteReport
from planbound.plans.plan import Plan


def check_trace(plan: Plan | str | os.PathLike[str], trace: object, *, strict: bool = False) -> SuiteReport:
    """Check a `Trace`, the file at a path, or messages in memory. Raises `InputError` when they cannot be used.

    `plan` may be a path. With `strict`, any error or warning fails it. The result is true when no run failed.
    """
    return check.check_trace(load_plan(plan) if isinstance(plan, str | os.PathLike) else plan, trace, strict=strict)


def assert_passes(plan: Plan | str | os.PathLike[str], trace: object, *, strict: bool = False) -> SuiteReport:
    """`check_trace`, but it raises `AssertionError`, with the command's report, unless the run passes."""
    __tracebackhide__ = True  # pytest then points at the test's own line.
    suite = check_trace(plan, trace, strict=strict)
    if not suite.passed:
        raise AssertionError("\n".join(report_blocks(suite, lambda text, _: text)))
    return suite
