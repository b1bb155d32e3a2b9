"""Which folder is `.`, in a recording and in a live call."""

import shutil

import pytest

from planbound.actions.places import places_for
from planbound.algebra.restrictions import NO_RESTRICTIONS
from planbound.cli.main import main
from planbound.hosts.discovery import recent_runs
from planbound.monitor.real_places import RealPlaces
from tests.checks.checking import checked, shell
from tests.runs.recordings import answer, claude, effects, reading, run_of, save, use
from tests.support import add_work_tree, commit_all, own_home, write_files


@pytest.fixture
def top(tmp_path):
    write_files(top := tmp_path.resolve() / "app", {"pkgs/api/a": "", "secrets/key": ""})
    commit_all(top)
    for tree in ("../linked", ".claude/worktrees/own", "secrets/inner"):
        add_work_tree(top, top / tree)
    for other in ("vendor/lib", ".claude/worktrees/clone", "../unrelated"):
        write_files(top / other, {"a": ""})
        commit_all(top / other)
    return top


PLACES = {
    "../linked/pkgs/a": "read:pkgs/a",
    ".claude/worktrees/own/pkgs/a": "read:pkgs/a",
    ".claude/worktrees/clone/a": "read:.claude/worktrees/clone/a",
    "vendor/lib/a": "read:vendor/lib/a",
}


@pytest.mark.parametrize(
    "start", [".", "pkgs/api", "../linked/pkgs", ".claude/worktrees/own", ".claude/worktrees/gone"]
)
def test_a_recording_has_one_project_wherever_it_started(top, tmp_path, start):
    paths = [*PLACES, ".claude/worktrees/gone/b", "../unrelated/a"]
    cwd = str((top / start).resolve())
    records = [record for path in paths for record in reading(path, f"{top}/{path}", cwd=cwd)]
    *inside, outside = effects(run_of(tmp_path, records))
    assert inside == [*PLACES.values(), "read:b"]
    assert outside.endswith("/unrelated/a") and outside.startswith(("read://", "read:~"))


def test_a_live_call_has_only_the_work_trees_that_git_has_now(top):
    def need(path):
        return RealPlaces(places_for(str(top)), NO_RESTRICTIONS).need("read", path)

    assert {path: need(path).effect.text for path in PLACES} == PLACES
    assert need(".claude/worktrees/gone/b").effect.text == "read:.claude/worktrees/gone/b"
    assert "read:secrets/inner/a" in map(str, need("secrets/inner/a").view.aliases)
    assert not any(str(alias).startswith("read:.claude") for alias in need(".claude/worktrees/own/a").view.aliases)
    shutil.rmtree(linked := top.with_name("linked"))
    write_files(linked, {"a": ""})
    commit_all(linked)
    assert need("../linked/a").effect.text.endswith("/linked/a")


def test_runs_are_found_in_work_trees_and_not_in_other_repositories(top, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "agent"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "none"))
    own = ["pkgs/api", "../linked/pkgs", ".claude/worktrees/own", ".claude/worktrees/gone"]
    for number, start in enumerate([*own, "vendor/lib", "../unrelated"]):
        save(tmp_path / f"agent/projects/p/{number}.jsonl", [claude("user", start, cwd=str((top / start).resolve()))])
    assert sorted(run.title for run in recent_runs(str(top))) == sorted(own)


@pytest.mark.parametrize(
    ("start", "line", "denial", "status"),
    [
        ("/home/dev/app/pkgs/api", "cat secrets/key", "read-tree:pkgs/api/secrets", "unproven"),
        ("/home/dev/app/pkgs/api", "cat ../../secrets/key", "read-tree:secrets", "unproven"),
        ("/home/dev/app/pkgs/api", "cat secrets/key", "read-tree:secrets", "failed"),
        ("/home/dev/app/pkgs/api", "cat main.py", "read-tree:pkgs/api/secrets", "passed"),
        ("/home/dev/app/pkgs/api", "cat .env.example", "read:**/.env* except read:.env.example", "passed"),
        ("/home/dev/app", "cat a", "read-tree:app", "passed"),
        ("/home/dev/app", "grep -rc x .claude/worktrees", "read-tree:secrets", "unproven"),
        ("/usr/src/app", "cat a", "read-tree:. except read-tree:src", "failed"),
        ("/srv/ann/app", "cat /srv/ann/.ssh/id", "read-tree:~/.ssh", "unproven"),
        ("/srv/ann/app", "cat ~/app/secrets/key", "read-tree:secrets", "unproven"),
        ("/srv/ann/app", "cat a", "read-tree:~", "passed"),
    ],
)
def test_restrictions_see_each_reading_of_an_unknown_top_or_home(tmp_path, start, line, denial, status):
    plan = f"allow read-tree:.\nallow read-tree:~\nallow read-tree://srv\ndeny {denial}"
    assert checked(tmp_path, plan, shell(line, cwd=start)).status == status


def test_a_root_settles_the_top(tmp_path):
    (call,) = run_of(tmp_path, shell("cat a", cwd="/home/dev/app/pkgs/api"), root="..").calls
    assert [(need.effect.text, need.view.parts) for need in call.action.needs] == [("read:api/a", ())]


@pytest.mark.parametrize("name", ["a\0b", "a\ud800b", "a" * 5000], ids=["nul", "surrogate", "long"])
def test_a_run_from_a_folder_that_no_disk_can_name(top, tmp_path, monkeypatch, name):
    own_home(tmp_path, monkeypatch)
    monkeypatch.chdir(top)
    search = [use("b", "Bash", {"command": "grep -rc x ."}), answer("b")]
    records = [{**each, "cwd": f"{top}/{name}"} for each in (*reading("a", ".env"), *search)]
    path = save(tmp_path / ".claude/projects/p/run.jsonl", records)
    assert [main(words) for words in (["show", path], ["infer", path], ["init"], ["runs"])] == [0] * 4
    write_files(top, {"agent.plan": "allow read-tree:.\ndeny read:**/.env\n"})
    assert main(["trace", "agent.plan", path]) == 1
