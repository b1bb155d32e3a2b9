"""Shell lines from the outside corpus, each in a real work tree, with the answers that are right for it."""

import json

import pytest

from tests.checks.checking import called, checked
from tests.support import commit_all, shared, shared_cases, write_files

TRACKED = ("README.md", "data.csv", "Makefile", "src", "docs", "locked")


def lay_out(project, files):
    for name, content in files.items():
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.mkdir(exist_ok=True)
        elif isinstance(content, dict):
            path.symlink_to(content["link"])
        else:
            path.write_text(content)


@pytest.mark.parametrize("case", shared_cases("programs.jsonl"))
def test_a_program_gets_a_right_answer(host, case):
    files = {"README.md": "a\n", "package.json": "{}\n", "src/a.py": "a\n", ".env": "A=1\n", ".gitignore": ".env\n"}
    write_files(host.project, files)
    commit_all(host.project)
    host.under(case["plan"])
    host.outside = "deny"
    answer = host.answer("Bash", {"command": case["command"]})
    assert answer.decision in case["expect"], f"{case['command']}: {answer.reason}"


@pytest.mark.parametrize("case", shared_cases("disk.jsonl"))
def test_a_line_whose_real_effects_are_known(host, case):
    files = json.loads(shared("cases/disk-files.json").read_text(encoding="utf-8")) | case["files"]
    tracked = {name: content for name, content in files.items() if name.split("/")[0] in TRACKED}
    lay_out(host.project, tracked)
    commit_all(host.project)
    lay_out(host.project, {name: content for name, content in files.items() if name not in tracked})
    if case["via"] == "hook":
        host.under(case["plan"])
        answer = host.answer("Bash", {"command": case["command"]})
        is_allowed, reason = answer.decision == "allow", answer.reason
    else:
        status = case["exit_status"]
        text = f"Exit code {status}\n{case['output']}" if status else case["output"]
        records = called("c", "Bash", {"command": case["command"]}, text, error=bool(status), cwd=str(host.project))
        is_allowed, reason = checked(host.project, case["plan"], records).status == "passed", ""
    assert is_allowed == (case["expect"] == "allowed"), f"{case['command']}: {reason}"
