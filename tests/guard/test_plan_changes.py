"""A plan that changes while the agent runs."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from planbound import audit_receipts, check_trace, load_plan
from planbound.cli.main import main
from tests.guard.host import decision_in


def apply(host, *words):
    return main(["apply", str(host.plan), "--log-dir", str(host.logs), *(words or ["--yes"])])


def test_a_narrower_version_holds_from_the_next_call_and_refills_nothing(host):
    host.under("allow exec-prefix:make calls 9", "allow exec:lint")
    assert [host.shell("make a"), host.shell("make b")] == ["allow", "allow"]
    host.under("allow exec-prefix:make calls 3")
    assert [host.shell(line) for line in ("lint", "make c", "make d")] == ["ask", "allow", "ask"]


def test_of_a_wider_version_only_the_restrictions_hold_until_it_is_applied(host):
    host.under("allow exec:make", "allow exec:lint", "allow tool:pay")
    host.shell("make")
    host.under(
        "allow exec:make", "allow exec:npm,test", "deny exec:lint", "ask exec:make", "ask exec:deploy", "once pay"
    )
    host.outside = "deny"
    assert [host.shell(line) for line in ("npm test", "lint", "make", "deploy")] == ["deny", "deny", "ask", "deny"]
    assert [host.answer("pay", {}).decision for _ in "ab"] == ["allow", "ask"]
    reason = host.why("npm test")
    assert "planbound apply" in reason and "has a line for it" in reason and "would permit" not in reason
    assert "`allow exec-prefix:other,thing` in agent.plan would permit it" in host.why("other thing")
    assert apply(host) == 0
    assert [host.shell(line) for line in ("npm test", "lint", "deploy")] == ["allow", "deny", "ask"]


def test_a_new_delegates_restrictions_hold_at_once_and_only_for_it(host):
    host.under("allow exec:make")
    host.shell("make")
    host.under("allow exec:make", "allow exec:more", "delegate scout {", "deny exec:make", "}")
    assert [host.shell("make", agent_type="scout"), host.shell("make")] == ["deny", "allow"]


@pytest.mark.parametrize("damage", ["alow exec:other", None])
def test_while_the_file_is_broken_the_version_in_force_holds(host, damage):
    host.under("allow exec:make")
    host.shell("make")
    host.under(damage) if damage else host.plan.unlink()
    assert [host.shell("make"), host.shell("other")] == ["allow", "ask"]
    assert "cannot be used" in host.why("other")
    assert apply(host) == 2
    host.under("deny exec:make")
    assert host.shell("make") == "deny"


def test_earlier_calls_are_charged_again_by_scope_alone(host):
    host.under("allow exec:make", "allow read:a")
    for line in ("make", "make", "make", "deploy", "cat a"):
        host.shell(line)
    host.under(
        *("allow exec:make calls 2", "allow exec:deploy calls 2", "allow read-tree:. calls 2", "deny read:a"),
        *("classify read:a internal", "allow net:a.example,GET"),
    )
    apply(host)
    lines = ("make", "deploy", "deploy", "cat b", "cat b", "curl a.example")
    assert [host.shell(line) for line in lines] == ["ask", "allow", "ask", "allow", "ask", "ask"]


def test_a_question_that_is_refused_after_apply_spends_nothing(session):
    session.under("allow exec:lint")
    session.shell("make", tool_use_id="a")
    session.under("allow exec:make calls 1")
    apply(session)
    session.refuse("a")
    assert [session.shell("make", tool_use_id=name) for name in "bc"] == ["allow", "ask"]


def test_a_new_once_line_sees_earlier_calls(session):
    session.under("allow tool:pay")
    session.answer("pay", {}, tool_use_id="a"), session.tell("PostToolUse", "a")
    session.under("allow tool:pay", "once pay")
    assert [session.answer("pay", arguments).decision for arguments in ({}, {"n": 2})] == ["ask", "allow"]


def test_expiry_still_counts_from_the_start(host, monkeypatch):
    host.under("allow exec:make")
    host.shell("make")
    later = time.time() + 100
    monkeypatch.setattr("time.time", lambda: later)
    host.under("allow exec:make expires 60")
    assert host.shell("make") == "ask"


def test_a_wider_ceiling_waits_too(host):
    host.write("team.plan", "allow exec:make\n")
    host.under('within "team.plan"', "allow exec:make")
    assert host.shell("other") == "deny"
    host.write("team.plan", "allow exec:make\nallow exec:other\ndeny exec:make\n")
    assert [host.shell("other"), host.shell("make")] == ["deny", "deny"]
    apply(host)
    assert host.shell("other") == "ask"


def test_apply_shows_the_change_and_asks(host, monkeypatch, capsys):
    host.under("allow exec:make")
    assert apply(host) == 0 and "No run" in capsys.readouterr().out
    host.shell("make")
    host.under("allow exec:make", "allow exec:other")
    for typed, status, answer in (("", 1, "ask"), ("y", 0, "allow")):
        monkeypatch.setattr("builtins.input", lambda _, typed=typed: typed)
        assert main(["apply", str(host.plan), "--log-dir", str(host.logs)]) == status
        assert "exec:other" in capsys.readouterr().out
        assert host.shell("other") == answer


def test_the_audit_judges_each_call_by_the_version_of_its_time(host):
    host.under("allow exec:make calls 1")
    first = load_plan(host.plan)
    host.shell("make"), host.shell("make")
    host.under("allow exec:make calls 3")
    apply(host)
    assert [host.shell("make"), host.shell("make")] == ["allow", "ask"]
    last, lines = load_plan(host.plan), host.log.read_text().splitlines()
    assert audit_receipts(first.permit, lines).passed and audit_receipts(last.permit, lines).passed
    assert not audit_receipts(first.permit, [line for line in lines if '"record":"version"' not in line]).passed
    assert check_trace(last, host.log).traces[0].notes == []


def test_twenty_parallel_calls_get_ten_allows_with_an_apply_in_their_midst(host, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    host.under("allow exec:make calls 10", "allow read:.")
    host.process(host.event("Bash", {"command": "ls"}))
    host.under("allow exec:make calls 10", "allow exec:other")
    jobs = [
        lambda at=at: host.process(host.event("Bash", {"command": "make"}, tool_use_id=f"c{at}")) for at in range(20)
    ]
    command = [sys.executable, "-m", "planbound", "apply", str(host.plan), "--yes", "--log-dir", str(host.logs)]
    jobs.insert(5, lambda: subprocess.run(command, capture_output=True, check=True))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda job: job(), jobs))
    del results[5]
    assert sorted(decision_in(result.stdout) for result in results) == ["allow"] * 10 + ["ask"] * 10
    assert host.shell("other") == "allow"


def test_an_apply_that_is_killed_at_any_byte_refunds_nothing(host):
    host.under("allow exec:make calls 2")
    host.shell("make")
    files = [host.log, *(host.log.with_name(host.log.name + suffix) for suffix in (".journal", ".state"))]
    old = [file.read_bytes() for file in files]
    host.under("allow exec:make calls 3")
    apply(host)
    new = [file.read_bytes() for file in files]

    def calls_left(*contents):
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content)
        left = [host.shell("make") for _ in range(3)].count("allow")
        assert host.findings() == []
        return left

    for cut in range(0, len(new[0]) - len(old[0]), 131):
        assert calls_left(old[0], new[1][:cut] + old[1][cut:], old[2]) == 1
        assert calls_left(new[0][: len(old[0]) + cut], new[1], old[2]) == 2
        assert calls_left(new[0], new[1], new[2][: cut // 2] + old[2][cut // 2 :]) == 2


def test_a_run_that_the_first_release_began_goes_on(host):
    """That release's hook wrote this log, under this plan, after `make`, `pay` and `cat a`."""
    fixture = os.path.join(os.path.dirname(__file__), "fixtures", "hook-0.1.0.jsonl")
    host.write("team.plan", "allow exec-prefix:make calls 3\nallow tool:pay\nallow read:a\nallow net:a.example,GET\n")
    host.under(
        *('within "team.plan"', "allow exec:make calls 2", "allow tool:pay", "once pay", "allow read:a"),
        *("classify read:a internal", "allow net:a.example,GET"),
    )
    host.continue_from(fixture, "/home/dev/app")
    assert [host.shell(line) for line in ("make", "make", "make", "curl a.example")] == ["allow", "ask", "deny", "deny"]
    assert [host.answer("pay", {"n": n}).decision for n in (1.0, 2)] == ["ask", "allow"]
