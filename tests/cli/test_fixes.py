"""Fixes do no harm: to runs, to the files that rest on a plan, or to what a person has saved."""

import json
import os
import random
from contextlib import nullcontext

import pytest

from planbound.analysis.fixing import fixes_for
from planbound.analysis.lint import lint
from planbound.cli.commands import lint as lint_command
from planbound.cli.main import main
from planbound.plans.changes import diff_plans
from tests.analysis.markers import snapshot_of
from tests.permissions import unreadable
from tests.support import commit_all, shell_transcript, write_files

UNSAFE = ("lint", "--fix", "--unsafe-fixes")
TWO = 'allow read:a\nallow read:b\ntrace "runs/*/*"\n'
TEAM = 'allow read-tree:src\nallow exec:make  calls 40\nallow tool:idle\ntrace "team.effects"\n'
TEAM_RUN = "read:src/a/x\nexec:make\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(words), *capsys.readouterr())


def offered(folder, name):
    snapshot = snapshot_of(folder, name)
    return [fix.title for each in lint(snapshot) for fix in fixes_for(snapshot, each)]


def test_what_rests_on_runs_is_applied_only_when_asked_for(run, tmp_path):
    write_files(tmp_path, {"a.plan": TWO, "runs/a/a.effects": "read:a\n"})
    assert "= unsafe fix: remove this unused grant" in run("lint", "--fix")[1]
    assert run("lint", "--unsafe-fixes")[0] == 2 and (tmp_path / "a.plan").read_text() == TWO
    run(*UNSAFE)
    assert (tmp_path / "a.plan").read_text() == TWO.replace("allow read:b\n", "")


@pytest.mark.parametrize("gap", ["broken line", "cut off", "unreadable", "dangling"])
def test_an_unsafe_fix_needs_all_the_evidence(run, tmp_path, gap):
    cut_off = shell_transcript("cat a") + shell_transcript("cat b", first=1)[:250]
    files = {"broken line": {"runs/b/b.effects": "read:b\nraed\n"}, "cut off": {"runs/b/b.jsonl": cut_off}}
    write_files(tmp_path, {"a.plan": TWO, "runs/a/a.effects": "read:a\n"})
    write_files(tmp_path, files.get(gap, {"runs/b/b.effects": "read:b\n"}))
    if gap == "dangling":
        os.remove("runs/b/b.effects")
        os.symlink("gone", "runs/b/b.effects")
    with unreadable(tmp_path / "runs/b") if gap == "unreadable" else nullcontext():
        assert "unused-grant" not in run(*UNSAFE, "a.plan")[1]
    assert (tmp_path / "a.plan").read_text() == TWO


@pytest.mark.parametrize(
    "others",
    [
        {"far/task.plan": 'within "../policy/team.plan"\nallow read:src/b\nallow exec:make  calls 30\n'},
        {"far/local.plan": 'within "../policy/link.plan"\nallow read:src/b\nallow exec:make  calls 30\n'},
        {"far/t.effects": 'against "../policy/team.plan"\nread:src/b\nexec:make  repeat 30\n'},
    ],
    ids=["within", "ignored-through-a-link", "against"],
)
@pytest.mark.parametrize("in_git", [True, False])
def test_a_plan_keeps_what_another_file_needs(run, tmp_path, others, in_git):
    write_files(tmp_path, {"policy/team.plan": TEAM, "policy/team.effects": TEAM_RUN, ".gitignore": "local.plan\n"})
    write_files(tmp_path, others)
    os.symlink("team.plan", "policy/link.plan")
    if in_git:
        commit_all(tmp_path)
        assert offered(tmp_path, "policy/team.plan") == ["Remove this unused grant"]
    assert "no fix: another line or file needs this" in run(*UNSAFE, "policy/team.plan")[1]
    assert run(*UNSAFE)[0] == 0
    assert (tmp_path / "policy/team.plan").read_text() == TEAM.replace("allow tool:idle\n", "")
    assert {name: (tmp_path / name).read_text() for name in others} == others


@pytest.mark.parametrize("text", ['within "team.plan"\nalow tool:idle\n', 'withn "team.plan"\n', b"\xff"])
def test_a_file_that_is_not_understood_may_need_anything(run, tmp_path, text):
    write_files(tmp_path, {"team.plan": TEAM, "team.effects": TEAM_RUN, "task.plan": text})
    assert "task.plan" in run(*UNSAFE, "team.plan")[1] and (tmp_path / "team.plan").read_text() == TEAM


def test_a_plan_keeps_what_the_runs_beside_a_link_to_it_need(run, tmp_path):
    write_files(tmp_path, {"a.plan": TWO, "runs/a/a.effects": "read:a\n", "far/runs/b/b.effects": "read:b\n"})
    os.symlink("../a.plan", "far/a.plan")
    assert run(*UNSAFE)[0] == 0 and (tmp_path / "a.plan").read_text() == TWO


def test_a_ceiling_gains_no_deny_that_fails_a_run_under_it(run, tmp_path):
    task = 'within "team.plan"\nallow write:.git/config\ntrace "t.effects"\n'
    write_files(tmp_path, {"team.plan": "allow write-tree:.\n", "task.plan": task, "t.effects": "write:.git/config\n"})
    run("lint", "--fix")
    assert (tmp_path / "team.plan").read_text() == "allow write-tree:.\n"
    write_files(tmp_path, {"t.effects": 'against "task.plan"\nwrite:.git/config\n'})
    assert offered(tmp_path, "team.plan")[0].endswith("(breaks `t.effects`)")


def test_an_edit_that_is_saved_while_fixing_is_kept(run, tmp_path, monkeypatch):
    def check_while_saving(*arguments, **options):
        write_files(tmp_path, {"a.plan": TWO + "deny read:c\n"})
        return check(*arguments, **options)

    check = lint_command.check_plan
    write_files(tmp_path, {"a.plan": TWO, "runs/a/a.effects": "read:a\n"})
    monkeypatch.setattr(lint_command, "check_plan", check_while_saving)
    status, _, error = run(*UNSAFE)
    assert status == 2 and "saved in the meantime" in error
    assert (tmp_path / "a.plan").read_text() == TWO + "deny read:c\n"


@pytest.mark.parametrize("second", ["deny  write:x", "ask write:x"])
def test_an_ask_does_not_become_a_second_deny(run, tmp_path, second):
    write_files(tmp_path, {"team.plan": "allow read:a\n", "a.plan": f'within "team.plan"\nask write:x\n{second}\n'})
    assert run("lint", "--fix")[0] == 0
    assert (tmp_path / "a.plan").read_text() == 'within "team.plan"\ndeny  write:x\n'


def test_a_failed_trace_adds_no_deny(run, tmp_path):
    write_files(tmp_path, {"a.plan": 'trace "t.effects"\n', "t.effects": "exec:make\n"})
    assert offered(tmp_path, "a.plan") == ["Allow `exec:make`"]
    run(*UNSAFE)
    assert (tmp_path / "a.plan").read_text() == 'trace "t.effects"\n'


@pytest.mark.parametrize(
    ("source", "gate", "helps"),
    [("user_temporary", "", True), ("config", "", False), ("config", "gate unproven 1", True)],
)
def test_asking_is_offered_only_where_the_run_would_then_pass(run, tmp_path, source, gate, helps):
    decision = json.dumps({"decision": "accept", "source": source})
    transcript = shell_transcript("cat a").replace(
        '"type": "user"', f'"type": "user", "permissionDecision": {decision}'
    )
    plan = f'trace "t.jsonl"\n{gate}\n'
    write_files(tmp_path, {"a.plan": plan, "asks.plan": plan + "ask read:a\n", "t.jsonl": transcript})
    assert any(title.startswith("Ask for") for title in offered(tmp_path, "a.plan")) == helps
    assert (run("trace", "asks.plan")[0] == 0) == helps


def test_only_a_needless_ignore_is_removed_unasked(run, tmp_path):
    kept = "allow read:c  # planbound: ignore[brod-grant]\r\n"
    needless = (
        "allow read:a  # planbound: ignore[broad-grant, syntax]\r\nallow read:b  # planbound: ignore[syntax] why\r\n"
    )
    write_files(tmp_path, {"a.plan": needless + kept})
    run("lint", "--fix")
    assert (tmp_path / "a.plan").read_bytes() == f"allow read:a\r\nallow read:b  # why\r\n{kept}".encode()


# Each scope, with effects inside it.
SCOPES = {
    "read-tree:.": ["read:src/a/x", "read:docs/y"],
    "read-tree:src": ["read:src/a/x", "read:src/b"],
    "read:src/b": ["read:src/b"],
    "write-tree:.": ["write:out/z", "write:.git/config"],
    "write-tree:out": ["write:out/z"],
    "exec-prefix:git": ["exec:git,log", "exec:git,push"],
    "exec:make": ["exec:make"],
    "secret:DEPLOY": ["secret:DEPLOY"],
    "net:a.example,POST,secret": ["net:a.example,POST,secret", "net:a.example,POST"],
}
LIMITS = ["", "", "", "  calls 40", "  calls 12", "  calls 3"]


def generated_project(dice):
    """A chain of ceilings with two plans under it. Most lines fit, so that most runs pass."""
    files = {}

    def grants(outer, most):
        chosen = dice.choices(outer, k=dice.randint(1, most))
        return [(scope, limit or dice.choice(LIMITS)) for scope, limit in chosen] + stray(0.15)

    def stray(chance):
        return [(dice.choice(list(SCOPES)), dice.choice(LIMITS))] * (dice.random() < chance)

    def steps(held, suffix=""):
        scopes = [scope for scope, _ in dice.choices(held, k=dice.randint(1, 3)) + stray(0.1)]
        return "".join(f"{dice.choice(SCOPES[scope])}  repeat {dice.choice([1, 1, 3])}{suffix}\n" for scope in scopes)

    def plan(name, ceiling, held):
        lines = [f'within "{ceiling}.plan"'] * bool(ceiling) + [f"allow {scope}{limit}" for scope, limit in held]
        lines += [f"{dice.choice(['ask', 'deny'])} {dice.choice(SCOPES[scope])}" for scope, _ in stray(0.3)]
        runs = [steps(held) for _ in range(dice.choice([0, 1, 1, 2]))]
        if dice.random() < 0.3:
            lent = dice.choice(held)[0]
            lines += ["delegate d {", f"  allow {lent}  calls 2", "}"]
            runs += [f"{SCOPES[lent][0]}  as d\n"] * dice.randint(0, 1)
        files.update({f"runs/{name}/{number}.effects": text for number, text in enumerate(runs)})
        files[f"{name}.plan"] = "\n".join([*lines, *[f'trace "runs/{name}/*"'] * bool(runs), ""])
        if dice.random() < 0.4:
            files[f"{name}.effects"] = f'against "{name}.plan"\n{steps(held)}'
        return held

    org = plan("org", None, [(scope, dice.choice(LIMITS[:4])) for scope in dice.sample(list(SCOPES), 6)])
    team = plan("team", "org", grants(org, 6))
    plan("a", "team", grants(team, 3))
    plan("z", dice.choice(["team", "org"]), grants(team, 3))
    return files


def state_of(folder, files):
    """The plans, and all that holds: each valid plan, each run that passes, each line of a test that is met."""
    plans, holding = {}, set()
    for name in (name for name in files if "/" not in name):
        snapshot = snapshot_of(folder, name)
        if name.endswith(".effects"):
            holding |= {(name, result.line) for result in snapshot.results if result.as_expected}
            continue
        plans[name] = snapshot.plan
        holding |= {(name, "valid")} if snapshot.plan.first_error is None else set()
        holding |= (
            {(name, run.path) for run in snapshot.checked.report.traces if run.passed} if snapshot.checked else set()
        )
    return plans, holding


def test_all_fixes_fail_no_run_widen_no_plan_and_leave_nothing_for_a_second_round(run, tmp_path):
    def texts():
        return {name: (folder / name).read_text() for name in files}

    applied, runs_kept = "", 0
    for seed in range(int(os.environ.get("PLANBOUND_PROJECTS", "40"))):
        folder, files = tmp_path / str(seed), generated_project(random.Random(seed))
        write_files(folder, files)
        os.chdir(folder)
        plans, holding = state_of(folder, files)
        words = UNSAFE if seed % 4 else UNSAFE[:2]
        applied += run(*words, "--format", "json")[2]
        fixed, (plans_after, holding_after) = texts(), state_of(folder, files)
        assert holding <= holding_after, seed
        for name, plan in plans.items():
            assert plan.ceiling_error or not diff_plans(plan, plans_after[name]).requires_approval, (seed, name)
        assert run(*words, "--format", "json")[2] == "" and texts() == fixed, seed
        runs_kept += sum("/runs/" in str(what) for _, what in holding)
    rules = ("unused-grant", "wider-than-used", "exceeds-ceiling", "duplicate-grant", "can-edit-own-plan")
    assert all(f": {rule}: " in applied for rule in rules) and "org.plan: unused-grant" in applied and runs_kept > 40
