"""Least-authority plans for AI agents. `__all__` is the public library; every module under it is private."""

__version__ = "0.2.0"

# The hook imports this package once per tool call, so a name is loaded only when it is used. Not even `typing` is.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from planbound.algebra.audit import AuditCode, AuditFinding, AuditReport, audit_receipts
    from planbound.algebra.budget import Budget, Grant
    from planbound.algebra.diff import Diff, DiffEntry, DiffVerdict, Loosening, diff_permits
    from planbound.algebra.effect import Effect, Mismatch
    from planbound.algebra.errors import PermitError, ScopeError
    from planbound.algebra.expressions import parse_effect
    from planbound.algebra.log import record_to_json
    from planbound.algebra.permit import Permit, compile_plan
    from planbound.algebra.records import Check, CheckStatus, Delegation, Proof, Reason, Receipt, Verdict
    from planbound.algebra.runtime import Runtime
    from planbound.algebra.witness import Witness
    from planbound.analysis.loading import PlanError, load_plan
    from planbound.analysis.trace_checks import assert_passes, check_trace
    from planbound.base.errors import InputError, PlanboundError
    from planbound.checks.contracts import Evaluation, evaluate
    from planbound.checks.plain_runs import read_trace
    from planbound.checks.replay import Replay
    from planbound.checks.report import RunReport, SuiteReport
    from planbound.guard.guard import Guard, Question, Refused
    from planbound.plans.plan import Plan
    from planbound.runs.run import Event, Finding
    from planbound.runs.trace import Trace

__all__ = [
    "AuditCode",
    "AuditFinding",
    "AuditReport",
    "Budget",
    "Check",
    "CheckStatus",
    "Delegation",
    "Diff",
    "DiffEntry",
    "DiffVerdict",
    "Effect",
    "Evaluation",
    "Event",
    "Finding",
    "Grant",
    "Guard",
    "InputError",
    "Loosening",
    "Mismatch",
    "Permit",
    "PermitError",
    "Plan",
    "PlanError",
    "PlanboundError",
    "Proof",
    "Question",
    "Reason",
    "Receipt",
    "Refused",
    "Replay",
    "RunReport",
    "Runtime",
    "ScopeError",
    "SuiteReport",
    "Trace",
    "Verdict",
    "Witness",
    "assert_passes",
    "audit_receipts",
    "check_trace",
    "compile_plan",
    "diff_permits",
    "evaluate",
    "load_plan",
    "parse_effect",
    "read_trace",
    "record_to_json",
]

_NAMES_BY_MODULE = {
    "algebra.audit": ("AuditCode", "AuditFinding", "AuditReport", "audit_receipts"),
    "algebra.budget": ("Budget", "Grant"),
    "algebra.diff": ("Diff", "DiffEntry", "DiffVerdict", "Loosening", "diff_permits"),
    "algebra.effect": ("Effect", "Mismatch"),
    "algebra.errors": ("PermitError", "ScopeError"),
    "algebra.expressions": ("parse_effect",),
    "algebra.log": ("record_to_json",),
    "algebra.permit": ("Permit", "compile_plan"),
    "algebra.records": ("Check", "CheckStatus", "Delegation", "Proof", "Reason", "Receipt", "Verdict"),
    "algebra.runtime": ("Runtime",),
    "algebra.witness": ("Witness",),
    "analysis.loading": ("PlanError", "load_plan"),
    "base.errors": ("InputError", "PlanboundError"),
    "analysis.trace_checks": ("assert_passes", "check_trace"),
    "guard.guard": ("Guard", "Question", "Refused"),
    "plans.plan": ("Plan",),
    "checks.contracts": ("Evaluation", "evaluate"),
    "runs.trace": ("Trace",),
    "checks.plain_runs": ("read_trace",),
    "checks.replay": ("Replay",),
    "checks.report": ("RunReport", "SuiteReport"),
    "runs.run": ("Event", "Finding"),
}

if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name):
        from importlib import import_module

        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                globals()[name] = value = getattr(import_module(f"planbound.{module}"), name)
                return value
        raise AttributeError(f"module 'planbound' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
