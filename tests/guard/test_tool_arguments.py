"""Conditions, totals and order around a host's own tools."""

import asyncio
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal, localcontext

import pytest

from planbound import Budget, Grant, Guard, PermitError, Refused, audit_receipts, check_trace, load_plan, parse_effect
from planbound.guard.hook import answer_event
from tests.guard.host import Host
from tests.shop import CALLS, PLAN


@pytest.fixture
def host(tmp_path, monkeypatch):
    host = Host(tmp_path)
    monkeypatch.setenv("HOME", str(host.home))
    host.outside = "deny"
    return host


def answers(host, lines, *calls, agent=None):
    """Nobody says yes."""
    host.under(*lines)
    asked, found = [], []
    host.guard = guard = Guard(host.plan, approve=asked.append)
    for tool, arguments in calls:
        asked.clear()
        try:
            guard.call(lambda *_: "done", tool, arguments, agent=agent)
            found.append("allow")
        except Refused as refused:
            found.append("ask" if asked else "deny")
            host.reason = str(refused)
    assert audit_receipts(load_plan(host.plan).permit, guard.log).passed
    return " ".join(found)


def test_the_shop(host):
    assert answers(host, [PLAN], *(call[:2] for call in CALLS)).split() == [call[2] for call in CALLS]
    log = "".join(host.guard.log)
    assert "tool:refund,amount=40,currency=EUR" in log and "A-17" not in log and "Hello" not in log
    host.guard.write_log(host.project / "log.jsonl")
    report = check_trace(load_plan(host.plan), host.project / "log.jsonl")
    assert report.passed and {each.rule for each in report.traces[0].findings} == {"blocked-attempt"}


def test_a_log_cannot_show_a_line_that_its_guard_did_not_have(host):
    answers(host, ["allow tool:pay"], ("pay", {"order": 1}))
    host.guard.write_log(host.project / "log.jsonl")
    for line in ("once pay(order)", "deny tool:pay,order=2"):
        host.under("allow tool:pay", line)
        assert check_trace(load_plan(host.plan), host.project / "log.jsonl").status == "unproven"


@pytest.mark.parametrize(
    ("line", "arguments", "expected"),
    [
        ("allow tool:t,a.b=1..5", {"a": {"b": 3}}, "allow"),
        ("allow tool:t,a.b=1..5", {"a": [{"b": 3}, {"b": 6}]}, "deny"),
        ("allow tool:t,a.b=1..5", {"a": [{"b": 3}, {}]}, "deny"),
        ("allow tool:t,a.b=1..5", {"a.b": 3}, "allow"),
        ("allow tool:t,a.b=1..5", {"a.b": 3, "a": {"b": 9}}, "deny"),
        ("allow tool:t,a.b=none", {}, "allow"),
        ("allow tool:t,a.b=none", {"a": '{"b": 1}'}, "deny"),
        ("allow tool:t,a=1", {"a": True}, "deny"),
        ("allow tool:t,a=..", {"a": float("nan")}, "deny"),
        ("allow tool:t,a=0..", {"a": float("inf")}, "deny"),
        ("allow tool:t,a=0..", {"a": Decimal("1e999999")}, "deny"),
        ("allow tool:t,a=..0.3", {"a": 0.3}, "allow"),
        ("allow tool:t,a=..0.3", {"a": 0.1 + 0.2}, "deny"),
        ("allow tool:t,a=007", {"a": "007"}, "allow"),
        ("allow tool:t,a=none", '{"a": 1}', "ask"),
        ("allow tool:t,to=*@x.com", {"to": "a@y.com,b@x.com"}, "deny"),
        ("allow tool:t,to=*@x.com", {"to": "a\n@x.com"}, "deny"),
        ("allow tool:t,to=*@x.com", {"to": "*@x.com"}, "deny"),
        ("allow tool:t,to=*@x.com", {"to": ("a+b@x.com", "c@x.com")}, "allow"),
        ("allow tool:t; deny tool:t,to=*@y.com", {"to": ["a@x.com", "B <b@Y.com"]}, "deny"),
        ("allow tool:t; deny tool:*,force=true", {"force": "true"}, "ask"),
        ("allow tool:t; deny tool:t except tool:t,to=*@x.com", {"to": ["a@x.com", "b@y.com"]}, "deny"),
        ("allow tool:t total n 5", {"n": [3, 3]}, "deny"),
        ("allow tool:t total n 5", {"n": -1}, "ask"),
        ("allow tool:pay,n=..5; define t as tool:pay,n={sum}", {"sum": 5}, "allow"),
        ("allow tool:pay,n=..5; define t as tool:pay,n={sum}", {"sum": "1,n=1"}, "deny"),
        ("allow tool:pay,n=..5; define t as tool:pay", {"n": 1}, "ask"),
        ("allow exec:make; define t as shell:{line}", {"line": "make"}, "allow"),
        ("allow exec:make; define t as shell:{line}", {"line": ["make"]}, "allow"),
        ("allow exec:make; define t as shell:{line}", {"line": "make; rm x"}, "deny"),
        ("allow exec:make; define t as shell:{line}", {"command": "make"}, "ask"),
        ("allow read:a; define t as shell:{line}", {"line": "cat a", "cwd": "/etc"}, "deny"),
        ("allow exec:make; define t as shell:{line}; deny tool:t,root=true", {"line": "make", "root": True}, "deny"),
    ],
)
def test_one_call(host, line, arguments, expected):
    assert answers(host, line.split("; "), ("t", arguments)) == expected


def test_decimals_add_up_exactly_whatever_the_programs_precision(host):
    with localcontext(prec=2):
        calls = [("t", {"n": n}) for n in (100.1, 0.2, 0.01, 0)]
        assert answers(host, ["allow tool:t total n 100.3"], *calls) == "allow allow deny allow"


def test_a_refusal_names_the_condition_or_the_total(host):
    answers(host, ["allow tool:t,n=0..100,c=EUR"], ("t", {"n": 40, "c": "GBP", "note": "private"}))
    assert host.reason.startswith("`tool:t,c=GBP,n=40` is not granted: `c=GBP` does not meet `c=EUR`")
    answers(host, ["allow tool:t,token=one"], ("t", {"token": "two"}))
    assert "is not granted: its `token` is not one that the grant names" in host.reason
    answers(host, ["allow tool:t total n 50"], ("t", {"n": 40}), ("t", {"n": 40}))
    assert "`allow tool:t total n 90` in agent.plan would permit it" in host.reason


def test_a_credential_stays_out_of_the_log_and_its_call_still_counts(host):
    lines = ["allow tool:t,api_key=sk-* total n 50", "once t(api_key)"]
    calls = [("t", {"api_key": f"sk-hunter{n}", "n": 30}) for n in (2, 3)]
    assert answers(host, lines, *calls) == "allow deny"
    assert "hunter" not in "".join(host.guard.log) + host.reason and "n=30" in host.reason


def test_a_delegate_reserves_from_a_total(host):
    lines = ["allow tool:t total n 300", "delegate helper {", "allow tool:t,n=..80 total n 100", "}"]
    assert answers(host, lines, ("t", {"n": 201}), ("t", {"n": 200})) == "deny allow"
    assert answers(host, lines, *(("t", {"n": n}) for n in (81, 80, 21, 20)), agent="helper") == "deny allow deny allow"


def test_only_a_success_counts_for_once_and_require(host):
    host.under("allow tool:*", "once pay(order)", "require find(id) before pay(order)", 'fails-when "Error*"')
    guard = Guard(host.plan)
    guard.call(lambda *_: "Error: not found", "find", {"id": 17})
    with pytest.raises(Refused, match=r"earlier successful call of `find` with its `order` as `id` \(agent.plan:3\)"):
        guard.call(print, "pay", {"order": 17})
    with pytest.raises(Refused):  # It has not succeeded while it runs.
        guard.call(lambda *_: guard.call(print, "pay", {"order": 17}), "find", {"id": 17})
    guard.call(lambda *_: "found", "find", {"id": 17.0})
    guard.call(lambda *_: "Error: busy", "pay", {"order": "17"})
    assert guard.call(lambda *_: "paid", "pay", {"order": "17"}) == "paid"
    with pytest.raises(Refused, match="only once for each `order`"):
        guard.call(print, "pay", {"order": 17, "note": "again"})


@pytest.mark.parametrize("arguments", [{}, {"order": None}, {"order": [1]}, {"order": {"id": 1}}])
def test_an_argument_that_cannot_be_compared_is_unproven(host, arguments):
    assert answers(host, ["allow tool:*", "once pay(order)"], ("pay", arguments)) == "ask"
    lines = ["allow tool:*", "require find(order) before pay(order)"]
    assert answers(host, lines, ("pay", arguments), ("find", {"order": 1}), ("pay", arguments)) == "deny allow ask"
    assert answers(host, lines, ("find", arguments), ("pay", {"order": 1})) == "allow ask"


def test_a_ceilings_lines_hold_whatever_the_plan_calls_a_failure(host):
    host.write("team.plan", "allow tool:*\nonce pay(order)\nrequire find before pay\n")
    calls = [("pay", {"order": 1}), ("find", {}), ("pay", {"order": 1}), ("pay", {"order": 1})]
    assert answers(host, ['within "team.plan"', "allow tool:*"], *calls) == "deny allow allow deny"
    host.write("team.plan", "allow tool:*\nonce pay(order)\n")
    assert answers(host, ['within "team.plan"', "allow tool:*", 'fails-when "done"'], *calls[2:]) == "allow deny"


def test_threads_never_exceed_a_total(host):
    host.under("allow tool:refund total amount 300")
    guard, paid, everyone = Guard(host.plan), [], threading.Barrier(16, timeout=60)

    def refund(_, arguments):
        paid.append(arguments["amount"])

    def work(number):
        everyone.wait()
        for amount in (number + 20, 7, 0.5, *[0.25] * 10):
            with suppress(Refused):
                guard.call(refund, "refund", {"amount": amount})

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(work, range(16)))
    finally:
        sys.setswitchinterval(interval)
    assert 290 < sum(paid) <= 300
    assert audit_receipts(load_plan(host.plan).permit, guard.log).passed


def test_tasks_never_exceed_a_total_while_they_run_or_wait_for_a_yes(host):
    host.under("allow tool:refund total amount 300", "ask tool:refund,note=*a*")
    running = []

    async def main():
        finish = asyncio.Event()

        async def approve(_):
            await asyncio.sleep(0)
            return True

        async def refund(_, arguments):
            running.append(arguments["amount"])
            await finish.wait()

        guarded = Guard(host.plan, approve=approve).wrap(refund)
        tasks = [asyncio.create_task(guarded("refund", {"amount": 40, "note": note})) for note in "ab" * 5 + "a" * 20]
        while len(running) + sum(task.done() for task in tasks) < len(tasks):
            await asyncio.sleep(0)
        finish.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    results = asyncio.run(main())
    assert (sum(running), sum(isinstance(each, Refused) for each in results)) == (280, 23)


def test_totals_in_the_library():
    grant = Grant(parse_effect("tool:refund"), Budget(totals={"amount": 300}))
    assert (str(grant), grant.budget.totals) == ("tool:refund total amount 300", (("amount", Decimal(300)),))
    assert grant.budget.why_not(Budget()).dimension == "total"
    assert (
        str(grant.budget.intersect(Budget(2, totals={"amount": 9.5, "fee": 1})))
        == "calls 2 total amount 9.5 total fee 1"
    )
    for effect, totals in (("read:a", {"n": 1}), ("tool:t", {"n": -1}), ("tool:t", {"n": "1"}), ("tool:t", {"a b": 1})):
        with pytest.raises(PermitError):
            Grant(parse_effect(effect), Budget(totals=totals))


def hooked(host, tool, arguments, ends="PostToolUse"):
    host.count = getattr(host, "count", 0) + 1
    decision = host.answer(tool, arguments, tool_use_id=f"c{host.count}").decision
    if decision != "deny" and ends:
        host.tell(ends, f"c{host.count}")
    return decision


def test_the_hook_keeps_digests_and_finds_them_again_in_its_log(host):
    host.under(PLAN)
    refund = {"order": "A-17", "amount": 40, "currency": "EUR"}
    assert hooked(host, "find_order", {"order": "A-17"}, ends=None) == "allow"
    assert host.answer("refund", refund, tool_use_id="early").decision == "ask"
    host.refuse("early")
    host.answer("Bash", {}, hook_event_name="PostToolUseFailure", tool_use_id="early")
    host.tell("PostToolUse", "c1")
    assert hooked(host, "refund", refund) == "allow"
    assert not any("A-17" in path.read_text() for path in host.logs.iterdir())
    for state in host.logs.glob("*.state"):
        state.unlink()
    assert hooked(host, "refund", refund | {"amount": 41}) == "deny"
    assert host.findings() == []


def test_no_yes_exceeds_the_total_or_the_conditions_of_a_ceiling(host):
    host.outside = "ask"
    host.write("team.plan", "allow tool:pay,currency=EUR total amount 100\n")
    host.under('within "team.plan"')
    calls = [(60, "USD"), (60, "EUR"), (60, "EUR"), ("1", "EUR"), (40, "EUR")]
    found = [hooked(host, "pay", {"amount": amount, "currency": currency}) for amount, currency in calls]
    assert found == ["deny", "ask", "deny", "deny", "ask"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("allow tool:pay total n 100", "allow tool:pay total n 70", "allow"),
        ("allow tool:pay total n 100", "allow tool:pay total n 69", "deny"),
        ("allow tool:pay", "allow tool:pay total n 1000", "deny"),
        ("allow tool:pay calls 2", "allow tool:pay,n=..50 calls 1", "deny"),
        ("allow tool:pay", "allow tool:pay\nonce pay(order)", "ask"),
    ],
)
def test_a_narrower_version_refills_nothing(host, before, after, expected):
    host.under(before)
    assert hooked(host, "pay", {"n": 40, "order": 1}) == "allow"
    host.under(after)
    assert hooked(host, "pay", {"n": 30, "order": 1}) == expected
    assert host.findings() == []


def test_a_changed_total_is_found_by_the_audit(host):
    answers(host, ["allow tool:t total n 50"], ("t", {"n": 40}))
    receipt = next(each for each in map(json.loads, host.guard.log) if each["record"] == "receipt")
    assert receipt["remaining_totals"] == {"n": "10"}
    bare = {key: value for key, value in receipt.items() if key not in ("checksum", "record", "schema_version")}
    permit = load_plan(host.plan).permit
    assert audit_receipts(permit, [bare]) and not audit_receipts(permit, [bare | {"effect": "tool:t,n=4"}])


@pytest.mark.parametrize(
    ("lines", "number", "decision", "status"),
    [
        (["allow tool:pay,amount=0..100"], "100.000000000000001", "deny", "failed"),
        (["allow tool:pay,amount=0..100"], "-1e-999", "deny", "failed"),
        (["allow tool:pay,amount=0..100"], "1e-99999999999999999999999", "deny", "failed"),
        (["allow tool:pay,amount=0.."], "1e999", "deny", "failed"),
        (["allow tool:pay", "deny tool:pay,amount=100.."], "99.999999999999999", "ask", "unproven"),
        (["allow tool:pay total amount 100"], "100.000000000000001", "ask", "unproven"),
        (["allow tool:pay,amount=0..100"], "100.000000000000000000", "allow", "passed"),
        (["allow tool:pay,amount=0..100"], "0.30000000000000004", "allow", "passed"),
        (["allow tool:pay,amount=0..100"], "1E2", "allow", "passed"),
    ],
)
def test_a_decimal_that_a_float_would_round_is_no_number(host, lines, number, decision, status):
    host.under(*lines)
    event = host.event("pay", {"amount": "N"}).replace(b'"N"', number.encode())
    assert answer_event(event, str(host.plan), "deny", str(host.logs)).decision == decision
    as_object = {"content": [{"type": "tool_use", "id": "c", "name": "pay", "input": {"amount": "N"}}]}
    as_text = {"tool_calls": [{"id": "c", "function": {"name": "pay", "arguments": f'{{"amount": {number}}}'}}]}
    for message, indent in ((as_object, None), (as_object, 2), (as_text, None)):
        text = json.dumps([{"role": "assistant", **message}], indent=indent).replace('"N"', number)
        assert check_trace(load_plan(host.plan), host.write("run.json", text)).status == status
