"""The hook as a process: it fails closed, and its log survives crowds, kills and damage."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from planbound.algebra.log import read_records, record_to_line
from planbound.analysis.loading import load_plan
from planbound.base.errors import InputError
from planbound.guard.pinning import pin, pinned_plan
from planbound.guard.run_log import default_folder, locked
from tests.guard.host import decision_in, pasted_settings

MAKE = {"command": "make"}


def run_after(host, setup, event):
    """The command, in a process that first runs `setup`."""
    script = f"{setup}\nimport sys\nfrom planbound.cli.main import main\nsys.exit(main())"
    return subprocess.run([sys.executable, "-c", script, *host.command()[3:]], input=event, capture_output=True)


def assert_blocked(result, cause):
    assert (result.returncode, result.stdout) == (2, b"")
    assert cause in result.stderr.decode()
    assert b"Traceback" not in result.stderr


def test_the_answer_follows_the_protocol(host):
    host.under("allow exec:make")
    result = host.process(b"\xef\xbb\xbf" + host.event("Bash", MAKE))
    assert result.returncode == 0
    assert json.loads(result.stdout) == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "allow",
            "permissionDecisionReason": "Planbound: `exec:make` is granted by `exec:make` (agent.plan:1).",
        }
    }
    for flags in (["--outside", "deny"], ["--outside=deny"]):
        assert decision_in(host.process(host.event("Bash", {"command": "npm test"}), *flags).stdout) == "deny"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"session_id": ""}, "session_id"),
        ({"tool_name": None}, "tool_name"),
        ({"tool_input": "make"}, "tool_input"),
        ({"cwd": 7}, "cwd"),
        ({"agent_type": []}, "agent_type"),
        ({"hook_event_name": "Other"}, "Other"),
    ],
)
def test_a_bad_event_names_its_fault(host, change, cause):
    host.under("allow exec:make")
    with pytest.raises(InputError, match=cause):
        host.answer("Bash", MAKE, **change)


def test_whatever_is_wrong_blocks(host):
    event = host.event("Bash", MAKE)
    assert_blocked(host.process(event), "no such file")
    host.under("allow exec:make", "deny nothing")
    assert_blocked(host.process(event), "agent.plan:2")
    assert list(host.logs.glob("*.jsonl")) == []
    host.under("allow exec:make")
    assert_blocked(host.process(b""), "not JSON")
    assert_blocked(host.process(b"[" * 1_000_000), "nested too deeply")
    assert_blocked(host.process(b"[]"), "not a JSON object")
    assert_blocked(host.process(event, "--outside", "allow"), "invalid choice")
    assert_blocked(host.process(event, "--log-dir", str(host.plan)), "agent.plan")
    broken = "import sys; sys.modules['planbound.guard.hook'] = None"
    assert_blocked(run_after(host, broken, event), "internal error")
    interrupted = "import os\ndef stop(*_): raise KeyboardInterrupt\nos.makedirs = stop"
    assert_blocked(run_after(host, interrupted, event), "internal error")


def test_the_hook_gives_up_on_a_held_lock(host):
    host.under("allow exec:make")
    host.shell("make")
    with locked(str(host.log)):
        hurried = "from planbound.base import limits; limits.HOOK_SECONDS = 0.2"
        assert_blocked(run_after(host, hurried, host.event("Bash", MAKE)), "holding this run's log")


def test_of_50_parallel_calls_exactly_10_are_allowed(host, monkeypatch):
    host.under("allow exec:make calls 10")
    # A first run leaves bytecode, or fifty compilers could outlast the hook's patience on a small machine.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(host.home / "bytecode"))
    host.process(host.event("Bash", MAKE, session_id="earlier"))
    with ThreadPoolExecutor(50) as pool:
        results = list(pool.map(host.process, [host.event("Bash", MAKE)] * 50))
    assert sorted(decision_in(result.stdout) for result in results) == ["allow"] * 10 + ["ask"] * 40


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_kill_at_any_byte_refunds_nothing_and_spoils_nothing(host, earlier):
    host.under("allow exec:make calls 2")
    host.shell("ls" if earlier else "make")
    journal = host.log.with_name(host.log.name + ".journal")
    old_log, old_journal = (host.log.read_bytes(), journal.read_bytes()) if earlier else (b"", b"")
    if earlier:
        host.shell("make")
    new_log, new_journal = host.log.read_bytes(), journal.read_bytes()

    def calls_left(log, journal_bytes):
        host.log.write_bytes(log)
        journal.write_bytes(journal_bytes)
        assert host.findings() == []
        left = [host.shell("make") for _ in range(3)].count("allow")
        assert host.log.read_bytes().startswith(log)
        assert host.findings() == []
        return left

    # While the journal is written, the call has neither an answer nor a charge. From then on it is charged.
    head, _, _ = new_journal.partition(b"\n")
    for cut in range(0, len(head) + len(new_log) - len(old_log) - 20, 23):
        assert calls_left(old_log, new_journal[:cut] + old_journal[cut:]) == 2
    for cut in (*range(len(old_log), len(new_log), 23), len(new_log) - 1):
        assert calls_left(new_log[:cut], new_journal) == 1


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_process_that_is_killed_in_its_write(host):
    host.under("allow exec:make calls 2")
    host.shell("ls")
    dying = """
import os, signal
from planbound.guard import run_log
def dying_open(path, mode):
    if mode == "ab":
        with open(path, mode) as file:
            file.write(b'{"schema_version":1,"rec')
        os.kill(os.getpid(), signal.SIGKILL)
    return open(path, mode)
run_log.open = dying_open
"""
    assert run_after(host, dying, host.event("Bash", MAKE)).returncode == -9
    assert [host.shell("make"), host.shell("make")] == ["allow", "ask"]


DAMAGE = {
    "a wider header": lambda lines: [lines[0].replace(b'"calls":5', b'"calls":9'), *lines[1:]],
    "an edited receipt": lambda lines: [lines[0], lines[1].replace(b"make", b"cake"), *lines[2:]],
    "an edited balance": lambda lines: [*lines[:-1], lines[-1].replace(b'"calls":2', b'"calls":5')],
    "a removed call": lambda lines: [lines[0], *lines[3:]],
    "a dropped tail": lambda lines: lines[:3],
    "swapped lines": lambda lines: [lines[0], lines[2], lines[1], *lines[3:]],
    "an added line": lambda lines: [*lines, b"junk\n"],
    "nothing left": lambda lines: [],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_log_blocks_for_good(unaudited_host, damage):
    host = unaudited_host
    host.under("allow exec:make calls 5")
    for _ in range(3):
        host.shell("make")
    host.log.write_bytes(b"".join(DAMAGE[damage](host.log.read_bytes().splitlines(keepends=True))))
    for _ in range(2):
        with pytest.raises(InputError, match="is damaged"):
            host.shell("make")


def test_a_relative_plan_does_not_follow_the_agents_cd(host, monkeypatch):
    host.under("allow exec:make")
    monkeypatch.chdir(host.write("sub/agent.plan", "allow exec:npm").parent)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(host.project))
    host.plan = "agent.plan"
    assert [host.shell("npm"), host.shell("make")] == ["ask", "allow"]


def test_pinning_never_changes_the_plan(host):
    host.write("team.plan", 'allow read-tree:.\nallow tool:*\nallow secret:A\ndeny read:a\nonce pay\nfails-when "E*"\n')
    host.under(
        'within "team.plan"', "allow read-tree:. calls 3", "define pay as tool:{to}", "attempts 2", "gate errors 1"
    )
    plan = load_plan(host.plan)
    [(_, header, _)] = read_records([record_to_line(pin(plan, {})).encode()])
    assert vars(pinned_plan(header)) == vars(plan)


def test_a_later_call_imports_nothing_slow(host):
    host.under(
        *('plan "a b"', "Allow exec:make", "deny read:**/.env", "define pay as tool:{to}", "define think as nothing"),
        *("once pay", 'only-tools Bash "pay"', 'fails-when "E*"', "gate errors 1"),
    )
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    slow = {"lark", "dataclasses", "inspect", "logging", "subprocess", "filelock"}
    host.shell("make")
    for command in ("make", "npm test"):
        modules = set(run_after(host, report, host.event("Bash", {"command": command})).stderr.decode().split())
        assert "planbound.guard.hook" in modules
        assert modules & slow == set()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other folders")
def test_logs_go_to_the_state_folder(home, monkeypatch):
    assert default_folder() == str(home / ".local/state/planbound")
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    assert default_folder() == str(home / "state/planbound")


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_the_first_releases_snippet_runs_and_blocks_when_the_program_is_missing(host, monkeypatch):
    host.under("allow exec:make")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(host.project))

    def run_snippet(path):
        monkeypatch.setenv("PATH", path)
        [entry] = json.loads(pasted_settings())["hooks"]["PreToolUse"]
        command = ["/bin/sh", "-c", entry["hooks"][0]["command"]]
        return subprocess.run(command, input=host.event("Bash", MAKE), capture_output=True, cwd=host.home)

    assert decision_in(run_snippet(os.path.dirname(sys.executable)).stdout) == "allow"
    assert run_snippet("").returncode == 2
