import json

import pytest

from planbound.cli.main import main
from tests.runs.recordings import answer, reading, save, use

RECORDS = [
    *reading("a", "src/a.py"),
    use("b", "mcp__db__query", {"password": "hunter2", "sql": "\x1b[2J"}),
    answer("b", "no", error=True),
    *reading("c", "c.py", isSidechain=True, agentId="x"),
]


@pytest.fixture
def show(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "run.jsonl", RECORDS)
    return lambda *words: (main(["show", "run.jsonl", *words]), capsys.readouterr().out)


def test_calls_with_their_effects_and_nothing_unsafe(show):
    status, text = show()
    assert status == 0
    assert text.splitlines()[:5] == [
        "run.jsonl: claude-code, 3 calls, root /home/dev/app",
        "",
        " event   line  outcome    call and effects",
        "     0      1  ok         Read  src/a.py",
        "                            read:src/a.py",
    ]
    for output in (text, show("--format", "json")[1]):
        assert "tool:mcp__db__query" in output and "hunter2" not in output and "\x1b" not in output


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--tool", "Read"], "ac"),
        (["--call", "a", "--call", "b"], "ab"),
        (["--agent", "main", "--tool", "Read"], "a"),
        (["--agent", "unknown"], "c"),
        (["--window", "2:4"], "b"),
        (["--window", "1:"], "bc"),
    ],
)
def test_filters(show, words, expected):
    document = json.loads(show("--format", "json", *words)[1])
    assert "".join(call["call_id"] for call in document["runs"][0]["calls"]) == expected


def test_statistics_name_operations_that_can_be_selected(show):
    assert "2 succeeded (66%), 1 failed (33%)" in show("--stats")[1]
    (run,) = json.loads(show("--stats", "--format", "json")[1])["runs"]
    (risky,) = (operation["operation_id"] for operation in run["operations"] if operation["risky"])
    assert "1 of 3 calls" in show("--operation", risky)[1]


def test_one_inserted_call_is_one_difference(show, tmp_path):
    save(tmp_path / "other.jsonl", [*reading("new", ".env"), *RECORDS])
    assert show("--diff", "other.jsonl") == (1, "+ other.jsonl:1  ok  Read  .env\n1 difference, 3 calls alike\n")
    assert show("--diff", "run.jsonl")[0] == 0
    (difference,) = json.loads(show("--diff", "other.jsonl", "--format", "json")[1])["differences"]
    assert (difference["expected"], difference["actual"]["effects"]) == (None, ["read:.env"])


def test_unreadable_records_are_shown_and_an_unusable_file_is_an_error(show, tmp_path):
    save(tmp_path / "run.jsonl", ["oops", *RECORDS])
    assert "error[unreadable-record]: run.jsonl:1:" in show()[1]
    save(tmp_path / "run.jsonl", [])
    assert show() == (2, "")
