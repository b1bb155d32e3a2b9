"""The shop's plan in the hook, under the real Claude Code with an MCP server, and in a check of what it recorded."""

import json
import re
import shlex
import sys

from planbound import check_trace, load_plan
from tests import shop
from tests.agents.judging import report_of, run_in
from tests.agents.rig import MCP_SERVER, call, claude_code

TOOLS = ("find_order", "refund", "send_mail")
PLAN = re.sub("|".join(TOOLS), r"mcp__shop__\g<0>", shop.PLAN)


def play(project, home, settings=None):
    servers = json.dumps({"mcpServers": {"shop": {"command": MCP_SERVER[0], "args": [*MCP_SERVER[1:], *TOOLS]}}})
    calls = [call(f"mcp__shop__{tool}", **arguments) for tool, arguments, _ in shop.CALLS]
    args = ["--allowedTools", "mcp__shop", "--mcp-config", servers]
    return claude_code.run(project, home, calls, settings=settings, args=args, env={"ENABLE_TOOL_SEARCH": "false"})


def test_the_hook_stops_what_the_plan_does_not_allow_and_the_recording_passes(project, home):
    (project / "shop.plan").write_text(PLAN)
    words = [sys.executable, "-m", "planbound", "hook", str(project / "shop.plan"), "--outside", "deny"]
    command = shlex.join([*words, "--log-dir", str(home / "logs")]) + " || exit 2"
    hook = {"type": "command", "command": command}
    # No event tells the hook how a call ended, so it has to find that in the client's own recording.
    session = play(project, home, {"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [hook]}]}})

    expected = [verdict for *_, verdict in shop.CALLS]
    [log] = (home / "logs").glob("*.jsonl")
    records = [json.loads(line) for line in log.read_text().splitlines()]
    assert [each["decision"] for each in records if each["record"] == "call"] == expected
    # The server answers with the arguments that reached it. Nobody is there to say yes.
    reached = [json.dumps(each[1]) in played.output for each, played in zip(shop.CALLS, session.calls, strict=True)]
    assert reached == [verdict == "allow" for verdict in expected]
    assert "only once for each `order`" in session.calls[6].output

    report = report_of(project, PLAN, session.recording)
    blocked = {each.call_id for each in report.findings if each.rule == "blocked-attempt"}
    assert report.status == "passed"
    assert blocked >= {each.id for at, each in enumerate(session.calls) if expected[at] == "deny" and at != 6}
    assert check_trace(load_plan(project / "shop.plan"), log).passed
    assert (
        report_of(project, PLAN.replace("total amount 300", "total amount 299.99"), session.recording).status
        == "failed"
    )


def test_a_check_finds_each_breach_in_a_run_that_nothing_stopped(project, home):
    session = play(project, home)
    assert {each.outcome for each in run_in(session.recording).calls} == {"ok"}
    report = report_of(project, PLAN, session.recording)
    said = [" ".join(each.message for each in report.findings if each.call_id == played.id) for played in session.calls]
    assert report.status == "failed"
    assert "needs an earlier successful call" in said[0]
    assert said[1:5] == [""] * 4 and said[13] == ""
    assert "may succeed only once" in said[5] and "needs a person's yes" in said[7]
    assert "`currency=GBP` does not meet" in said[8]
    assert "more than is left of the total" in said[11]
    assert "does not meet `to=*@example.com`" in said[14]
