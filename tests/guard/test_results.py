"""How a guard tells that a call failed, and how a later check tells that it was refused."""

import asyncio
import contextlib
import inspect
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


def conversation(call_id, result):
    call = {"id": call_id, "type": "function", "function": {"name": "wipe", "arguments": "{}"}}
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


def test_a_failed_assertion_is_the_text_report(host):
    host.under("allow tool:wipe")
    assert assert_passes(host.plan, conversation("c1", "done")).status == "passed"
    host.under("deny tool:wipe")
    with pytest.raises(
        AssertionError, match=r"(?s)Failed: 1 not permitted.*forbidden by `deny tool:wipe`.*agent\.plan:1"
    ):
        assert_passes(host.plan, conversation("c1", "done"))
