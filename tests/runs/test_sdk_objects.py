"""The SDKs' own objects, made by the real packages. Each test is skipped where its package is not installed."""

import json

import pytest

from planbound import InputError, check_trace, read_trace
from tests.checks.checking import plan_of
from tests.runs.recordings import chat_answer, chat_call, effects, outcomes

ASK = {"role": "user", "content": "hi"}


def seen(messages):
    (run,) = read_trace(messages).runs
    assert run.problems == []
    return run.format, effects(run), outcomes(run)


def saved(folder, data):
    (folder / "run.json").write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return folder / "run.json"


@pytest.mark.parametrize("wrap", [list, tuple, iter, lambda messages: {"messages": messages}])
def test_plain_messages_are_checked_and_a_finding_names_the_position(tmp_path, wrap):
    messages = [ASK, chat_call("a", "look", {}), chat_answer("a", ""), chat_call("b", "pay", {}), chat_answer("b", "")]
    before = json.dumps(messages)
    report = check_trace(plan_of(tmp_path, "allow tool:look"), wrap(messages))
    assert [(each.path, each.line, each.effect) for each in report.traces[0].findings] == [
        ("<messages>", 4, "tool:pay")
    ]
    assert json.loads(json.dumps(report.to_json()))["status"] == "failed"
    assert check_trace(plan_of(tmp_path, "allow tool:*"), wrap(messages)).passed
    assert json.dumps(messages) == before


def test_what_is_no_messages_is_refused():
    looped = [ASK]
    looped.append(looped)
    for messages, cause in (([], "is empty"), ([object()], "no known trace format"), (looped, "holds itself")):
        with pytest.raises(InputError, match=cause):
            read_trace(messages)
    for value in (None, 7, object()):
        with pytest.raises(TypeError, match="expected a path"):
            read_trace(value)
    with pytest.raises(InputError, match="not a format of messages"):
        read_trace([ASK], input_format="effects")
    assert [each.line for each in read_trace([ASK, object()]).runs[0].problems] == [2]


def test_openai():
    chat = pytest.importorskip("openai.types.chat")
    responses = pytest.importorskip("openai.types.responses")
    choice = {"index": 0, "finish_reason": "tool_calls", "message": chat_call("a", "look", {})}
    head = {"id": "c", "created": 1, "model": "m"}
    completion = chat.ChatCompletion(**head, object="chat.completion", choices=[choice])
    delta = {"tool_calls": [{"index": 0, **choice["message"]["tool_calls"][0]}]}
    chunk = chat.ChatCompletionChunk(**head, object="chat.completion.chunk", choices=[{"index": 0, "delta": delta}])
    for reply in (completion, completion.choices[0].message, chunk):
        assert seen([ASK, reply, chat_answer("a", "")]) == ("openai-chat", ["tool:look"], ["unknown"])
    call = responses.ResponseFunctionToolCall(type="function_call", call_id="a", name="look", arguments="{}")
    response = responses.Response.model_construct(id="r", object="response", output=[call])
    for reply in (call, response):
        output = {"type": "function_call_output", "call_id": "a", "output": ""}
        assert seen([ASK, reply, output]) == ("openai-responses", ["tool:look"], ["unknown"])
    assert seen(response) == ("openai-responses", ["tool:look"], ["pending"])


def test_anthropic():
    types = pytest.importorskip("anthropic.types")
    use = types.ToolUseBlock(type="tool_use", id="a", name="bash", input={"command": "cat a"})
    usage = types.Usage(input_tokens=1, output_tokens=1)
    message = types.Message(
        id="m", type="message", role="assistant", model="m", content=[use], stop_reason="tool_use", usage=usage
    )
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "is_error": True}]}
    for reply in (message, {"role": "assistant", "content": message.content}):
        assert seen([ASK, reply, result]) == ("anthropic-messages", ["read:a"], ["failed"])


def test_openai_agents():
    agents = pytest.importorskip("agents")
    from openai.types import responses

    text = responses.ResponseOutputText(type="output_text", text="done", annotations=[])
    turns = [
        responses.ResponseFunctionToolCall(type="function_call", call_id="a", name="transfer_to_clerk", arguments="{}"),
        responses.ResponseFunctionToolCall(type="function_call", call_id="b", name="pay", arguments='{"n": 1}'),
        responses.ResponseOutputMessage(id="m", type="message", role="assistant", status="completed", content=[text]),
    ]

    class Scripted(agents.Model):
        async def get_response(self, *arguments, **options):
            return agents.ModelResponse(output=[turns.pop(0)], usage=agents.Usage(), response_id=None)

        def stream_response(self, *arguments, **options):
            raise NotImplementedError

    @agents.function_tool
    def pay(n: int) -> str:
        return "paid"

    clerk = agents.Agent(name="clerk", model=Scripted(), tools=[pay])
    desk = agents.Agent(name="desk", model=Scripted(), handoffs=[clerk])
    result = agents.Runner.run_sync(desk, "hi", run_config=agents.RunConfig(tracing_disabled=True))
    for form in (result, result.new_items, result.to_input_list()):
        assert seen(form) == ("openai-responses", ["tool:transfer_to_clerk", "tool:pay"], ["unknown"] * 2)
    assert [call.agent for call in read_trace(result).runs[0].calls] == [("desk",), ("clerk",)]


def test_pydantic_ai(tmp_path):
    ai = pytest.importorskip("pydantic_ai")
    from pydantic_ai.models.function import FunctionModel

    done = ai.TextPart("done")
    turns = [ai.ToolCallPart("pay", {"n": 0}), ai.ToolCallPart("pay", '{"n": 1}'), done]
    turns += [ai.ToolCallPart("wipe", {}), done]
    model = FunctionModel(lambda messages, info: ai.ModelResponse([turns.pop(0)]))
    agent = ai.Agent(model, output_type=[str, ai.DeferredToolRequests])

    @agent.tool_plain
    def pay(n: int) -> dict:
        if not n:
            raise ai.ModelRetry("too little")
        return {"paid": n}

    @agent.tool_plain(requires_approval=True)
    def wipe() -> str:
        return "wiped"

    first = agent.run_sync("hi")
    asking = agent.run_sync("more", message_history=first.all_messages())
    no = ai.DeferredToolResults(approvals={asking.output.approvals[0].tool_call_id: False})
    last = agent.run_sync(message_history=asking.all_messages(), deferred_tool_results=no)
    expected = "pydantic-ai", ["tool:pay", "tool:pay", "tool:wipe"], ["failed", "ok", "refused"]
    assert seen(last) == seen(last.all_messages()) == seen(saved(tmp_path, last.all_messages_json())) == expected
    for method in ("all_messages_json", "new_messages_json"):
        assert seen(saved(tmp_path, b"\n".join(getattr(each, method)() for each in (first, asking, last)))) == expected
    assert all(call.time is not None for call in read_trace(last).runs[0].calls)


def test_langchain(tmp_path):
    kinds = pytest.importorskip("langchain_core.messages")
    from langchain_core.load import dumpd

    use = {"type": "tool_use", "id": "a", "name": "look", "input": {}}
    page = {"type": "server_tool_use", "id": "s", "name": "web_fetch", "input": {"url": "https://a.example"}}
    messages = [
        kinds.SystemMessage("Be brief"),
        kinds.HumanMessage("hi"),
        kinds.AIMessage([page, {"type": "web_fetch_tool_result", "tool_use_id": "s", "content": {}}]),
        kinds.AIMessage([use], tool_calls=[{"id": "a", "name": "look", "args": {}}]),
        kinds.ToolMessage("found", tool_call_id="a"),
        kinds.AIMessage("", additional_kwargs={"tool_calls": chat_call("b", "pay", {"n": 1})["tool_calls"]}),
        kinds.ToolMessage("no", tool_call_id="b", status="error"),
        kinds.AIMessage("", additional_kwargs={"tool_calls": chat_call("c", "pay", "{oops")["tool_calls"]}),
        kinds.ToolMessage("invalid", tool_call_id="c", status="error"),
    ]
    expected = "langchain", ["net:a.example,GET,public", "tool:look", "tool:pay"], ["ok", "ok", "failed"]
    assert seen(messages) == seen({"messages": messages}) == expected
    for data in (kinds.messages_to_dict(messages), dumpd(messages), [each.model_dump() for each in messages]):
        assert seen(saved(tmp_path, data)) == expected
