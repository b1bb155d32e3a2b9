"""The hook, `Guard`, a trace check, the timeline, an effect file and `explain --run` on the same plans and calls."""

import contextlib
import io
import json
import random

import pytest

from planbound import Guard, PlanError, Refused, check_trace, load_plan
from planbound.actions.argument_values import value_of
from planbound.checks.store import TraceStore
from planbound.checks.timeline import timeline
from planbound.cli.main import main
from planbound.monitor.effect_steps import decide_steps
from planbound.monitor.local_places import local_places
from planbound.monitor.monitor import Monitor
from planbound.syntax.document import Document
from tests import shop
from tests.guard.host import Host

LINES = [
    *("allow read-tree:.", "allow read-tree:src calls 2", "allow read:a", "allow write-tree:out calls 3"),
    *(
        "allow exec-prefix:make calls 2",
        "allow exec-prefix:git",
        "allow net:a.example,GET+POST",
        "allow secret:API_TOKEN",
    ),
    *("allow delete-tree:out", "ask exec-prefix:git,push", "ask write:out/b", "deny read:**/.env", "deny read:src"),
    *("deny exec-prefix:git,push with --force*", "classify read:a confidential", "deny net:*,POST,confidential"),
    *("only-tools Read", "only-tools Bash", "once Bash", "deny tool:Bash"),
    "delegate helper {\n allow exec-prefix:make calls 1\n}",
]
COMMANDS = [
    *(
        "cat a",
        "cat src/b",
        "cat .env",
        "cat a src/b",
        "echo x > out/b",
        "touch out/c",
        "rm out/c",
        "make",
        "make test",
    ),
    *("git status", "git push", "git push --force", "curl a.example", "curl -d x a.example", 'cat "$F"', "eval x"),
    *("echo $API_TOKEN", "cat a && make", "true"),
]
OF_ROW = {"allowed": "allow", "unproven": "ask", "not-permitted": "deny"}


@pytest.fixture
def host(tmp_path, monkeypatch):
    host = Host(tmp_path)
    monkeypatch.setenv("HOME", str(host.home))
    host.outside = "deny"
    for name in ("a", "src/b", ".env", "out/c"):
        host.write(name)
    return host


def by_hook(host, calls, session):
    return [
        host.answer(tool, arguments, session_id=session, agent_type=agent).decision
        for tool, arguments, agent, _ in calls
    ]


def by_guard(host, calls):
    asked, verdicts = [], []
    guard = Guard(host.plan, approve=asked.append)
    for tool, arguments, agent, fails in calls:
        asked.clear()
        try:
            guard.call(lambda *_, fails=fails: 1 / (not fails), tool, arguments, agent=agent)
        except Refused:
            verdicts.append("ask" if asked else "deny")
            continue
        except ZeroDivisionError:
            pass
        verdicts.append("allow")
    return verdicts


def recorded(host, calls):
    records = []
    for number, (tool, arguments, agent, fails) in enumerate(calls):
        call = {"type": "tool_use", "id": f"t{number}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "", "is_error": fails}
        for role, block in (("assistant", call), ("user", result)):
            common = {"parentUuid": None, "sessionId": "s", "cwd": str(host.project), "type": role}
            side = {"isSidechain": True, "agentId": "x"} if agent else {}
            records.append({**common, **side, "message": {"role": role, "content": [block]}})
    if any(agent for _, _, agent, _ in calls):
        start = {"type": "tool_use", "id": "start", "name": "Agent", "input": {"subagent_type": "helper"}}
        ended = {"type": "tool_result", "tool_use_id": "start", "content": ""}
        records.insert(0, {**common, "type": "assistant", "message": {"content": [start]}})
        records.append({**common, "toolUseResult": {"agentId": "x"}, "message": {"content": [ended]}})
    path = host.project.parent / "run.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def last_in_recording(host, calls):
    """The verdict on the last call by the check, and by the timeline."""
    plan, path, last = load_plan(host.plan), recorded(host, calls), f"t{len(calls) - 1}"
    findings = [each for each in check_trace(plan, path).traces[0].findings if each.call_id == last]
    severities = {each.severity for each in findings}
    checked = "deny" if "error" in severities else "ask" if "warning" in severities else "allow"
    return checked, OF_ROW[timeline(plan, TraceStore(), str(path))["calls"][-1]["status"]]


def by_effect_file(host, calls):
    text = "\n".join(
        f"run {json.dumps(arguments['command'])}" + (f" as {agent}" if agent else "")
        for _, arguments, agent, _ in calls
    )
    monitor = Monitor(load_plan(host.plan), local_places(str(host.project)))
    return [result.verdict for result in decide_steps(monitor, Document(text, "effects"))]


def by_explain(host, command, agent=None, repeat=1):
    words = [
        "explain",
        str(host.plan),
        "--run",
        command,
        "--repeat",
        str(repeat),
        *(["--agent", agent] if agent else []),
    ]
    with contextlib.redirect_stdout(io.StringIO()) as out:
        main(words)
    return {"Allow": "allow", "NeedsApproval": "ask", "Deny": "deny"}[json.loads(out.getvalue())["verdict"]]


def test_all_six_agree(host):
    chance, seen = random.Random(11), []
    for session in range(120):
        lines = [line for line in LINES if chance.random() < (0.6 if line.startswith("allow") else 0.13)]
        host.under(*lines)
        try:
            agents = [None, *load_plan(host.plan).permit.delegates]
        except PlanError:
            continue
        # A recording holds what ran, and the hook charges what it asks about. So each is shown the calls that a
        # guard allowed, and then one more.
        calls = [("Bash", {"command": chance.choice(COMMANDS)}, chance.choice(agents), False) for _ in range(7)]
        calls[5] = calls[chance.randrange(5)]
        verdicts = by_guard(host, calls)
        assert by_effect_file(host, calls) == verdicts, lines
        assert by_explain(host, calls[0][1]["command"], calls[0][2]) == verdicts[0], lines
        for end in range(4, 7):
            ran = [call for call, verdict in zip(calls[:end], verdicts, strict=False) if verdict == "allow"]
            shown, expected = [*ran, calls[end]], verdicts[end]
            assert last_in_recording(host, shown) == (expected, expected), (lines, shown)
            # The hook has not seen how the earlier call ended, so it asks where the others know of a repeat.
            may_repeat = "once Bash" in lines and calls[end][1] in [call[1] for call in ran]
            hooked = by_hook(host, shown, f"s{session}-{end}")
            assert hooked[:-1] == ["allow"] * len(ran), (lines, shown)
            assert hooked[-1] in (("ask", "deny") if may_repeat else (expected,)), (lines, shown)
            seen.append(expected)
    assert min(map(seen.count, ("allow", "ask", "deny"))) >= 10
    assert host.findings() == []


def test_a_tool_that_only_tools_leaves_out_is_refused_everywhere(host):
    host.under("allow read:a", "only-tools Read")
    calls = [("Bash", {"command": "cat a"}, None, False)]
    assert by_hook(host, calls, "s") == by_guard(host, calls) == by_effect_file(host, calls) == ["deny"]
    assert (*last_in_recording(host, calls), by_explain(host, "cat a")) == ("deny", "deny", "deny")


def test_one_and_one_point_zero_are_the_same_call_everywhere(host):
    host.under("allow tool:pay", "once pay")
    calls = [("pay", {"n": 1}, None, False), ("pay", {"n": 1.0}, None, False)]
    assert (by_hook(host, calls, "s"), by_guard(host, calls)) == (["allow", "ask"], ["allow", "deny"])
    assert last_in_recording(host, calls) == ("deny", "deny")


def test_a_failed_call_of_a_once_tool_is_charged_everywhere(host):
    host.under("allow tool:pay calls 1", "once pay")
    calls = [("pay", {"n": 1}, None, True), ("pay", {"n": 1}, None, False)]
    assert by_hook(host, calls, "s") == by_guard(host, calls) == ["allow", "deny"]
    assert last_in_recording(host, calls) == ("deny", "deny")


def test_attempts_end_at_the_same_call_live_and_in_a_recording(host):
    host.under("allow tool:pay", "attempts 2")
    calls = [("pay", {"n": 1}, None, True)] * 3
    assert by_guard(host, calls) == ["allow", "allow", "deny"]
    assert (last_in_recording(host, calls[:2]), last_in_recording(host, calls)) == (("allow",) * 2, ("deny",) * 2)


def test_explain_repeats_a_line_under_once(host):
    host.under("allow exec:make", "once Bash")
    assert (by_explain(host, "make"), by_explain(host, "make", repeat=2)) == ("allow", "deny")


TOOL_LINES = [
    *(
        "allow tool:find",
        "allow tool:pay,n=0..100,to=*@a.example calls 3 total n 150",
        "allow tool:pay,n=..5 total n 8",
    ),
    *("allow exec:make calls 2", "define sh as shell:{line}", "ask tool:pay,n=100.5..", "deny tool:pay,to=b*"),
    *("once pay(order)", "once pay", "require find(order) before pay(order)", "require find before sh"),
    *("deny tool:*,order=3 except tool:find", "delegate helper {\n allow tool:find,order=1\n}"),
]


def by_told_hook(host, calls, session):
    """The hook, which is told that each call succeeded."""
    answers = []
    for number, (tool, arguments, agent, _) in enumerate(calls):
        fields = {"session_id": session, "agent_type": agent, "tool_use_id": f"t{number}"}
        answers.append(host.answer(tool, arguments, **fields).decision)
        if answers[-1] == "allow":
            host.answer(tool, arguments, hook_event_name="PostToolUse", **fields)
    return answers


def by_tool_lines(host, calls):
    lines = (
        ",".join([f"tool:{tool}", *(f"{name}={value_of(arguments, name).text}" for name in arguments)])
        + (f" as {agent}" if agent else "")
        for tool, arguments, agent, _ in calls
    )
    monitor = Monitor(load_plan(host.plan), local_places(str(host.project)))
    return [result.verdict for result in decide_steps(monitor, Document("\n".join(lines), "effects"))]


def assert_all_agree(host, calls, session, ends):
    verdicts, lines = by_guard(host, calls), host.plan.read_text()
    assert by_tool_lines(host, calls) == verdicts, (lines, calls)
    for end in ends:
        ran = [call for call, verdict in zip(calls[:end], verdicts, strict=False) if verdict == "allow"]
        shown, expected = [*ran, calls[end]], verdicts[end]
        assert last_in_recording(host, shown) == (expected, expected), (lines, shown)
        assert by_told_hook(host, shown, f"{session}-{end}") == [*["allow"] * len(ran), expected], (lines, shown)
    return verdicts


def test_the_shops_plan_says_the_same_everywhere(host):
    host.under(shop.PLAN)
    calls = [(tool, arguments, None, False) for tool, arguments, _ in shop.CALLS]
    assert assert_all_agree(host, calls, "s", range(len(calls))) == [verdict for *_, verdict in shop.CALLS]


def test_conditions_totals_and_order_are_the_same_everywhere(host):
    chance, seen = random.Random(12), []
    values = {
        "order": [1, 1, "1", 2, 3, [1], None],
        "n": [3, 5.0, 60, 100, 101, -1, "3", [4, 4]],
        "to": ["a@a.example", "a@a.example", "B@a.example", ["a@a.example", "c@c.example"]],
    }

    def some_call(tool, agents):
        arguments = {name: chance.choice(each) for name, each in values.items() if name == "order" or tool == "pay"}
        return tool, arguments | ({"line": "make"} if tool == "sh" else {}), chance.choice([None, *agents]), False

    for session in range(40):
        host.under(
            *(line for line in TOOL_LINES if chance.random() < (0.85 if line.startswith(("allow", "def")) else 0.3))
        )
        try:
            agents = [None, *load_plan(host.plan).permit.delegates]
        except PlanError:
            continue
        calls = [some_call(chance.choice(["find", "pay", "pay", "pay", "sh"]), agents) for _ in range(9)]
        seen += assert_all_agree(host, calls, f"s{session}", range(6, 9))[6:]
    assert min(map(seen.count, ("allow", "ask", "deny"))) >= 10
    assert host.findings() == []


def test_the_arguments_of_an_agents_own_tools_count_everywhere(host):
    host.under("allow read-tree:.", "allow write-tree:.", "require Read(file_path) before Write(file_path)")
    read, write = (
        ("Read", {"file_path": "a"}, None, False),
        ("Write", {"file_path": "a", "content": "x" * 9999}, None, False),
    )
    for session, (calls, expected) in enumerate((([write], "deny"), ([read, write], "allow"))):
        assert by_guard(host, calls)[-1] == by_told_hook(host, calls, f"s{session}")[-1] == expected
        assert last_in_recording(host, calls) == (expected, expected)


def test_a_call_whose_arguments_were_not_recorded_is_unproven(host):
    events = [
        {"kind": kind, "tool": "pay", "call_id": "1", "operation_id": "o", "ok": True} for kind in ("call", "result")
    ]
    path = host.write("events.json", json.dumps(events))
    for lines in (["allow tool:pay,n=1"], ["allow tool:pay total n 1"], ["allow tool:pay", "once pay(n)"]):
        host.under(*lines)
        assert "unproven" in {each.rule for each in check_trace(load_plan(host.plan), path).traces[0].findings}
        assert not check_trace(load_plan(host.plan), path).passed


@pytest.mark.parametrize(
    ("line", "output", "expected"),
    [
        ("cd src; cat b", "b", "passed"),
        ("cd src; cat b", "bash: cd: src: No such file or directory", "unproven"),
        ("grep -rn key .", "./src/b:1:key", "passed"),
        ("grep -rn key .", "./.env:1:key", "failed"),
    ],
)
def test_the_output_of_a_defined_shell_tool_counts_as_that_of_a_known_one(host, line, output, expected):
    host.under("allow read-tree:.", "deny read:**/.env", "define sh as shell:{line}")
    for tool, arguments in (("Bash", {"command": line}), ("sh", {"line": line})):
        path = recorded(host, [(tool, arguments, None, False)])
        path.write_text(path.read_text().replace('"content": ""', f'"content": {json.dumps(output)}'))
        assert check_trace(load_plan(host.plan), path).status == expected, tool
