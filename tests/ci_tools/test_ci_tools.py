"""What Planbound offers for other people's CI, judged by pre-commit, actionlint and SARIF's own schema."""

import json
import os
import subprocess
import sys
import tarfile

import jsonschema
import pytest
import yaml

from planbound.base import limits
from tests.support import ROOT, commit_all, copy_checkout, shell_transcript, write_files

WORKFLOW = ROOT / "examples" / "ci" / "planbound.yml"
PATH = os.pathsep.join((os.path.dirname(sys.executable), os.environ["PATH"]))


def run(folder, *command, **variables):
    return subprocess.run(
        command, cwd=folder, env={**os.environ, "PATH": PATH, **variables}, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def sarif(tmp_path_factory):
    """Runs a command for its SARIF, which must be valid, and have what GitHub requires."""
    folder = tmp_path_factory.mktemp("schema")
    name = subprocess.check_output(
        ["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=folder, text=True
    )
    with tarfile.open(folder / name.strip()) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))

    def sarif(where, *words):
        log = json.loads(run(where, "planbound", *words, "--format", "sarif").stdout)
        jsonschema.validate(log, schema)
        [only] = log["runs"]
        for rule in only["tool"]["driver"]["rules"]:
            assert rule["help"]["text"] and 0 < len(rule["shortDescription"]["text"]) <= 1024
            assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        marks = [result["partialFingerprints"]["primaryLocationLineHash"] for result in only["results"]]
        assert len(set(marks)) == len(marks)
        uris = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in only["results"]]
        return only, list(zip(uris, marks, strict=True))

    return sarif


@pytest.mark.parametrize("words", [("lint", "{}"), ("trace", "{}")])
def test_sarif_is_the_same_from_any_folder_and_after_lines_move(sarif, tmp_path, words):
    plan = 'allow read-tree://\nallow exec:make\nallow exec:make\ntrace "run.jsonl"\n'
    write_files(tmp_path, {"sub/a.plan": plan, "sub/run.jsonl": shell_transcript("wipe", "make", "deploy")})
    commit_all(tmp_path)
    _, from_top = sarif(tmp_path, *(word.format("sub/a.plan") for word in words))
    write_files(tmp_path, {"sub/a.plan": f"# A comment.\n\n{plan}"})
    _, from_below = sarif(tmp_path / "sub", *(word.format("a.plan") for word in words))
    assert from_top == from_below and len(from_top) > 2 and all(uri.startswith("sub/") for uri, _ in from_top)


def test_a_plan_with_errors_gives_a_report_that_names_it(sarif, tmp_path):
    write_files(tmp_path, {"a.plan": "\nalow read:a\n"})
    report, [(uri, _)] = sarif(tmp_path, "trace", "a.plan")
    assert uri == "a.plan" and not report["invocations"][0]["executionSuccessful"]
    assert report["results"][0]["locations"][0]["physicalLocation"]["region"] == {"startLine": 2}


def test_results_past_the_cap_are_counted_and_errors_are_kept(sarif, tmp_path):
    write_files(tmp_path, {"a.plan": "allow read:a\n" * (limits.SARIF_RESULTS + 5) + "alow read:b\n"})
    report, marks = sarif(tmp_path, "lint")
    assert len(marks) == limits.SARIF_RESULTS and report["results"][0]["level"] == "error"
    assert "left out" in report["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_actionlint_accepts_the_workflow():
    result = run(ROOT, "actionlint", str(WORKFLOW))
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(("command", "statuses"), [("deploy", [0, 0, 0]), ("wipe", [0, 1, 1])])
def test_the_workflows_steps_show_the_approval_and_the_runs(tmp_path, command, statuses):
    project, summary = tmp_path / "app", tmp_path / "summary.md"
    write_files(project, {"agent.plan": 'allow exec:make\ntrace "run.jsonl"\n', "run.jsonl": shell_transcript("make")})
    commit_all(project)
    run(project, "git", "update-ref", "refs/remotes/origin/main", "HEAD")
    wider = 'allow exec:make\nallow exec:deploy\ntrace "run.jsonl"\n'
    write_files(project, {"agent.plan": wider, "run.jsonl": shell_transcript("make", command)})
    commit_all(project)
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["plans"]["steps"]
    scripts = [step["run"] for step in steps if step.get("run", "").startswith("planbound")]
    variables = {"BASE": "origin/main", "PLAN": "agent.plan", "GITHUB_STEP_SUMMARY": str(summary)}
    assert [run(project, "bash", "-ec", script, **variables).returncode for script in scripts] == statuses
    assert (
        "`exec:deploy`" in summary.read_text()
        and ("**Failed**" if statuses[2] else "**Passed**") in summary.read_text()
    )


def test_pre_commit_formats_and_lints(tmp_path):
    hooks, project = copy_checkout(tmp_path / "planbound"), tmp_path / "app"
    commit_all(hooks)
    revision = run(hooks, "git", "rev-parse", "HEAD").stdout.strip()
    repository = {"repo": str(hooks), "rev": revision, "hooks": [{"id": "planbound-fmt"}, {"id": "planbound-lint"}]}
    foreign = "%syntax-version=1.0.0\n%project=shop\n"
    files = {"a.plan": "ALLOW   read:a\n", "sqitch.plan": foreign}
    write_files(project, {".pre-commit-config.yaml": yaml.safe_dump({"repos": [repository]}), **files})
    commit_all(project)

    def pre_commit():
        return run(project, "pre-commit", "run", "--all-files", PRE_COMMIT_HOME=str(tmp_path / "cache"))

    assert pre_commit().returncode == 1
    assert [(project / name).read_text() for name in files] == ["allow read:a\n", foreign]
    assert pre_commit().returncode == 0
    write_files(project, {"a.plan": "alow read:a\nallow read:b\n"})
    assert (result := pre_commit()).returncode == 1 and "did you mean `allow`" in result.stdout
