import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from planbound import check_trace, load_plan
from planbound.cli.ci_formats import Annotation, print_github
from planbound.cli.main import main
from planbound.cli.sarif import print_sarif
from planbound.runs import compressed
from tests.checks.checking import called, shell
from tests.runs.recordings import save
from tests.support import shell_transcript, write_files

PLAN = """\
allow read-tree:.
allow write-tree:src calls 1
deny read:.env
trace "good.jsonl" tag smoke
trace "bad.jsonl"
"""
FORMATS = ("text", "markdown", "json", "sarif", "github", "junit")


@pytest.fixture
def trace(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    (tmp_path / "agent.plan").write_text(PLAN)
    save(tmp_path / "good.jsonl", shell("cat a"))
    save(tmp_path / "bad.jsonl", shell("make test", "make test -j2", "cat .env", "touch src/a src/b"))

    def run(*words):
        status = main(["trace", "agent.plan", *words])
        return status, *capsys.readouterr()

    return run


def test_the_text_report_gives_the_verdict_then_each_group(trace):
    assert trace("bad.jsonl") == (
        1,
        """\
bad.jsonl: Failed: 4 not permitted (4 calls)

  error[not-permitted] `read:.env` is forbidden by `deny read:.env`
    at    bad.jsonl:5
    call  Bash cat .env
    plan  agent.plan:3

  error[not-permitted] `write:src/b` has exhausted the calls of `write-tree:src calls 1`
    at    bad.jsonl:7
    call  Bash touch src/a src/b
    plan  agent.plan:2
    help  change that line to `allow write-tree:src calls 2`

  error[not-permitted] `exec:make,test` is not granted
    at    bad.jsonl:1
    call  Bash make test
    more  1 like it, on line 3
    help  add `allow command:run,make,test`
""",
        "",
    )


def test_a_suggested_limit_has_room_for_the_whole_run(trace, tmp_path):
    plan = "allow write:a calls 3 bytes 4 expires 5\ndelegate scout {\nallow write:a calls 2 bytes 1 expires 5\n}"
    (tmp_path / "agent.plan").write_text(plan)
    writes = (called(f"c{at}", "Write", {"file_path": "a", "content": "xyz"}, second=at * 9) for at in range(19))
    save(tmp_path / "many.jsonl", [record for call in writes for record in call])
    line = trace("many.jsonl")[1].split("change that line to `")[1].split("`")[0]
    (tmp_path / "agent.plan").write_text(plan.replace(plan.splitlines()[0], line))
    assert trace("many.jsonl")[0] == 0


def test_a_suite_ends_with_its_total(trace):
    status, out, _ = trace()
    assert (status, out.splitlines()[-1]) == (1, "Failed: 1 passed, 1 failed (2 runs, 5 calls)")
    assert trace("--tag", "smoke") == (0, "good.jsonl: Passed (1 call)\n", "")


def test_a_long_report_is_cut_unless_all_is_asked_for(trace, tmp_path):
    save(tmp_path / "long.jsonl", shell(*(f"tool{number}" for number in range(15))))
    assert "3 more findings in 3 groups" in trace("long.jsonl")[1]
    assert trace("long.jsonl", "--all")[1].count("error[") == 15


def test_a_failure_without_an_error_names_the_gate(trace, tmp_path):
    save(tmp_path / "vague.jsonl", shell('eval "$X"'))
    assert trace("vague.jsonl")[0] == 1
    status, out, _ = trace("vague.jsonl", "--strict")
    assert (status, out.splitlines()[-1]) == (1, "  gate: 1 warning, and the gate allows none")
    assert "::error " in trace("vague.jsonl", "--strict", "--format", "github")[1]


@pytest.mark.parametrize(("gate", "passed"), [("", False), ("gate unproven 1", False), ("gate unproven 2", True)])
def test_an_unproven_run_passes_only_as_far_as_the_gate_says(trace, tmp_path, gate, passed):
    save(tmp_path / "vague.jsonl", shell('eval "$X"', 'eval "$Y"'))
    (tmp_path / "agent.plan").write_text(f'{gate}\ntrace "vague.jsonl"\n')
    status, out, _ = trace("--format", "json")
    [run], [scenario] = json.loads(out)["traces"], json.loads(out)["scenarios"]
    assert (status, run["status"], run["passed"], scenario["passed"]) == (int(not passed), "unproven", passed, passed)
    assert ElementTree.fromstring(trace("--format", "junit")[1]).get("failures") == str(int(not passed))
    assert ("::error " in trace("--format", "github")[1]) != passed
    assert trace("--strict")[0] == 1


def test_a_last_line_that_is_cut_off_may_have_been_a_call(trace, tmp_path):
    (tmp_path / "good.jsonl").write_text((tmp_path / "good.jsonl").read_text().rstrip() + '\n{"type": "assist')
    status, out, _ = trace("good.jsonl")
    assert status == 1 and out.startswith("good.jsonl: Unproven")


def test_json_has_the_fixed_keys_and_short_paths(trace):
    document = json.loads(trace("--format", "json")[1])
    assert (document["schema_version"], document["status"], document["policy_source"]) == (1, "failed", "agent.plan")
    assert document["policy"] == {"max_retries": None, "tool_allowlist": None, "restricted": False, "valid": True}
    bad = document["traces"][1]
    assert (bad["path"], bad["format"], bad["status"], bad["calls"]) == ("bad.jsonl", "claude-code", "failed", 4)
    assert bad["findings"][2] == {
        "rule": "not-permitted",
        "code": None,
        "severity": "error",
        "path": "bad.jsonl",
        "line": 5,
        "event_index": 4,
        "call_id": "c3",
        "effect": "read:.env",
        "reason": "DeniedByRule",
        "message": "`read:.env` is forbidden by `deny read:.env`",
        "plan_path": "agent.plan",
        "plan_line": 3,
    }
    assert [(each["line"], each["effect"], each["calls"]) for each in bad["grants"]] == [
        (1, "read-tree:.", 0),
        (2, "write-tree:src", 1),
    ]


@pytest.mark.parametrize("output", FORMATS)
def test_a_file_that_cannot_be_read_is_never_a_pass_and_hides_no_other(trace, output):
    status, out, err = trace("absent.jsonl", "bad.jsonl", "--format", output)
    assert (status, "bad.jsonl" in out) == (2, True)
    assert err.startswith("error: cannot read absent.jsonl")


@pytest.mark.parametrize("output", FORMATS)
def test_no_report_shows_a_credential_or_a_control_character(trace, tmp_path, output):
    records = shell("deploy --token hunter2hunter2 '\x1b[2J\u202e\ud800'", "curl https://me:hunter2hunter2@x.org")
    records += called("\x1b]0;", "evil\x1b[1m\n::error::x", {"password": "hunter2hunter2"})
    save(tmp_path / "odd\x1b.jsonl", records)
    status, out, _ = trace("odd\x1b.jsonl", "--format", output, "--all")
    assert (status, "hunter2" in out, "\n::error::x" in out) == (1, False, False)
    assert out.replace("\n", "").isprintable()


@pytest.mark.parametrize("output", ["text", "json"])
def test_several_processes_give_the_same_report(trace, output):
    words = (".", "absent.jsonl", "--format", output)
    assert trace(*words, "--jobs", "2") == trace(*words)


def test_a_pattern_that_the_shell_left_alone_is_expanded(trace):
    assert trace("g*.jsonl") == trace("good.jsonl")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--tag", "none"), "no `trace` line has the tag `none`"),
        (("--tag", "smoke", "good.jsonl"), "cannot go with a TRACE"),
        (("good.jsonl", "--input-format", "otel"), "good.jsonl has no span"),
        (("good.jsonl", "--input-format", "receipts"), "no record of a receipt log"),
        (("good.jsonl", "--history", "no/such/file"), "cannot write"),
    ],
)
def test_an_unusable_call_says_why(trace, words, cause):
    status, _, err = trace(*words)
    assert (status, cause in err) == (2, True)


def test_a_plan_with_errors_checks_nothing(trace, tmp_path):
    (tmp_path / "agent.plan").write_text(PLAN + "deny raed:a\n")
    assert trace("good.jsonl")[:2] == (2, "")


def test_history_numbers_each_check_and_survives_half_a_line(trace, tmp_path):
    history = tmp_path / "history.log"
    trace("--history", "history.log")
    history.write_text(history.read_text() + '{"schema_ver')
    trace("--history", "history.log", "--tag", "smoke")
    first, _, second = history.read_text().splitlines()
    keys = ("sequence", "run", "mode", "passed", "violation_count")
    assert [json.loads(first)[key] for key in keys] == [1, "agent", "all", False, 4]
    assert [json.loads(second)[key] for key in keys] == [2, "agent", "tagged", True, 0]


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_history_goes_on_after_other_line_ends(trace, tmp_path, line_end):
    history = tmp_path / "history.log"
    for _ in range(3):
        trace("--history", "history.log")
        history.write_bytes(b"".join(line + line_end for line in history.read_bytes().splitlines()))
    assert [json.loads(line)["sequence"] for line in history.read_bytes().splitlines()] == [1, 2, 3]


@pytest.mark.parametrize("name", ["good.jsonl", "agent.plan"])
def test_history_leaves_any_other_file_alone(trace, tmp_path, name):
    before = (tmp_path / name).read_bytes()
    status, _, err = trace("--history", name)
    assert (status, "not a run history" in err, (tmp_path / name).read_bytes()) == (2, True, before)


def test_junit_has_a_case_for_each_run_and_each_gap(trace, tmp_path):
    (tmp_path / "agent.plan").write_text(PLAN + 'trace "none" optional\ntrace "gone" required\ntrace "agent.plan"\n')
    root = ElementTree.fromstring(trace("--format", "junit")[1])
    assert root.attrib == {"name": "agent", "tests": "5", "failures": "2", "errors": "1"}
    assert [(case.get("name"), case[0].tag) for case in root.iter("testcase")] == [
        ("good.jsonl", "system-out"),
        ("bad.jsonl", "failure"),
        ("none", "skipped"),
        ("gone", "failure"),
        ("agent.plan", "error"),
    ]


def test_annotations_point_at_the_trace_line_and_at_each_group(trace):
    (run,) = json.loads(trace("--format", "sarif")[1])["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places] == [
        ("agent.plan", 5),
        *(("bad.jsonl", line) for line in (5, 7, 1)),
    ]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["trace-failed", "not-permitted"]


def test_a_negative_test_that_holds_raises_no_annotation(trace, tmp_path):
    (tmp_path / "agent.plan").write_text(PLAN.replace('"bad.jsonl"', '"bad.jsonl" expect fail'))
    assert trace("--format", "github") == (0, "", "")


def test_workflow_commands_are_escaped_and_relative_to_the_workspace(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    print_github([Annotation(str(tmp_path / "a,b:c%.plan"), 2, 3, 2, 9, "hint", "rule", "50%\nof: a, b")])
    assert capsys.readouterr().out == (
        "::notice title=planbound (rule),file=a%2Cb%3Ac%25.plan,line=2,endLine=2,col=3,endColumn=9::50%25%0Aof: a, b\n"
    )


def test_sarif_spells_paths_as_uris_and_keeps_messages_plain(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    print_sarif([Annotation("é b.plan", 2, 3, 2, 9, "info", "rule", "{0} [a](b)")])
    (result,) = json.loads(capsys.readouterr().out)["runs"][0]["results"]
    assert (result["level"], result["message"]) == ("note", {"text": "{{0}} [a] (b)"})
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "%C3%A9%20b.plan"},
        "region": {"startLine": 2, "startColumn": 3, "endLine": 2, "endColumn": 9},
    }


def test_a_given_trace_is_judged_plainly_though_the_plan_expects_it_to_fail(trace, tmp_path):
    (tmp_path / "agent.plan").write_text(PLAN.replace('"bad.jsonl"', '"bad.jsonl" expect fail'))
    assert (trace()[0], trace("bad.jsonl")[0]) == (0, 1)


def test_damaged_lines_are_one_group_whatever_their_columns(trace, tmp_path):
    save(tmp_path / "odd.jsonl", ['{"a": oops}', '{"abc": oops}', *shell("cat a")])
    assert trace("odd.jsonl")[1].count("error[unreadable-record]") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="there is no /dev/stdin")
def test_a_dash_is_standard_input(trace, tmp_path):
    command = [sys.executable, "-m", "planbound", "trace", "agent.plan", "-", "good.jsonl", "--jobs", "2"]
    done = subprocess.run(command, input=(tmp_path / "bad.jsonl").read_bytes(), capture_output=True, check=False)
    assert (done.returncode, b"4 not permitted" in done.stdout) == (1, True)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_run_among_many_has_the_details_that_it_has_alone(trace, jobs):
    assert trace("bad.jsonl")[1] in trace("bad.jsonl", "good.jsonl", "--jobs", jobs)[1]
    for name in ("github", "sarif"):
        assert trace("bad.jsonl", "good.jsonl", "--jobs", jobs, "--format", name) == trace(
            "bad.jsonl", "--format", name
        )


def test_a_mistyped_tag_beside_a_good_one_is_pointed_out(trace):
    assert trace("--tag", "smoke", "--tag", "smok")[::2] == (0, "warning: no `trace` line has the tag `smok`\n")


def test_a_suggestion_that_would_exceed_the_ceiling_says_so(trace, tmp_path):
    files = {"team.plan": "allow exec-prefix:make\n", "agent.plan": 'within "team.plan"\n'}
    write_files(tmp_path, {**files, "two.jsonl": shell_transcript("make all", "cargo build")})
    helps = [line.split(None, 1)[1] for line in trace("two.jsonl")[1].splitlines() if " help " in line]
    assert helps == [
        "add `allow command:run,make,all`",
        "add `allow command:run,cargo,build`, which the ceiling has no room for as it stands",
    ]


def test_a_cd_that_is_seen_to_fail_leaves_the_line_unproven(tmp_path):
    transcript = shell_transcript("cd build; rm a")
    failed = transcript.replace('"done"', '"bash: cd: build: No such file or directory"')
    write_files(tmp_path, {"a.plan": "allow delete-tree:build\n", "ok.jsonl": transcript, "failed.jsonl": failed})
    plan = load_plan(tmp_path / "a.plan")
    assert [check_trace(plan, tmp_path / name).status for name in ("ok.jsonl", "failed.jsonl")] == [
        "passed",
        "unproven",
    ]


def test_a_failed_run_is_false(tmp_path):
    write_files(tmp_path, {"a.plan": "", "run.jsonl": shell_transcript("make")})
    assert not any(check_trace(load_plan(tmp_path / "a.plan"), tmp_path / "run.jsonl").traces)


def test_a_suggestion_takes_the_limit_that_lets_it_fit_the_ceiling(trace, tmp_path):
    files = {"team.plan": "allow exec-prefix:make calls 5\n", "agent.plan": 'within "team.plan"\n'}
    write_files(tmp_path, {**files, "one.jsonl": shell_transcript("make all")})
    assert "help  add `allow command:run,make,all calls 5`\n" in trace("one.jsonl")[1]


def test_a_folder_takes_in_its_compressed_runs_once(trace, tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/good.jsonl").write_bytes((tmp_path / "good.jsonl").read_bytes())
    for name in ("good", "bad"):
        with compressed._zstd().open(tmp_path / f"runs/{name}.jsonl.zst", "wb") as packed:
            packed.write((tmp_path / f"{name}.jsonl").read_bytes())
    status, out, _ = trace("runs", "--format", "json")
    checked = [(run["path"], run["status"]) for run in json.loads(out)["traces"]]
    assert (status, checked) == (1, [("runs/bad.jsonl.zst", "failed"), ("runs/good.jsonl", "passed")])
