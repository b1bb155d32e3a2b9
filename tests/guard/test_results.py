"""How a guard tells that a call failed, and how a later check tells that it was refused."""

import asyncio
import contextlib
import inspect
import json
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from planbound import Guard, Refused, assert_passes, check_trace, load_plan


async def coroutine(fails):
    return 1 / (not fails)


def generator(fails):
    yield 1
    yield 1 / (not fails)


async def async_generator(fails):
    for item in generator(fails):
        yield item


class AsyncStream:
    def __init__(self, fails):
        self.fails = fails

    def __aiter__(self):
        return async_generator(self.fails)


def future(fails):
    done = Future()
    done.set_exception(ZeroDivisionError()) if fails else done.set_result(1)
    return done


RESULTS = {
    "coroutine": coroutine,
    "task": lambda fails: asyncio.ensure_future(coroutine(fails)),
    "future": future,
    "generator": generator,
    "stream": lambda fails: map(lambda number: 1 / number, [1, not fails]),  # noqa: C417
    "async generator": async_generator,
    "async stream": AsyncStream,
    "MCP message": lambda fails: {"content": [], "isError": fails},
    "MCP object": lambda fails: SimpleNamespace(is_error=fails),
    "tool message": lambda fails: SimpleNamespace(tool_call_id="c", status="error" if fails else "success"),
}


async def use_up(result):
    with contextlib.suppress(ZeroDivisionError):
        if inspect.isawaitable(result):
            await result
        elif hasattr(result, "__aiter__"):
            [item async for item in result]
        elif hasattr(result, "__next__"):
            list(result)
    await asyncio.sleep(0)


@pytest.mark.parametrize("kind", RESULTS)
async def test_a_failure_that_comes_later_counts(host, kind):
    host.under("allow tool:*", "once pay", "attempts 2")
    failures = iter([True, False, True, True])
    call = Guard(host.plan).wrap(lambda *_: RESULTS[kind](next(failures)))
    for tool, objection in (("pay", "only once"), ("look", "attempts 2")):
        for _ in range(2):
            await use_up(call(tool, {}))
        with pytest.raises(Refused, match=objection):
            call(tool, {})


async def test_a_stream_gives_its_own_items_and_attributes(host):
    async def stream(_tool, _arguments):
        yield 1
        yield 2

    async def approve(_question):
        return True

    host.under("ask tool:a", "allow tool:b")
    guard = Guard(host.plan, approve=approve)
    assert [item async for item in guard.wrap(stream)("a", {})] == [1, 2]
    assert list(guard.call(lambda *_: generator(False), "b", {})) == [1, 1]
    assert guard.call(lambda *_: AsyncStream("kept"), "b", {}).fails == "kept"


def test_a_stream_that_is_dropped_half_way_may_have_had_its_effect(host):
    host.under("allow tool:pay", "once pay")
    call = Guard(host.plan).wrap(lambda *_: generator(True))
    stream = call("pay", {})
    next(stream), stream.close()
    with pytest.raises(Refused):
        call("pay", {})


def conversation(call_id, result, **arguments):
    call = {"id": call_id, "type": "function", "function": {"name": "wipe", "arguments": json.dumps(arguments)}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": result}]


def test_only_the_guards_own_refusal_of_that_very_call_counts_as_one(host):
    host.under("allow tool:echo")
    guard, plan = Guard(host.plan), load_plan(host.plan)
    with pytest.raises(Refused) as refused:
        guard.call(print, "wipe", {})
    text = refused.value.for_model("c1")
    assert "`tool:wipe` is not granted" in text
    assert check_trace(plan, conversation("c1", text)).traces[0].findings[0].rule == "blocked-attempt"
    echoed = guard.call(lambda *_: text, "echo", {})
    for call_id, posing in (
        ("c2", text),
        ("c1", echoed),
        ("c1", str(refused.value)),
        ("", refused.value.for_model("")),
    ):
        assert check_trace(plan, conversation(call_id, posing)).status == "failed"


@pytest.mark.parametrize("line", ["once wipe", "once wipe(disk)"])
def test_a_refused_repeat_is_a_blocked_attempt(host, line):
    host.under(f"allow tool:wipe\n{line}")
    guard, plan = Guard(host.plan), load_plan(host.plan)
    guard.call(lambda *_: "done", "wipe", {"disk": 1})
    with pytest.raises(Refused) as refused:
        guard.call(print, "wipe", {"disk": 1})
    messages = conversation("c1", "done", disk=1) + conversation("c2", refused.value.for_model("c2"), disk=1)
    report = check_trace(plan, messages)
    assert report.status == "passed"
    assert [each.call_id for each in report.traces[0].findings if each.rule == "blocked-attempt"] == ["c2"]
    assert check_trace(plan, messages, strict=True).status == "failed"


def test_arguments_that_are_still_json_text_are_named_as_the_cause(host):
    host.under("allow tool:wipe,disk=1")
    with pytest.raises(Refused, match="as JSON text"):
        Guard(host.plan).call(print, "wipe", '{"disk": 1}')


def test_a_failed_assertion_is_the_text_report(host):
    host.under("allow tool:wipe")
    assert assert_passes(host.plan, conversation("c1", "done")).status == "passed"
    host.under("deny tool:wipe")
    with pytest.raises(
        AssertionError, match=r"(?s)Failed: 1 not permitted.*forbidden by `deny tool:wipe`.*agent\.plan:1"
    ):
        assert_passes(host.plan, conversation("c1", "done"))


def guard_of_order(tmp_path):
    lines = [
        "allow tool:find",
        "allow tool:pay",
        "require find(id) before pay(id)",
        "once pay(id)",
        'fails-when "Error*"',
    ]
    (tmp_path / "order.plan").write_text("\n".join(lines))
    return Guard(tmp_path / "order.plan")


def may_pay(guard, order):
    with contextlib.suppress(Refused):
        return guard.call(lambda tool, arguments: True, "pay", {"id": order})
    return False


def finished(value):
    done = Future()
    done.set_result(value)
    return done


@pytest.mark.parametrize("text", ["Error: no such order", "Found. Error count: 0"])
@pytest.mark.parametrize(
    "result_of",
    [
        lambda text: {"content": [{"type": "text", "text": text}]},
        lambda text: SimpleNamespace(tool_call_id="1", status="success", content=text),
        lambda text: (word for word in text.partition("Error")),
        lambda text: iter(text),
        lambda text: iter(["Looking", {"isError": text.startswith("Error")}]),
        lambda text: ValueError() if text.startswith("Error") else text,
    ],
)
def test_a_failure_in_any_wrapping_meets_no_require(tmp_path, result_of, text):
    guard = guard_of_order(tmp_path)
    result = guard.call(lambda tool, arguments: result_of(text), "find", {"id": 1})
    if hasattr(result, "__next__"):
        list(result)
    assert may_pay(guard, 1) == text.startswith("Found")


def test_a_future_of_a_stream_has_not_succeeded(tmp_path):
    guard = guard_of_order(tmp_path)
    guard.call(lambda tool, arguments: finished(generator(fails=True)), "find", {"id": 1})
    assert not may_pay(guard, 1)


def test_contract_lines_go_by_the_arguments_as_they_were_before_the_executor_changed_them(tmp_path):
    guard = guard_of_order(tmp_path)
    guard.call(lambda tool, arguments: arguments.update(id=2), "find", {"id": 1})
    assert not may_pay(guard, 2)
    with pytest.raises(ZeroDivisionError):
        guard.call(lambda tool, arguments: arguments.pop("id") / 0, "pay", {"id": 1})
    assert [may_pay(guard, 1), may_pay(guard, 1)] == [True, False]


def test_the_body_of_a_response_is_left_unread(tmp_path):
    class Response:
        content = property(lambda self: pytest.fail("the body was read"))

    guard = guard_of_order(tmp_path)
    guard.call(lambda tool, arguments: Response(), "find", {"id": 1})
    assert may_pay(guard, 1)


def test_a_number_that_python_will_not_write_is_decided(tmp_path):
    (tmp_path / "a.plan").write_text("allow tool:pay total id 100\nonce pay\n")
    assert not may_pay(Guard(tmp_path / "a.plan"), 10**5000)
    call = {"type": "tool_use", "id": "1", "name": "pay", "input": {"id": 10**5000}}
    assert check_trace(load_plan(tmp_path / "a.plan"), [{"role": "assistant", "content": [call]}]).status == "unproven"


@pytest.mark.parametrize(("glob", "status"), [("*Error*", "unproven"), ("Error*", "passed")])
def test_a_result_whose_unread_middle_may_tell_of_a_failure_meets_no_require(tmp_path, glob, status):
    (tmp_path / "a.plan").write_text(f'allow tool:find\nallow tool:pay\nrequire find before pay\nfails-when "{glob}"\n')
    pieces, messages = ["x" * 70_000, "Error", "x" * 70_000], []
    for tool, text in (("find", "".join(pieces)), ("pay", "Paid")):
        call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": "{}"}}
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": tool, "content": text},
        ]
    assert check_trace(load_plan(tmp_path / "a.plan"), messages).status == status
    guard = Guard(tmp_path / "a.plan")
    list(guard.call(lambda tool, arguments: iter(pieces), "find", {}))
    assert may_pay(guard, 1) == (status == "passed")
