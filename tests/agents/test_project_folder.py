"""Wherever in a repository a real agent starts, `.` is the top of a work tree."""

import os

import pytest

from planbound.guard.first_plan import initialize
from planbound.hosts.discovery import recent_runs
from tests.agents.judging import GUARDED, calls_in, status_of
from tests.agents.rig import call, claude_code, codex
from tests.support import add_work_tree, commit_all, write_files

SECRET = "pkgs/api/secrets/key.txt"


def run_claude_code(project, home, command, cwd, args=()):
    return claude_code.run(project, home, [call("Bash", command=command)], cwd=cwd, args=args)


def run_codex(project, home, command, cwd, args=()):
    return codex.run(project, home, [call("exec_command", cmd=command)], cwd=cwd, args=args)


@pytest.mark.parametrize("run", [run_claude_code, run_codex])
@pytest.mark.parametrize("start", ["top", "sub-folder", "linked work tree", "own work tree"])
def test_a_run_is_found_and_its_forbidden_read_fails(project, home, run, start):
    top = add_work_tree(project, project.with_name("linked")) if start == "linked work tree" else project
    cwd = top if start in ("top", "own work tree") else top / "pkgs/api"
    args = ["--worktree"] * (start == "own work tree")
    session = run(project, home, f"cat {os.path.relpath(top / SECRET, cwd)}", cwd, args)
    assert "not a real key" in session.calls[0].output
    assert calls_in(session.recording) == [f"ok read:{SECRET}"]
    assert initialize(str(project)).runs == 1
    assert status_of(project, (project / "agent.plan").read_text(), session.recording) == "passed"
    assert status_of(project, GUARDED, session.recording) == "failed"


def test_a_work_tree_that_claude_code_enters_and_removes_was_the_project(project, home):
    calls = [call("EnterWorktree", name="fix"), call("Bash", command=f"cat {SECRET}")]
    calls += [call("ExitWorktree", action="remove")]
    session = claude_code.run(project, home, calls, args=["--allowedTools", "EnterWorktree,ExitWorktree"])
    assert not (project / ".claude/worktrees/fix").exists()
    assert calls_in(session.recording) == ["ok", f"ok read:{SECRET}", "ok"]


def test_a_nested_repository_is_only_a_folder(project, home):
    write_files(nested := project / "vendor/lib", {"src/lib.py": "pass\n"})
    commit_all(nested)
    session = run_codex(project, home, "cat src/lib.py", nested)
    assert recent_runs(str(project)) == []
    assert status_of(project, "allow read-tree:src", session.recording) == "failed"
    assert status_of(project, "allow read-tree:vendor/lib/src", session.recording) == "passed"
    assert status_of(nested, "allow read-tree:src", session.recording) == "passed"
