"""`planbound diff --base`, in real repositories."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from planbound.cli.main import main
from planbound.plans.disk import DiskSource

TEAM = "allow read-tree:.\nallow write-tree:src\ndeny read:**/.env\n"
TASK = 'within "../team.plan"\nallow read-tree:src\nallow write-tree:src calls 5\ntrace "runs/*.jsonl"\n'


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def commit():
    git("add", "--all")
    git("commit", "--allow-empty", "--message", "step")


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    git("init", "--initial-branch", "main")
    write("team.plan", TEAM)
    write("agents/task.plan", TASK)
    commit()
    git("switch", "--create", "topic")


@pytest.fixture
def review(capsys):
    def run(*paths, base="main"):
        status = main(["diff", "--base", base, *paths, "--format", "json"])
        answer = json.loads(capsys.readouterr().out)
        assert answer["requires_approval"] == bool(status)
        return status, {plan["path"]: (plan["status"], needing(plan)) for plan in answer["plans"]}

    def needing(plan):
        grants = [entry["effect"] for entry in plan["entries"] if entry["verdict"] != "COVERED"]
        return grants + [loosening["subject"] for loosening in plan["loosenings"]]

    return run


def test_no_change_whatever_the_line_ends_and_whatever_the_base_did_since(review):
    git("switch", "main")
    write("team.plan", "allow read-tree:.\n")
    commit()
    git("switch", "topic")
    write("agents/task.plan", "\ufeff" + TASK.replace("\n", "\r\n"))
    assert review() == (0, {})


@pytest.mark.parametrize("keep", [lambda: None, lambda: git("add", "--all"), commit])
def test_changed_added_and_deleted_plans_committed_or_not(review, keep):
    write("old.plan", "allow exec:make\ndeny read:a\n")
    commit()
    git("tag", "start")
    os.remove("old.plan")
    write("agents/task.plan", TASK.replace("calls 5", "calls 6"))
    write("new ü.PLAN", "allow tool:search\n")
    keep()
    assert review(base="start") == (
        1,
        {
            "agents/task.plan": ("modified", ["write-tree:src"]),
            "new ü.PLAN": ("added", ["tool:search"]),
            "old.plan": ("deleted", ["plan", "deny read:a"]),
        },
    )


def test_narrowing_is_covered(review):
    write("agents/task.plan", TASK.replace("calls 5", "calls 4"))
    assert review() == (0, {"agents/task.plan": ("modified", [])})


def test_a_plan_is_reviewed_when_only_its_ceiling_changes(review, monkeypatch):
    write("team.plan", TEAM.replace("deny read:**/.env\n", ""))
    lost = ["deny read:**/.env"]
    assert review() == (1, {"team.plan": ("modified", lost), "agents/task.plan": ("ceiling-changed", lost)})
    monkeypatch.chdir("agents")
    assert len(review()[1]) == 2
    assert review(".") == review("task.plan") == (1, {"task.plan": ("ceiling-changed", lost)})


def test_a_rename_passes_its_approval_to_one_plan_only(review):
    os.rename("agents/task.plan", "agents/fix.plan")
    assert review() == review("agents/task.plan") == (0, {"agents/fix.plan": ("renamed", [])})
    write("agents/second.plan", TASK)
    assert review()[1]["agents/second.plan"] == ("added", ["read-tree:src", "write-tree:src"])


def test_a_moved_plan_no_longer_checks_the_same_traces(review):
    os.rename("agents", "bots")
    assert review() == (1, {"bots/task.plan": ("renamed", ['trace "runs/*.jsonl"'])})


@pytest.mark.parametrize("absolute", [False, True])
def test_a_link_is_followed_as_the_base_had_it(review, absolute):
    write("strict.txt", TEAM)
    write("loose.txt", TEAM + "allow tool:*\n")

    def link(name):
        os.remove("team.plan")
        os.symlink(os.path.abspath(name) if absolute else name, "team.plan")

    link("strict.txt")
    commit()
    assert review() == (0, {})
    link("loose.txt")
    assert review("team.plan", base="HEAD") == (1, {"team.plan": ("modified", ["tool:*"])})


def test_a_ceiling_in_a_submodule_is_read_at_its_recorded_commit(review):
    write("policy/team.plan", TEAM)
    for words in ("init",), ("add", "--all"), ("commit", "--message", "ceiling"):
        git("-C", "policy", *words)
    write("bot.plan", 'within "policy/team.plan"\nallow read:a\n')
    commit()
    assert review(base="HEAD") == (0, {})
    write("policy/team.plan", TEAM + "allow tool:*\n")
    assert review(base="HEAD") == (1, {"bot.plan": ("ceiling-changed", ['within "team.plan"'])})


@pytest.mark.parametrize(
    "damage",
    [
        lambda: write("agents/task.plan", TASK + "deny read:/etc\n"),
        lambda: write("team.plan", "allow read-tree:.\n"),
        lambda: os.remove("team.plan"),
        lambda: Path("agents/task.plan").write_bytes(b"\xff"),
    ],
)
def test_a_broken_plan_on_either_side_is_never_covered(review, damage):
    damage()
    status, plans = review("agents")
    # A plan that only exceeds its ceiling is still compared.
    lost = ["deny read:**/.env"] * (os.path.exists("team.plan") and Path("team.plan").read_text() != TEAM)
    assert (status, plans["agents/task.plan"][1]) == (2, ["plan", *lost])
    commit()
    assert review(base="HEAD") == (0, {})
    write("team.plan", TEAM)
    write("agents/task.plan", TASK)
    status, plans = review("agents", base="HEAD")
    assert (status, plans["agents/task.plan"][1]) == (1, ["read-tree:src", "write-tree:src", "plan"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--base", "nope"], "git knows no commit `nope`"),
        (["--base", ""], "the base is empty"),
        (["--base", "main", "agnets"], "there is no plan at"),
        (["--base", "main", ".."], "not in a git work tree"),
    ],
)
def test_unusable_input(capsys, words, cause):
    assert main(["diff", *words]) == 2
    assert cause in capsys.readouterr().err


def test_text(capsys):
    write("agents/task.plan", TASK.replace("calls 5", "calls 6"))
    assert main(["diff", "--base", "main"]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "agents/task.plan (modified)",
        "NEEDS_APPROVAL write-tree:src calls 6",
        "                 `calls 6` exceeds `calls 5` of `write-tree:src`",
        "                 for example call 6 of `write:src/a`",
        "1 grant unchanged",
        "",
        "1 plan changed since main. 1 change needs approval.",
    ]


def test_plan_text_stays_text_in_markdown(capsys):
    write("<b>.plan", 'allow tool:a`<img>`@team\nallow tool:[x](y)\nallow tool:"a\\n# b"\n')
    assert main(["diff", "--base", "main", "--format", "markdown"]) == 1
    assert capsys.readouterr().out.splitlines()[2:] == [
        "1 plan changed since `main`. 3 changes need approval.",
        "",
        "### `<b>.plan` (added)",
        "",
        '- **NEEDS_APPROVAL** `tool:"a\\n# b"`: no grant contains `tool:"a\\n# b"`; for example `tool:"a\\n# b"`',
        "- **NEEDS_APPROVAL** `tool:[x](y)`: no grant contains `tool:[x](y)`; for example `tool:[x](y)`",
        "- **NEEDS_APPROVAL** `` tool:a`<img>`@team ``: `` no grant contains `tool:a`<img>`@team` ``;"
        " for example `` `tool:a`<img>`@team` ``",
    ]


def test_a_commit_lists_its_folders():
    source = DiskSource("main").baseline(os.path.abspath("team.plan")).source
    write("later.plan", TEAM)
    assert source.entries(os.getcwd()) == ["agents/", "team.plan"]
    assert source.entries(os.path.abspath("agents")) == ["task.plan"]
