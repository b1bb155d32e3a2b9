"""Small logs of model APIs, spans and events, for `readers.py` to mutate. Each seed is a list of records."""

import json

TIME = "2026-01-05T10:00:00.000Z"
PATCH = "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"


def use(call_id, name, /, **arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def result(call_id, text, error=False):
    return {
        "type": "tool_result",
        "tool_use_id": call_id,
        "content": [{"type": "text", "text": text}],
        "is_error": error,
    }


def function(call_id, name, **arguments):
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}


def output(call_id, text, **fields):
    return {"type": "function_call_output", "call_id": call_id, "output": text, **fields}


def span(span_id, parent, attributes):
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    pairs.append({"key": "k", "value": {"kvlistValue": {"values": [{"key": "a", "value": {"arrayValue": {}}}]}}})
    ids = {"traceId": "t", "spanId": span_id, "parentSpanId": parent}
    return {**ids, "name": "x", "startTimeUnixNano": "18" + "0" * 17, "status": {"code": 2}, "attributes": pairs}


def event(kind, ok=None):
    return {"kind": kind, "tool": "pay", "call_id": "a", "operation_id": "bill", "ok": ok, "arguments": {"n": 1}}


ASK = {"role": "user", "content": "hi"}
CHAT = [
    ASK,
    {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "pay", "arguments": '{"n": 1}'}}]},
    {"role": "tool", "tool_call_id": "a", "content": "Error"},
    {"role": "assistant", "function_call": {"name": "pay", "arguments": "{}"}},
    {"role": "assistant", "tool_calls": [{"id": "b", "custom": {"name": "apply_patch", "input": PATCH}}]},
]
ITEMS = [
    {**function("a", "pay", n=1), "namespace": "mcp__bank"},
    output("a", "paid"),
    {"type": "custom_tool_call", "call_id": "b", "name": "apply_patch", "input": PATCH},
    {"type": "shell_call", "call_id": "c", "action": {"commands": ["ls"]}},
    {"type": "shell_call_output", "call_id": "c", "output": [{"stdout": "a", "outcome": {"exit_code": 0}}]},
    {"type": "apply_patch_call", "call_id": "d", "operation": {"type": "create_file", "path": "a", "diff": "+x"}},
    {"type": "mcp_call", "id": "e", "server_label": "db", "name": "drop", "arguments": "{}", "output": "x"},
    {"type": "web_search_call", "status": "completed", "action": {"query": "x"}},
]
BLOCKS = [
    {
        "role": "assistant",
        "content": [use("a", "pay", n=1), {**use("b", "x"), "type": "mcp_tool_use", "server_name": "s"}],
    },
    {
        "role": "user",
        "content": [result("a", "no", True), {"type": "mcp_tool_result", "tool_use_id": "b", "content": {}}],
    },
]
SPANS = [
    span("1", "", {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "a", "gen_ai.conversation.id": "c"}),
    span("2", "1", {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "pay", "gen_ai.tool.call.id": "k"}),
    span("3", "2", {"openinference.span.kind": "TOOL", "tool.name": "Read", "input.value": "{'file_path': 'a'}"}),
    span("4", "1", {"gen_ai.output.messages": '[{"type": "tool_call"}]'}),
]
EVENTS = [event("call"), event("result", True), event("write-complete")]
ANNOTATED = [
    {"type": "message"},
    {**function("a", "pay", n=1), "response_id": "r", "operation_id": "bill"},
    output("a", "paid", status="completed", outcome=True),
]
PARTS = [
    {"kind": "response", "timestamp": TIME, "conversation_id": "c", "parts": [{"part_kind": "text", "content": "x"}]},
    {"kind": "response", "parts": [{"part_kind": "tool-call", "tool_name": "a", "args": {}, "tool_call_id": "1"}]},
    {"kind": "request", "parts": [{"part_kind": "tool-return", "tool_call_id": "1", "outcome": "denied"}]},
    {"kind": "request", "parts": [{"part_kind": "retry-prompt", "tool_name": "a", "tool_call_id": "1"}]},
]
LANGCHAIN = [
    {"type": "ai", "content": [use("1", "a")], "tool_calls": [{"id": "1", "name": "a", "args": {}}]},
    {"type": "tool", "content": "x", "tool_call_id": "1", "status": "error"},
    {"type": "ai", "content": [{"type": "server_tool_call", "name": "b"}], "invalid_tool_calls": [{"id": "2"}]},
]
CHUNKS = [
    {"id": "c", "choices": [{"index": 0, "delta": {"content": "x", "tool_calls": [{"index": 0, **piece}]}}]}
    for piece in ({"id": "1", "function": {"name": "bash"}}, {"function": {"arguments": '{"command": "ls"}'}})
]
BLOCK_EVENTS = [
    {"type": "message_start", "message": {"role": "assistant", "content": []}},
    {"type": "content_block_start", "index": 0, "content_block": use("1", "str_replace_editor")},
    {"type": "content_block_delta", "index": 0, "delta": {"partial_json": '{"command": "view", "path": "a"}'}},
    {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
]
ITEM_EVENTS = [
    {"type": "response.output_item.done", "item": {**function("1", "a"), "agent": {"agent_name": "/root/x"}}},
    {"type": "response.completed", "response": {"id": "r", "conversation": {"id": "c"}, "output": []}},
]
MCP = {"mcp.method.name": "tools/call", "gen_ai.tool.name": "a", "gen_ai.conversation.id": "c"}
NESTED_SPAN = {
    "name": "invoke_agent x",
    "span_id": "0",
    "attributes": {"gen_ai.operation.name": "invoke_agent", "gen_ai.response.finish_reasons": ["tool_calls"]},
    "events": [{"name": "gen_ai.choice", "attributes": {"message": '{"tool_calls": [{"id": "1"}]}'}}],
    "children": [{"span_id": "1", "attributes": MCP, "children": [{"span_id": "2", "attributes": MCP}]}],
}
LOGS = {"resourceLogs": [{"scopeLogs": [{"logRecords": [{"eventName": "x.tool_call", "body": {"stringValue": "x"}}]}]}]}

SEEDS = {
    "openai-chat": [
        [{"messages": [ASK], "response": CHUNKS}, *CHUNKS, {"role": "assistant", "content": "<tool_call>{}"}],
        CHAT,
        [{"messages": [ASK], "response": {"choices": [{"message": CHAT[1]}]}}, {"task_id": 1, "traj": CHAT}],
    ],
    "openai-responses": [
        ITEM_EVENTS,
        [{"object": "list", "has_more": True, "data": [{"type": "compaction"}, {"type": "item_reference"}, *ITEMS]}],
        ITEMS,
        [
            {"request": {"input": "hi"}, "response": {"output": ITEMS[:1]}},
            {"previous_response_id": "r", "input": ITEMS},
        ],
    ],
    "anthropic-messages": [
        BLOCK_EVENTS,
        BLOCKS,
        [{"request": {"messages": [ASK]}, "response": BLOCKS[0]}, {"messages": [ASK, *BLOCKS]}],
    ],
    "pydantic-ai": [[PARTS], [PARTS[:1], PARTS]],
    "langchain": [[LANGCHAIN], [{"type": each["type"], "data": each} for each in LANGCHAIN]],
    "otel": [
        [{"resourceSpans": [{"scopeSpans": [{"spans": SPANS}]}]}, NESTED_SPAN, LOGS],
        [{"resourceSpans": [{"scopeSpans": [{"spans": SPANS}]}]}],
        [
            {
                "name": "x",
                "context": {"span_id": "1"},
                "start_time": TIME,
                "attributes": {"gen_ai": {"tool": {"name": "a"}}},
            }
        ],
    ],
    "events": [EVENTS, [{"events": EVENTS, "max_retries": 1, "name": "n"}]],
    "responses-annotated": [ANNOTATED, [{"input": ANNOTATED}]],
}
