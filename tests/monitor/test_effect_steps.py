"""Effect files give one answer in the editor and under `planbound trace`."""

import pytest

from planbound import check_trace, load_plan
from tests.analysis.markers import snapshot_of


def verdicts(tmp_path, plan, *lines):
    files = {"app/a.plan": plan, "app/t.effects": "\n".join(['against "a.plan"', *lines])}
    results = snapshot_of(tmp_path, "app/t.effects", files).results
    report = check_trace(load_plan(tmp_path / "app/a.plan"), tmp_path / "app/t.effects")
    assert report.passed == all(result.as_expected for result in results)
    return [result.verdict for result in results]


def test_home_is_known_when_the_project_lies_outside_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/srv/me")
    assert verdicts(tmp_path, "allow read-tree://\ndeny read-tree:~/.ssh", 'run "cat /srv/me/.ssh/id"') == ["deny"]


@pytest.mark.parametrize(
    ("line", "variable", "verdict"),
    [("deny secret:*", "JOBS", "allow"), ("deny secret:*", "API_TOKEN", "deny"), ("deny secret:JO*", "JOBS", "deny")],
)
def test_which_variables_are_secrets(tmp_path, line, variable, verdict):
    assert verdicts(tmp_path, f"allow exec-prefix:make\n{line}", f'run "make -j ${variable}"') == [verdict]


def test_a_line_that_is_not_allowed_spends_nothing(tmp_path):
    lines = ('run "make && cargo test"', "exec:make  repeat 2", "exec:make")
    assert verdicts(tmp_path, "allow exec:make  calls 2", *lines) == ["deny", "allow", "deny"]


def test_repeats_move_on_to_the_next_grant(tmp_path):
    plan = "allow exec:make  calls 3\nallow exec-prefix:make  calls 70000"
    assert verdicts(tmp_path, plan, "exec:make  repeat 70003", "exec:make") == ["allow", "deny"]


def test_time_does_not_go_back_for_another_agent(tmp_path):
    plan = "allow exec:make  expires 1m\ndelegate d {\nallow exec:make  expires 1m\n}"
    assert verdicts(tmp_path, plan, "exec:make  at 59", "exec:make  at 1m", "exec:make  as d  at 0") == [
        "allow",
        "deny",
        "deny",
    ]


def test_delegates_with_odd_names_keep_apart(tmp_path):
    inner = 'delegate "b\\"" {\nallow exec:make\n}'
    plan = f'allow exec:make\ndelegate "a/b" {{\n}}\ndelegate "\\"a" {{\nallow exec:make\n{inner}\n}}'
    assert verdicts(tmp_path, plan, 'exec:make  as "b\\""', 'exec:make  as "a/b"') == ["allow", "deny"]
