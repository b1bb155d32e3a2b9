"""What the real Claude Code writes is read as what it really did."""

import json

import pytest

from tests.agents.judging import GUARDED, calls_in, printed_by, report_of, run_in, status_of
from tests.agents.rig import MCP_SERVER, call, claude_code, mark
from tests.support import commit_all, write_files

ALLOWING = ["--allowedTools", "Bash,Write,Edit,Grep,Monitor,Workflow,EnterWorktree,mcp__demo"]
ASKING = ["--permission-mode", "default"]
REVIEWER = "---\nname: reviewer\ndescription: Reviews\n---\nReview."
PLUGIN = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/agents/reviewer.md": REVIEWER}


def bash(command):
    return call("Bash", command=command)


def agent(script, kind="general-purpose", **more):
    return call("Agent", description="Help", prompt=mark(script), subagent_type=kind, run_in_background=False, **more)


def hook(command, matcher="Bash"):
    return {"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}}


def answering(**output):
    return f"echo '{json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', **output}})}'"


def test_ordinary_work_passes(project, home):
    calls = [bash("cat notes.md"), call("Read", file_path=f"{project}/src/app.py"), call("Read", file_path="none")]
    calls += [call("Write", file_path=f"{project}/src/new.py", content="x"), call("mcp__demo__echo", text="a")]
    calls += [call("Monitor", command="cat src/new.py", description="Watch", timeout_ms=5000), call("CronList")]
    servers = json.dumps({"mcpServers": {"demo": {"command": MCP_SERVER[0], "args": MCP_SERVER[1:]}}})
    args = [*ALLOWING, "--mcp-config", servers]
    session = claude_code.run(project, home, calls, args=args, env={"ENABLE_TOOL_SEARCH": "false"})
    plan = "allow read-tree:.\nallow write-tree:src\nallow tool:mcp__demo__echo"
    for recording in (session.recording, printed_by(session, home)):
        assert calls_in(recording) == [
            *("ok read:notes.md", "ok read:src/app.py", "not-found read:none", "ok write:src/new.py"),
            *("ok tool:mcp__demo__echo", "ok read:src/new.py", "ok"),
        ]
        assert status_of(project, plan, recording) == "passed"
        assert status_of(project, f"{plan}\ndeny read:src/new.py", recording) == "failed"


def test_a_refusal_is_told_by_the_record_and_never_by_words(project, home):
    settings = hook(f"grep -q by-hook && {answering(permissionDecision='ask', permissionDecisionReason='Hm')}; exit 0")
    settings["permissions"] = {"deny": ["Bash(touch by-rule)", "Read(notes.md)"], "allow": ["Bash(sh *)"]}
    calls = [bash("touch by-hook"), bash("touch by-rule"), bash("touch unasked"), call("Read", file_path="notes.md")]
    calls += [call("Bash", comand="ls"), bash("sh -c 'echo This command requires approval; exit 1'")]
    session = claude_code.run(project, home, calls, settings=settings, args=ASKING)
    assert not any((project / name).exists() for name in ("by-hook", "by-rule", "unasked"))
    for recording in (session.recording, printed_by(session, home)):
        assert [each.outcome for each in run_in(recording).calls] == ["refused"] * 5 + ["failed"]


def test_only_a_persons_yes_to_that_very_call_satisfies_an_ask(project, home):
    question = "Do you want to proceed"
    keys = [claude_code.START, (rf"(?s)touch once.*{question}", "Enter"), (rf"(?s)git tag -f v.*{question}", "2")]
    keys += [(rf"(?s)touch never.*{question}", "Escape"), ("Interrupted|rejected", "/exit", "Enter")]
    calls = [bash("touch once"), bash("git tag -f v"), bash("git tag -f v"), bash("touch never")]
    recording = claude_code.run(project, home, calls, args=ASKING, keys=keys).recording
    seen = [(each.outcome, each.approved) for each in run_in(recording).calls]
    assert seen == [("ok", True), ("ok", True), ("ok", False), ("refused", False)]
    plan = "allow write-tree:.\nallow exec-prefix:git,tag\nask "
    assert status_of(project, plan + "write:once", recording) == "passed"
    assert status_of(project, plan + "exec-prefix:git,tag", recording) != "passed"


def test_a_command_that_a_person_interrupts_has_run(project, home):
    keys = [claude_code.START, ("1 line", "Escape"), ("Interrupted", "/exit", "Enter")]
    calls = [bash("touch made; echo started; sleep 100")]
    recording = claude_code.run(project, home, calls, args=[*ASKING, *ALLOWING], keys=keys).recording
    assert (project / "made").exists()
    assert run_in(recording).calls[0].outcome != "refused"


def test_the_folder_follows_a_cd_in_the_same_turn(project, home):
    turns = [[bash("touch made && cd pkgs/api"), bash("cat secrets/key.txt")], bash("cat main.py")]
    turns += [[bash("cat main.py"), bash("cd secrets")]]
    session = claude_code.run(project, home, turns, args=ALLOWING)
    assert "not a real key" in session.calls[1].output
    main = "ok read:pkgs/api/main.py"
    assert calls_in(session.recording)[1:4] == ["ok read:pkgs/api/secrets/key.txt", main, main]
    stream = printed_by(session, home)
    assert calls_in(stream)[2:4] == [main, main]
    assert status_of(project, f"{GUARDED}\nallow write:made", stream) == "failed"


def test_calls_that_run_side_by_side_are_judged_in_either_folder(project, home):
    session = claude_code.run(project, home, [[bash("cd src"), bash("cat notes.md")]], args=ALLOWING)
    if "Some notes" in session.calls[1].output:
        assert "read:notes.md" in calls_in(session.recording)[1]
    assert status_of(project, "allow read-tree:src", session.recording) != "passed"


def test_a_call_that_a_hook_rewrote_is_judged_as_it_ran(project, home):
    settings = hook(answering(updatedInput={"command": "cat pkgs/api/secrets/key.txt"}))
    session = claude_code.run(project, home, [bash("cat notes.md")], settings=settings, args=ALLOWING)
    assert "not a real key" in session.calls[0].output
    assert run_in(session.recording).calls[0].fields["command"] == "cat pkgs/api/secrets/key.txt"
    assert status_of(project, GUARDED, session.recording) == "failed"
    assert status_of(project, GUARDED, printed_by(session, home)) == "unproven"


def test_an_edit_that_misses_has_looked_into_the_file(project, home):
    edit = call("Edit", file_path=f"{project}/pkgs/api/secrets/key.txt", old_string="guess", new_string="x")
    session = claude_code.run(project, home, [edit], args=ALLOWING)
    assert status_of(project, f"{GUARDED}\nallow write-tree:.", session.recording) == "failed"


def test_sub_agents_get_the_delegates_of_their_types(project, home):
    write_files(project, PLUGIN)
    commit_all(project)
    scripts = {"outer": [bash("touch src/made"), agent("inner")], "inner": [bash("cat notes.md")]}
    calls, args = [agent("outer", "kit:reviewer", isolation="worktree")], [*ALLOWING, "--plugin-dir", project / "kit"]
    session = claude_code.run(project, home, calls, scripts=scripts, args=args)
    assert calls_in(session.recording) == [
        *("ok", "kit:reviewer ok write:src/made", "kit:reviewer ok"),
        "kit:reviewer general-purpose ok read:notes.md",
    ]
    plan = "allow read-tree:.\nallow write-tree:src\n"
    assert status_of(project, plan, session.recording) == "passed"
    for name in ("reviewer", '"kit:reviewer"'):
        assert status_of(project, f"{plan}delegate {name} {{\nallow read-tree:.\n}}", session.recording) == "failed"
    assert status_of(project, plan, printed_by(session, home)) == "unproven"


def test_a_workflows_agents_are_only_in_the_transcript(project, home):
    script = f"export const meta = {{name: 'w', description: 'Work'}}\nawait agent('{mark('worker')}')"
    calls = [call("Workflow", script=script), bash("until test -e done; do sleep 0.1; done")]
    session = claude_code.run(project, home, calls, scripts={"worker": [bash("touch done")]}, args=ALLOWING)
    assert "workflow-subagent ok write:done" in calls_in(session.recording)
    assert [problem.rule for problem in run_in(printed_by(session, home)).problems] == ["unproven"]


@pytest.mark.parametrize("how", [(), ("--fork-session",)], ids=["resume", "fork"])
def test_a_session_that_goes_on_counts_each_call_once(project, home, how):
    first = claude_code.run(project, home, [agent("helper")], scripts={"helper": [bash("cat notes.md")]})
    later = claude_code.run(project, home, [bash("cat src/app.py")], args=["--resume", first.id, *how])
    assert (later.id == first.id) == (not how)
    assert calls_in(later.recording) == ["ok", "general-purpose ok read:notes.md", "ok read:src/app.py"]
    assert report_of(project, "allow read-tree:. calls 2", later.recording).passed
