"""One conversation is one run, and one that shows a gap is unproven."""

import json
import random

import pytest

from tests.runs.recordings import chat_answer, chat_call, codes, effects, outcomes, run_of, runs_of

ASK = {"role": "user", "content": "hi"}
SYSTEM = {"role": "system", "content": "Be brief"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "look", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "a", "output": "x"}
SUMMARY = {"type": "compaction", "id": "cmp_1", "encrypted_content": "AAAA"}


def says(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def request(messages, reply):
    return {"request": {"messages": messages}, "response": {"choices": [{"message": reply}]}}


def rules(run):
    return [problem.rule for problem in run.problems]


def log_of(name, chance, window):
    """The requests of one conversation, whose client keeps the opening and the last `window` turns."""
    turns, calls = [], 0
    for number in range(12):
        history = [SYSTEM, {"role": "user", "content": name}, *(each for turn in turns[-window:] for each in turn)]
        if chance.random() < 0.6 and number < 11:
            calls += 1
            reply, then = chat_call(f"{name}{number}", name, {"n": 1}), chat_answer(f"{name}{number}", "ok")
        else:
            reply, then = says(f"{name} step {number}"), {"role": "user", "content": "go on"}
        yield request(history, reply), calls
        turns.append((reply, then))


@pytest.mark.parametrize("seed", range(30))
def test_mixed_conversations_that_drop_old_messages_keep_each_call_once(tmp_path, seed):
    chance = random.Random(seed)
    logs = {name: list(log_of(name, chance, chance.choice([1, 2, 3, 99]))) for name in ("pay", "look")}
    expected = sorted([f"tool:{name}"] * log[-1][1] for name, log in logs.items())
    order = chance.sample([*logs] * 12, 24)
    runs = runs_of(tmp_path, [logs[name].pop(0)[0] for name in order])
    assert sorted(map(effects, runs)) == expected
    assert [(codes(run), run.problems) for run in runs] == [([], [])] * 2


def test_a_history_that_is_edited_or_sent_twice_is_the_same_run(tmp_path):
    first, second = chat_call("a", "pay", {"n": 1}), chat_call("b", "pay", {"n": 2})
    history = [SYSTEM, ASK, first, chat_answer("a", "long")]
    edited = [{**SYSTEM, "content": "It is noon"}, ASK, first, chat_answer("a", "[cleared]"), second]
    log = [request(history, says("")), request(history, second), request([*edited, chat_answer("b", "")], says("ok"))]
    run = run_of(tmp_path, log)
    assert (len(run.calls), codes(run), run.problems) == (2, [], [])


def test_the_samples_of_a_data_set_stay_apart_though_they_share_ids(tmp_path):
    turn = [chat_call("call_0", "pay", {}), chat_answer("call_0", "")]
    samples = [{"task_id": text, "messages": [{"role": "user", "content": text}, *turn]} for text in "xy"]
    assert [(run.name, len(run.calls)) for run in runs_of(tmp_path, samples)] == [("x", 1), ("y", 1)]


def test_responses_find_the_one_that_they_carry_on(tmp_path):
    def turn(name, previous, tool):
        output = [{"type": "mcp_call", "id": name, "server_label": "s", "name": tool}]
        return {
            "request": {"input": name, "previous_response_id": previous},
            "response": {"id": name, "output": output},
        }

    runs = runs_of(tmp_path, [turn("a", None, "x"), turn("b", None, "y"), turn("c", "a", "x"), turn("d", "b", "y")])
    assert [(effects(run), run.problems) for run in runs] == [([f"tool:mcp__s__{each}"] * 2, []) for each in "xy"]
    assert rules(run_of(tmp_path, [turn("a", None, "x"), turn("c", "lost", "x")])) == ["unproven"]


@pytest.mark.parametrize(
    "record",
    [
        [ASK, says('<tool_call>{"name": "wipe", "arguments": {}}</tool_call>')],
        [ASK, says([{"type": "text", "text": "So:\n<tool_call>\n<function=wipe>"}])],
        [ASK, says("[TOOL_CALLS]wipe[ARGS]{}")],
        [ASK, says('{"name": "wipe", "parameters": {}}')],
        [ASK, says("Thought: hm\nAction: wipe\nAction Input: all")],
        [ASK, says("Next", action="rm a")],
        [ASK, says([], stop_reason="tool_use")],
        [CALL, OUTPUT, says([{"type": "output_text", "text": '<invoke name="wipe">'}], type="message")],
        [{"kind": "response", "parts": [{"part_kind": "text", "content": "<function=wipe>"}]}],
        [{"type": "ai", "content": "<|python_tag|>wipe()"}],
        [ASK, says("x", annotations=[{"type": "url_citation"}])],
        {"choices": [{"finish_reason": "tool_calls", "message": says("")}]},
        [CALL, OUTPUT, {"type": "item_reference", "id": "fc_2"}],
        [ASK, SUMMARY, CALL, OUTPUT],
        [says([{"type": "compaction", "content": "So far"}]), ASK],
        {"object": "list", "data": [CALL, OUTPUT], "has_more": True},
    ],
)
def test_a_sign_of_missing_calls_is_unproven(tmp_path, record):
    assert rules(run_of(tmp_path, [record])) == ["unproven"]


@pytest.mark.parametrize(
    "record",
    [
        [ASK, says("Some models write a `<tool_call>` tag.")],
        [{"role": "system", "content": 'Write <tool_call>{"name": ...}</tool_call>'}, says("No need")],
        [{**chat_call("a", "look", {}), "content": '<tool_call>{"name": "look"}'}, chat_answer("a", "<function=x>")],
        [CALL, OUTPUT, {"type": "item_reference", "id": "fc_1"}, {"type": "item_reference", "id": "rs_1"}],
        [ASK, CALL, OUTPUT, SUMMARY, ASK],
        {"request": {"input": "hi"}, "response": {"output": [SUMMARY, CALL, OUTPUT]}},
        {"object": "list", "data": [OUTPUT, CALL], "has_more": False},
        {"input": [CALL, OUTPUT], "expected": [{"name": "other", "arguments": {}}]},
    ],
)
def test_a_complete_recording_has_no_finding(tmp_path, record):
    run = run_of(tmp_path, [record])
    assert (run.problems, codes(run)) == ([], [])


def test_a_call_beside_the_messages_is_reported_though_others_were_read(tmp_path):
    record = {"input": [CALL, OUTPUT], "raw": [chat_call("b", "wipe", {})]}
    assert rules(run_of(tmp_path, [record])) == ["unreadable-record"]


def chunk(**call):
    return {"id": "c", "choices": [{"index": 0, "delta": {"tool_calls": [{"index": 0, **call}]}}]}


def piece(text):
    return {"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": text}}


HALVES = '{"command": "ca', 't a"}'
ITEM = {**CALL, "name": "bash", "arguments": "".join(HALVES)}
STREAMS = {
    "openai-chat": [
        chunk(id="a", function={"name": "bash"}),
        *(chunk(function={"arguments": each}) for each in HALVES),
    ],
    "anthropic-messages": [
        {"type": "message_start", "message": says([])},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "tool_use", "id": "a", "name": "bash"}},
        piece(HALVES[0]),
        {"type": "ping"},
        piece(HALVES[1]),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    ],
    "openai-responses": [
        {"type": "response.created", "response": {"id": "r", "output": []}},
        {"type": "response.output_item.added", "item": {**ITEM, "arguments": ""}},
        {"type": "response.function_call_arguments.done", "item_id": "fc_1", "name": "bash", "arguments": "{}"},
        {"type": "response.output_item.done", "item": ITEM},
        {"type": "response.completed", "response": {"id": "r", "output": [ITEM]}},
    ],
}


@pytest.mark.parametrize("name", STREAMS)
@pytest.mark.parametrize(
    "wrap", [list, lambda events: [events], lambda events: [{"messages": [ASK], "response": events}]]
)
def test_a_streamed_reply_is_put_together(tmp_path, name, wrap):
    run = run_of(tmp_path, wrap(STREAMS[name]))
    assert (run.format, effects(run), run.problems) == (name, ["read:a"], [])


@pytest.mark.parametrize(
    ("tool", "arguments", "expected", "is_proven"),
    [
        ("bash", {"command": "cat a"}, ["read:a"], True),
        ("bash", {"command": "(cd src && cat a)"}, ["read:src/a"], True),
        ("bash", {"command": "cd secrets"}, [], False),
        ("bash", {"command": r"c\d secrets"}, [], False),
        ("bash", {"command": "(cd src); x=c; ${x}d secrets && false"}, [], False),
        ("bash", {"command": "for d in a b; do (cd $d && cat f); done"}, ["read:a/f", "read:b/f"], True),
        ("bash", {"restart": True}, [], True),
        ("str_replace_editor", {"command": "view", "path": "a"}, ["read:a"], True),
        ("str_replace_based_edit_tool", {"command": "insert", "path": "a", "insert_text": "x"}, ["write:a"], True),
        ("str_replace_based_edit_tool", {"command": "shred", "path": "a"}, [], False),
        ("web_fetch", {"url": "https://a.example/x"}, ["net:a.example,GET,public"], True),
        ("web_fetch", {"page": 3}, ["tool:web_fetch"], True),
        ("web_search", {"action": {"type": "search", "query": "x"}}, ["tool:web_search"], True),
        (
            "web_search",
            {"type": "open_page", "url": "a.example"},
            ["tool:web_search", "net:a.example,GET,public"],
            True,
        ),
        ("web_search", {"action": {"type": "open_page"}}, ["tool:web_search"], False),
    ],
)
def test_the_apis_own_tools(tmp_path, tool, arguments, expected, is_proven):
    run = run_of(tmp_path, [chat_call("a", tool, json.dumps(arguments))])
    assert (effects(run), not run.calls[0].action.doubts) == (expected, is_proven)


def test_items_name_their_agent_and_the_servers_tools_pair_up(tmp_path):
    items = [
        {**CALL, "agent": {"agent_name": "/root/lead/reader"}},
        OUTPUT,
        {"type": "clock_call", "id": "i", "call_id": "k", "agent": {"agent_name": "/root"}},
        {"type": "clock_call_output", "call_id": "k", "output": "noon"},
        {"type": "tool_search_call", "id": "s", "call_id": None, "arguments": {}},
        {"type": "tool_search_output", "id": "o", "call_id": None},
    ]
    run = run_of(tmp_path, items)
    assert [call.agent for call in run.calls] == [("lead", "reader"), (), ()]
    assert (outcomes(run), codes(run)) == (["unknown", "unknown", "ok"], [])


def test_other_keys_hide_no_call_of_langchain(tmp_path):
    reply = {"type": "ai", "content": "", "tool_calls": [{"id": "a", "name": "look", "args": {}}]}
    run = run_of(tmp_path, [{"type": "ai", "data": reply, "saved": 1}])
    assert (effects(run), run.problems) == (["tool:look"], [])
    assert rules(run_of(tmp_path, [{**reply, "more": chat_call("b", "wipe", {})}])) == ["unreadable-record"]
