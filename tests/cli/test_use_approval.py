"""Approval sees through `use`."""

import json

import pytest

from planbound.analysis.lint import lint
from planbound.cli.main import main
from tests.analysis.markers import snapshot_of
from tests.support import commit_all, write_files

APPROVED = {
    "common.plan": "allow read-tree:src\ndeny  read:src/key\n",
    "a.plan": 'use "common.plan"\n',
    "b.plan": 'within "a.plan"\nallow read:src/x\n',
    ".gitignore": "local.plan\n",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    write_files(tmp_path / "app", APPROVED)
    commit_all(tmp_path / "app")
    monkeypatch.chdir(tmp_path / "app")
    return tmp_path / "app"


@pytest.fixture
def review(capsys):
    def review():
        status = main(["diff", "--base", "HEAD", "--format", "json"])
        return status, {each["path"]: each for each in json.loads(capsys.readouterr().out)["plans"]}

    return review


def approvals(project, name):
    found = lint(snapshot_of(project, name))
    return [(each.line, each.message) for each in found if each.rule.name == "needs-approval"]


def test_an_edit_needs_approval_once_and_names_the_plans_that_it_reaches(project, review):
    write_files(project, {"common.plan": "allow read-tree:src\n"})
    status, plans = review()
    assert (status, list(plans), plans["common.plan"]["reaches"]) == (1, ["common.plan"], ["a.plan", "b.plan"])
    assert "deny read:src/key" in approvals(project, "a.plan")[0][1]
    assert approvals(project, "b.plan")


def test_a_plan_is_listed_for_what_a_narrower_file_widens_in_it(project, review):
    parent = 'allow exec:x  calls 5\ndelegate d {\n  use "lent.plan"\n}\n'
    write_files(project, {"c.plan": parent, "lent.plan": "allow exec:x  calls 4\n"})
    commit_all(project)
    write_files(project, {"lent.plan": "allow exec:x  calls 1\n"})
    status, plans = review()
    assert (status, plans["c.plan"]["status"]) == (1, "use-changed")


def test_a_used_file_is_reviewed_whatever_its_name(project, review):
    write_files(project, {"c.plan": 'use "lines.txt"\n', "lines.txt": "deny read:a\n"})
    commit_all(project)
    assert review() == (0, {})
    write_files(project, {"lines.txt": ""})
    status, plans = review()
    assert (status, list(plans)) == (1, ["c.plan"])


@pytest.mark.parametrize("name", ["local.plan", "../outside.plan"])
def test_a_file_that_git_does_not_keep_always_needs_approval(project, review, name):
    write_files(project, {name: "deny read:a\n", "c.plan": "allow read:b\n"})
    commit_all(project)
    write_files(project, {"c.plan": f'allow read:b\nuse "{name}"\n'})
    for moment in ("when it is added", "and ever after"):
        assert review()[0] == 1
        [(line, message)] = approvals(project, "c.plan")
        assert line == 1 and "never approved" in message
        write_files(project, {"other.txt": moment})
        commit_all(project)


def test_dropping_a_set_needs_approval_and_adding_one_that_restricts_does_not(project, review):
    write_files(project, {"a.plan": APPROVED["a.plan"] + "use protected\nuse secrets\n"})
    assert review()[0] == 0
    commit_all(project)
    write_files(project, {"a.plan": APPROVED["a.plan"] + "use secrets\n"})
    assert review()[0] == 1


def test_a_new_ignore_comment_in_a_used_file_needs_approval(project):
    write_files(
        project, {"common.plan": APPROVED["common.plan"].replace("src\n", "src # planbound: ignore[broad-grant]\n")}
    )
    assert "ignore[broad-grant]" in approvals(project, "a.plan")[0][1]
