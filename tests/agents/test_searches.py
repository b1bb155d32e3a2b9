"""Claude Code's own `grep` and `Grep` show a restricted file just when the hook expects them to."""

import json

from planbound.analysis.loading import load_plan
from planbound.checks.check import check_trace
from planbound.guard.hook import answer_event
from tests.agents.rig import call, claude_code
from tests.support import write_files

FILES = {
    "agent.plan": "allow read-tree:.\ndeny read:**/.env*\n",
    ".gitignore": ".env.local\n",
    "src/.env.local": "KEY SECRET\n",
    "pkgs/api/.env": "KEY SECRET\n",
}


def _is_allowed(project, home, played):
    event = {"session_id": "s", "hook_event_name": "PreToolUse", "cwd": str(project)}
    event |= {"tool_name": played["name"], "tool_input": played["arguments"]}
    answer = answer_event(json.dumps(event).encode(), str(project / "agent.plan"), "ask", str(home / "logs"))
    return answer.decision == "allow"


def _check(project, home, calls, tool):
    write_files(project, FILES)
    session = claude_code.run(project, home, calls, args=["--allowedTools", tool])
    leaks = ["SECRET" in played.output for played in session.calls]
    assert set(leaks) == {True, False}
    assert [not _is_allowed(project, home, each) for each in calls] == leaks
    [report] = check_trace(load_plan(project / "agent.plan"), session.recording).traces
    assert {finding.call_id for finding in report.findings if finding.severity != "info"} == {
        played.id for played in session.calls if "SECRET" in played.output
    }


def test_grep_in_the_shell(project, home):
    lines = (
        "grep KEY pkgs/api",
        "grep KEY pkgs",
        "grep -3 KEY pkgs",
        "grep -r --exclude='.env*' KEY .",
        "grep KEY */*",
    )
    _check(project, home, [call("Bash", command=line) for line in lines], "Bash")


def test_the_search_tool(project, home):
    variants = ({}, {"path": "src"}, {"glob": "!.env*"}, {"glob": "*", "path": "src"}, {"type": "py"})
    _check(project, home, [call("Grep", pattern="KEY", output_mode="content", **each) for each in variants], "Grep")
