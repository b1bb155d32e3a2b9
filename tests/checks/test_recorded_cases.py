"""Recordings from the outside corpus, each with the statuses that are right for it."""

import json

import pytest

from planbound.analysis.loading import load_plan
from planbound.base.errors import InputError
from planbound.checks.check import check_trace
from tests.runs.recordings import answer, use
from tests.support import shared_cases, write_files


def trace_of(case):
    if "trace" in case:
        return case["trace"]
    call = case["call"]
    records = use("t1", call["tool"], call["input"], cwd=call["cwd"]), answer("t1", cwd=call["cwd"])
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("case", shared_cases("recordings.jsonl"))
def test_a_recording_gets_a_right_status(case, tmp_path):
    write_files(tmp_path, {"agent.plan": case["plan"], "t.jsonl": trace_of(case), **case.get("files", {})})
    for folder in case.get("folders", ()):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    plan = load_plan(tmp_path / "agent.plan")
    try:
        reports = check_trace(plan, tmp_path / "t.jsonl").traces
    except InputError:
        assert "refused" in case["expect"]
        return
    assert max((report.status for report in reports), key=["passed", "unproven", "failed"].index) in case["expect"]
    if "calls" in case:
        assert sum(report.calls for report in reports) == case["calls"]
