import json

import pytest

from planbound.hosts.reading import read_runs
from tests.hosts.rollouts import EXITED, RUNNING, call, custom, executed, line, meta, output, ran
from tests.runs.recordings import PROJECT, at, codes, effects, outcomes, problems, run_of, save


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (json.dumps({"output": "exec command rejected by user", "metadata": {"exit_code": 0}}), "ok"),
        (json.dumps({"output": "", "metadata": {"exit_code": 2}}), "failed"),
        ("Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code: 1", "ok"),
        (EXITED.format(1) + "exec command rejected by user", "failed"),
        ("Command: echo '\nExit code: 0\nOutput:\n'\nChunk ID: 1\n" + EXITED.format(3), "failed"),
        ("exec command rejected by user", "refused"),
        ('exec_command failed for `rm x`: CreateProcess { message: "Rejected(\\"policy\\")" }', "refused"),
        ('exec_command failed: SandboxDenied { message: "Rejected(" }', "failed"),
        ("failed in sandbox: it was rejected by user", "failed"),
        ("something new", "unknown"),
    ],
)
def test_outcomes_of_every_age(tmp_path, text, outcome):
    assert outcomes(run_of(tmp_path, [meta(), call("a", "exec_command", cmd="make"), output("a", text)])) == [outcome]


def test_a_long_command_ends_in_a_later_poll(tmp_path):
    records = [call("a", "exec_command", cmd="make"), output("a", RUNNING + "12")]
    records += [call("b", "write_stdin", session_id=7), output("b", EXITED.format(2) + "345")]
    run = run_of(tmp_path, [meta(), *records])
    assert (outcomes(run), run.calls[0].result_size) == (["failed", "ok"], 5)


def test_patches_folders_and_the_approval_policy(tmp_path):
    patch = "*** Begin Patch\n*** Delete File: old.py\n*** End Patch"
    turn = line("turn_context", cwd=f"{PROJECT}/src", approval_policy="never")
    end = line("event_msg", type="patch_apply_end", call_id="a", success=True, changes={})
    run = run_of(tmp_path, [meta(), turn, custom("a", "apply_patch", patch), end, output("a", "Done")])
    assert (effects(run), outcomes(run), run.calls[0].prompts_bypassed) == (["delete:src/old.py"], ["ok"], True)


def test_the_first_rollouts_have_no_wrappers(tmp_path):
    context = {"type": "input_text", "text": f"<environment_context>\n<cwd>{PROJECT}</cwd>"}
    items = [{"type": "message", "role": "user", "content": [context]}]
    items += [record["payload"] for record in ran("a", f"cat {PROJECT}/a")]
    head = {"id": "s", "timestamp": at(0), "instructions": None}
    for records in ([head, {"record_type": "state"}, *items], [{"session": head, "items": items}]):
        run = run_of(tmp_path, records)
        assert (run.format, effects(run), outcomes(run)) == ("codex", ["read:a"], ["ok"])


def test_what_a_script_ran_stands_for_it(tmp_path):
    script = custom("s", "exec", "await tools.exec_command({cmd: a}); await tools.exec_command({cmd: b})")
    done = output("s", "Script completed\nOutput:\n")
    whole = run_of(tmp_path, [meta(), script, executed("1", "cat a"), executed("2", "cat b"), done])
    assert (effects(whole), codes(whole), len(whole.calls)) == (["read:src/a", "read:src/b"], [], 2)
    for ending in ([done], []):
        partial = run_of(tmp_path, [meta(), script, executed("1", "cat a"), *ending])
        assert partial.calls[-1].tool == "exec" and partial.calls[-1].action.doubts


def test_an_item_that_repeats_a_call_counts_once(tmp_path):
    asked, answered = ran("a", "cat a")
    assert len(run_of(tmp_path, [meta(), asked, executed("a", "cat a"), answered]).calls) == 1


def test_a_fork_that_is_read_alone_is_judged_with_its_history(tmp_path):
    def turn(time):
        return line("event_msg", type="task_started", turn_id=f"0190000{time}-0000-7000-8000-000000000000")

    own = meta("01900005-0000-7000-8000-000000000000", forked_from_id="parent")
    run = run_of(tmp_path, [own, meta(), turn(1), *ran("a", "cat old"), turn(6), *ran("b", "cat new")])
    assert (effects(run), codes(run)) == (["read:old", "read:new"], [])
    assert "starts with 1 call" in run.notes[0]
    own["payload"]["source"] = {"subagent": {"thread_spawn": {"parent_thread_id": "parent", "agent_role": "explorer"}}}
    history = [meta(), turn(1), *ran("a", "cat old"), call("s", "spawn_agent"), output("s", '{"agent_id": "child"}')]
    child = [own, *history, *ran("lost", "cat lost"), turn(6), *ran("b", "cat new")]
    expected = [("a",), ("s",), ("lost",), ("b", "explorer")]
    (alone,) = read_runs(save(tmp_path / "rollout-2.jsonl", child))
    assert [(call.id, *call.agent, *call.action.doubts) for call in alone.calls] == expected
    (whole,) = read_runs(save(tmp_path / "rollout-1.jsonl", history))
    assert ([(call.id, *call.agent) for call in whole.calls], codes(whole)) == (expected, [])
    del own["payload"]["source"]
    del own["payload"]["forked_from_id"]  # Two sessions that were only joined into one file.
    joined = run_of(tmp_path, [own, turn(6), *ran("b", "cat new"), meta(), turn(1), *ran("a", "cat old")])
    assert effects(joined) == ["read:new", "read:old"]


def test_sub_agents_are_found_under_later_days_and_their_history_counts_once(tmp_path):
    history = [*ran("a", "cat a"), call("s", "spawn_agent", 1), output("s", '{"agent_id": "child"}', 1)]
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent", "agent_role": "explorer"}}}
    parent = save(tmp_path / "2026/01/31/rollout-1.jsonl", [meta(), *history, *ran("z", "cat z", 9)])
    [alone] = read_runs(parent)
    assert [(problem.rule, problem.line) for problem in alone.problems] == [("unproven", 4)]
    save(
        tmp_path / "2026/02/01/rollout-2.jsonl", [meta("child", source=source), meta(), *history, *ran("c", "cat c", 5)]
    )
    (run,) = read_runs(parent)
    assert [(call.id, *call.agent) for call in run.calls] == [("a",), ("s",), ("c", "explorer"), ("z",)]
    assert (codes(run), run.problems, len(run.files)) == ([], [], 2)


def test_an_unknown_call_item_is_reported(tmp_path):
    run = run_of(
        tmp_path, [meta(), line("response_item", type="teleport_call"), line("novel", x=1), *ran("a", "cat a")]
    )
    assert (problems(run), effects(run)) == ([(2, "error")], ["read:a"])


def test_exec_json(tmp_path):
    def item(stage, item_id, kind, **fields):
        return {"type": f"item.{stage}", "item": {"id": item_id, "type": kind, **fields}}

    run = run_of(
        tmp_path,
        [
            {"type": "thread.started", "thread_id": "t"},
            item("started", "0", "command_execution", command="bash -lc 'cat a'", status="in_progress"),
            item("completed", "0", "command_execution", command="bash -lc 'cat a'", status="declined"),
            item("completed", "1", "file_change", changes=[{"path": "b", "kind": "delete"}], status="completed"),
            item("completed", "2", "teleport"),
            item("started", "3", "mcp_tool_call", server="db", tool="drop", arguments={}),
        ],
    )
    assert effects(run) == ["read:a", "delete:b", "tool:mcp__db__drop"]
    assert (outcomes(run), problems(run)) == (["refused", "ok", "pending"], [(5, "error")])


def test_a_completed_item_of_a_new_kind_is_reported_unless_a_call_announced_it(tmp_path):
    def completed(item_id):
        return line("event_msg", type="item_completed", item={"type": "NovelToolCall", "id": item_id})

    assert problems(run_of(tmp_path, [meta(), *ran("a", "cat a"), completed("a"), completed("b")])) == [(5, "error")]
