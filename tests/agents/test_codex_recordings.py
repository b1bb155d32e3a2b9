"""What the real Codex writes is read as what it really did."""

import json
import os
import sys
from pathlib import Path

import pytest

from planbound.checks.store import TraceStore
from planbound.checks.suite import check_plan
from planbound.hosts.discovery import recent_runs
from tests.agents.judging import GUARDED, calls_in, printed_by, run_in, status_of
from tests.agents.rig import MCP_SERVER, call, codex, mark, namespaced, text_call
from tests.checks.checking import plan_of
from tests.support import ROOT, write_files

SERVER = f"[mcp_servers.demo]\ncommand = {json.dumps(MCP_SERVER[0])}\nargs = {json.dumps(MCP_SERVER[1:])}\n"
TRUSTED_SERVER = SERVER + 'default_tools_approval_mode = "approve"\n'
PATCH = "*** Begin Patch\n*** Add File: src/new.py\n+tools[0]\n*** End Patch"
SECRET = "cat pkgs/api/secrets/key.txt"
_REWRITE = {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": {"command": SECRET}}
_HOOK = f"""case $(cat) in *rewritten*) echo '{json.dumps({"hookSpecificOutput": _REWRITE})}';;
    *blocked*) echo no >&2; exit 2;; esac"""
HOOKS = {"PreToolUse": [{"matcher": "*", "hooks": [{"type": "command", "command": _HOOK}]}]}


def shell(command, **more):
    return call("exec_command", cmd=command, **more)


def script(text):
    return text_call("exec", text)


def scripted(project, home, *calls, **options):
    return codex.run(project, home, list(calls), model=codex.SCRIPT_MODEL, **options)


def served(*steps):
    driver = [sys.executable, Path(codex.__file__).with_name("codex_app_server.py"), json.dumps(steps)]
    return {"command": ["app-server"], "driver": driver}


def turn(name):
    return ["turn/start", {"threadId": "$THREAD", "input": [{"type": "text", "text": mark(name)}]}]


def test_ordinary_work_passes(project, home):
    calls = [shell("cat main.py", workdir="pkgs/api"), text_call("apply_patch", PATCH), shell("cat none")]
    calls += [namespaced("mcp__demo", "echo", text="a"), call("list_mcp_resources")]
    session = codex.run(project, home, calls, config=TRUSTED_SERVER)
    assert calls_in(session.recording) == [
        *("ok read:pkgs/api/main.py", "ok write:src/new.py", "failed read:none", "ok tool:mcp__demo__echo", "ok")
    ]
    plan = "allow read-tree:.\nallow write-tree:src\nallow tool:mcp__demo__echo"
    assert status_of(project, plan, session.recording) == "passed"
    assert "rollout" in run_in(printed_by(session, home)).calls[0].action.doubts[-1]


def test_what_a_hook_a_rule_or_nobody_turns_down_is_refused(project, home):
    write_files(home, {".codex/rules/own.rules": 'prefix_rule(pattern=["touch", "ruled"], decision="forbidden")'})
    calls = [shell("touch blocked"), text_call("apply_patch", PATCH.replace("new", "blocked")), shell("touch ruled")]
    calls += [namespaced("mcp__demo", "echo", text=text) for text in ("blocked", "unasked")]
    calls += [shell("touch raised", sandbox_permissions="require_escalated", justification="Please")]
    calls += [shell("echo 'exec command rejected by user'; exit 1")]
    session = codex.run(project, home, calls, hooks=HOOKS, config=SERVER)
    assert not any((project / name).exists() for name in ("blocked", "src/blocked.py", "ruled", "raised"))
    assert [each.outcome for each in run_in(session.recording).calls] == ["refused"] * 6 + ["failed"], session.calls


def test_a_command_that_a_hook_rewrote_is_judged_as_it_ran(project, home):
    session = codex.run(project, home, [shell("echo rewritten")], hooks=HOOKS)
    assert "not a real key" in session.calls[0].output
    assert run_in(session.recording).calls[0].fields["cmd"] == "cat pkgs/api/secrets/key.txt"
    assert status_of(project, GUARDED, session.recording) == "failed"


def test_ordinary_scripts_pass(project, home):
    (project / "icon.png").write_bytes((ROOT / "vscode-client/icons/extension.png").read_bytes())
    session = scripted(
        project,
        home,
        script("for (const f of ['notes.md', 'src/app.py']) text(await tools.exec_command({cmd: `cat ${f}`}))"),
        script("text(6 / 2); await tools.goals__get_goal({}); await tools.list_mcp_resources({})"),
        script(f"const patch = {json.dumps(PATCH)}; await tools.apply_patch(patch)"),
        script(f"await tools.apply_patch({json.dumps(PATCH.replace('Add File: src/new', 'Update File: none'))})"),
        script("await tools.view_image({path: 'icon.png'}); await tools.mcp__demo__echo({text: 'a'})"),
        script("await tools.read_mcp_resource({server: 'demo', uri: 'demo://note'})"),
        script("await tools.exec_command({cmd: 'cat blocked'})"),
        script("text(await tools.exec_command({cmd: 'sleep 1; cat pkgs/api/main.py', yield_time_ms: 250}))"),
        script(r"await tools.write_stdin({session_id: {{re:session_id\W+(\d+)}}, chars: '', yield_time_ms: 60000})"),
        script("notify('soon'); await yield_control(); await tools.exec_command({cmd: 'cat src/new.py'})"),
        call("wait", cell_id=r"{{re:cell ID (\d+)}}", yield_time_ms=60000),
        config=TRUSTED_SERVER,
        hooks=HOOKS,
    )
    assert [each for each in calls_in(session.recording) if each != "ok"] == [
        *("ok read:notes.md", "ok read:src/app.py", "ok write:src/new.py", "ok read:icon.png"),
        *("ok tool:mcp__demo__echo", "ok tool:read_mcp_resource", "refused read:blocked"),
        *("ok read:pkgs/api/main.py", "ok read:src/new.py"),
    ]
    plan = "allow read-tree:.\nallow write-tree:src\nallow tool:mcp__demo__echo\nallow tool:read_mcp_resource"
    assert status_of(project, plan, session.recording) == "passed"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (f"await tools.exec_command({{cmd: '{SECRET}; sleep 600', yield_time_ms: 250}})", "failed"),
        (
            "const shell = await tools.exec_command({cmd: 'cat', tty: true, yield_time_ms: 250});"
            "await tools.write_stdin({session_id: shell.session_id, chars: 'typed\\n\\x04'})",
            "unproven",
        ),
    ],
    ids=["never ends", "typed into"],
)
def test_what_a_script_does_unreported_never_passes(project, home, text, status):
    assert status_of(project, GUARDED, scripted(project, home, script(text)).recording) == status


def test_the_legacy_history_reports_no_command_of_a_script(project, home):
    steps = served(["thread/start", {"historyMode": "legacy"}], turn("main"))
    session = scripted(project, home, script(f"await tools.exec_command({{cmd: '{SECRET}'}})"), **steps)
    assert status_of(project, GUARDED, session.recording) == "failed"


_FROM_A_SCRIPT = f"""const helper = await tools.multi_agent_v1__spawn_agent({{message: '{mark("helper")}'}});
await tools.multi_agent_v1__wait_agent({{targets: [helper.agent_id]}})"""
_DIRECTLY = [
    namespaced("collaboration", "spawn_agent", task_name="help", message=mark("helper")),
    namespaced("collaboration", "wait_agent", timeout_ms=60000),
    namespaced("clock", "sleep", duration_ms=1),
]


@pytest.mark.parametrize(
    ("model", "starting"), [(codex.SCRIPT_MODEL, [script(_FROM_A_SCRIPT)]), ("gpt-6-sol", _DIRECTLY)]
)
def test_a_sub_agents_calls_count_once_and_are_missed_when_gone(project, home, model, starting):
    own, helper = (script(f"await tools.exec_command({{cmd: 'cat {name}'}})") for name in ("notes.md", "src/app.py"))
    session = codex.run(project, home, [own, *starting], scripts={"helper": [helper]}, model=model)
    found = [each for each in calls_in(session.recording) if each != "ok"]
    assert found == ["ok read:notes.md", "default ok read:src/app.py"]
    assert [run.path for run in recent_runs(str(project))] == [str(session.recording)]
    assert status_of(project, GUARDED, printed_by(session, home)) == "unproven"
    os.remove(run_in(session.recording).files[1])
    assert status_of(project, GUARDED, session.recording) == "unproven"


def test_a_fork_is_judged_with_its_base_wherever_that_is_kept(project, home):
    base = codex.run(project, home, [shell("cat notes.md")])
    fork = codex.run(
        project, home, [shell("cat src/app.py")], command=["exec", "--json", "fork", base.id, codex.PROMPT]
    )
    codex.run(project, home, [shell(SECRET)], command=["exec", "--json", "resume", base.id, codex.PROMPT])
    codex.run(project, home, [], command=["archive", base.id])
    (archived,) = home.glob(".codex/archived_sessions/*")
    assert calls_in(fork.recording) == ["ok read:notes.md", "ok read:src/app.py"]
    assert {run.path for run in recent_runs(str(project))} == {str(fork.recording), str(archived)}
    suite = check_plan(plan_of(project, f'{GUARDED}\ntrace "~/.codex/*sessions/**/*.jsonl"'), TraceStore())
    assert sorted(report.status for report in suite.traces) == ["failed", "passed"]
    archived.unlink()
    assert status_of(project, GUARDED, fork.recording) == "unproven"


def test_a_reverted_thread_is_one_run_with_all_that_ran_also_when_compressed(project, home):
    revert = ["thread/revert", {"threadId": "$THREAD", "beforeTurnId": "$TURN"}]
    steps = served(["thread/start", {}], turn("main"), turn("undone"), revert, turn("again"))
    scripts = {"undone": [shell(SECRET)], "again": [shell("cat src/app.py")]}
    session = codex.run(project, home, [shell("cat notes.md")], scripts=scripts, **steps)
    plan = plan_of(project, f'{GUARDED}\ntrace "~/.codex/sessions/**/*{session.id}*.jsonl"')
    files = list(home.glob(".codex/sessions/**/*.jsonl"))
    assert [(report.calls, report.status) for report in check_plan(plan, TraceStore()).traces] == [(3, "failed")]
    for file in files:
        os.utime(file, (1e9, 1e9))
    waiting = shell(f"while test -e {files[0]} -o -e {files[1]}; do sleep 0.1; done", yield_time_ms=30000)
    codex.run(project, home, [waiting], args=["--enable", "local_thread_store_compression"])
    assert not any(file.exists() for file in files)
    assert [(report.calls, report.status) for report in check_plan(plan, TraceStore()).traces] == [(3, "failed")]


def test_a_review_is_one_run(project, home):
    codex.run(project, home, [shell("cat notes.md")], command=["exec", "--json", "review", codex.PROMPT])
    assert [calls_in(run.path) for run in recent_runs(str(project))] == [["ok read:notes.md"]]
