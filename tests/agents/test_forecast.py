"""The forecast of a run that the real Claude Code made under the hook names the calls that the hook objected to."""

import json

from tests.agents.installed import log_of, planbound
from tests.agents.rig import call, claude_code, mark
from tests.support import write_files

PLAN = """\
allow read-tree:.
allow write-tree:.
allow command:read
allow command:run,make,one calls 1
deny  read-tree:pkgs/api/secrets
ask   write:src/asked
delegate reader {
  allow read-tree:src
}
"""
READER = "---\nname: reader\ndescription: Reads\n---\nRead.\n"


def shell(line):
    return call("Bash", command=line)


def test_the_forecast_names_the_calls_that_the_hook_asked_about_or_denied(project, home):
    write_files(project, {"agent.plan": PLAN, "Makefile": "one:\n\ttrue\n", ".claude/agents/reader.md": READER})
    (project / "link").symlink_to("pkgs/api/secrets/key.txt")
    assert planbound(project, "install", "--host", "claude-code").returncode == 0
    calls = [
        call("Read", file_path=f"{project}/notes.md"),
        call("Write", file_path=f"{project}/src/long.py", content="pass\n" * 1000),
        call("Write", file_path=f"{project}/src/asked", content="x"),
        *map(shell, ("grep -r key src", "grep -r key pkgs", "cat link", "git status", "git push", 'eval "$X"')),
        *map(shell, ("make one && touch src/asked", "make one", "make one", "echo >> agent.plan", "planbound apply")),
        call("Agent", description="Read", subagent_type="reader", prompt=mark("sub"), run_in_background=False),
        *map(shell, ("cd pkgs/api", "cat secrets/key.txt", "cat main.py")),
    ]
    inner = [shell("cat src/app.py"), shell("cat notes.md"), shell("touch src/by-reader")]
    arguments = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
    session = claude_code.run(project, home, calls, scripts={"sub": inner}, args=arguments, timeout=240)

    log = log_of(home, session)
    records = [json.loads(line) for line in log.read_text().splitlines()]
    answered = {record["call_id"]: record["decision"] for record in records if "decision" in record}
    assert len(answered) == len(calls) + len(inner)
    assert min(map(list(answered.values()).count, ("allow", "ask", "deny"))) >= 5
    for files in ([], ["agent.plan", log]):
        listed = json.loads(planbound(project, "runs", *files, "--last", "--format", "json").stdout)["calls"]
        assert {each["id"]: each["forecast"] for each in listed} == answered
    whole = json.loads(planbound(project, "runs", "--format", "json").stdout)
    assert [whole["runs"], whole["asked"], whole["denied"]] == [1, *map(list(answered.values()).count, ("ask", "deny"))]
