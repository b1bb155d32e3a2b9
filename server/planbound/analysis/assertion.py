"""A check of a run for use in a test, which fails with the report that the command prints."""

import os

from planbound.analysis.loading import load_plan
from planbound.analysis.trace_text import report_blocks
from planbound.checks.check import check_trace
from planbound.checks.report import SuiteReport
from planbound.plans.plan import Plan


def assert_passes(plan: Plan | str | os.PathLike[str], trace: object, *, strict: bool = False) -> SuiteReport:
    """`check_trace`, but it raises `AssertionError` unless the run passes. `plan` may be a path."""
    __tracebackhide__ = True  # pytest then points at the test's own line.
    suite = check_trace(plan if isinstance(plan, Plan) else load_plan(plan), trace, strict=strict)
    if not suite.passed:
        raise AssertionError("\n".join(report_blocks(suite, lambda text, _: text)))
    return suite
