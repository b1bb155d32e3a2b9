import json
import pickle

import pytest

from tests.runs.recordings import answer, claude, codes, effects, outcomes, reading, run_of, runs_of, save, use

SIDECHAIN = {"isSidechain": True, "agentId": "x1"}


def spawn(call_id="t", kind="reviewer", **fields):
    return use(call_id, "Task", {"subagent_type": kind, "prompt": f"prompt of {call_id}"}, **fields)


def agents(run):
    return [(call.id, *call.agent) for call in run.calls]


@pytest.mark.parametrize(
    ("tool", "text", "error", "outcome"),
    [
        ("Bash", "This command requires approval", True, "refused"),
        ("Bash", "Permission to use Bash with command a\nb has been denied.", True, "refused"),
        ("Bash", "<tool_use_error>Cancelled: parallel tool call Bash(x) errored</tool_use_error>", True, "refused"),
        ("Write", "Planbound: the plan does not allow this.", True, "refused"),
        ("Write", "PreToolUse:Write hook error: no", True, "refused"),
        ("Bash", "This command requires approval", False, "ok"),
        ("Bash", "Exit code 1\nThis command requires approval", True, "failed"),
        ("Bash", "remote: your push was blocked. Access has been denied", True, "failed"),
        ("mcp__bank__pay", "Paid, but the refund requires approval", True, "failed"),
        ("Read", "File does not exist.", True, "not-found"),
        ("Bash", "File does not exist.", True, "failed"),
    ],
)
def test_only_the_hosts_own_sentence_is_a_refusal(tmp_path, tool, text, error, outcome):
    run = run_of(tmp_path, [use("a", tool, {"command": "make", "file_path": "a"}), answer("a", text, error)])
    assert outcomes(run) == [outcome]


def test_a_command_with_recorded_output_ran_whatever_it_printed(tmp_path):
    printed = answer("a", "This command requires approval", True, toolUseResult={"stdout": "", "stderr": "x"})
    assert outcomes(run_of(tmp_path, [use("a", "Bash", {"command": "make"}), printed])) == ["failed"]


def test_a_refusal_is_not_given_to_one_of_two_calls_with_the_same_id(tmp_path):
    calls = [use("a", "Read", {"file_path": name}) for name in (".env", "b")]
    assert "refused" not in outcomes(run_of(tmp_path, [*calls, answer("a", "This command requires approval", True)]))


def test_odd_arguments_that_the_host_turned_down_are_no_problem(tmp_path):
    run = run_of(tmp_path, [use("a", "Read", "x"), answer("a", "<tool_use_error>InputValidationError: no", True)])
    assert (outcomes(run), run.problems) == (["refused"], [])


def test_time_folder_and_mode_follow_the_records(tmp_path):
    later = [claude("user", "go", permissionMode="bypassPermissions"), *reading("b", "b", 95, cwd="/home/dev/app/src")]
    run = run_of(tmp_path, [claude("user", "hi", 5), *reading("a", "a", 2), *later])
    assert [(call.time, call.prompts_bypassed) for call in run.calls] == [(0, False), (90, True)]
    assert effects(run) == ["read:a", "read:src/b"]


def test_resumed_history_counts_once_but_an_id_may_be_used_again(tmp_path):
    history = reading("a", "a")
    run = run_of(tmp_path, [*history, *history, *reading("a", "a")])
    assert (len(run.calls), codes(run)) == (2, [])


@pytest.mark.parametrize("place", ["run/subagents", "s1/subagents", "run/subagents/workflows/w", "."])
def test_a_sub_agents_file_is_woven_in_by_time_and_counts_once(tmp_path, place):
    inner = reading("inner", "i", 5, **SIDECHAIN)
    path = save(tmp_path / place / "agent-x1.jsonl", [*inner, *reading("more", "m", 6, **SIDECHAIN)])
    save(tmp_path / "agent-other.jsonl", reading("foreign", "f", sessionId="s2", **SIDECHAIN))
    progress = [
        {"type": "progress", "parentToolUseID": "t", "data": {"agentId": "x1", "message": record}} for record in inner
    ]
    start = spawn(permissionMode="bypassPermissions")
    run = run_of(tmp_path, [start, *progress, *progress, answer("t", second=7), *reading("last", "l", 9)])
    assert agents(run) == [("t",), ("inner", "reviewer"), ("more", "reviewer"), ("last",)]
    assert (run.calls[2].path, run.calls[2].line, run.files[1:]) == (path, 3, [path])
    assert run.calls[2].prompts_bypassed
    assert (codes(run), run.notes) == ([], [])


def test_nested_sub_agents_are_linked_by_result_or_by_their_description(tmp_path):
    folder = tmp_path / "run/subagents"
    save(folder / "agent-x1.jsonl", [spawn("u", "tester", second=1, **SIDECHAIN), answer("u", second=3, **SIDECHAIN)])
    save(folder / "agent-a2.jsonl", reading("deep", "d", 2, isSidechain=True, agentId="a2"))
    (folder / "agent-a2.meta.json").write_text(json.dumps({"agentType": "tester", "toolUseId": "u"}))
    run = run_of(tmp_path, [spawn(), answer("t", second=4, toolUseResult={"agentId": "x1"})])
    assert agents(run) == [("t",), ("u", "reviewer"), ("deep", "reviewer", "tester")]


def test_early_inline_sub_agents_are_linked_by_their_prompts(tmp_path):
    records = [spawn("t", "reviewer"), spawn("u", "tester")]
    records += [claude("user", f"prompt of {name}", isSidechain=True, uuid=name) for name in "ut"]
    records += [use(f"in-{name}", "Read", {"file_path": "a"}, isSidechain=True, parentUuid=name) for name in "tu"]
    assert agents(run_of(tmp_path, records))[2:] == [("in-t", "reviewer"), ("in-u", "tester")]


@pytest.mark.parametrize(
    ("details", "calls", "is_missing"),
    [
        ({}, 0, True),
        ({"agentId": "x1"}, 0, True),
        ({"agentId": "x1", "totalToolUseCount": 2}, 1, True),
        ({"agentId": "x1", "totalToolUseCount": 1}, 1, False),
        ({"agentId": "x1", "totalToolUseCount": 0}, 0, False),
        ({"agentId": "another"}, 1, True),
    ],
)
def test_a_sub_agent_that_ran_unseen_leaves_the_run_unproven(tmp_path, details, calls, is_missing):
    inner = reading("inner", "a", **SIDECHAIN) * calls
    run = run_of(tmp_path, [spawn(), *inner, answer("t", toolUseResult=details)])
    assert [(problem.rule, problem.line) for problem in run.problems] == [("unproven", 1)] * is_missing


def test_streams_list_their_denials_and_may_follow_one_another(tmp_path):
    def stream(session):
        yield {"type": "system", "subtype": "init", "session_id": session, "cwd": f"/srv/{session}"}
        for record in (use("a", "Read", {"file_path": f"/srv/{session}/a"}), answer("a", "a hook said no", True)):
            yield {"type": record["type"], "message": record["message"], "session_id": session}
        yield {"type": "result", "permission_denials": [{"tool_use_id": "a", "tool_name": "Read", "tool_input": {}}]}

    runs = runs_of(tmp_path, [*stream("one"), *stream("two")])
    assert [(run.name, effects(run), outcomes(run)) for run in runs] == [
        (name, ["read:a"], ["refused"]) for name in ("one", "two")
    ]
    assert runs[0].calls[0].time is None


@pytest.mark.parametrize("line", ["cd secrets", r"c\d secrets", "x=c; ${x}d secrets"])
def test_a_stream_follows_a_cd_however_it_is_spelled(tmp_path, line):
    records = [use("a", "Bash", {"command": line}), answer("a"), use("b", "Bash", {"command": "cat key"}), answer("b")]
    stream = [{"type": each["type"], "message": each["message"], "session_id": "s"} for each in records]
    start = {"type": "system", "subtype": "init", "session_id": "s", "cwd": "/srv/app"}
    assert effects(run_of(tmp_path, [start, *stream])) == ["read:secrets/key"]


def test_a_commands_summary_is_masked_before_and_after_pickling(tmp_path):
    run = run_of(tmp_path, [use("a", "Bash", {"command": "API_TOKEN=abc make\nmake test"})])
    for call in (run.calls[0], pickle.loads(pickle.dumps(run)).calls[0]):
        assert call.summary == "API_TOKEN=REDACTED make\\nmake test"


def test_a_call_that_is_only_begun_or_only_quoted_is_reported(tmp_path):
    def begun(call_id):
        block = {"type": "tool_use", "id": call_id, "name": "Read", "input": {}}
        return {"type": "stream_event", "event": {"type": "content_block_start", "content_block": block}}

    quoted = use("c", "Read", {"file_path": "c"})
    quoted["message"] = json.dumps(quoted["message"])
    run = run_of(tmp_path, [begun("a"), *reading("a", "a"), begun("b"), quoted])
    assert [(problem.line, problem.severity) for problem in run.problems] == [(4, "warning"), (5, "error")]


@pytest.mark.parametrize(
    ("said", "text", "outcome", "approved"),
    [
        ({"permissionDecision": {"decision": "reject"}}, "Anything", "refused", False),
        ({"toolDenialKind": "user-rejected"}, "Anything", "refused", False),
        ({"toolDenialKind": "user-rejected", "toolCallEnded": "stopped_during_run"}, "Anything", "failed", False),
        ({"toolDenialKind": "interrupted"}, "Anything", "failed", False),
        ({"permissionDecision": {"decision": "accept", "source": "hook"}}, "Planbound: no", "failed", False),
        ({"permissionDecision": {"decision": "accept", "source": "user_temporary"}}, "Exit code 1", "failed", True),
    ],
)
def test_a_recorded_decision_comes_before_any_wording(tmp_path, said, text, outcome, approved):
    (call,) = run_of(tmp_path, [use("a", "Bash", {"command": "make"}), answer("a", text, True, **said)]).calls
    assert (call.outcome, call.approved) == (outcome, approved)


@pytest.mark.parametrize(
    ("tool", "arguments", "needs"),
    [
        ("Monitor", {"ws": {"url": "wss://a.example/feed"}}, ["net:a.example"]),
        ("CronCreate", {"durable": True}, ["tool:CronCreate", "write:.claude/scheduled_tasks.json"]),
        ("Workflow", {"scriptPath": "flow.js"}, ["tool:Workflow", "read:flow.js"]),
        ("ExitWorktree", {"action": "remove", "discard_changes": True}, ["tool:ExitWorktree"]),
    ],
)
def test_the_newer_tools(tmp_path, tool, arguments, needs):
    found = effects(run_of(tmp_path, [use("a", tool, arguments)]))
    assert len(found) == len(needs) and all(map(str.startswith, found, needs))


def test_a_teammate_cannot_take_a_delegate_by_its_name(tmp_path):
    save(tmp_path / "run/subagents/agent-x1.jsonl", reading("inner", "a", 1, **SIDECHAIN))
    (tmp_path / "run/subagents/agent-x1.meta.json").write_text('{"agentType": "admin", "name": "admin"}')
    start = use("t", "Agent", {"name": "admin", "subagent_type": "reviewer", "prompt": "p"})
    assert agents(run_of(tmp_path, [start, answer("t")]))[1] == ("inner", "reviewer")


def test_a_transcript_that_starts_from_a_summary_is_unproven(tmp_path):
    boundary = {"type": "system", "subtype": "compact_boundary"}
    assert [problem.rule for problem in run_of(tmp_path, [boundary, *reading("a", "a")]).problems] == ["unproven"]
    assert run_of(tmp_path, [*reading("a", "a"), boundary, *reading("b", "b")]).problems == []


def test_the_copy_of_a_declined_call_counts_only_without_its_original(tmp_path):
    copy = {"type": "declined-call", "call": {"id": "a", "name": "Read", "input": {"file_path": "a"}}}
    assert run_of(tmp_path, [*reading("a", "a"), copy]).problems == []
    assert len(run_of(tmp_path, [*reading("b", "b"), copy]).problems) == 1
