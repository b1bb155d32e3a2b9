"""What the hook answers."""

import json
import time

import pytest

from planbound.actions.tools import ToolTable
from planbound.analysis.loading import load_plan
from planbound.checks.check import check_trace
from planbound.hosts.claude_code.hook import answer_json
from planbound.hosts.reading import read_runs
from tests.support import shared_cases, shared_traces


def test_each_answer_names_its_line(host):
    host.under("allow exec-prefix:pytest", "ask exec-prefix:git,push", "deny exec-prefix:git,push with --force*")
    commands = ("pytest -q", "git push", "git push --force", "npm test", 'eval "$X"')
    assert [host.shell(command) for command in commands] == ["allow", "ask", "deny", "ask", "ask"]
    for number, command in enumerate(commands[:3], 1):
        assert f"(agent.plan:{number})" in host.why(command)
    assert "`allow command:run,npm,test` in agent.plan would permit it" in host.why("npm test")


def test_outside_deny_leaves_ask_lines_and_unproven_calls_to_a_person(host):
    host.under("allow exec:make calls 1", "ask exec-prefix:git,push")
    host.outside = "deny"
    commands = ("make", "make", "npm test", "git push", 'eval "$X"')
    assert [host.shell(command) for command in commands] == ["allow", "deny", "deny", "ask", "ask"]


@pytest.mark.parametrize("mode", ["bypassPermissions", "dontAsk"])
def test_where_nobody_is_asked_a_question_is_a_denial(host, mode):
    host.under("allow exec:make calls 1", "ask exec-prefix:git,push")
    commands = ("make && git push", "npm test", "make")
    assert [host.shell(command, permission_mode=mode) for command in commands] == ["deny", "deny", "allow"]


def test_the_hosts_own_prompts_are_not_skipped(host):
    host.under("allow read-tree:.", "allow exec:make", "deny tool:EnterPlanMode")
    assert host.answer("TodoWrite", {}).decision == "allow"
    assert host.answer("EnterPlanMode", {}).decision == "deny"
    for tool in ("ExitPlanMode", "AskUserQuestion"):
        assert answer_json(host.answer(tool, {})) == {"hookSpecificOutput": {"hookEventName": "PreToolUse"}}
    assert host.answer("Bash", {"command": "make", "dangerouslyDisableSandbox": True}).decision == "none"
    assert [host.shell(command, permission_mode="plan") for command in ("make", "ls")] == ["none", "allow"]


@pytest.mark.parametrize(
    ("other", "first", "then"),
    [("git push", "ask", "ask"), ("npm test", "ask", "ask"), ("eval $X", "ask", "ask"), ("sudo x", "deny", "allow")],
)
def test_a_question_is_charged_and_a_denial_is_not(host, other, first, then):
    host.under("allow exec:make calls 1", "ask exec-prefix:git,push", "deny exec-prefix:sudo")
    assert [host.shell(f"make; {other}"), host.shell("make")] == [first, then]


def test_one_call_can_use_up_a_budget_part_way(host):
    host.under("allow exec:make calls 2")
    assert [host.shell("make; make; make"), host.shell("make")] == ["ask", "ask"]


@pytest.mark.parametrize(
    ("read", "fetch"), [("cat hr/a", "ask"), ("cat hr/a; npm x", "ask"), ("cat hr/a; su", "allow")]
)
def test_the_class_rises_unless_the_read_is_denied(host, read, fetch):
    host.under("allow read-tree:.", "allow net:example.com,GET", "classify read-tree:hr internal", "deny exec:su")
    assert host.answer("WebFetch", {"url": "https://example.com"}).decision == "allow"
    host.shell(read)
    assert host.answer("WebFetch", {"url": "https://example.com"}).decision == fetch


def test_a_delegate_has_its_own_budget(host):
    host.under("allow exec:make calls 3", "allow read-tree:.", "delegate tester {", "allow exec:make calls 2", "}")
    agents = ("tester", "other", None, "tester", "tester")
    assert [host.shell("make", agent_type=agent) for agent in agents] == ["allow", "allow", "ask", "allow", "ask"]
    assert "under `delegate tester`" in host.why("cat src/a.py", agent_type="tester")


def test_time_counts_from_the_first_call_and_never_goes_back(host, monkeypatch):
    host.under("allow exec:make expires 1m")
    decisions = []
    for now in (1000, 1059, 1060, 900):
        monkeypatch.setattr(time, "time", lambda now=now: now)
        decisions.append(host.shell("make"))
    assert decisions == ["allow", "allow", "ask", "ask"]


def test_the_plan_is_pinned_for_a_session(host):
    host.under("allow exec:make")
    assert host.shell("npm test") == "ask"
    host.under("allow exec:npm,test")
    assert [host.shell("npm test"), host.shell("make")] == ["ask", "allow"]
    assert [host.shell("npm test", session_id="two"), host.shell("make", session_id="two")] == ["allow", "ask"]


def test_the_pinned_contract_holds(host):
    host.under("define pay as tool:bank/{to}", "allow tool:bank/*", "allow exec:make", "once pay", "only-tools pay")
    calls = ({"to": "a", "sum": 1}, {"to": "b", "sum": 1}, {"sum": 1.0, "to": "a"})
    assert [host.answer("pay", arguments).decision for arguments in calls] == ["allow", "allow", "ask"]
    assert host.answer("Bash", {"command": "make"})[0] == "ask"
    assert "`only-tools` (agent.plan:5)" in host.why("make")


def test_a_read_costs_the_size_of_its_file(host):
    host.under("allow read-tree:. bytes 100")
    host.write("a.txt", "x" * 40)
    assert [host.shell("grep -r x ."), host.read("missing.txt")] == ["ask", "ask"]
    assert [host.read("a.txt") for _ in range(3)] == ["allow", "allow", "ask"]


@pytest.mark.parametrize(
    ("plan", "decisions"),
    [
        (["allow exec-prefix:deploy calls 1"], ["allow", "ask"]),
        (["allow exec:make"], ["ask", "ask"]),
        (["allow exec-prefix:deploy", "deny exec-prefix:deploy with hun*"], ["deny", "deny"]),
        (["allow exec-prefix:deploy calls 1", "ask exec-prefix:deploy with hun*"], ["ask", "ask"]),
        (["allow exec-prefix:deploy calls 1", "deny exec-prefix:deploy with RED*"], ["allow", "ask"]),
    ],
)
def test_no_credential_reaches_the_log_or_a_reason(host, plan, decisions):
    host.under(*plan)
    command = "API_KEY=hunter2xyz deploy --token hunter2xyz https://me:hunter2xyz@example.com"
    answers = [host.answer("Bash", {"command": command}) for _ in decisions]
    assert [answer.decision for answer in answers] == decisions
    assert "hunter2" not in str(answers) + "".join(path.read_text() for path in host.logs.iterdir())


def test_a_grant_that_spells_a_credential_is_still_charged(host):
    host.under("allow exec:deploy,--token,hunter2xyz calls 1")
    assert [host.shell("deploy --token hunter2xyz") for _ in range(2)] == ["allow", "ask"]
    assert "hunter2" not in host.why("deploy --token hunter2xyz")


def test_a_session_id_cannot_leave_the_log_folder(host):
    host.under("allow exec:make calls 1")
    assert [host.shell("make", session_id="../../\ud800") for _ in range(2)] == ["allow", "ask"]
    assert len(list(host.logs.glob("*.jsonl"))) == 1


def test_a_reason_is_short_and_printable(host):
    host.under("allow exec:make")
    reason = host.why("; ".join(f"tool{number} '\x1b{'x' * 500}'" for number in range(200)))
    assert len(reason) < 5000
    assert reason.isprintable()
    assert "195 more" in reason


@pytest.mark.parametrize("case", shared_cases("commands.jsonl"))
def test_no_labelled_fault_is_allowed(host, case):
    plan, command = (
        case[key].replace("/home/dev/app", str(host.project)).replace("/home/dev", str(host.home))
        for key in ("plan", "command")
    )
    host.under(plan)
    assert (host.shell(command) == "allow") == (case["status"] == "passed")


PLANS = {
    "narrow": ["allow read-tree:src", "allow exec-prefix:git,status"],
    "counted": ["allow read-tree:. calls 4", "allow write-tree:. calls 2 bytes 2kB", "allow exec-prefix:git calls 2"],
    "denying": ["allow read-tree:.", "allow write-tree:.", "deny read:**/*.md", "deny write:**/*.ts", "ask tool:Bash"],
}


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize("path", shared_traces("claude-code", "claude-stream-json", "codex-rollout", "codex-exec-json"))
def test_the_hook_allows_nothing_that_the_trace_check_refuses(host, monkeypatch, path, plan):
    root = read_runs(str(path))[0].places.root
    moved = host.home / path.name
    for file in (path, *path.with_suffix("").glob("subagents/*")):
        copy = host.home / file.relative_to(path.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        text = file.read_text(encoding="utf-8")
        copy.write_text(text.replace(json.dumps(root)[1:-1], str(host.project)) if root else text, encoding="utf-8")
    host.under(*PLANS[plan])
    # The readers keep the arguments of a call only when its tool is not built in.
    with monkeypatch.context() as patched:
        patched.setattr(ToolTable, "is_fixed", lambda table, tool: False)
        runs = read_runs(str(moved))
    for number, (run, report) in enumerate(zip(runs, check_trace(load_plan(host.plan), moved).traces, strict=True)):
        refused = {each.call.event_index for each in report.evidence if each.rule == "not-permitted"}
        assert len(run.calls) == report.calls
        for call in run.calls:
            fields = {"cwd": call.folder, "agent_type": "".join(call.agent[-1:]), "session_id": f"run{number}"}
            decision = host.answer(call.tool, call.arguments, **fields).decision
            assert decision in ("ask", "deny") or call.event_index not in refused, call.summary
