"""What the hook learns of its calls, and what that does to budgets, contract lines and ceilings."""

import json
import time

import pytest

from planbound import check_trace, load_plan
from planbound.base import limits
from planbound.guard.hook import answer_event
from planbound.guard.run_log import RunLog
from tests.guard.host import decision_in

MAKE, PAY = {"command": "make"}, {"n": 1}


def test_a_call_that_the_person_refused_spends_nothing(session):
    session.under("allow exec:make calls 1", "ask exec:deploy")
    assert session.shell("make && deploy", tool_use_id="a") == "ask"
    assert session.shell("make", tool_use_id="b") == "ask"  # Until the answer is known, the budget stays spent.
    session.refuse("a")
    assert [session.shell("make", tool_use_id=name) for name in "cd"] == ["allow", "ask"]


@pytest.mark.parametrize(
    ("lines", "first", "second"),
    [
        (["allow exec:make calls 1"], "make && deploy", "make"),
        (["allow exec:make", "once Bash"], "make && deploy", "make && deploy"),
        (["ask read:a", "classify read:a confidential", "allow net:a.example,GET"], "cat a", "curl a.example"),
        (['within "team.plan"', "allow exec:make calls 1"], "make all", "make"),
    ],
)
def test_a_refusal_that_is_recorded_a_moment_late_still_counts(session, monkeypatch, lines, first, second):
    session.write("team.plan", "allow exec-prefix:make calls 1\n")
    session.under(*lines)
    alone = session.answer("Bash", {"command": second}, session_id="two")
    assert session.shell(first, tool_use_id="a") == "ask"
    monkeypatch.setattr(time, "sleep", lambda _: session.refuse("a"))
    assert session.answer("Bash", {"command": second}, tool_use_id="b") == alone


def test_the_hook_waits_once_and_only_for_a_call_that_its_answer_rests_on(session, monkeypatch):
    session.under("allow exec:make calls 1", "allow exec:lint")
    assert session.shell("make", tool_use_id="a") == "allow"
    with monkeypatch.context() as patched:
        patched.delattr(time, "sleep")
        assert [session.shell(line, tool_use_id=line) for line in ("deploy", "lint")] == ["ask", "allow"]
    assert session.shell("make", tool_use_id="b") == "ask"
    monkeypatch.delattr(time, "sleep")
    assert [session.shell("make", tool_use_id=name) for name in "cd"] == ["ask", "ask"]


@pytest.mark.parametrize("event", ["PostToolUse", "PostToolUseFailure"])
def test_a_call_that_ran_stays_spent_whatever_the_transcript_says_later(session, event):
    session.under("allow exec:make calls 1", "ask exec:deploy")
    session.shell("make && deploy", tool_use_id="a")
    session.tell(event, "a")
    session.refuse("a")
    assert session.shell("make", tool_use_id="b") == "ask"


def test_a_refused_read_does_not_raise_the_class(session):
    session.under("ask read:a", "classify read:a confidential", "allow net:a.example,GET")
    assert [session.shell(line, tool_use_id=line) for line in ("cat a", "curl a.example")] == ["ask", "ask"]
    session.refuse("cat a")
    assert session.shell("curl a.example", tool_use_id="c") == "allow"


@pytest.mark.parametrize("by", ["event", "transcript"])
def test_once_and_attempts_go_by_real_outcomes(session, by):
    session.under("allow tool:pay", "allow exec:make", "once pay", "attempts 2")
    session.outside = "deny"

    def call(tool, arguments, name, ends):
        decision = session.answer(tool, arguments, tool_use_id=name).decision
        if ends is not None and by == "event":
            session.tell("PostToolUse" if ends else "PostToolUseFailure", name)
        elif ends is not None:
            session.result(name, "done" if ends else "Exit code 1", is_error=not ends)
        return decision

    assert [call("pay", PAY, *each) for each in (("a", False), ("b", True), ("c", None))] == ["allow", "allow", "deny"]
    assert [call("pay", {}, name, None) for name in "de"] == ["allow", "ask"]
    assert [call("Bash", MAKE, name, False if name < "h" else None) for name in "fgh"] == ["allow", "allow", "deny"]


def test_a_call_is_charged_once_when_the_hook_is_registered_twice(session):
    session.under("allow exec:make calls 2")
    answers = [session.answer("Bash", MAKE, tool_use_id=name) for name in "aabbcc"]
    assert [each.decision for each in answers] == ["allow"] * 4 + ["ask"] * 2 and answers[4] == answers[5]
    assert session.shell("wipe", tool_use_id="a") == "ask"


def test_an_id_that_comes_again_after_its_call_ran_is_a_new_call(session):
    session.under("allow exec:make calls 1")
    session.shell("make", tool_use_id="a")
    session.result("a", "done")
    assert session.shell("make", tool_use_id="a") == "ask"


def test_no_yes_exceeds_the_ceiling_and_every_call_spends_it(session):
    session.write("team.plan", "allow exec-prefix:make calls 3\nallow read-tree:docs\n")
    session.under('within "team.plan"', "allow exec:make calls 2")
    assert session.shell("deploy") == "deny" and "ceiling `team.plan`" in session.why("deploy")
    lines = ("make a", "make b", "make", "make")
    assert [session.shell(line, tool_use_id=f"c{at}") for at, line in enumerate(lines)] == [
        "ask",
        "ask",
        "allow",
        "deny",
    ]
    session.refuse("c0")
    assert session.shell("make", tool_use_id="d") == "allow"


def test_advice_fits_the_ceiling(session):
    session.write("team.plan", "allow exec:make,test\nallow exec-prefix:pytest calls 9\nallow exec:lint calls 2\n")
    session.under('within "team.plan"', "allow exec:lint calls 2")
    assert "`allow exec:make,test` in agent.plan" in session.why("make test")
    assert "calls 9` in agent.plan" in session.why("pytest")


def test_a_ceilings_contract_lines_are_final(session):
    session.write("team.plan", "allow tool:*\nonly-tools pay look\nonce pay\n")
    session.under('within "team.plan"', "allow tool:*", "only-tools pay")
    assert [session.answer(tool, {}).decision for tool in ("look", "other")] == ["ask", "deny"]
    session.answer("pay", PAY, tool_use_id="a")
    session.tell("PostToolUse", "a")
    assert session.answer("pay", PAY, tool_use_id="b").decision == "deny"


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        *((line, "deny") for line in ("planbound apply --yes", ".venv/bin/planbound uninstall", "planbound $X")),
        *(
            (line, "deny")
            for line in ("python -m planbound install", "uv run planbound apply", "sudo planbound hook a")
        ),
        *((line, "allow") for line in ("planbound lint", "grep planbound install", "uv add planbound")),
    ],
)
def test_an_agent_cannot_change_what_is_enforced(session, line, answer):
    programs = ("planbound", ".venv/bin/planbound", "python", "uv", "sudo")
    session.under("allow read-tree:.", *(f"allow exec-prefix:{program}" for program in programs))
    assert session.shell(line) == answer


def test_an_agent_cannot_write_its_own_refusals(session):
    session.under("allow write-tree://", "allow write-tree:~")
    assert session.answer("Write", {"file_path": str(session.transcript), "content": ""}).decision == "deny"


def test_the_log_reads_as_the_run_that_happened(session):
    session.under("ask exec:deploy", "allow exec:make")
    for name, line in zip("abcde", ("deploy", "deploy", "other", "other", "make"), strict=True):
        session.shell(line, tool_use_id=name)
    session.tell("PostToolUse", "a"), session.refuse("b"), session.tell("PostToolUse", "c"), session.refuse("d")
    session.tell("PostToolUseFailure", "e"), session.tell("SessionEnd")
    findings = check_trace(load_plan(session.plan), session.log).traces[0].findings
    assert [(each.call_id, each.rule) for each in findings if each.severity != "info"] == [
        ("c", "not-permitted"),
        ("d", "blocked-attempt"),
    ]


def test_observing_logs_and_never_answers_or_blocks(session):
    event = session.event("Bash", {"command": "wipe"})
    for text in ("broken", "deny exec:wipe"):
        session.under(text)
        result = session.process(event, "--observe")
        assert (result.returncode, result.stdout) == (0, b"")
    assert session.process(b"{", "--observe").returncode == session.process(event, "--observe", "-x").returncode == 0
    assert json.loads(session.log.read_text().splitlines()[-1])["decision"] == "deny"
    assert check_trace(load_plan(session.plan), session.log).status == "failed"
    assert decision_in(session.process(event).stdout) == "deny"


def test_news_of_an_unknown_run_leaves_no_file(session):
    event = json.dumps({"hook_event_name": "Stop", "session_id": "x"}).encode()
    assert answer_event(event, str(session.plan), log_folder=str(session.logs)).decision == "silent"
    assert not session.logs.exists()


def test_a_late_call_does_not_read_the_whole_log(session, monkeypatch):
    session.under("allow exec:make calls 900", "once pay", "allow tool:pay")
    for number in range(limits.OPEN_CALLS + 5):
        session.shell("make", tool_use_id=f"c{number}")
    with monkeypatch.context() as patched:
        patched.delattr(RunLog, "writes")
        assert session.shell("make", tool_use_id="last") == "allow"
        session.refuse("last")
        assert session.answer("pay", PAY).decision == "allow"


def test_the_state_beside_the_log_is_only_a_cache(session):
    session.write("team.plan", "allow exec-prefix:make calls 5\nallow tool:pay\nallow read:a\n")
    session.under('within "team.plan"', "allow exec:make calls 3", "allow tool:pay", "once pay", "attempts 2")
    session.shell("make a", tool_use_id="a"), session.shell("make", tool_use_id="b"), session.shell("wipe")
    session.answer("pay", PAY, tool_use_id="c"), session.tell("PostToolUse", "c"), session.refuse("a")
    session.plan.write_text(session.plan.read_text() + "classify read:a secret\n")
    session.shell("cat a", tool_use_id="d"), session.refuse("d"), session.tell("Stop")
    file = session.log.with_name(session.log.name + ".state")

    def state():
        data = json.loads(file.read_bytes().split(b"\n")[0].partition(b" ")[2])
        return data | {
            "plan_checksums": None,
            "last_awaited": 0,
            "open_calls": [call[:-1] for call in data["open_calls"]],
        }

    kept = state()
    file.unlink()
    session.tell("Stop")
    assert state() == kept
