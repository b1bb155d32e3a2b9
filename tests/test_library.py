"""The public library: its names, its signatures, what importing it costs, and its reference's examples."""

import ast
import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import planbound
from tests.support import ROOT

REFERENCE = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
SIGNATURES = {
    "parse_effect": "(text)",
    "Effect.contains": "(self, other)",
    "Effect.intersect": "(self, other)",
    "Effect.why_not": "(self, other)",
    "Budget": "(calls=None, bytes=None, expires=None, totals=())",
    "Budget.contains": "(self, other)",
    "Budget.intersect": "(self, other)",
    "Budget.why_not": "(self, other)",
    "Grant": "(effect, budget=Budget(calls=None, bytes=None, expires=None))",
    "compile_plan": "(id, grants)",
    "assert_passes": "(plan, trace, *, strict=False)",
    "load_plan": "(path)",
    "Permit.grant": "(self, grant_id)",
    "Runtime": "(permit)",
    "Runtime.check": "(self, invocation_id, effect, now, byte_cost=0)",
    "Runtime.check_with_proof": "(self, invocation_id, effect, now, byte_cost=0)",
    "Runtime.delegate": "(self, child_id, grants, now)",
    "Runtime.remaining_budget": "(self, grant_id)",
    "diff_permits": "(approved, requested)",
    "record_to_json": "(record)",
    "audit_receipts": "(permit, records)",
    "read_trace": "(path, *, input_format=None, root=None)",
    "check_trace": "(plan, trace, *, strict=False)",
    "evaluate": "(trace, *, attempts=None, only_tools=None, source=None)",
    "Trace": "(events=())",
    "Trace.call": "(self, tool, call_id, operation_id=None)",
    "Trace.result": "(self, tool, call_id, operation_id=None, ok=None)",
    "Trace.write_complete": "(self, tool, call_id, operation_id=None)",
    "Replay": "(trace)",
    "Guard": "(plan, *, approve=None, root=None, clock=<built-in function monotonic>)",
    "Guard.wrap": "(self, executor, *, agent=None)",
    "Guard.call": "(self, executor, tool, arguments, *, agent=None, effects=None)",
    "Guard.call_async": "(self, executor, tool, arguments, *, agent=None, effects=None)",
}
FIELDS = {
    "AuditFinding": "receipt_index code message",
    "AuditReport": "checked passed findings to_json",
    "Check": "kind status grant_id explanation",
    "Delegation": "sequence after_receipt permit_id child_id grants logical_time granted to_json",
    "Diff": "approved_id requested_id requires_approval entries loosenings to_json",
    "DiffEntry": "effect budget verdict covered_by explanation witness agent asks",
    "Evaluation": "passed violations unreadable to_json",
    "Event": "kind tool call_id operation_id ok path line",
    "Finding": "rule code severity message path line event_index call_id effect reason",
    "Loosening": "subject explanation witness agent",
    "Mismatch": "dimension explanation",
    "Proof": "sequence invocation_id permit_id effect verdict decision_grant_id reason checks to_json",
    "Question": "tool arguments agent reasons",
    "Receipt": "sequence invocation_id permit_id verdict grant_id effect logical_time byte_cost reason message "
    "remaining_calls remaining_bytes restriction to_json",
    "RunReport": "path format name status passed calls notes findings",
    "SuiteReport": "status passed traces to_json",
    "Witness": "effect call byte_cost time after",
}
ENUMS = {"AuditCode", "CheckStatus", "DiffVerdict", "Reason", "Verdict"}
ERRORS = {"InputError", "PermitError", "PlanError", "PlanboundError", "Refused", "ScopeError"}


def test_the_public_names():
    expected = {name.partition(".")[0] for name in SIGNATURES} | FIELDS.keys() | ENUMS | ERRORS | {"Plan"}
    assert set(planbound.__all__) == expected == set(dir(planbound)) - {"__version__"}
    for name in expected:
        assert getattr(planbound, name).__name__ == name
        assert re.search(rf"`{name}\b", REFERENCE), f"{name} is not in the reference"
    assert all(issubclass(getattr(planbound, name), planbound.PlanboundError) for name in ERRORS)
    assert not hasattr(planbound, "fit")


def test_a_type_checker_sees_the_same_names():
    tree = ast.parse(Path(planbound.__file__).read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.module != "importlib"]
    seen = {alias.name: node.module for node in imports for alias in node.names}
    assert seen == {name: getattr(planbound, name).__module__ for name in planbound.__all__}


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures(name):
    owner, _, method = name.partition(".")
    subject = getattr(planbound, owner)
    parameters = inspect.signature(getattr(subject, method) if method else subject).parameters.values()
    assert str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters])) == SIGNATURES[name]


@pytest.mark.parametrize("name", FIELDS)
def test_fields(name):
    assert set(FIELDS[name].split()) <= set(dir(getattr(planbound, name)))


def newly_loaded_by(statement):
    script = f"import sys; before = set(sys.modules); {statement}; print(*set(sys.modules) - before)"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()


def test_importing_the_package_loads_nothing_else():
    assert newly_loaded_by("import planbound") == ["planbound"]


def test_no_public_name_loads_the_server_or_the_command_line():
    loaded = newly_loaded_by("from planbound import *")
    assert "planbound.guard.guard" in loaded
    assert not [name for name in loaded if name.startswith(("pygls", "lsprotocol", "planbound.lsp", "planbound.cli"))]


def test_the_references_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", REFERENCE, re.DOTALL))
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, "library", "", 0))
    assert failed == 0 and attempted >= REFERENCE.count(">>> ") > 0


def test_a_plan_in_place_of_its_permit_or_the_reverse_is_named():
    plan = planbound.load_plan(ROOT / "examples" / "team.plan")
    for misuse in (planbound.Runtime, lambda plan: planbound.diff_permits(plan, plan)):
        with pytest.raises(TypeError, match="expected a Permit"):
            misuse(plan)
    with pytest.raises(TypeError, match="expected a Plan"):
        planbound.check_trace(plan.permit, "run.jsonl")


@pytest.mark.parametrize("spell", [str, lambda path: path], ids=["text", "path"])
def test_a_check_takes_the_path_of_a_plan(spell):
    plan, runs = spell(ROOT / "examples" / "fix-parser.plan"), ROOT / "examples" / "runs"
    assert planbound.check_trace(plan, runs / "sums.jsonl").status == "passed"
    assert planbound.check_trace(plan, runs / "rejected" / "overreach.jsonl").status == "failed"
