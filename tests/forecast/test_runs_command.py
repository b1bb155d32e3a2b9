"""`planbound runs`."""

import json

import pytest

from planbound.cli.main import main
from planbound.guard.hook import answer_event
from tests.forecast.project import refused
from tests.support import commit_all, write_files

PLAN = "allow read-tree:.\nask command:publish,git\ndeny read:.env\n"


@pytest.fixture
def runs(project, capsys):
    write_files(project.folder, {"agent.plan": PLAN})

    def runs(*words, status=0):
        assert main(["runs", *map(str, words)]) == status
        runs.out, runs.err = capsys.readouterr()
        return json.loads(runs.out) if "json" in words else runs.out

    return runs


def test_one_screen(project, runs):
    project.record("make test", "cat a", "git push", refused("git push"))
    project.record("make test", "cat .env")
    project.record("make deploy", cwd="/another/project")
    assert runs().splitlines() == [
        "2 runs, 6 calls: 4 would ask (67%), 1 would be denied",
        "",
        "      2  make test                           allow command:run,make,test (saves 2)",
        "",
        "Worth a question",
        "      2  git push                            publishes; asked for by line 2; it was refused once",
        "",
        "Denied",
        "      1  reading .env                        denied by line 3",
        "           cat .env",
        "",
        "This line leaves 2 questions (33%):",
        "  allow command:run,make,test",
    ]


def test_it_reads_the_newest_fifty_or_the_named_files(project, runs):
    oldest = project.record("git push")
    for _ in range(50):
        project.record("cat a")
    assert [runs("--format", "json")[key] for key in ("runs", "calls", "asked", "denied", "causes")] == [
        50,
        50,
        0,
        0,
        [],
    ]
    assert runs("agent.plan", oldest, "--format", "json")["asked"] == runs(oldest, "--format", "json")["asked"] == 1
    assert runs(oldest.parent, "--format", "json")["runs"] == 51


def test_a_run_that_cannot_be_read_is_counted_and_named(project, runs):
    write_files(project.folder, {"bad.jsonl": "not JSON\n"})
    found = runs("agent.plan", "bad.jsonl", project.record("git push"), "gone.jsonl", "--format", "json")
    assert (found["runs"], [each["path"] for each in found["unreadable"]]) == (1, ["bad.jsonl", "gone.jsonl"])
    assert "(1 more run could not be read)" in runs("bad.jsonl", project.runs[0]) and "bad.jsonl" in runs.err
    assert "No run could be read" in runs("bad.jsonl", status=2)


def test_without_runs_or_with_a_broken_plan(project, runs):
    assert "no recorded run" in runs() and "no recorded run" in runs("--last")
    write_files(project.folder, {"agent.plan": "alow x\n"})
    assert runs(status=2) == "" and "has errors" in runs.err


def test_base_says_what_a_change_lets_through_or_stops(project, runs):
    commit_all(project.folder)
    project.record("git push", "git push", "cat a")
    write_files(project.folder, {"agent.plan": "allow read-tree:.\nallow command:publish,git\ndeny read:a\n"})
    base = runs("--base", "main", "--format", "json")["base"]
    assert base["let_through"] == {"calls": 2, "examples": [{"summary": "git push", "times": 2}]}
    assert (base["asked"], base["now_denied"]["calls"], base["now_asked"]["calls"]) == (2, 1, 0)
    assert "Against main: 2 fewer questions, 1 more denial" in runs("--base", "main")
    assert runs("--base", "nowhere", status=2) == "" and "cannot compare" in runs.err


def test_last_joins_the_recording_with_the_hooks_log(project, runs):
    project.record("cat older")
    lines = ["cat a", "git push", "git push origin", "cat .env"]
    path = project.record(*lines[:2], *map(refused, lines[2:]))
    for number, line in enumerate(lines):
        event = {"session_id": path.stem, "cwd": str(project.folder), "tool_use_id": f"t{number}", "tool_name": "Bash"}
        answer_event(json.dumps(event | {"tool_input": {"command": line}}).encode(), str(project.folder / "agent.plan"))
    assert runs("--format", "json")["runs"] == 2
    happened = ["ran", "asked: yes", "asked: no", "stopped"]
    assert [call["happened"] for call in runs("--last", "--format", "json")["calls"]] == happened
    assert "4 calls: 1 ran, 1 asked: yes, 1 asked: no, 1 stopped" in runs("--last")
    path.unlink()
    assert [run["format"] for run in runs("--format", "json")["by_run"]] == ["claude-code", "receipts"]


def test_text_from_a_run_cannot_steer_the_terminal(project, runs):
    project.record("odd\x1b[2J now", ("mcp__\x1b[2J", {}), title="\x1b[2J")
    assert "\x1b" not in runs("--all") + runs("--last")
