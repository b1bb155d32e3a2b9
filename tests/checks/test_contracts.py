import json

import pytest

from planbound.base.errors import InputError
from planbound.checks.contracts import contract_findings, evaluate
from planbound.checks.plain_runs import read_trace
from planbound.runs.event_rules import RULES
from planbound.runs.trace import Event, Trace
from tests.runs.recordings import answer, chat_answer, chat_call, codes, run_of, use
from tests.support import shared_cases


@pytest.mark.parametrize("case", shared_cases("contracts.jsonl"))
def test_case(case, tmp_path):
    path = tmp_path / "case.json"
    path.write_text(json.dumps({"events": case["input"]} if case["format"] == "events" else case["input"]))
    traces = [read_trace(path, input_format=case["format"])]
    if case["format"] == "events":
        traces.append(Trace(Event(**event) for event in case["input"]))
    for trace in traces:
        report = evaluate(
            trace, attempts=case["max_retries"], only_tools=case["tools"], source=case.get("policy_source")
        )
        assert [[finding.code, finding.event_index] for finding in report.violations] == case["expect"]
        assert [finding.item_index for finding in report.unreadable] == case.get("issues", [])
        assert report.passed == (not case["expect"] and not case.get("issues"))


def test_every_rule_can_fire():
    trace = (
        Trace([Event("ping", "", "z")])
        .result("pay", "nobody", ok=True)
        .write_complete("pay", "nobody")
        .call("pay", "a", "bill")
        .call("pay", "a", "bill")
        .write_complete("pay", "a", "bill")
        .write_complete("mail", "a", "bill")
        .result("pay", "a", "bill", ok=False)
        .result("pay", "a", "bill", ok=True)
        .result("mail", "a", "bill", ok=True)
        .call("mail", "b")
        .result("mail", "b")
        .call("pay", "c")
    )
    report = evaluate(trace, attempts=-1, only_tools=["pay"], source="")
    assert {finding.code for finding in report.violations} == set(RULES) == {f"AGC{n:03}" for n in range(1, 19)}
    assert not report


def test_the_report_carries_the_policy_and_its_source():
    report = evaluate(Trace().call("pay", "a"), attempts=2, only_tools=["pay", "pay"], source="shop").to_json()
    assert report["policy"] == {"max_retries": 2, "tool_allowlist": ["pay"], "restricted": True, "valid": True}
    assert (report["policy_source"], report["passed"]) == ("shop", False)
    assert report["violations"][0]["message"] == "call `a` of `pay` has no result"


def test_one_name_is_not_a_list_of_tools():
    with pytest.raises(InputError, match="list of names"):
        evaluate(Trace(), only_tools="pay")


def exchange(call_id, tool, arguments, text):
    return [chat_call(call_id, tool, arguments), chat_answer(call_id, text)]


def test_identical_failing_calls_are_one_operation_however_they_are_spelled(tmp_path):
    records = exchange("a", "book", '{"x":1,"y":2}', "Error") + exchange("a", "book", '{"y": 2, "x": 1}', "Error")
    run = run_of(tmp_path, records + exchange("a", "book", {"x": 3}, "Error"))
    assert codes(run, attempts=1, fails_when=["Err*"]) == [("AGC009", 1), ("AGC003", 2), ("AGC009", 3), ("AGC009", 5)]
    assert codes(run, attempts=1, fails_when=["Erro?"]) == []


@pytest.mark.parametrize(("tool", "error", "loops"), [("Write", False, 0), ("Write", True, 1), ("Read", False, 1)])
def test_only_a_successful_write_ends_a_series(tmp_path, tool, error, loops):
    failing = lambda call_id: [use(call_id, "mcp__ci__test", {}), answer(call_id, error=True)]  # noqa: E731
    between = [use("w", tool, {"file_path": "a.py", "content": ""}), answer("w", error=error)]
    run = run_of(tmp_path, [*failing("a"), *between, *failing("b")])
    assert sum(code == "AGC003" for code, _ in codes(run, attempts=1)) == loops


def test_a_once_tool_may_fail_but_not_succeed_twice(tmp_path):
    texts = ("Error: busy", "booked", "booked")
    run = run_of(tmp_path, [record for text in texts for record in exchange("a", "book", {"seat": 4}, text)])
    findings = contract_findings(run, attempts=None, only_tools=None, once=["book"], fails_when=["Error*"])
    assert [(finding.code, finding.line, finding.call_id) for finding in findings] == [
        ("AGC009", 2, "a"),
        ("AGC004", 6, "a"),
    ]


def test_once_holds_for_annotated_events_and_is_reported_once():
    trace = Trace()
    for call_id in "ab":
        trace.call("pay", call_id, "bill").result("pay", call_id, "bill", True)
    assert codes(trace.runs[0], once=["pay"]) == [("AGC004", 3)]
    trace.write_complete("pay", "a", "bill").write_complete("pay", "b", "bill")
    assert codes(trace.runs[0], once=["pay"]) == [("AGC004", 5)]


def test_pairing_faults_in_a_recording(tmp_path):
    call = chat_call("a", "look", {})
    run = run_of(tmp_path, [chat_answer("z", ""), call, chat_answer("a", ""), chat_answer("a", ""), call, call])
    assert codes(run) == [("AGC001", 0), ("AGC007", 3), ("AGC006", 5), ("AGC002", 4), ("AGC002", 5)]
    assert codes(run, only_tools=[]).count(("AGC012", 1)) == 1
