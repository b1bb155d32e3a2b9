"""Spans pass only when they show every call."""

import json

import pytest

from planbound.base.errors import InputError
from tests.runs.recordings import codes, effects, outcomes, problems, run_of, runs_of


def span(span_id, parent, second, attributes, trace="t", **fields):
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    start = str((1_800_000_000 + second) * 10**9)
    ids = {"traceId": trace, "spanId": span_id, "parentSpanId": parent}
    return {**ids, "name": "span", "startTimeUnixNano": start, "attributes": pairs, **fields}


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def tool(name):
    return {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}


AGENT = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "main"}
LOOK = span("look", "top", 5, tool("look") | {"gen_ai.tool.call.id": "a"})
FLAT = "llm.output_messages.0.message."


def model(attributes, second=2, **fields):
    return span(f"model{second}", "top", second, {"gen_ai.operation.name": "chat", **attributes}, **fields)


def asks(*calls, key="gen_ai.output.messages"):
    parts = [{"type": "tool_call", "id": call_id, "name": name} for call_id, name in calls]
    return {key: json.dumps([{"role": "assistant", "parts": parts}])}


def logged(name):
    attributes = [{"key": "tool_name", "value": {"stringValue": name}}]
    return {
        "resourceLogs": [{"scopeLogs": [{"logRecords": [{"eventName": "x.tool_result", "attributes": attributes}]}]}]
    }


def rules(tmp_path, *spans, more=()):
    return [each.rule for each in run_of(tmp_path, [otlp(span("top", "", 1, AGENT), *spans), *more]).problems]


@pytest.mark.parametrize(
    "spans",
    [
        [],
        [model({})],
        [LOOK, model(asks(("a", "look"), ("b", "look")))],
        [LOOK, model(asks(("", "look"), ("", "look")))],
        [LOOK, model(asks(("z", "wipe"), key="gen_ai.input.messages"))],
        [LOOK, model({FLAT + "tool_calls.0.tool_call.function.name": "wipe"})],
        [LOOK, model({"gen_ai.response.finish_reasons": "tool_calls"}, second=9)],
        [model({"gen_ai.output.messages": '[{"parts": [{"type": "tool_call", "na'})],
        [model({FLAT + "content": '<tool_call>{"name": "wipe"}'})],
        [model({}, events=[{"name": "gen_ai.details", "attributes": asks(("b", "wipe"))}])],
        [LOOK, span("remote", "top", 6, AGENT | {"gen_ai.agent.name": "remote"})],
        [LOOK, span("helper", "top", 6, AGENT | {"gen_ai.agent.name": "helper"}), span("http", "helper", 7, {})],
        [LOOK, span("cut", "top", 6, {}, droppedAttributesCount=2)],
    ],
)
def test_a_sign_of_missing_calls_is_unproven(tmp_path, spans):
    assert rules(tmp_path, *spans) == ["unproven"]


@pytest.mark.parametrize(
    "spans",
    [
        [LOOK],
        [model({"gen_ai.response.finish_reasons": "stop"})],
        [LOOK, model(asks(("a", "look")) | {"gen_ai.response.finish_reasons": "tool_calls"})],
        [LOOK, model(asks(("model's own id", "look"))), model(asks(("", "look")), second=3)],
        [LOOK, model(asks(("a", "look"), key="gen_ai.input.messages"), second=9, droppedAttributesCount=2)],
    ],
)
def test_complete_spans_have_no_finding(tmp_path, spans):
    assert rules(tmp_path, *spans) == []


def test_a_log_record_of_a_call_needs_its_span(tmp_path):
    assert rules(tmp_path, LOOK, more=[logged("look")]) == []
    assert rules(tmp_path, LOOK, more=[logged("wipe")]) == ["unproven"]


def test_a_framework_a_client_and_a_server_record_one_call(tmp_path):
    mcp = {"mcp.method.name": "tools/call", "gen_ai.tool.name": "look"}
    server = span("server", "client", 7, mcp | {"gen_ai.tool.call.arguments": '{"q": 1}'})
    spans = [server, span("client", "look", 6, mcp), LOOK]
    assert [call.arguments for call in run_of(tmp_path, [otlp(*spans)]).calls] == [{"q": 1}]
    assert len(run_of(tmp_path, [otlp(*spans, span("again", "look", 8, mcp))]).calls) == 2


def test_spans_that_are_each_others_parents_are_not_lost(tmp_path):
    mcp = {"mcp.method.name": "tools/call", "gen_ai.tool.name": "look"}
    assert len(run_of(tmp_path, [otlp(span("1", "2", 1, mcp), span("2", "1", 2, mcp))]).calls) == 2


def test_only_a_sole_outermost_agent_is_the_main_one(tmp_path):
    def agents(*spans):
        return [call.agent for call in run_of(tmp_path, [otlp(LOOK, *spans)]).calls]

    assert agents(span("top", "", 1, AGENT)) == [()]
    assert agents(span("top", "not exported", 1, AGENT)) == [("main",)]
    assert agents(span("top", "w", 1, AGENT), span("w", "", 0, {"gen_ai.operation.name": "invoke_workflow"})) == [
        ("main",)
    ]
    assert agents(span("top", "", 1, AGENT), span("other", "", 0, AGENT | {"gen_ai.agent.name": "x"})) == [("main",)]


def test_traces_join_by_their_ids_in_any_case_and_by_their_history(tmp_path):
    spans = [span("1", "", 1, tool("a"), "ab" * 16), span("2", "", 2, tool("a"), "0x" + "AB" * 16)]
    assert len(run_of(tmp_path, [otlp(*spans)]).calls) == 2
    spans = [span("1", "", 1, tool("a"), "aGk+"), span("2", "", 2, tool("a"), "AgK+")]
    assert len(runs_of(tmp_path, [otlp(*spans)])) == 2
    later = model(asks(("a", "look"), key="gen_ai.input.messages"), trace="next")
    run = run_of(tmp_path, [otlp(LOOK, later, span("3", "", 9, tool("pay"), "next"))])
    assert (effects(run), run.problems) == (["tool:look", "tool:pay"], [])


def test_nested_spans_are_read_and_placeholders_are_no_arguments(tmp_path):
    hidden = tool("pay") | {"input.value": "__REDACTED__"}
    children = [{"span_id": each, "name": "pay", "attributes": hidden, "status": {"code": 1}} for each in "12"]
    run = run_of(tmp_path, [{"span_id": "0", "name": "top", "attributes": AGENT, "children": children}])
    assert (effects(run), codes(run, once=["pay"]), run.problems) == (["tool:pay"] * 2, [], [])


def test_spans_are_ordered_by_time_and_placed_under_their_agents(tmp_path):
    def agent(name):
        return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}

    late = span("late", "helper", 9, tool("b"), status={"code": 2})
    early = span("early", "top", 4, {"openinference.span.kind": "TOOL", "tool.name": "a", "input.value": "{'q': None}"})
    agents = otlp(span("helper", "top", 5, agent("reviewer")), span("top", "", 1, agent("main")))
    run = run_of(tmp_path, [otlp(late, early), otlp(late), agents])
    assert [(call.tool, call.time, call.agent) for call in run.calls] == [("a", 3, ()), ("b", 8, ("reviewer",))]
    assert (outcomes(run), run.calls[0].arguments) == (["unknown", "failed"], {"q": None})


def test_traces_are_runs_unless_they_share_a_conversation(tmp_path):
    talk = tool("pay") | {"gen_ai.conversation.id": "c"}
    runs = runs_of(
        tmp_path, [otlp(span("1", "", 0, talk, "x"), span("2", "", 1, talk, "y"), span("3", "", 2, tool("a")))]
    )
    assert [(run.name, len(run.calls)) for run in runs] == [("c", 2), ("t", 1)]
    assert codes(runs[0], once=["pay"]) == []  # No arguments were recorded.


@pytest.mark.parametrize(
    "record",
    [
        {
            "data": [
                {"spans": [{"spanID": "1", "operationName": "x", "tags": [{"key": "gen_ai.tool.name", "value": "a"}]}]}
            ]
        },
        [{"name": "x", "context": {"span_id": "1"}, "attributes": tool("a")}],
        {
            "name": "x",
            "span_id": "1",
            "attributes": {"openinference": {"span": {"kind": "TOOL"}}, "tool": {"name": "a"}},
        },
    ],
)
def test_other_span_containers(tmp_path, record):
    assert effects(run_of(tmp_path, [record])) == ["tool:a"]


def test_spans_that_cannot_show_calls_do_not_pass(tmp_path):
    with pytest.raises(InputError, match="no span that follows"):
        run_of(tmp_path, [otlp(span("1", "", 0, {"http.method": "GET"}))])
    asking = span("1", "", 0, {"gen_ai.output.messages": '[{"parts": [{"type": "tool_call"}]}]'})
    assert problems(run_of(tmp_path, [otlp(asking)])) == [(1, "warning")]
