"""The runtime's rules, and the corpus of permit cases through the public library."""

import pytest

from planbound import Budget, Grant, PermitError, Runtime, ScopeError, compile_plan, diff_permits, parse_effect
from planbound.algebra.budget import KEYWORDS
from tests.algebra.bridge import permit
from tests.support import shared_cases

GUIDE = parse_effect("read:docs/guide.md")


def grants(written):
    return [Grant(parse_effect(each["effect"]), Budget(*map(each.get, KEYWORDS))) for each in written]


@pytest.mark.parametrize("case", shared_cases("permits.jsonl"))
def test_corpus(case):
    if "error" in case:
        with pytest.raises((ScopeError, PermitError)) as raised:
            parse_effect(case["effect"]) if case["op"] == "parse" else compile_plan(case["id"], grants(case["grants"]))
        assert raised.value.code == case["error"]
    elif case["op"] == "parse":
        assert parse_effect(case["effect"]) == parse_effect(case["same_as"])
    elif case["op"] == "contains":
        assert parse_effect(case["grant"]).contains(parse_effect(case["requested"])) == case["expect"]
    elif case["op"] == "intersect":
        expected = [parse_effect(case["expect"])] if case["expect"] else []
        assert parse_effect(case["left"]).intersect(parse_effect(case["right"])) == expected
    elif case["op"] == "compile":
        assert list(compile_plan(case["id"], grants(case["grants"])).grants) == sorted(grants(case["expect"]), key=str)
    elif case["op"] == "diff":
        diff = diff_permits(*(compile_plan(side, grants(case[side])) for side in ("approved", "requested")))
        flagged = {entry.effect for entry in diff.entries if entry.verdict == "NEEDS_APPROVAL"}
        assert flagged == set(map(parse_effect, case["needs_approval"]))
        assert diff.requires_approval == bool(flagged)
    else:
        runtime = Runtime(compile_plan("job", grants(case["grants"])))
        for step in case["steps"]:
            (take_check if "check" in step else take_delegation)(runtime, step)


def take_check(runtime, step):
    arguments = step["id"], parse_effect(step["check"]), step["now"], step["cost"]
    if "error" in step:
        with pytest.raises(PermitError) as raised:
            runtime.check(*arguments)
        assert raised.value.code == step["error"]
        return
    receipt = runtime.check(*arguments)
    assert receipt.verdict == ("Allow" if step["reason"] == "Granted" else "Deny")
    for field in step.keys() & {"reason", "remaining_calls", "remaining_bytes"}:
        assert getattr(receipt, field) == step[field], step
    if "by" in step:
        assert runtime.permit.grant(receipt.grant_id).effect == parse_effect(step["by"])


def take_delegation(runtime, step):
    if step.get("ok"):
        assert set(runtime.delegate("child", grants(step["delegate"]), step["now"]).grants) == set(
            grants(step["delegate"])
        )
        return
    with pytest.raises(PermitError) as raised:
        runtime.delegate("child", grants(step["delegate"]), step["now"])
    assert raised.value.code == step.get("error", "InvalidLogicalTime" if step["now"] < 0 else "ChildAuthorityExceeded")


def test_time_cannot_be_wound_back():
    runtime = Runtime(permit("allow read-tree:docs expires 10"))
    assert runtime.check("a", GUIDE, 9).verdict == "Allow"
    assert runtime.check("b", parse_effect("read:elsewhere"), 10).reason == "NoMatchingGrant"
    assert runtime.check("c", GUIDE, 0).reason == "PermitExpired"
    with pytest.raises(PermitError, match="has expired"):
        runtime.delegate("child", [Grant(GUIDE, Budget(expires=5))], 0)


def test_a_child_starts_at_its_parents_time_and_under_its_denies():
    parent = Runtime(permit("allow read-tree:. expires 10\ndeny read:.env"))
    child = Runtime(parent.delegate("child", [Grant(parse_effect("read-tree:."), Budget(expires=5))], 7))
    assert child.check("a", GUIDE, 0).reason == "PermitExpired"
    assert child.check("b", parse_effect("read:.env"), 0).reason == "DeniedByRule"


def test_an_uncounted_grant_pays_first_then_the_tightest():
    runtime = Runtime(permit("allow read-tree:. expires 5\nallow read-tree:. calls 1\nallow read-tree:docs calls 1"))
    receipts = [runtime.check(str(number), GUIDE, now) for number, now in enumerate([0, 5, 5, 5])]
    assert [(receipt.reason, str(runtime.permit.grant(receipt.grant_id))) for receipt in receipts] == [
        ("Granted", "read-tree:. expires 5s"),
        ("Granted", "read-tree:docs calls 1"),
        ("Granted", "read-tree:. calls 1"),
        ("CallBudgetExhausted", "read-tree:docs calls 1"),
    ]


def test_a_proof_is_of_the_same_transition_as_its_receipt():
    runtime = Runtime(permit("allow read-tree:docs calls 1 bytes 3\nallow read:other\nallow write:docs"))
    receipt, proof = runtime.check_with_proof("a", GUIDE, 0, 4)
    assert (proof.verdict, proof.reason, proof.decision_grant_id) == ("Deny", "ByteBudgetExhausted", receipt.grant_id)
    assert [(check.kind, check.status) for check in proof.checks] == [
        *[(kind, "Pass") for kind in ("InvocationUnique", "NotRestricted", "ScopeContained", "NotExpired")],
        *[("CallBudgetAvailable", "Pass"), ("ByteBudgetAvailable", "Fail"), ("ScopeContained", "Fail")],
        *[(kind, "Skipped") for kind in ("NotExpired", "CallBudgetAvailable", "ByteBudgetAvailable")],
    ]
    _, again = runtime.check_with_proof("a", GUIDE, 0)
    assert (again.reason, again.checks[0].status) == ("DuplicateInvocation", "Fail")
    assert runtime.remaining_budget("grant-1") == Budget(1, 3)
    assert runtime.receipts[0] == receipt


@pytest.mark.parametrize(
    ("invocation_id", "now", "cost", "code"),
    [
        (" ", 9, 0, "EmptyInvocationId"),
        (None, 9, 0, "EmptyInvocationId"),
        ("a", -1, 0, "InvalidLogicalTime"),
        ("a", 9.5, 0, "InvalidLogicalTime"),
        ("a", 2**53, 0, "InvalidLogicalTime"),
        ("a", 9, -1, "InvalidByteCost"),
        ("a", 9, True, "InvalidByteCost"),
    ],
)
def test_a_bad_check_changes_nothing(invocation_id, now, cost, code):
    runtime = Runtime(permit("allow read-tree:docs calls 1 expires 5"))
    with pytest.raises(PermitError) as raised:
        runtime.check(invocation_id, GUIDE, now, cost)
    assert raised.value.code == code
    with pytest.raises(TypeError, match="parse_effect"):
        runtime.check("a", None, 9)
    receipt = runtime.check("a", GUIDE, 0)
    assert (receipt.sequence, receipt.verdict) == (1, "Allow")
