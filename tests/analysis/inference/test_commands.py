"""An inferred grant for a command allows what was done, and no ability beyond it."""

import pytest

from planbound.analysis.inference.missing import missing_lines
from planbound.analysis.inference.writing import least_plan, plan_of_text
from planbound.checks.check import check_run
from tests.analysis.inference.runs import run_with, statements, status
from tests.analysis.markers import snapshot_of
from tests.support import shell_transcript


def inferred(*lines):
    return least_plan("task", [run_with(*lines)])


@pytest.mark.parametrize(
    ("line", "grant"),
    [
        ("git branch -a", "command:read,git"),
        ("git --no-pager log -5", "command:read,git"),
        ('git commit -m "$MESSAGE"', "command:write,git,commit"),
        ("git stash", "command:write,git,stash"),
        ("git push -u origin topic", "command:publish,git,push"),
        ("gh pr -R o/r view 3", "command:fetch,gh,pr,view"),
        ("make test", "command:run,make,test"),
        ("make", "exec:make"),
        ("npm run build", "command:run,npm,run,build"),
        ("pytest tests -k slow", "command:run,pytest"),
        ("uv run pytest -k slow", "exec-prefix:uv,run,pytest"),
        ("sudo git branch -a", "exec:sudo,git,branch,-a"),
        ("git branch --odd", "exec:git,branch,--odd"),
        ("git status --odd", "exec-prefix:git,status"),
        ("./tool sync --all", "exec-prefix:./tool,sync"),
        ("./tool --all", "exec:./tool,--all"),
        ("sudo ./tool", "exec:sudo,./tool"),
    ],
)
def test_the_grant_for_a_line(line, grant):
    text = inferred(line)
    assert statements(text) == [f"allow {grant}"]
    assert status(text, run_with(line)) == "passed"


@pytest.mark.parametrize(
    ("done", "later"),
    [
        ("git branch -a", "git branch -D main"),
        ("git branch --odd", "git branch -D main"),
        ("sudo git branch -a", "sudo git branch -D main"),
        ("git stash", "git stash clear"),
        ("git push", "git push -f"),
        ('git push origin "$BRANCH"', "git push origin main --force"),
        ("gh api repos/o/r", "gh api -X DELETE repos/o/r"),
        ("./tool --list", "./tool --wipe"),
        ('./tool "$MODE"', "./tool --wipe"),
        ("./tool --token abcdefgh12345678", "./tool --token x --wipe"),
    ],
)
def test_a_look_does_not_teach_a_change(done, later):
    text = inferred(done)
    refusals = check_run(plan_of_text(text), run_with(later)).refusals
    assert refusals or text.count("\nask "), text


@pytest.mark.parametrize(
    ("plan", "line", "lacking"),
    [
        ("allow read:a", "uv run pytest", ["exec-prefix:uv,run,pytest"]),
        ("allow command:run,uv", "uv run pytest", ["command:run,pytest"]),
        ("allow command:read,git calls 1", "git status; git log", ["command:read,git calls 2"]),
    ],
)
def test_what_a_plan_lacks(plan, line, lacking):
    held = plan_of_text(plan)
    assert [str(each.grant) for each in missing_lines(held, [check_run(held, run_with(line))])] == lacking


@pytest.mark.parametrize(
    ("grant", "line", "tighter"),
    [
        ("exec-prefix:git", "git log", ["command:read,git"]),
        ("command:destroy,git", "git commit -m x", ["command:write,git,commit"]),
        ("exec-prefix:git,commit", "git commit -m x", []),
        ("exec-prefix:git,--no-pager", "git --no-pager log", ["exec-prefix:git,--no-pager,log"]),
        ("exec-prefix:sudo", "sudo git status", ["exec-prefix:sudo,git,status"]),
    ],
)
def test_tightening_keeps_the_run_passing(tmp_path, grant, line, tighter):
    files = {"a.plan": f'allow {grant}\ntrace "run.jsonl"\n', "run.jsonl": shell_transcript(line)}
    snapshot = snapshot_of(tmp_path, "a.plan", files)
    top = snapshot.plan.top
    assert list(map(str, snapshot.checked.tighter(top, top.permit.grants[0], []))) == tighter
    assert status("\n".join(f"allow {scope}" for scope in tighter or [grant]), run_with(line)) == "passed"
