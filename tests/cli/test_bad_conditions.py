"""Full disks, closed pipes, crowds and odd locales: a clear message, status 2, and nothing lost."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

from planbound import Guard, Refused, check_trace, load_plan
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.checks.history import append_history
from planbound.cli.main import main
from tests.guard.host import Host, decision_in
from tests.support import shell_transcript, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices")
TRACE = f"{sys.executable} -m planbound trace a.plan --history h.jsonl"


@pytest.fixture
def project(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.plan": 'allow exec:make\ntrace "runs/*"\n', "runs/0.jsonl": shell_transcript("make")})
    monkeypatch.chdir(tmp_path)
    return tmp_path


def sequences(project):
    return [json.loads(line)["sequence"] for line in (project / "h.jsonl").read_text().splitlines() if line[-1] == "}"]


@pytest.mark.parametrize(("redirect", "cause"), [(">/dev/full", "no space left"), (">&-", "closed")])
def test_output_that_cannot_be_written(project, redirect, cause):
    result = subprocess.run(f"{TRACE} {redirect}", shell=True, capture_output=True, text=True)
    assert result.returncode == 2 and cause in result.stderr and result.stderr.count("\n") == 1


def test_history_is_written_though_nobody_reads_the_report(project):
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.run(TRACE.split(), stdout=writing).returncode == 141
    os.close(writing)
    assert sequences(project) == [1]


def test_parallel_checks_take_turns_in_the_history(project):
    suite = check_trace(load_plan("a.plan"), "runs/0.jsonl")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: append_history("h.jsonl", suite), range(200)))
    assert sequences(project) == list(range(1, 201))


@pytest.mark.parametrize("start", ['{"sch', '{"schema_version": 1, "sequence": 1, "ti', '{"s\n{"schema_v\n{'])
def test_a_history_of_cut_off_lines_goes_on(project, start):
    (project / "h.jsonl").write_text(start)
    assert main(["trace", "a.plan", "--history", "h.jsonl"]) == 0
    assert sequences(project) == [1] and (project / "h.jsonl").read_text().startswith(start)


def test_a_device_or_a_pipe_is_no_history(project, capsys):
    os.mkfifo("pipe")
    for path in ("/dev/zero", "pipe"):
        assert main(["trace", "a.plan", "--history", path]) == 2
        output = capsys.readouterr()
        assert "not a regular file" in output.err and "Passed" in output.out


def test_a_plan_with_errors_gives_a_report_in_every_format(project, capsys):
    (project / "a.plan").write_text("alow exec:make\n")
    for name, read in (("json", json.loads), ("junit", ElementTree.fromstring), ("markdown", str), ("github", str)):
        assert main(["trace", "a.plan", "--format", name]) == 2
        report = capsys.readouterr().out
        assert read(report) is not None and "a.plan" in report and "did you mean" in report


@pytest.mark.parametrize("style", ["text", "markdown"])
def test_many_runs_that_fail_for_one_cause_say_it_once(project, capsys, style):
    write_files(project, {f"runs/{number}.jsonl": shell_transcript("make", "wipe") for number in range(1, 201)})
    assert main(["trace", "a.plan", "--format", style]) == 1
    report = capsys.readouterr().out
    assert report.count("is not granted") == 1 and "200 runs" in report and "190 more" in report
    assert len(report.splitlines()) < 30 and "1 passed, 200 failed" in report[:100]


def test_arguments_past_the_limit_are_stopped_at_every_entry(tmp_path):
    host, arguments = Host(tmp_path), {}
    host.under("allow tool:a")
    for _ in range(limits.JSON_DEPTH + 1):
        arguments = {"in": arguments}
    with pytest.raises(InputError, match="nested deeper"):
        host.answer("a", arguments)
    with pytest.raises(Refused, match="nested deeper"):
        Guard(host.plan).call(print, "a", arguments)
    call = {"id": "c", "function": {"name": "a", "arguments": json.dumps(arguments)}}
    assert check_trace(load_plan(host.plan), [{"role": "assistant", "tool_calls": [call]}]).status == "failed"


def test_a_log_past_the_limit_is_refused_at_every_entry(tmp_path, monkeypatch, capsys):
    host = Host(tmp_path)
    host.under("allow exec:make")
    host.shell("make")
    monkeypatch.setattr(limits, "RUN_LOG_BYTES", host.log.stat().st_size - 1)
    with pytest.raises(InputError, match="A new session"):
        host.shell("make")
    for words in (["audit", str(host.log)], ["audit", "/dev/zero"], ["trace", str(host.plan), str(host.log)]):
        assert main(words) == 2 and "the limit" in capsys.readouterr().err


@pytest.mark.parametrize("variables", [{}, {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}])
def test_the_hook_knows_a_name_with_an_accent_in_the_c_locale(tmp_path, monkeypatch, variables):
    host = Host(tmp_path)
    host.under("allow read-tree:.", "deny read:é.txt")
    (host.project / "link").symlink_to(host.write("é.txt"))
    for name, value in {"LC_ALL": "C", **variables}.items():
        monkeypatch.setenv(name, value)
    events = (host.event("Bash", {"command": f"cat {name}"}) for name in ("a", "é.txt", "link"))
    assert [decision_in(host.process(event).stdout) for event in events] == ["allow", "deny", "deny"]


@pytest.mark.parametrize("words", ["audit - <&-", "lint gone.plan 2>&-", "hook a.plan <&-", "hook a.plan >&- <a.plan"])
def test_a_closed_stream(project, words):
    result = subprocess.run(f"{sys.executable} -m planbound {words}", shell=True, capture_output=True, text=True)
    assert result.returncode == 2 and not result.stdout
    assert "Traceback" not in result.stderr and "internal error" not in result.stderr


@pytest.mark.parametrize("words", ["explain a.plan --run zip -P hunter2", "check a.plan exec:mysql -phunter2"])
def test_a_command_that_lacks_its_quotes_is_not_echoed(project, capsys, words):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
    said = capsys.readouterr().err
    assert "in quotes" in said and "hunter2" not in said


def test_only_the_plan_is_said_to_be_required(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["trace"])
    assert capsys.readouterr().err.endswith("required: PLAN\n")


def test_each_file_that_cannot_be_read_is_named(project, capsys):
    assert main(["lint", "x.plan", "y.plan", "--format", "sarif"]) == 2
    output = capsys.readouterr()
    (invocation,) = json.loads(output.out)["runs"][0]["invocations"]
    notices = [each["message"]["text"] for each in invocation["toolExecutionNotifications"]]
    assert notices == ["cannot read x.plan: no such file", "cannot read y.plan: no such file"]
    assert not invocation["executionSuccessful"] and output.err.count("error: cannot read") == 2


def test_an_annotation_names_the_plan_from_the_top(project, monkeypatch, capsys):
    write_files(project, {"a.plan": "deny exec:make\n"})
    subprocess.run(["git", "init", "-q"], check=True)
    monkeypatch.chdir("runs")
    assert main(["trace", "../a.plan", "0.jsonl", "--format", "github"]) == 1
    assert "plan: a.plan:1" in capsys.readouterr().out
