"""Copilot CLI's recordings, in forms that the real client of tests/agents does not write."""

import json

from tests.runs.recordings import PROJECT, at, effects, problems, run_of


def event(kind, **data):
    return {"type": kind, "data": data, "id": "i", "parentId": None, "timestamp": at(0)}


def call(call_id, tool, arguments, **data):
    return [
        event("tool.execution_start", toolCallId=call_id, toolName=tool, arguments=arguments, **data),
        event("tool.execution_complete", toolCallId=call_id, success=True, **data),
    ]


START = event("session.start", context={"cwd": PROJECT})
TASK, TASK_DONE = call("t", "task", {"agent_type": "reviewer"})


def test_events_may_be_in_one_list(tmp_path):
    run = run_of(tmp_path, [json.dumps([START, *call("a", "view", {"path": "a"})], indent=2)])
    assert (run.format, effects(run), problems(run)) == ("copilot", ["read:a"], [])


def test_a_sub_agent_with_no_id_is_known_by_the_call_that_started_it(tmp_path):
    began = event("subagent.started", toolCallId="t", agentName="reviewer")
    inner, later = call("a", "view", {"path": "a"}, parentToolCallId="t"), call("b", "view", {"path": "b"})
    run = run_of(tmp_path, [START, TASK, began, *inner, TASK_DONE, *later])
    assert ([each.agent for each in run.calls], problems(run)) == ([(), ("reviewer",), ()], [])


def test_a_sub_agent_that_is_not_recorded_leaves_the_run_unproven(tmp_path):
    assert problems(run_of(tmp_path, [START, TASK, TASK_DONE])) == [(2, "warning")]
