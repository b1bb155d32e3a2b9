import pytest

from planbound import Guard, InputError, Refused, check_trace, load_plan, read_trace
from planbound.cli.main import main


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "a.plan").write_text("allow read-tree:src  calls 2\n")
    return load_plan(tmp_path / "a.plan")


def test_an_effect_file_is_listed_and_is_checked_as_by_its_path(tmp_path, plan, capsys):
    path = tmp_path / "a.effects"
    path.write_text('# A test.\nread:src/a\nrun "cat src/b"  expect deny\n')
    trace = read_trace(path)
    assert [(event.tool, event.line) for event in trace.events[::2]] == [("read", 2), ("run", 3)]
    assert [finding.rule for finding in check_trace(plan, trace).traces[0].findings] == ["expectation-failed"]
    assert main(["show", str(path), "--tool", "run"]) == 0
    assert "read:src/b" in capsys.readouterr().out
    path.write_text("read:src/a\nraed:src/b\n")
    with pytest.raises(InputError, match=r"a\.effects:2: "):
        read_trace(path)


def test_a_receipt_log_is_listed_and_is_still_audited(tmp_path, plan, capsys):
    path = tmp_path / "log.jsonl"
    guard = Guard(plan)
    guard.call(lambda *_: "", "Read", {"file_path": "src/a"})
    with pytest.raises(Refused):
        guard.call(lambda *_: "", "Read", {"file_path": "elsewhere"})
    guard.write_log(path)
    assert [event.ok for event in read_trace(path).events[1::2]] == [True, False]
    assert check_trace(plan, read_trace(path)).passed
    assert main(["show", str(path)]) == 0
    assert "refused" in capsys.readouterr().out
    path.write_text(path.read_text().replace("src/a", "src/b"))
    assert not check_trace(plan, read_trace(path)).passed
    assert not check_trace(plan, read_trace(path).split()[0]).passed
    assert main(["show", str(path)]) == 0
    assert "unreadable-record" in capsys.readouterr().out
