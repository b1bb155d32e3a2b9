import pytest

from planbound.base.errors import InputError
from planbound.checks.store import TraceStore
from planbound.checks.suite import check_plan
from planbound.checks.timeline import timeline
from tests.checks.checking import REFUSAL, called, plan_of, rules, shell, used
from tests.runs.recordings import save
from tests.support import shared


@pytest.fixture
def check(tmp_path):
    save(tmp_path / "good.jsonl", shell("cat a"))
    save(tmp_path / "bad.jsonl", shell("cat b"))
    save(tmp_path / "vague.jsonl", shell('cat "$F"'))
    save(tmp_path / "empty.jsonl", [])
    return lambda text, **options: check_plan(plan_of(tmp_path, f"allow read:a\n{text}"), TraceStore(), **options)


@pytest.mark.parametrize(
    ("lines", "status", "headline"),
    [
        ('trace "good.jsonl"', "passed", "Passed (1 call)"),
        ('trace "vague.jsonl" required', "unproven", "Unproven: 1 unproven (1 call)"),
        ('trace "[bgv]*.jsonl"', "failed", "Failed: 1 not permitted, 1 unproven (3 runs, 3 calls)"),
        ('trace "bad.jsonl" expect fail', "passed", "Failed as expected: 1 not permitted (1 call)"),
        ('trace "good.jsonl" expect fail', "failed", "Failed: it should fail, and did not (1 call)"),
        ('trace "vague.jsonl" expect fail', "failed", "Failed: it should fail, and did not (1 call)"),
        ('trace "empty.jsonl" expect fail', "error", "Not checked: 1 file could not be read"),
        ('trace "[eg]*.jsonl"', "error", "Incomplete: 1 file could not be read. Passed (1 call)"),
        ('trace "none/*" optional', "error", "No file matches"),
        ('trace "none/*"', "failed", "Failed: no file matches"),
        ('trace "none/*" optional\ntrace "good.jsonl"', "passed", "No file matches"),
        ('trace "none/*" required\ntrace "good.jsonl"', "failed", "Failed: no file matches"),
    ],
)
def test_scenarios(check, lines, status, headline):
    suite = check(lines)
    assert (suite.status, suite.scenarios[0].headline()) == (status, headline)


def test_tags_and_lines_select_and_an_empty_selection_is_an_error(check):
    text = 'trace "good.jsonl" tag smoke\ntrace "bad.jsonl" tag slow'
    assert check(text, tags=["smoke"]).status == "passed"
    assert check(text, tags=["smoke", "slow"]).summary() == {
        "scenario_count": 2,
        "passed_count": 1,
        "failed_count": 1,
        "violation_count": 1,
        "rules": [{"code": None, "rule": "not-permitted", "count": 1}],
    }
    assert [scenario.pattern for scenario in check(text, line=3).scenarios] == ["bad.jsonl"]
    assert "the plan has `slow` and `smoke`" in check(text, tags=["smok"]).to_json()["message"]
    assert {check(text, line=1).status, check("").status, check("", paths=[]).status} == {"error"}


def test_a_file_that_is_given_keeps_the_root_of_its_line(check, tmp_path):
    text, paths = 'trace "good.jsonl" root "/home/dev" expect fail', [str(tmp_path / "good.jsonl")]
    alone = check(text, paths=paths)
    assert (alone.status, alone.traces[0].findings[0].effect) == ("failed", "read:app/a")
    assert check(text, paths=paths, line=2).status == "passed"
    assert check(text, paths=paths, root="/home/dev/app").status == "passed"


def test_a_glob_that_matches_sub_agent_files_counts_their_calls_once(check, tmp_path):
    parent = save(tmp_path / "runs/s1.jsonl", called("t", "Task", {"prompt": "p"}))
    save(tmp_path / "runs/s1/subagents/agent-1.jsonl", shell("cat a", isSidechain=True, agentId="1"))
    save(tmp_path / "runs/s1/subagents/agent-1.meta.json", [{"agentType": "scout"}])
    (scenario,) = check('trace "runs/**"').scenarios
    assert (scenario.files, scenario.headline()) == ([parent], "Passed (2 calls)")
    assert check('trace "runs/**/agent-*.jsonl"').traces[0].calls == 1


def test_every_public_trace_is_checked_and_has_a_timeline(tmp_path):
    plan, store = plan_of(tmp_path, f'allow read-tree:.\ntrace "{shared("traces")}/*/**/*.json*"'), TraceStore()
    suite = check_plan(plan, store)
    assert (suite.errors, len(suite.traces) > 30) == ([], True)
    for report in suite.traces:
        calls = timeline(plan, store, report.path, report.run)["calls"]
        refused = [effect for call in calls for effect in call["effects"] if effect["status"] == "not-permitted"]
        assert (len(calls), len(refused)) == (report.calls, len(report.refusals))


def effect_file(tmp_path, text, clause=""):
    (tmp_path / "a.effects").write_text(text)
    plan = plan_of(tmp_path, f'allow read:a calls 3\nask exec:deploy\ngate errors 9\ntrace "a.effects" {clause}')
    return plan, check_plan(plan, TraceStore())


def test_an_effect_file_passes_when_each_line_is_as_expected(tmp_path):
    _, suite = effect_file(tmp_path, 'read:a cost 2 repeat 4 expect deny\nrun "deploy" expect ask')
    (report,) = suite.traces
    assert (report.status, report.format, used(report)) == ("passed", "effects", {"read:a calls 3": (3, 6)})
    assert ("agent", "ask exec:deploy") in report.maybe_used


def test_a_line_that_is_not_as_expected_fails_whatever_the_gate(tmp_path):
    _, suite = effect_file(tmp_path, 'read:b\nread:a expect deny\nrun "pwd" expect deny')
    (report,) = suite.traces
    assert rules(report) == [("effect-not-permitted", 1), ("expectation-failed", 2), ("expectation-failed", 3)]
    assert (report.status, [str(refusal.ruling.effect) for refusal in report.refusals]) == ("failed", ["read:b"])


def test_a_typo_or_an_empty_file_does_not_satisfy_a_negative_test(tmp_path):
    plan, suite = effect_file(tmp_path, "raed:b", "expect fail")
    assert (suite.status, rules(suite.traces[0])) == ("failed", [("syntax", 1)])
    with pytest.raises(InputError, match=r"a\.effects:1"):
        timeline(plan, TraceStore(), str(tmp_path / "a.effects"), 0)
    assert effect_file(tmp_path, "# Nothing yet.", "expect fail")[1].status == "error"


def test_the_timeline_of_an_effect_file_shows_each_repeat(tmp_path):
    plan, _ = effect_file(tmp_path, "read:a repeat 4 expect deny\nread:b")
    calls = timeline(plan, TraceStore(), str(tmp_path / "a.effects"), 0)["calls"]
    assert [(call["status"], call["effects"][0]["budget"]) for call in calls] == [
        *[("allowed", 0)] * 3,
        ("blocked-attempt", None),
        ("not-permitted", None),
    ]


def test_a_row_shows_paths_from_the_project(tmp_path):
    records = called("r", "Read", {"file_path": "/home/dev/app/a"})
    records += called("c", "Bash", {"command": "ls /home/dev/app/a /home/dev/ /mnt/home/dev/b /home/devs/c"})
    path = save(tmp_path / "run.jsonl", records)
    calls = timeline(plan_of(tmp_path, 'trace "run.jsonl" root "/home/dev"'), TraceStore(), path, 0)["calls"]
    assert [call["summary"] for call in calls] == ["app/a", "ls app/a /home/dev/ /mnt/home/dev/b /home/devs/c"]


def test_the_timeline_says_which_budget_paid(tmp_path):
    records = called("r", "Read", {"file_path": "a"}, REFUSAL, error=True)
    records += called("c", "Bash", {"command": "cat a; make"}, "four", second=7)
    path = save(tmp_path / "run.jsonl", records)
    plan = plan_of(tmp_path, 'allow write:b\nallow read:app/a calls 2\ntrace "run.jsonl" root "/home/dev"')
    result = timeline(plan, TraceStore(), path, 0)
    assert result["budgets"][1] == {
        "agent": "",
        "effect": "read:app/a",
        "path": plan.path,
        "line": 2,
        "calls": 2,
        "bytes": None,
        "expires": None,
    }
    refused, ran = result["calls"]
    assert refused["effects"][0]["budget"] is None
    assert (ran["tool"], ran["line"], ran["time"], ran["status"]) == ("Bash", 3, 7, "not-permitted")
    assert [(each["status"], each["line"], each["budget"], each["bytes"]) for each in ran["effects"]] == [
        ("allowed", 2, 1, 4),
        ("not-permitted", None, None, 0),
    ]
    with pytest.raises(InputError, match="no run 1"):
        timeline(plan, TraceStore(), path, 1)
