import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planbound.base.errors import InputError
from planbound.checks.contracts import evaluate
from planbound.checks.plain_runs import read_trace
from planbound.checks.replay import Replay
from planbound.runs.alignment import common_pairs
from planbound.runs.trace import Trace
from tests.runs.recordings import chat_answer, chat_call, effects, save


def shop():
    trace = Trace().call("look", "a").result("look", "a", ok=True).call("pay", "b", "bill")
    trace.result("pay", "b", "bill", False).call("pay", "c", "bill").result("pay", "c", "bill", True)
    return trace.write_complete("pay", "c", "bill").write_complete("pay", "c", "bill").call("mail", "d")


def calls(tools):
    trace = Trace()
    for number, tool in enumerate(tools):
        trace.call(tool.lower(), f"k{number}").result(tool.lower(), f"k{number}", ok=tool.islower())
    return trace


def test_a_built_trace_is_one_run_that_follows_its_events():
    trace = Trace().call("Read", "a")
    assert effects(trace.runs[0]) == ["tool:Read"]
    assert effects(trace.call("pay", "b").runs[0]) == ["tool:Read", "tool:pay"]
    with pytest.raises(InputError, match="`operation_id` is a string"):
        trace.result("pay", "b", True)


def test_statistics_and_metrics():
    totals, tools, operations = shop().metrics()
    assert (totals, totals.success_rate, totals.failure_rate) == ((9, 4, 3, 2, 2, 1, 0), 66, 33)
    assert [(one.tool, one.success_rate, one.risky) for one in tools] == [
        ("look", 100, False),
        ("pay", 50, True),
        ("mail", 0, False),
    ]
    assert operations == (("bill", 2, 1, 1, 0, 2, 1, True),)


def test_queries():
    trace = shop()
    assert [event.call_id for event in trace.select(kind="call", tool="pay")] == ["b", "c"]
    assert (trace.call_ids(), trace.operation_ids()) == (list("abcd"), ["bill"])
    assert (trace.window(-5, 1), trace.window(8, 99), trace.window(3, -1)) == ([trace.events[0]], [trace.events[8]], [])
    assert [result and result.ok for _, result in trace.pairs()] == [True, False, True, None]
    assert [event.call_id for event in trace.unresolved_calls()] == ["d"]
    assert [event.call_id for event in trace.successful_calls()] == ["a", "c"]


def test_a_file_with_several_runs(tmp_path):
    trace = read_trace(save(tmp_path / "runs.jsonl", [[chat_call("a", "x", {})], [chat_answer("a", "")]]))
    assert [len(part) for part in trace.split()] == [1, 1]
    assert [(one.code, one.event_index) for one in evaluate(trace).violations] == [("AGC002", 0), ("AGC001", 1)]
    assert Replay(trace).check().passed
    with pytest.raises(InputError, match="cannot grow"):
        trace.call("x", "b")


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ("abc", []),
        ("axbc", [("added", ())]),
        ("bc", [("removed", ())]),
        ("axc", [("changed", ("tool",))]),
        ("axBc", [("added", ()), ("changed", ("outcome",))]),
    ],
)
def test_diff(actual, expected):
    diff = calls("abc").diff(calls(actual))
    assert ([(entry.status, entry.fields) for entry in diff.differences], diff.distance) == (expected, len(expected))


@given(st.text("abc", max_size=12), st.text("abcd", max_size=12))
def test_the_alignment_is_a_longest_common_subsequence(left, right):
    row = [0] * (len(right) + 1)
    for a in left:
        above, row = row, [0]
        for y, b in enumerate(right):
            row.append(above[y] + 1 if a == b else max(row[y], above[y + 1]))
    pairs = common_pairs(left, right)
    assert len(pairs) == row[-1] and all(left[x] == right[y] for x, y in pairs)
    assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))


def test_the_alignment_holds_past_its_exact_search():
    chance = random.Random(1)
    left = [chance.randrange(50) for _ in range(30_000)]
    right = [member for index, member in enumerate(left) if index % 20]
    assert len(common_pairs(left, right)) == len(right)


def test_replay():
    replay = Replay(shop())
    assert (replay.state, Replay(Trace()).state) == ("before-start", "finished")
    assert replay.step() == (0, shop().events[0], 8, "running")
    assert [finding.code for finding in replay.check().violations] == ["AGC002"]
    replay.pause("look here")
    saved = replay.checkpoint()
    assert (replay.step(), saved) == (None, (1, "halted", "look here"))
    replay.skip(1)
    assert replay.check().passed
    assert [step.event_index for step in replay] == list(range(2, 9))
    assert replay.state == "finished"
    assert "AGC003" in [finding.code for finding in replay.check(attempts=1).violations]
    replay.restore(saved)
    with pytest.raises(InputError, match="outside"):
        replay.seek(10)
    assert replay.checkpoint() == saved
    replay.skip(99)
    assert replay.remaining == 0
    replay.reset()
    assert replay.state == "before-start"


def test_a_prefix_of_a_recording(tmp_path):
    replay = Replay(read_trace(save(tmp_path / "run.jsonl", [chat_call("a", "x", {}), chat_answer("a", "")])))
    assert [replay.check().passed for _ in replay] == [False, True]
