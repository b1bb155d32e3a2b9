import os
import re
from pathlib import Path

import pytest

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.lint import lint
from planbound.analysis.loading import load_plan
from planbound.analysis.usage import Checked
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.checks.check import check_run
from planbound.checks.store import TraceStore
from planbound.checks.suite import check_plan
from planbound.cli.main import main
from planbound.guard.first_plan import initialize
from planbound.hosts.reading import read_runs
from planbound.plans.disk import DiskSource
from planbound.syntax.formatter import format_text
from tests.runs.recordings import answer, claude, save, use
from tests.support import own_home


@pytest.fixture
def project(tmp_path, monkeypatch):
    own_home(tmp_path, monkeypatch)
    (tmp_path / "my app").mkdir()
    return tmp_path / "my app"


def record(project, name, line, folder="", extra=()):
    cwd = str(project / folder)
    records = [
        claude("user", "Go", cwd=cwd),
        *extra,
        use("a", "Bash", {"command": line}, cwd=cwd),
        answer("a", cwd=cwd),
    ]
    return save(project.parent / ".claude/projects/p" / f"{name}.jsonl", records)


def diagnostics(path):
    analyzer = Analyzer(DiskSource())
    resolved = analyzer.resolver.resolve(path)
    assert format_text(resolved.document.text, "plan") == resolved.document.text
    checked = Checked(resolved, check_plan(resolved.plan, TraceStore()))
    return [each.rule.name for each in lint(analyzer.snapshot(path, "plan", checked))]


def test_a_plan_from_the_projects_runs(project):
    files = [record(project, "top[1]", "make test"), record(project, "below", "cat a.py", folder="src")]
    record(project, "other", "git push", folder="../elsewhere")
    result = initialize(str(project))
    assert (result.path, result.created, result.runs, result.notes) == (str(project / "agent.plan"), True, 2, [])
    plan = load_plan(result.path)
    assert {"command:run,make", "read-tree:."} <= set(map(str, plan.permit.grants)) and not plan.scenarios
    assert "git" not in (project / "agent.plan").read_text().replace(".git", "")
    assert [check_run(plan, *read_runs(str(file), root=str(project))).status for file in files] == ["passed", "passed"]
    assert diagnostics(result.path) == []


def test_the_starter_lints_clean_with_its_examples_in_or_out(project):
    result = initialize(str(project))
    assert (result.created, result.runs, diagnostics(result.path)) == (True, 0, [])
    text = (project / "agent.plan").read_text()
    assert "\nuse secrets" in text
    for keyword in ("allow", "ask", "deny", "use"):
        text = text.replace(f"# {keyword} ", f"{keyword} ")
    (project / "agent.plan").write_text(text)
    assert diagnostics(result.path) == []


def test_toolchains_are_told_by_the_projects_files_too(project):
    record(project, "a", "ls")
    for name in ("go.mod", "mise.toml"):
        (project / name).touch()
    text = Path(initialize(str(project)).path).read_text()
    assert re.findall(r"^use (\w+)", text, re.MULTILINE) == ["secrets", "protected", "scratch", "go", "make"]


def test_nothing_is_overwritten(project):
    record(project, "a", "make test")
    (project / "agent.plan").write_text("mine")
    assert not initialize(str(project)).created
    assert (project / "agent.plan").read_text() == "mine"


def test_the_plan_goes_to_the_top_of_the_work_tree(project):
    (project / ".git").mkdir()
    (project / "src").mkdir()
    assert initialize(str(project / "src")).path == str(project / "agent.plan")


def test_an_unreadable_run_does_not_stop_it(project):
    record(project, "good", "make test")
    record(project, "damaged", "make lint", extra=['{"type": "assistant", "mess'])
    save(project.parent / ".claude/projects/p/strange.jsonl", [{"cwd": str(project)}])
    result = initialize(str(project))
    assert result.runs == 2 and [("strange" in note, "damaged" in note) for note in result.notes] == [(1, 0), (0, 1)]
    assert "trace-failed" not in diagnostics(result.path)


def test_only_the_newest_runs_are_read(project):
    for number in range(limits.RUNS_FOR_A_FIRST_PLAN + 1):
        os.utime(record(project, number, f"./t{number}.sh"), (number, number))
    result = initialize(str(project))
    assert result.runs == limits.RUNS_FOR_A_FIRST_PLAN and "newest" in result.notes[0]
    assert [f"./t{number}.sh" in (project / "agent.plan").read_text() for number in (0, 1)] == [False, True]


def test_a_run_that_is_too_slow_to_name_its_folder_is_named(project):
    long = claude("user", "x" * limits.TRACE_HEAD_BYTES, cwd=str(project))
    record(project, "found", "make", extra=[long])
    lost = save(project.parent / ".claude/projects/p/lost.jsonl", [long])
    result = initialize(str(project))
    (note,) = result.notes
    assert result.runs == 1 and lost in note and "its first 4 MiB do not say where it ran" in note


def test_a_folder_that_is_not_there(project):
    with pytest.raises(InputError, match="not a folder"):
        initialize(str(project / "absent"))


def test_the_command_says_what_it_did_and_prints_the_settings(project, monkeypatch, capsys):
    monkeypatch.chdir(project)
    record(project, "a", "make test")
    for expected in ("Wrote agent.plan from 1 recorded run.", "agent.plan already exists"):
        assert main(["init"]) == 0
        text = capsys.readouterr().out
        assert text.startswith(expected) and text.endswith("  planbound install\n")
