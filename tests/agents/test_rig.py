"""The rig really drives each client: a call runs, a hook stops another, and the session is recorded."""

from tests.agents.rig import call, claude_code, codex, copilot

HOOK = {"type": "command", "command": "grep -q 'touch no' || exit 0; echo stopped >&2; exit 2"}
HOOKS = {"PreToolUse": [{"matcher": "*", "hooks": [HOOK]}]}
COMMANDS = ("touch yes", "touch no")


def assert_only_the_first_ran(project, session):
    assert (project / "yes").exists(), session.stderr
    assert not (project / "no").exists()
    assert session.calls[1].output
    assert session.calls[1].id in session.recording.read_text(encoding="utf-8")


def test_claude_code(project, home):
    calls = [call("Bash", command=command) for command in COMMANDS]
    session = claude_code.run(project, home, calls, settings={"hooks": HOOKS}, args=["--allowedTools", "Bash"])
    assert_only_the_first_ran(project, session)


def test_claude_code_in_a_terminal(project, home):
    keys = [claude_code.START, ("Do you want to proceed", "Enter"), claude_code.EXIT]
    calls = [call("Bash", command=command) for command in COMMANDS]
    args = ["--permission-mode", "default"]
    session = claude_code.run(project, home, calls, settings={"hooks": HOOKS}, args=args, keys=keys)
    assert_only_the_first_ran(project, session)


def test_codex(project, home):
    session = codex.run(project, home, [call("exec_command", cmd=command) for command in COMMANDS], hooks=HOOKS)
    assert_only_the_first_ran(project, session)


def test_copilot(project, home):
    calls = [call("bash", command=command, description="Make a file") for command in COMMANDS]
    assert_only_the_first_ran(project, copilot.run(project, home, calls, hooks={"PreToolUse": [HOOK]}))
