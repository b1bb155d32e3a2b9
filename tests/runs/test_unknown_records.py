"""A record of an unknown type counts against a run only if it holds a call that is not read elsewhere."""

import pytest

from tests.runs.recordings import answer, problems, run_of, use

COMMAND = {"command": "ls"}
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}, "args": {}, "tool_calls": {"type": "array"}}}


def around(record):
    return [record, use("t1", "Bash", COMMAND), record, answer("t1"), record]


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": [{"name": "Flow", "description": "Runs a flow", "input_schema": SCHEMA}]},
        {"tools": [{"type": "function", "function": {"name": "flow", "parameters": SCHEMA}}]},
        {"toolUseId": "t1", "name": "Bash", "input": COMMAND},
        {"id": "record-7", "call": {"id": "t1", "name": "Bash", "input": COMMAND}},
        {"tool_calls": [{"id": "t1", "function": {"name": "Bash", "arguments": "{}"}}]},
        {"tool_calls": []},
    ],
)
def test_a_schema_or_a_copy_is_passed_over(tmp_path, fields):
    run = run_of(tmp_path, around({"type": "next-release", **fields}))
    assert (len(run.calls), run.problems) == (1, [])


@pytest.mark.parametrize(
    "fields",
    [
        {"toolUseId": "t2", "name": "Bash", "input": COMMAND},
        {"name": "Bash", "input": COMMAND},
        {"calls": [{"id": "t1", "name": "Bash", "input": COMMAND}, {"id": "t2", "name": "Bash", "input": COMMAND}]},
        {"toolUseId": "t1", "name": "Bash", "input": COMMAND, "then": {"id": "t2", "name": "Bash", "input": COMMAND}},
    ],
)
def test_a_call_that_is_read_nowhere_is_reported(tmp_path, fields):
    run = run_of(tmp_path, around({"type": "next-release", **fields}))
    assert problems(run) == [(1, "error"), (3, "error"), (5, "error")]


def test_another_tool_under_a_known_id_is_no_copy(tmp_path):
    record = {"type": "next-release", "toolUseId": "t1", "name": "Write", "input": {}}
    assert problems(run_of(tmp_path, [record, use("t1", "Bash", COMMAND), answer("t1")])) == [(1, "error")]
