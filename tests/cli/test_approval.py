"""What cannot be compared is never "nothing to approve": in `diff`, in `lint`, and in what the editor shows."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.editor.reviews import baseline_markdown, changes_of
from planbound.cli.main import main
from planbound.plans.disk import DiskSource
from tests.cli.test_diff_base import commit, git, write
from tests.guard.host import pasted_settings

NARROW, WIDE = "allow exec:make\ndeny read:a\n", "allow exec-prefix:make\ndeny read:a\n"
WIDENED = "needs approval against `origin/main`: `exec-prefix:make` is not inside `exec:make`"


@pytest.fixture(autouse=True)
def clone(tmp_path, monkeypatch):
    """A clone, on a branch that has widened `a.plan`."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / "remote").mkdir()
    monkeypatch.chdir(tmp_path / "remote")
    git("init", "--initial-branch", "main")
    write("a.plan", NARROW)
    write("far/b.plan", "allow tool:search\n")
    commit()
    git("clone", ".", "../clone")
    os.chdir("../clone")
    git("switch", "--create", "topic")
    write("a.plan", WIDE)
    commit()


@pytest.fixture
def run(capsys):
    return lambda *words: (main(words), *capsys.readouterr())


@pytest.fixture
def linted(run):
    def linted(*words):
        found = json.loads(run("lint", "--format", "json", *words)[1])["diagnostics"]
        return [each["message"] for each in found if each["rule"] == "needs-approval"]

    return linted


@pytest.fixture
def reviewed(run):
    def reviewed(*paths, base="origin/main"):
        status, out, _ = run("diff", "--base", base, "--format", "json", *paths)
        return status, {plan["path"]: plan["status"] for plan in json.loads(out)["plans"]}

    return reviewed


def snapshot(name, analyzer=None):
    return (analyzer or Analyzer(DiskSource())).snapshot(os.path.abspath(name), "plan")


def without_git(monkeypatch):
    monkeypatch.setenv("PATH", os.getcwd())


def dubious_ownership(monkeypatch):
    if os.geteuid() == 0:
        os.chown(".", 65534, 65534)
    else:  # Only root can give a folder away. This switch of git's own takes the same path through git.
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")


def lose(name):
    found = subprocess.run(["git", "rev-parse", name], capture_output=True, text=True, check=True).stdout.strip()
    os.remove(f".git/objects/{found[:2]}/{found[2:]}")


def shallow(*options):
    git("push", "origin", "topic")
    git("clone", "--depth", "1", "--branch", "topic", *options, Path("../remote").resolve().as_uri(), "../shallow")
    os.chdir("../shallow")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (without_git, "git is not on the `PATH`"),
        (dubious_ownership, "dubious ownership"),
        (lambda _: write(".git/config", "[core\n"), "bad config line 1"),
        (lambda _: write(".git/HEAD", "nonsense\n"), "not a git repository"),
        (lambda _: lose("origin/main:a.plan"), "is missing from git"),
        (lambda _: lose("origin/main^{tree}"), "git says"),
        (lambda _: lose("origin/main"), "git"),
        (lambda _: shallow(), "shallow|fetch it"),
        (lambda _: shallow("--no-single-branch"), "shallow clone"),
    ],
)
def test_when_git_cannot_tell_the_cause_is_named(run, linted, monkeypatch, damage, cause):
    def names_cause(text):
        return any(each in text for each in cause.split("|"))

    damage(monkeypatch)
    [message] = linted("a.plan")
    assert message.startswith("cannot be compared with") and names_cause(message)
    assert changes_of(snapshot("a.plan")) and names_cause(baseline_markdown(snapshot("a.plan")))
    status, out, error = run("diff", "--base", "origin/main")
    assert (status, out) == (2, "") and names_cause(error)
    status, _, error = run("lint", "--base", "origin/main", "a.plan")
    assert status == 2 and names_cause(error)


def test_a_lost_ceiling_is_not_taken_for_a_broken_one(linted):
    write("c.plan", 'within "far/b.plan"\n')
    commit()
    lose("HEAD:far/b.plan")
    assert "`far/b.plan` in commit" in linted("c.plan", "--base", "HEAD")[0]


@pytest.mark.parametrize(
    "mislead",
    [
        ("tag", "origin/main"),
        ("branch", "origin/main"),
        ("tag", "refs/remotes/origin/main"),
        ("replace", "origin/main:a.plan", "HEAD:a.plan"),
    ],
)
def test_another_ref_of_the_same_name_is_not_the_baseline(linted, reviewed, mislead):
    git(*mislead)
    assert linted() == linted("--base", "origin/main") == [WIDENED]
    assert reviewed() == reviewed(base="origin/main~0") == (1, {"a.plan": "modified"})


def test_a_tag_stands_in_neither_for_a_branch_nor_for_one_that_was_not_fetched(run, reviewed):
    git("tag", "main")
    git("tag", "origin/release")
    assert reviewed(base="main") == (1, {"a.plan": "modified"})
    assert run("diff", "--base", "origin/release")[0] == 2


@pytest.mark.parametrize(("name", "value"), [("GIT_DIR", ".git"), ("GIT_INDEX_FILE", ".git/index")])
def test_what_a_git_hook_inherits_is_not_followed(linted, reviewed, monkeypatch, name, value):
    write(".gitignore", "forced.plan\n")
    write("forced.plan", "allow tool:x\n")
    git("add", "--force", "forced.plan")
    monkeypatch.setenv(name, os.path.abspath(f"../remote/{value}"))
    assert linted("a.plan") == [WIDENED]
    assert reviewed() == (1, {"a.plan": "modified", "forced.plan": "added"})


def test_a_sparse_checkout_neither_deletes_nor_hides_a_plan(linted, reviewed):
    git("sparse-checkout", "set", "near")
    assert not os.path.exists("far") and reviewed() == (1, {"a.plan": "modified"})
    write("copy.plan", "allow tool:search\n")
    assert linted("copy.plan") == ["needs approval against `origin/main`: the plan is new"]
    os.remove("copy.plan")
    git("sparse-checkout", "disable")
    write("far/b.plan", "allow tool:*\n")
    commit()
    git("sparse-checkout", "set", "near")
    assert reviewed() == (1, {"a.plan": "modified", "far/b.plan": "modified"})


def test_a_link_out_of_the_repository_has_no_baseline(run, linted, reviewed):
    write("../outside.plan", NARROW)
    os.symlink("../outside.plan", "link.plan")
    commit()
    write("../outside.plan", WIDE)
    assert "link out of the repository" in linted("link.plan", "--base", "HEAD")[0]
    status, out, error = run("diff", "--base", "HEAD")
    assert status == 2 and "1 plan cannot be compared" in out and "link.plan: it is a link out" in error
    os.remove("link.plan")
    shutil.copy("../outside.plan", "link.plan")
    assert reviewed(base="HEAD") == (1, {"link.plan": "modified"})
    assert "nothing counts as approved" in linted("link.plan", "--base", "HEAD")[0]


def test_a_renamed_plan_is_compared_with_its_earlier_self(linted):
    os.rename("a.plan", "z.plan")
    assert linted() == [WIDENED]
    assert "where this plan is `a.plan`" in baseline_markdown(snapshot("z.plan"))
    write("z.plan", NARROW)
    assert linted() == []


def test_an_open_editor_passes_an_approval_to_one_copy_only():
    analyzer = Analyzer(DiskSource())
    os.rename("far/b.plan", "far/y.plan")
    assert changes_of(snapshot("far/y.plan", analyzer)) == []
    shutil.copy("far/y.plan", "far/x.plan")
    assert [len(changes_of(snapshot(name, analyzer))) for name in ("far/x.plan", "far/y.plan")] == [0, 1]


def test_a_moved_plan_no_longer_checks_the_same_traces(linted):
    write("c.plan", 'trace "*.effects"\n')
    commit()
    os.rename("c.plan", "far/c.plan")
    assert linted("far", "--base", "HEAD") == [
        'needs approval against `HEAD`: `trace "*.effects"`: removed or weakened'
    ]


def test_a_new_plan_needs_approval_once(linted):
    write("new.plan", "allow tool:x\nallow tool:y\n")
    assert linted("new.plan") == ["needs approval against `origin/main`: the plan is new"]
    assert list(map(str, changes_of(snapshot("new.plan")))) == ["tool:x", "tool:y"]


def test_a_broken_earlier_version_approves_nothing(linted):
    write("a.plan", "allow exec:make\ndney read:a\n")
    commit()
    assert linted("--base", "HEAD") == []
    write("a.plan", "allow exec:make\n")
    assert "its earlier version has errors" in linted("--base", "HEAD")[0]


def test_before_the_first_commit_there_is_no_baseline(linted):
    shutil.rmtree(".git")
    os.mkdir(".git")
    assert linted() == []
    git("init")
    assert linted() == []


def test_a_grant_beyond_the_ceiling_is_named_with_paths_from_the_top(run, tmp_path):
    write("far/b.plan", 'within "../a.plan"\nallow tool:search\nallow tool:pay\n')
    write("far/c.plan", 'within "../none.plan"\n')
    os.chdir("far")
    status, out, _ = run("diff", "--base", "HEAD", "--format", "markdown")
    assert status == 2 and str(tmp_path) not in out
    assert "### `far/b.plan` (modified)" in out and "- **NEEDS_APPROVAL** `tool:pay`" in out
    assert "line 2: exceeds the ceiling `a.plan` in scope" in out and "cannot read none.plan" in out


def test_another_tool_s_plan_is_not_reviewed_unless_it_replaces_ours(reviewed):
    write("sqitch.plan", "%syntax-version=1.0.0\n%project=app\n")
    assert reviewed(base="HEAD") == (0, {})
    shutil.copy("sqitch.plan", "a.plan")
    assert reviewed(base="HEAD") == (2, {"a.plan": "modified"})


def test_budgets_are_told_in_the_numbers_of_the_file(run):
    text = "allow exec:make calls %d\ndelegate d {\n  allow exec:make calls 3\n}\n"
    write("a.plan", text % 10)
    commit()
    write("a.plan", text % 30)
    assert run("diff", "--base", "HEAD")[1].splitlines()[1:3] == [
        "NEEDS_APPROVAL exec:make calls 30",
        "                 `calls 30` exceeds `calls 10` of `exec:make`, of which delegates reserved 3",
    ]
    write("a.plan", text % 9)
    assert "exec:make calls 9\n                 inside `exec:make calls 10`" in run("diff", "--base", "HEAD")[1]


SETTINGS = ".claude/settings.json"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda text: None, "removed, so the plan is no longer enforced"),
        (lambda text: "{}", "removed, so the plan is no longer enforced"),
        (lambda text: text[:-1], "no longer valid JSON"),
        (lambda text: text.replace('"*"', '"Read"'), "its matcher"),
        (lambda text: text.replace('"timeout": 60', '"timeout": 1'), "time-out"),
        (lambda text: text.replace("a.plan", "far/b.plan"), "replaced by"),
        (lambda text: text.replace("exit 2", "true"), "replaced by"),
        (lambda text: text.replace("{", '{"disableAllHooks": true,', 1), "disableAllHooks"),
        (lambda text: text.replace("{", '{"model": "other",', 1), None),
    ],
)
def test_taking_the_hook_out_of_the_settings_needs_approval(run, change, said):
    write(SETTINGS, text := pasted_settings("a.plan"))
    commit()
    os.remove(SETTINGS)
    if changed := change(text):
        write(SETTINGS, changed)
    status, out, _ = run("diff", "--base", "HEAD")
    assert (status, out) == run("diff", "--base", "HEAD", SETTINGS)[:2]
    if said:
        assert status == 1 and said in out and "1 settings file changed since HEAD. 1 change needs approval." in out
    else:
        assert (status, out) == (0, "No plan changed since HEAD.\n")


def test_a_comment_does_not_hide_that_hooks_are_switched_off(run):
    write(SETTINGS, pasted_settings("a.plan"))
    commit()
    write(".github/copilot/settings.json", '{"disableAllHooks": true} // Faster')
    status, out, _ = run("diff", "--base", "HEAD")
    assert status == 1 and "disableAllHooks" in out
