import json

import pytest

from planbound.algebra.budget import Budget, Grant
from planbound.algebra.expressions import parse_effect
from planbound.algebra.log import record_to_line
from planbound.algebra.runtime import Runtime
from planbound.base.errors import InputError
from planbound.checks.check import check_trace
from planbound.checks.store import TraceStore
from planbound.checks.timeline import timeline
from planbound.guard.guard import Guard, Refused
from planbound.guard.hook import answer_event
from tests.checks.checking import plan_of, used

PLAN = "allow exec:make calls 2\nask exec:deploy\ndeny exec:wipe\ndelegate scout {\nallow exec:make calls 1\n}"


@pytest.fixture
def log(tmp_path):
    guard = Guard(plan_of(tmp_path, PLAN), approve=lambda question: True)
    for command, agent in (("make", None), ("make", "scout"), ("deploy", None)):
        guard.call(lambda *_: "", "Bash", {"command": command}, agent=agent)
    with pytest.raises(Refused):
        guard.call(lambda *_: "", "Bash", {"command": "wipe"})
    guard.write_log(tmp_path / "log.jsonl")
    return tmp_path / "log.jsonl"


def check(log, text=PLAN, name="agent.plan"):
    (report,) = check_trace(plan_of(log.parent, text, name), log).traces
    return report


def found(report):
    return [(finding.rule, finding.effect) for finding in report.findings]


def test_a_guard_log_passes_and_its_denials_are_blocked_attempts(log):
    report = check(log)
    assert (report.format, report.status, report.calls, report.notes) == ("receipts", "passed", 4, [])
    assert found(report) == [("blocked-attempt", "exec:wipe")]
    assert used(report) == {"exec:make calls 2": (1, 0), "exec:make calls 1": (1, 0), "ask exec:deploy": (1, 0)}
    calls = timeline(plan_of(log.parent, PLAN), TraceStore(), str(log), 0)["calls"]
    assert [(call["agent"], call["status"]) for call in calls[1:]] == [
        ("scout", "allowed"),
        ("", "allowed"),
        ("", "blocked-attempt"),
    ]


def test_an_edit_of_the_plan_raises_only_what_the_new_plan_forbids(log):
    wider = check(log, PLAN + "\nallow read-tree:.")
    assert (wider.status, "earlier version" in wider.notes[0]) == ("passed", True)
    narrower = check(log, PLAN.replace("ask exec:deploy", ""))
    assert found(narrower) == [("not-permitted", "exec:deploy"), ("blocked-attempt", "exec:wipe")]
    assert check(log, PLAN + "\nonly-tools Read").status == "failed"


def test_the_log_of_another_plan_fails_with_one_finding(log):
    report = check(log, PLAN, "other.plan")
    assert (report.status, [finding.reason for finding in report.findings]) == ("failed", ["PermitMismatch"])


@pytest.mark.parametrize("plan", [PLAN, PLAN + "\nallow read:a\ngate errors 99"])
@pytest.mark.parametrize("damage", [("exec:make", "exec:other"), ('"Deny"', '"Allow"'), ('"sequence":1', '"sequence"')])
def test_an_altered_log_fails_under_any_version_and_any_gate(log, plan, damage):
    header, records = log.read_text().split("\n", 1)
    log.write_text(f"{header}\n{records.replace(*damage, 1)}")
    report = check(log, plan)
    assert (report.status, ("audit", None) in found(report)) == ("failed", True)


def test_a_log_saved_on_windows_reads_the_same(log):
    before = check(log).findings
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n"))
    assert check(log).findings == before


def test_a_log_of_a_later_version_asks_for_an_upgrade(log):
    log.write_text(log.read_text().replace('"schema_version":1', '"schema_version":2'))
    with pytest.raises(InputError, match="upgrade"):
        check(log)


def test_a_bare_runtime_log_with_a_delegation(tmp_path):
    make, text = parse_effect("exec:make"), "allow exec:make calls 2"
    runtime = Runtime(plan_of(tmp_path, text).permit)
    runtime.delegate("child", [Grant(make, Budget(1))], 0)
    for name in "ab":
        runtime.check(name, make, 0)
    (tmp_path / "log.jsonl").write_text("".join(map(record_to_line, runtime.log)))
    report = check(tmp_path / "log.jsonl", text)
    assert (report.status, [(each.rule, each.line) for each in report.findings]) == ("passed", [("blocked-attempt", 3)])


@pytest.mark.parametrize(
    ("command", "expected"),
    [("deploy", []), ("make && other", [("unproven", "exec:other")]), ('make; eval "$X"', [("unproven", None)])],
)
def test_what_the_hook_put_to_a_person_is_proved_only_by_an_ask_line(tmp_path, command, expected):
    plan = plan_of(tmp_path, PLAN)
    event = {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(tmp_path)}
    assert answer_event(json.dumps(event).encode(), plan.path, log_folder=str(tmp_path / "logs")).decision == "ask"
    (path,) = (tmp_path / "logs").glob("*.jsonl")
    assert found(check_trace(plan, path).traces[0]) == expected
