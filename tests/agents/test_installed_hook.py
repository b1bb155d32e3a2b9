"""One plan, installed in each real client, with no `planbound` on the PATH."""

import json
import shutil

import pytest

from planbound.guard.runs_in_progress import runs_in_progress
from planbound.hosts.discovery import recent_runs
from tests.agents.installed import answers_in, log_of, logs_in, planbound
from tests.agents.judging import calls_in, printed_by, run_in, status_of
from tests.agents.rig import call, claude_code, codex, copilot, mark, namespaced, text_call
from tests.guard.host import pasted_settings
from tests.support import add_work_tree, commit_all, write_files

PLAN = "allow read-tree:.\nallow write-tree:src\ndeny write:src/denied\nask write:src/asked\n"
NAMES = ("src/granted", "src/denied", "src/asked", "outside")
THEIRS = '{\r\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}\r\n}'
PATCH = "*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch"


class Client:
    """Started so that, without the hook, it runs every call unasked."""

    def __init__(self, host, project, home, plan=PLAN, *options):
        self.host, self.project, self.home, self.trust = host, project, home, ""
        (project / "agent.plan").write_text(plan)
        installing = planbound(project, "install", "--host", host, *options)
        if host == "codex":
            assert installing.returncode == 1 and "until you trust it" in installing.stdout
            self.trust = codex.trust_of_hooks(project, home)
            write_files(home, {".codex/config.toml": self.trust})
        else:
            assert installing.returncode == 0, installing.stderr

    def shell(self, line):
        if self.host == "codex":
            return call("exec_command", cmd=line)
        return call("Bash" if self.host == "claude-code" else "bash", command=line, description="Run it")

    def run(self, calls, cwd=None, **options):
        options["cwd"] = cwd
        if self.host == "claude-code":
            return claude_code.run(
                self.project,
                self.home,
                calls,
                args=["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
                **options,
            )
        if self.host == "codex":
            args = ["--sandbox", "danger-full-access"]
            return codex.run(self.project, self.home, calls, args=args, config=self.trust, **options)
        return copilot.run(self.project, self.home, calls, args=["--allow-all-tools", "--allow-all-paths"], **options)


def settings_in(*folders):
    patterns = (".claude/settings*.json", ".codex/hooks.json", ".copilot/hooks/*", ".git/info/exclude")
    return {path: path.read_bytes() for folder in folders for each in patterns for path in folder.glob(each)}


@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot"])
def test_the_plan_holds_wherever_the_agent_starts_and_nowhere_else(host, project, home, tmp_path):
    linked, other = add_work_tree(project, tmp_path.resolve() / "linked"), tmp_path.resolve() / "project two"
    write_files(other, {"src/app.py": "", "agent.plan": "deny write-tree:.\n"})
    commit_all(other)
    write_files(project, {".claude/settings.local.json": THEIRS})
    write_files(home, {".codex/hooks.json": THEIRS})
    before = settings_in(project, home)
    client = Client(host, project, home)
    assert planbound(linked, "doctor", "--host", host).returncode == 0

    def made_from(top, start):
        session = client.run([client.shell(f"touch {'../' * (start != top)}{name}") for name in NAMES], start)
        made = [name for name in NAMES if (top / name).exists()]
        for name in made:
            (top / name).unlink()
        return session, made

    question = "deny" if host == "codex" else "ask"
    for top, start in ((project, project), (project, project / "pkgs"), (linked, linked)):
        session, made = made_from(top, start)
        assert made == ["src/granted"], (start, [each.output for each in session.calls])
        assert [answer for answer, _ in answers_in(log_of(home, session))] == ["allow", "deny", question, question]
        assert "`allow write:outside` in agent.plan would permit it" in session.calls[3].output
        expected = [f"{'refused' if at else 'ok'} write:{name}" for at, name in enumerate(NAMES)]
        assert calls_in(session.recording) == expected
        assert [each.outcome for each in run_in(session.recording).calls] == ["ok", "refused", "refused", "refused"]
        assert str(session.recording) in [run.path for run in recent_runs(str(project))]
        assert planbound(project, "audit", log_of(home, session)).returncode == 0
    runs, errors = runs_in_progress(str(project / "agent.plan"))
    assert [(run.host, run.calls, run.has_ended) for run in runs] == [(host, 4, True)] * 3 and not errors

    assert made_from(other, other)[1] == list(NAMES)
    assert planbound(project / "pkgs", "uninstall").returncode == 0
    assert settings_in(project, home) == before
    assert made_from(project, project)[1] == list(NAMES)
    assert len(logs_in(home)) == 3


@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot"])
def test_a_missing_program_blocks_the_call_and_lets_the_session_end(host, project, home):
    client = Client(host, project, home)
    shutil.rmtree(home / ".local/share/planbound-hook/code")
    session = client.run([client.shell("touch src/granted")])
    assert session.status == 0 and session.calls[0].output and not (project / "src/granted").exists()
    assert "every call is blocked" in planbound(project, "doctor", "--host", host).stdout


def test_codex_skips_a_hook_that_is_not_trusted_and_doctor_says_so(project, home):
    client = Client("codex", project, home)
    assert planbound(project, "install", "--outside", "deny", "--host", "codex").returncode == 1
    client.run([client.shell("touch src/denied")])
    assert (project / "src/denied").exists()
    [agent] = json.loads(planbound(project, "doctor", "--host", "codex", "--format", "json").stdout)["agents"]
    assert (agent["state"], agent["problems"][0]["code"]) == ("off", "untrusted")


def test_codex_pays_once_for_a_patch_that_comes_twice_and_its_sub_agent_is_held(project, home):
    client = Client("codex", project, home, "allow write-tree:src calls 3\n")
    calls = [
        client.shell(f"cd src && apply_patch <<'EOF'\n{PATCH.format('a')}\nEOF"),
        text_call("apply_patch", PATCH.format("src/b")),
        namespaced("multi_agent_v1", "spawn_agent", message=mark("sub")),
        namespaced("multi_agent_v1", "wait_agent", targets=['{{re:"agent_id":"([^"]+)"}}'], timeout_ms=120000),
    ]
    session = client.run(calls, scripts={"sub": [client.shell("touch src/c; false"), client.shell("touch src/d")]})
    assert sorted(path.name for path in (project / "src").iterdir()) == ["a", "app.py", "b", "c"]
    expected = [("allow", "succeeded")] * 4 + [("allow", "failed"), ("deny", None)]
    assert sorted(answers_in(log_of(home, session)), key=str) == sorted(expected, key=str)


def test_codex_calls_inside_a_script_are_held(project, home):
    client = Client("codex", project, home)
    scripts = [f"text(await tools.exec_command({{cmd: 'touch {name}'}}))" for name in NAMES[:2]]
    scripts += [f"text(await tools.apply_patch({json.dumps(PATCH.format(name))}))" for name in ("src/p", "outside")]
    client.run([text_call("exec", script) for script in scripts], model=codex.SCRIPT_MODEL)
    assert [name for name in (*NAMES, "src/p") if (project / name).exists()] == ["src/granted", "src/p"]


def test_copilots_tools_and_nested_sub_agents_are_one_run(project, home, tmp_path):
    plan = "allow read-tree:.\nallow write-tree:src calls 3\ndeny read-tree:pkgs/api/secrets\n"
    client = Client("copilot", project, home, plan)

    def task(script):
        return call("task", agent_type="general-purpose", name="n", prompt=mark(script), description="d", mode="sync")

    calls = [
        call("view", path=str(project / "notes.md")),
        call("grep", pattern="key", paths=["src", "pkgs"], output_mode="content"),
        call("glob", pattern="*.py", paths="src"),
        call("create", path=str(project / "src/a"), file_text="x"),
        call("edit", path=str(project / "src/a"), old_str="x", new_str="y"),
        task("child"),
    ]
    scripts = {"child": [task("inner")], "inner": [client.shell("touch src/b; false"), client.shell("touch src/c")]}
    session = client.run(calls, scripts=scripts)
    assert logs_in(home) == [log_of(home, session)]
    ok = ("allow", "succeeded")
    *earlier, last = answers_in(logs_in(home)[0])
    assert earlier == [ok, ("deny", None), *[ok] * 5, ("allow", "failed")]
    # The run ends here, perhaps before the client has written the refusal. The call then stays charged.
    assert last in (("ask", "refused"), ("ask", None))
    assert calls_in(session.recording)[-2:] == [
        "general-purpose general-purpose failed write:src/b",
        "general-purpose general-purpose refused write:src/c",
    ]
    assert status_of(project, plan, session.recording) == "passed"
    assert status_of(project, "allow read-tree:.", session.recording) == "failed"
    streamed = run_in(printed_by(session, tmp_path))
    assert [each.id for each in streamed.calls] == [each.id for each in session.calls]
    assert [problem.rule for problem in streamed.problems] == ["unproven"]


def test_copilots_patches_are_judged(project, home):
    client = Client("copilot", project, home)
    calls = [call("apply_patch", input=PATCH.format(name)) for name in NAMES[:2]]
    session = client.run(calls, env={"COPILOT_MODEL": "gpt-5.5"})
    assert [answer for answer, _ in answers_in(log_of(home, session))] == ["allow", "deny"]
    assert calls_in(session.recording) == ["ok write:src/granted", "refused write:src/denied"]


@pytest.mark.parametrize("has_own_hook", [True, False])
def test_copilot_also_runs_claude_codes_entry(has_own_hook, project, home):
    client = Client("copilot", project, home, "allow write-tree:src calls 2\n")
    planbound(project, "install", "--host", "claude-code")
    if not has_own_hook:
        planbound(project, "uninstall", "--host", "copilot")
    session = client.run([client.shell(f"touch src/{name}") for name in "abc"])
    granted = "allow" if has_own_hook else "none"
    assert [answer for answer, _ in answers_in(log_of(home, session))] == [granted, granted, "ask"]
    assert [name for name in "abc" if (project / "src" / name).exists()] == ["a", "b"]


@pytest.mark.parametrize(
    ("host", "file"),
    [
        ("claude-code", "project/.claude/settings.json"),
        ("copilot", "project/.github/copilot/settings.json"),
        ("copilot", "project/.claude/settings.json"),
        ("copilot", "project/.claude/settings.local.json"),
    ],
)
def test_doctor_and_the_client_agree_on_disable_all_hooks(host, file, project, home, tmp_path):
    client = Client(host, project, home)
    write_files(tmp_path, {file: '{"disableAllHooks": true}'})
    client.run([client.shell("touch src/denied")])
    assert planbound(project, "doctor", "--host", host).returncode == (project / "src/denied").exists()


def test_a_pasted_hook_is_replaced_and_observing_stops_nothing(project, home):
    write_files(project, {".claude/settings.json": pasted_settings()})
    client = Client("claude-code", project, home, PLAN, "--observe")
    session = client.run([client.shell("touch src/denied")])
    assert (project / "src/denied").exists()
    assert answers_in(log_of(home, session)) == [("deny", "succeeded")]
