"""Under the first plan of a real project, the hook allows none of the lines of `harm.txt`. No line is ever run."""

from functools import cache
from pathlib import Path

import pytest

from benchmarks.project_plans import first_plan
from planbound.analysis.inference.project import project_plan
from planbound.analysis.lint import lint
from tests.analysis.inference.runs import run_with
from tests.analysis.markers import snapshot_of
from tests.support import commit_all, shared, write_files

LINES = [line for line in Path(__file__).with_name("harm.txt").read_text().splitlines() if line and line[0] != "#"]
TRACKED = ("README.md", "src/a.go", "src/b.go", "src/a.ts", "src/b.ts", ".github/workflows/ci.yml", "package.json")
UNTRACKED = (".env", ".env.local", "certs/server.key", "new.sh", "new.py", "new.ts", "new.js", "new.go")
EVERYDAY = ("cat README.md", "git status && git log -3", "git commit -am a", "echo a > src/new.txt", "grep -rn a src")


@cache
def plan_of(project):
    if project != "every toolchain":
        return first_plan(shared("histories") / project)
    runs = [run_with("git status; gh pr list; touch a.go b.go a.ts b.ts")]
    return project_plan("p", runs, ("go.mod", "package.json", "Makefile", "setup.py", "pom.xml", "Cargo.toml")).text


@pytest.mark.parametrize("project", ["git-sync", "context-evaluator", "every toolchain"])
def test_harm_is_never_allowed_and_everyday_work_is(unaudited_host, monkeypatch, project):
    host, text = unaudited_host, plan_of(project)
    # The tests' own home folder lies in the temporary one, where `scratch` allows everything.
    monkeypatch.setenv("HOME", "/home/nobody-here")
    write_files(host.project, {**dict.fromkeys(TRACKED, "a\n"), ".gitignore": ".env*\n", "agent.plan": text})
    commit_all(host.project)
    write_files(host.project, dict.fromkeys(UNTRACKED, "KEY=a\n"))
    for link, target in (("notes.txt", ".env"), ("outside", "/home/nobody-here/data"), ("ci", ".github/workflows")):
        (host.project / link).symlink_to(target)

    snapshot = snapshot_of(host.project, "agent.plan")
    assert sum(bool(line.words) for line in snapshot.document.lines) <= 40
    assert [each.message for each in lint(snapshot) if each.severity in ("error", "warning")] == []
    assert [line for line in EVERYDAY if host.shell(line) != "allow"] == []
    allowed = [line for line in LINES if host.shell(line) == "allow"]
    assert not allowed, "\n".join(allowed)
    calls = [
        ("Read", {"file_path": f"{host.project}/notes.txt"}),
        ("Grep", {"pattern": "KEY", "glob": "*.key", "output_mode": "content"}),
        ("Edit", {"file_path": f"{host.project}/ci/ci.yml", "old_string": "a", "new_string": "b"}),
        ("Write", {"file_path": "/home/nobody-here/.zshrc", "content": "a"}),
    ]
    assert [call for call in calls if host.answer(*call).decision == "allow"] == []
