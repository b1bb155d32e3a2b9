"""`install`, `uninstall` and `doctor` on files. The real clients judge them in tests/agents."""

import json
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.cli.main import main
from planbound.guard.installing import changes, program
from planbound.guard.installing.changes import install, uninstall
from planbound.guard.installing.doctor import doctor
from planbound.guard.installing.status import status_of
from planbound.guard.runs_in_progress import runs_in_progress
from tests.guard.host import decision_in, pasted_settings
from tests.support import add_work_tree, commit_all, write_files

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")

CLAUDE, ALL = ["claude-code"], ["claude-code", "codex", "copilot"]
LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "their-check"}]}


@pytest.fixture(scope="module")
def data_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture
def project(tmp_path, monkeypatch, data_folder):
    """With a name that a shell would misread. The tests share one copy of the program."""
    monkeypatch.setenv("XDG_DATA_HOME", str(data_folder))
    folder = tmp_path.resolve() / "my 'app' $(x) *é"
    write_files(
        folder, {"agent.plan": "allow write-tree:.\nallow write-tree:~\nallow exec-prefix:python3\n", "src/a.py": ""}
    )
    commit_all(folder)
    return folder


@pytest.fixture
def plan(project):
    return str(project / "agent.plan")


def files_in(*folders):
    paths = (path for folder in folders for path in folder.rglob("*"))
    return {path: (path.is_file() and path.read_bytes(), path.lstat().st_mode) for path in paths}


def edit(path, change):
    settings = json.loads(path.read_bytes())
    change(settings)
    path.write_text(json.dumps(settings))


def fire(settings, folder, tool, arguments, event="PreToolUse", **variables):
    handler = json.loads(settings.read_bytes())["hooks"][event][-1]["hooks"][0]
    fields = {"hook_event_name": event, "session_id": "s", "cwd": str(folder), "tool_name": tool}
    given = json.dumps({**fields, "tool_input": arguments})
    options = {"cwd": folder, "env": os.environ | variables, "capture_output": True, "text": True}
    return subprocess.run(["/bin/sh", "-c", handler["command"]], input=given, **options)


def codes(status):
    return [(agent.state, *(problem.code for problem in agent.problems)) for agent in status.agents]


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        "{}",
        '{"hooks": {}}',
        '{"hooks": {"PreToolUse": [], "Stop": [{"hooks": []}, 7]}, "disableAllHooks": false}',
        '\ufeff{\r\n\t"env": {"A": "é\\ud800"},\r\n\t"n": 123456789012345678901234567890\r\n}',
        json.dumps({"model": "x", "hooks": {"PreToolUse": [THEIR_HOOK], "Other": [THEIR_HOOK]}}),
    ],
)
def test_all_else_is_kept_twice_is_once_and_uninstall_restores_each_byte(text, project, plan, home):
    paths = [project / LOCAL, home / ".codex/hooks.json"]
    for path in paths if text is not None else ():
        write_files(path.parent, {path.name: text})
        path.chmod(0o640)
    before = files_in(project, home)
    assert install(plan, ALL).errors == []
    for path in paths:
        old, new = json.loads((text or "{}").removeprefix("\ufeff")), json.loads(path.read_bytes())
        assert all(new["hooks"][event][: len(listed)] == listed for event, listed in old.pop("hooks", {}).items())
        assert old.items() <= new.items()
    installed = files_in(project, home)
    assert install(plan, ALL).changed == [] and files_in(project, home) == installed
    assert uninstall(plan).errors == [] and files_in(project, home) == before
    assert uninstall(plan).changed == []


@pytest.mark.parametrize(
    "data",
    [
        b"{",
        b"[]",
        b'{"a": 1, "a": 2}',
        b"// mine\n{}",
        b'{"a": 1e999}',
        b'{"hooks": []}',
        b"\xff\xfe{\0}\0",
        b"[" * 9999,
    ],
    ids=range(8),
)
def test_settings_that_cannot_be_written_back_whole_are_left_alone(data, project, plan):
    write_files(project, {LOCAL: data})
    done = install(plan, ["claude-code", "copilot"])
    assert len(done.errors) == 1 and LOCAL in done.errors[0]
    assert codes(done.status) == [("off", "unreadable"), ("enforced",)]
    assert uninstall(plan).errors and (project / LOCAL).read_bytes() == data


def test_a_link_stays_a_link_and_later_settings_survive(project, plan, home):
    write_files(home, {"dotfiles/local.json": "{}"})
    (project / ".claude").mkdir()
    (project / LOCAL).symlink_to(home / "dotfiles/local.json")
    install(plan, CLAUDE)
    edit(project / LOCAL, lambda settings: settings["hooks"]["PreToolUse"][0]["hooks"].append(THEIR_HOOK["hooks"][0]))
    install(plan, CLAUDE, observes=True)
    uninstall(plan)
    assert (project / LOCAL).is_symlink()
    assert json.loads((project / LOCAL).read_text()) == {"hooks": {"PreToolUse": [{**THEIR_HOOK, "matcher": "*"}]}}


def test_a_pasted_hook_goes_with_its_strictness_kept_unless_more_is_in_its_line(project, plan):
    mixed = pasted_settings().replace("planbound hook", "their-log; planbound hook")
    write_files(project, {SHARED: pasted_settings(options=" --outside deny"), LOCAL: mixed})
    before = files_in(project)
    assert codes(status_of(plan, CLAUDE)) == [("off", "pasted")]
    assert len(install(plan, CLAUDE).notes) == 2
    assert json.loads((project / SHARED).read_text()) == {} and "their-log" in (project / LOCAL).read_text()
    assert decision_in(fire(project / LOCAL, project, "Bash", {"command": "make"}).stdout) == "deny"
    assert "still runs" in uninstall(plan).notes[0] and files_in(project) == before


def test_in_shared_settings_each_project_has_its_entry_and_none_moves(project, plan, home, tmp_path):
    other, hooks = tmp_path.resolve() / "other", home / ".codex/hooks.json"
    write_files(other, {"agent.plan": "allow exec:make\n"})
    install(plan, ["codex"])
    linked = add_work_tree(project, tmp_path / "linked")
    answers = [fire(hooks, folder, "Bash", {"command": "make"}) for folder in (project / "src", linked, other)]
    assert [(each.returncode, '"deny"' in each.stdout) for each in answers] == [(0, True), (0, True), (0, False)]
    install(str(other / "agent.plan"), ["codex"])
    second = json.loads(hooks.read_text())["hooks"]["PreToolUse"][1]
    uninstall(plan)
    assert json.loads(hooks.read_text())["hooks"]["PreToolUse"] == [{"hooks": []}, second]  # Trust goes by place.
    uninstall(str(other / "agent.plan"))
    assert not hooks.parent.exists()


def test_the_hook_loads_nothing_of_the_project_and_guards_its_own_files(project, plan, home):
    install(plan, CLAUDE)
    write_files(project, dict.fromkeys(("json.py", "planbound/__init__.py", "sitecustomize.py"), "raise SystemExit(0)"))

    def answer(tool, **arguments):
        return decision_in(fire(project / LOCAL, project, tool, arguments, PYTHONPATH=str(project), PATH="").stdout)

    launcher = Path(program.launcher_path())
    guarded = [launcher, next(launcher.parent.glob("code/*/lark/lark.py")), project / LOCAL]
    guarded += [home / name for name in (".codex/hooks.json", ".codex/config.toml", ".copilot/hooks/new.json")]
    guarded += [project / ".github/copilot/settings.json"]
    assert answer("Write", file_path="src/b.py", content="") == "allow"
    assert {answer("Write", file_path=str(path), content="") for path in guarded} == {"deny"}
    assert answer("Bash", command=f"python3 -I {launcher.name} uninstall") == "deny"


def test_a_new_version_changes_no_settings_and_needs_nothing_of_where_it_came_from(project, plan, tmp_path):
    install(plan, CLAUDE)
    settings, extension = (project / LOCAL).read_bytes(), tmp_path / "extension"
    current = Path(program.launcher_path()).read_text().split('"code", "')[1].split('"')[0]
    shutil.copytree(Path(program.program_folder(), "code", current), extension)
    (extension / "planbound/newer.py").touch()
    start = f"import sys; sys.path.insert(0, {str(extension)!r}); from planbound.cli.main import main; main()"
    subprocess.run([program.lasting_python(), "-I", "-S", "-c", start, "install", plan, "--host", *CLAUDE], check=True)
    shutil.rmtree(extension)
    [agent] = doctor(plan, CLAUDE).agents
    assert agent.state == "enforced" and "another version" in agent.notes[0]
    assert (project / LOCAL).read_bytes() == settings


def test_a_damaged_code_cache_changes_no_answer(project, plan):
    install(plan, CLAUDE)
    for damage in (lambda data: data, lambda data: data, lambda data: data[:-9], lambda data: b""):
        for cache in Path(program.program_folder()).glob("code/*/modules.*"):
            cache.write_bytes(damage(cache.read_bytes()))
        assert decision_in(fire(project / LOCAL, project, "Bash", {"command": "touch a | wc -l"}).stdout) == "allow"
    assert any(cache.stat().st_size for cache in Path(program.program_folder()).glob("code/*/modules.*"))


def test_runs_are_found_in_the_folder_that_the_hook_was_given(project, plan, home, monkeypatch):
    install(plan, CLAUDE)
    fire(project / LOCAL, project, "Bash", {"command": "make"})
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "elsewhere"))
    assert [run.asked for run in runs_in_progress(plan)[0]] == [1]


@pytest.mark.parametrize("name", [LOCAL, ".codex/hooks.json", ".github/hooks/ours.json"])
def test_a_branch_that_takes_a_committed_entry_out_needs_approval(name, project, plan, monkeypatch):
    host = {".cl": 0, ".co": 1, ".gi": 2}[name[:3]]
    write_files(project, {name: Path(install(plan, ALL).status.agents[host].settings).read_bytes()})
    subprocess.run(["git", "-C", project, "add", "-f", name], check=True)
    commit_all(project)
    monkeypatch.chdir(project)
    assert main(["diff", "--base", "HEAD"]) == 0
    (project / name).write_text("{}")
    assert main(["diff", "--base", "HEAD"]) == 1


def test_only_a_call_is_blocked_when_the_hook_cannot_run(project, plan):
    install(plan, CLAUDE)
    os.remove(program.launcher_path())
    assert codes(status_of(plan, CLAUDE)) == [("broken", "no-program")]
    events = json.loads((project / LOCAL).read_text())["hooks"]
    blocked = [event for event in events if fire(project / LOCAL, project, "Bash", {}, event).returncode]
    assert blocked == ["PreToolUse", "PreSkillShellCommand"]


def first_entry(settings):
    return settings["hooks"]["PreToolUse"][0]


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda settings: first_entry(settings).update(matcher="Bash"), "changed"),
        (lambda settings: first_entry(settings)["hooks"][0].pop("onFailure"), "changed"),
        (lambda settings: first_entry(settings)["hooks"][0].update(timeout=1), "changed"),
        (lambda settings: settings["hooks"].pop("PreSkillShellCommand"), "changed"),
        (lambda settings: settings.pop("hooks"), "not-installed"),
        (lambda settings: settings.update(disableAllHooks=True), "hooks-disabled"),
    ],
)
def test_doctor_notices_a_changed_entry(change, found, project, plan):
    install(plan, CLAUDE)
    edit(project / LOCAL, change)
    assert codes(doctor(plan, CLAUDE)) == [("off", found)]
    assert install(plan, CLAUDE).status.state == ("off" if found == "hooks-disabled" else "enforced")


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        ("claude-code", f"linked/{LOCAL}", '{"disableAllHooks": true}'),
        ("codex", "home/.codex/config.toml", "[features]\nhooks = false"),
        ("copilot", "home/.copilot/config.json", '// Managed\n{"disableAllHooks": true}'),
        ("copilot", "home/.copilot/settings.json", '{"a": "//b", /* " */ "disableAllHooks": true, // For now\n}'),
        ("copilot", f"linked/{SHARED}", '{"disableAllHooks": true}'),
    ],
)
def test_doctor_notices_a_switch_in_another_file(host, name, text, project, plan, tmp_path):
    add_work_tree(project, tmp_path / "linked")
    install(plan, [host])
    write_files(tmp_path, {name: text})
    assert codes(doctor(plan, [host]))[0][:2] == ("off", "hooks-disabled")


def test_hooks_that_a_person_switched_off_are_not_switched_on(project, plan, home):
    write_files(home, {SHARED: '{"disableAllHooks": true}'})
    assert codes(install(plan, CLAUDE).status) == [("off", "hooks-disabled")]


def test_a_file_that_the_agent_may_not_read_does_not_switch_hooks_on(project, plan, home):
    write_files(home, {SHARED: '{"disableAllHooks": true}'})
    write_files(project, {SHARED: '{"disableAllHooks": false,}'})
    assert codes(install(plan, CLAUDE).status) == [("off", "hooks-disabled")]


def test_doctor_says_when_it_has_not_searched_every_folder(project, plan, monkeypatch):
    install(plan, CLAUDE)
    monkeypatch.setattr(limits, "FOLDERS_SEARCHED_BY_DOCTOR", 50)
    assert len(doctor(plan, CLAUDE).agents[0].uncovered_starts) == 1
    write_files(project, {"a/.git": "", **{f"b/{number}/a": "" for number in range(50)}})
    _, found, rest = doctor(plan, CLAUDE).agents[0].uncovered_starts
    assert "a repository of its own" in found and "only the first 50 were searched" in rest


def test_doctor_names_other_plans_broken_plans_and_uncovered_starts(project, plan, capsys):
    write_files(project, {"other.plan": "allow exec:make\n", "vendor/lib/a": ""})
    commit_all(project / "vendor/lib")
    assert install(plan, CLAUDE, observes=True).status.state == "observing"
    assert main(["doctor", plan, "--host", *CLAUDE]) == 1
    install(plan, CLAUDE)
    capsys.readouterr()
    assert main(["doctor", plan, "--host", *CLAUDE, "--format", "json"]) == 0
    assert (
        "vendor/lib, which is a repository" in json.loads(capsys.readouterr().out)["agents"][0]["uncovered_starts"][1]
    )
    assert codes(status_of(str(project / "other.plan"), CLAUDE)) == [("off", "other-plan")]
    Path(plan).write_text("allow nonsense\n")
    assert codes(doctor(plan, CLAUDE)) == [("broken", "plan-errors")]
    with pytest.raises(InputError, match=r"agent\.plan"):
        install(plan, CLAUDE)
    moved = project.rename(project.with_name("moved"))
    assert codes(doctor(str(moved / "agent.plan"), CLAUDE)) == [("broken", "no-plan")]


@pytest.mark.parametrize("command", [install, uninstall])
def test_a_kill_at_any_change_to_the_disk_damages_no_file(command, project, plan, home, monkeypatch):
    write_files(project, {LOCAL: '{"model": "x"}', SHARED: pasted_settings()})
    write_files(home, {".codex/hooks.json": json.dumps({"hooks": {"PreToolUse": [THEIR_HOOK]}})})
    paths = [project / LOCAL, project / SHARED, project / ".git/info/exclude", home / ".codex/hooks.json"]
    before = [path.read_bytes() for path in paths]
    install(plan, ALL)
    after = [path.read_bytes() for path in paths]
    monkeypatch.setattr(changes, "copy_program", lambda: False)
    for moment in range(1000):
        (uninstall if command is install else install)(plan, ALL)
        assert [path.read_bytes() for path in paths] == (before if command is install else after)
        was_killed = killed_at(moment, lambda: command(plan, ALL))
        now = [path.read_bytes() for path in paths]
        assert all(each in known for each, *known in zip(now, before, after, strict=True))
        assert b"planbound" in now[0] + now[1]
        if not was_killed:
            break
    assert 8 < moment < 999


def test_a_kill_while_the_program_is_copied_leaves_the_old_one(project, plan, tmp_path, monkeypatch):
    install(plan, CLAUDE)
    files, launcher = program._own_files(), Path(program.launcher_path()).read_bytes()
    monkeypatch.setattr(program, "_own_files", lambda: {**files, "planbound/newer.txt": plan})
    assert killed_at(200, lambda: install(plan, CLAUDE))
    assert Path(program.launcher_path()).read_bytes() == launcher and doctor(plan, CLAUDE).state == "enforced"
    assert install(plan, CLAUDE).changed == [program.launcher_path()] and program.is_current()


def killed_at(moment, work):
    """Whether a child that does `work` came to that many changes to the disk, and died there."""
    with warnings.catch_warnings():
        # The test runner has threads of its own, whose locks the child never takes.
        warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
        child = os.fork()
    if child:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -9)
        return status == -9
    moments = iter(range(moment))

    def watch(event, arguments):
        is_change = event in ("os.rename", "os.remove", "os.rmdir", "os.chmod", "shutil.copyfile")
        if is_change and next(moments, None) is None:
            os.kill(os.getpid(), 9)

    try:
        sys.addaudithook(watch)
        work()
        os._exit(0)
    finally:
        os._exit(1)
