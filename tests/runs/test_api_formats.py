import pytest

from tests.runs.recordings import chat_answer, chat_call, codes, effects, outcomes, problems, run_of, runs_of

ASK = {"role": "user", "content": "hi"}
CHAT = [ASK, chat_call("a", "look", {"q": 1}), chat_answer("a", "found")]


@pytest.mark.parametrize(
    "records",
    [
        CHAT,
        [CHAT],
        [{"messages": CHAT}],
        [[{"traj": CHAT}]],
        [{"request": {"body": {"messages": CHAT}}}],
        [ASK, {"choices": [{"message": CHAT[1]}]}, CHAT[2]],
        [{"messages": [ASK], "response": {"choices": [{"message": CHAT[1]}]}}, {"messages": CHAT}],
        [{"role": "assistant", "function_call": {"name": "look", "arguments": '{"q": 1}'}}, {"role": "function"}],
    ],
)
def test_chat_in_its_wrappers(tmp_path, records):
    run = run_of(tmp_path, records)
    assert (run.format, effects(run), codes(run), run.problems) == ("openai-chat", ["tool:look"], [], [])
    assert (run.calls[0].arguments, outcomes(run)) == ({"q": 1}, ["unknown"])
    assert "fails-when" in run.notes[0]


@pytest.mark.parametrize("records", [[CHAT, CHAT], [[CHAT, CHAT]], [{"messages": CHAT}] * 2])
def test_each_conversation_is_a_run(tmp_path, records):
    assert [(run.name, len(run.calls)) for run in runs_of(tmp_path, records)] == [("1", 1), ("2", 1)]


def test_a_conversation_without_calls_is_a_run(tmp_path):
    run = run_of(tmp_path, [{"messages": [ASK], "tools": [{"type": "function", "function": {"name": "look"}}]}])
    assert (run.calls, run.problems) == ([], [])


def test_calls_without_ids_pair_in_order(tmp_path):
    run = run_of(tmp_path, [chat_call("", "a", {}), chat_call("", "b", {}), chat_answer("", "1"), chat_answer("", "2")])
    assert ([call.result_text for call in run.calls], codes(run)) == (["1", "2"], [])


@pytest.mark.parametrize(
    "odd",
    [
        chat_call("z", "look", '{"q": '),
        chat_call("z", "look", "[1]"),
        {"role": "assistant", "tool_calls": {"id": "z"}},
        {"role": "assistant", "tool_calls": ["z"]},
        {"role": "model", "parts": [{"functionCall": {"name": "look"}}]},
        {"role": "assistant", "content": [{"type": "tool-call", "toolName": "look"}]},
    ],
)
def test_what_may_be_a_call_is_reported(tmp_path, odd):
    assert problems(run_of(tmp_path, [*CHAT, odd])) == [(4, "error")]


def test_responses_items(tmp_path):
    items = [
        {"type": "function_call", "id": "item", "call_id": "a", "name": "look", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "a", "output": "x"},
        {"type": "shell_call", "call_id": "b", "action": {"commands": ["cat a"]}},
        {"type": "shell_call_output", "call_id": "b", "output": [{"outcome": {"type": "exit", "exit_code": 1}}]},
        {"type": "apply_patch_call", "call_id": "c", "operation": {"type": "delete_file", "path": "old"}},
        {"type": "apply_patch_call_output", "call_id": "c", "status": "completed"},
        {"type": "mcp_call", "id": "d", "server_label": "db", "name": "drop", "arguments": "{}", "error": "no"},
        {"type": "web_search_call", "id": "e", "status": "completed"},
    ]
    run = run_of(tmp_path, [{"input": items}])
    assert effects(run) == ["tool:look", "read:a", "delete:old", "tool:mcp__db__drop", "tool:web_search"]
    assert (run.format, outcomes(run)) == ("openai-responses", ["unknown", "failed", "ok", "failed", "ok"])


def test_requests_that_follow_a_response_are_one_run(tmp_path):
    first = {
        "request": {"input": "hi"},
        "response": {"output": [{"type": "function_call", "call_id": "a", "name": "x"}]},
    }
    second = {"request": {"previous_response_id": "r", "input": [{"type": "function_call_output", "call_id": "a"}]}}
    assert outcomes(run_of(tmp_path, [first, second])) == ["unknown"]


def test_anthropic_server_tools_hold_their_own_results(tmp_path):
    blocks = [
        {"type": "server_tool_use", "id": "a", "name": "web_search", "input": {"query": "x"}},
        {"type": "web_search_tool_result", "tool_use_id": "a", "content": {"error_code": "unavailable"}},
        {"type": "mcp_tool_use", "id": "b", "server_name": "db", "name": "drop", "input": {}},
        {"type": "mcp_tool_result", "tool_use_id": "b", "content": []},
    ]
    reply = {"role": "assistant", "content": blocks}
    run = run_of(tmp_path, [{"request": {"messages": [ASK]}, "response": reply}, {"messages": [ASK, reply, ASK]}])
    assert (run.format, effects(run)) == ("anthropic-messages", ["tool:web_search", "tool:mcp__db__drop"])
    assert (outcomes(run), codes(run)) == (["failed", "ok"], [("AGC009", 1)])


def test_an_event_logs_own_policy_is_ignored_and_a_wrong_type_is_reported(tmp_path):
    events = [{"kind": "call", "tool": "pay", "call_id": "a"}, {"kind": "result", "call_id": "a", "ok": "yes"}]
    run = run_of(tmp_path, [{"events": events, "tool_allowlist": []}])
    assert (run.format, effects(run), codes(run)) == ("events", ["tool:pay"], [("AGC002", 0)])
    assert "ignored" in run.notes[0] and "`ok` must be" in run.problems[0].message


def test_one_annotation_makes_the_items_annotated(tmp_path):
    items = [{"type": "function_call", "call_id": "a", "name": "x"}, {"type": "function_call_output", "outcome": True}]
    assert run_of(tmp_path, items).format == "responses-annotated"


def test_a_call_beside_the_messages_is_not_passed_over(tmp_path):
    late = chat_call("b", "wipe", {})
    for key in ("message", "completion"):
        assert effects(run_of(tmp_path, [{"messages": CHAT, key: late}])) == ["tool:look", "tool:wipe"]
    assert effects(run_of(tmp_path, [{"messages": CHAT, "message": CHAT[1]}])) == ["tool:look"]
    assert problems(run_of(tmp_path, [{"messages": CHAT, "history": [late]}])) == [(1, "error")]
    assert problems(run_of(tmp_path, [{"messages": CHAT, "history": CHAT[:2]}])) == []
