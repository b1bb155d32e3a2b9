"""What a release stored opens whole. Each folder holds what that release wrote for a project in /home/dev/app.

Never edit or regenerate those files. For a new release, add a folder.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from planbound import __version__, check_trace, load_plan
from planbound.cli.main import main
from planbound.guard.installing.changes import uninstall
from planbound.guard.installing.program import program_folder
from planbound.hosts.copilot import hook_file_of
from tests.guard.host import Host
from tests.support import own_home, write_files

HERE = Path(__file__).parent
RELEASES = sorted(folder.name for folder in HERE.glob("[0-9]*"))
each_release = pytest.mark.parametrize("release", RELEASES)


@pytest.fixture
def host(release, tmp_path, monkeypatch):
    """The working folder is a project with the release's files."""
    host = Host(tmp_path.resolve())
    host.home.mkdir()
    own_home(host.home, monkeypatch)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    shutil.copytree(HERE / release, host.project, dirs_exist_ok=True)
    monkeypatch.chdir(host.project)
    return host


def records_in(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def test_this_release_has_its_files():
    assert __version__ in RELEASES


@each_release
def test_the_plan_gives_the_same_permit_and_passes_its_effect_file(host):
    assert load_plan("agent.plan").permit.to_json() == json.loads(Path("permit.json").read_text())
    assert main(["trace", "agent.plan"]) == main(["fmt", "--check"]) == 0


@each_release
@pytest.mark.parametrize("log", ["hook.jsonl", "guard.jsonl", "runtime.jsonl"])
def test_every_decision_of_a_log_replays(host, log, capsys):
    plan = ["agent.plan"] if log == "runtime.jsonl" else []  # The others have theirs in the header.
    assert main(["audit", *plan, log, "--format", "json"]) == 0
    decisions = [record for record in records_in(log) if record["record"] in ("receipt", "delegation")]
    assert json.loads(capsys.readouterr().out)["checked"] == len(decisions) > 1


@each_release
@pytest.mark.parametrize("log", ["hook.jsonl", "guard.jsonl"])
def test_a_log_is_a_trace_with_all_its_calls(host, log):
    [run] = check_trace(load_plan("agent.plan"), log).traces
    assert (run.status, run.calls) == ("passed", 3)


@each_release
def test_a_run_of_the_hook_goes_on_with_what_it_has_spent(host):
    host.continue_from("hook.jsonl", "/home/dev/app")
    if Path("hook.salt").exists():
        shutil.copy("hook.salt", f"{host.log}.salt")
    assert [host.shell("make") for _ in range(3)] == ["allow", "allow", "ask"]  # The log has spent one.
    again = host.answer("refund", {"order": "A-17", "amount": 40, "currency": "EUR"})
    assert again.decision == "ask" and "only once" in again.reason
    assert host.findings() == []


@each_release
def test_a_history_is_carried_on(host):
    [first] = records_in("history.jsonl")
    assert main(["trace", "agent.plan", "--history", "history.jsonl"]) == 0
    [kept, second] = records_in("history.jsonl")
    assert kept == first and second["sequence"] == 2 and second.keys() >= first.keys()


@pytest.mark.parametrize("release", [name for name in RELEASES if (HERE / name / "installed").is_dir()])
def test_installed_hooks_can_be_taken_out(host):
    local = host.project / ".claude/settings.local.json"
    shared = {"codex": host.home / ".codex/hooks.json", "copilot": Path(hook_file_of(str(host.project)))}
    original = Path(program_folder(), "originals", hashlib.sha256(bytes(local)).hexdigest()[:24] + ".json")
    for name, path in {"claude-code": local, "original": original, **shared}.items():
        text = Path("installed", f"{name}.json").read_text().replace("/home/dev/app", str(host.project))
        write_files(path.parent, {path.name: text.replace("/home/dev", str(host.home))})
    assert uninstall(str(host.plan)).errors == []
    assert local.read_text() == '{"model":   "small"}\n'
    assert not any(path.exists() and "planbound" in path.read_text() for path in shared.values())
