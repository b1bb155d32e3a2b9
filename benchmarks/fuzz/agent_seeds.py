"""Small recordings of each agent, for `readers.py` to mutate. Each seed is a list of records."""

import json

from api_seeds import ITEMS, PATCH, TIME, function, output, result, use

FOLDER = "/home/dev/app"
OLDER, NEWER = "01900000-0000-7000-8000-000000000000", "01900001-0000-7000-8000-000000000000"


def claude(kind, *content, **fields):
    record = {"type": kind, "sessionId": "s", "parentUuid": "p", "uuid": str(content)[:40], "cwd": FOLDER}
    return {**record, "timestamp": TIME, "message": {"id": "m", "role": kind, "content": list(content)}, **fields}


def streamed(kind, *content, **fields):
    return {"type": kind, "session_id": "s", "message": {"id": "m", "content": list(content)}, **fields}


def rollout(kind, payload):
    return {"timestamp": TIME, "type": kind, "payload": payload, "ordinal": 1}


def answer(call_id, text):
    return rollout("response_item", output(call_id, text))


def completed(kind, item_id, /, **fields):
    return rollout("event_msg", {"type": "item_completed", "item": {"type": kind, "id": item_id, **fields}})


def script(call_id, text):
    return rollout("response_item", {"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": text})


def item(stage, kind, **fields):
    return {"type": f"item.{stage}", "item": {"id": kind, "type": kind, "status": "completed", **fields}}


def copilot(kind, agent=None, **data):
    return {"type": kind, "data": data, "id": "i", "parentId": None, "timestamp": TIME, "agentId": agent}


def started(call_id, tool, agent=None, **arguments):
    return copilot("tool.execution_start", agent, toolCallId=call_id, toolName=tool, arguments=arguments)


def ended(call_id, **data):
    return copilot("tool.execution_complete", toolCallId=call_id, **{"success": True, **data})


REWRITE = json.dumps({"hookSpecificOutput": {"updatedInput": {"command": "cat b"}}})
YES = {"decision": "accept", "source": "user_temporary", "reasonType": "rule", "grantScope": "once"}
CLAUDE_CODE = [
    [
        claude("assistant", use("a", "Grep", pattern="x", path="src", glob="*.py,!a", output_mode="content")),
        claude("user", result("a", "src/a.py:1:x"), permissionMode="bypassPermissions"),
        claude("assistant", use("t", "Task", subagent_type="reviewer", prompt="p", name="n")),
        claude("assistant", use("c", "mcp__db__drop", table="t"), isSidechain=True, agentId="x"),
        {"type": "progress", "parentToolUseID": "t", "data": {"message": claude("user", result("c", "no", True))}},
        claude("user", result("t", "done"), toolUseResult={"agentId": "x", "totalToolUseCount": 1}),
    ],
    [
        {"type": "system", "subtype": "compact_boundary"},
        {"type": "api-request-shape"},
        {"type": "call-started", "toolUseId": "a"},
        claude("assistant", use("a", "Bash", command="cd src && cat a"), use("b", "Glob", pattern="../{a,b}/*")),
        {"type": "attachment", "attachment": {"type": "hook_success", "toolUseID": "a", "stdout": REWRITE}},
        claude("user", result("a", "x"), permissionDecision=YES, executedInput={"command": "cat b"}, cwd="/tmp"),
        claude("user", result("b", "no", True), toolDenialKind="user-rejected", toolCallEnded="stopped_during_run"),
        claude("assistant", use("e", "Edit", file_path="~/.claude/projects/a/memory/b.md", new_string="x")),
        claude("user", result("e", "<tool_use_error>String to replace not found", True)),
        {"type": "declined-call", "call": use("d", "Write", file_path="a", content="x")},
    ],
    [
        claude("assistant", use("w", "Workflow", scriptPath="a.js"), use("m", "Monitor", ws={"url": "wss://a.b"})),
        claude("user", result("w", "ok"), toolUseResult={"runId": "r"}),
        claude("assistant", use("s", "Skill", skill="a"), use("f", "WebFetch", url="https://me:x@a.b:8/c")),
        claude("assistant", use("e", "MultiEdit", file_path="a", edits=[{"new_string": "x"}])),
        claude("assistant", use("c", "CronCreate", durable=True), use("g", "Agent", isolation="remote")),
    ],
    [
        {"type": "system", "subtype": "init", "session_id": "s", "cwd": FOLDER},
        {"type": "stream_event", "event": {"content_block": use("a", "Bash")}},
        streamed("assistant", use("a", "Bash", command="rm a"), parent_tool_use_id="t"),
        streamed("user", result("a", "This command requires approval", True)),
        streamed("assistant", use("b", "Bash", command="cd src"), use("c", "EnterWorktree")),
        streamed("user", result("b", ""), tool_result_meta=[{"id": "b", "permission_decision": YES}]),
        streamed("user", result("c", ""), tool_use_result={"worktreePath": f"{FOLDER}/.claude/worktrees/a"}),
        {"type": "result", "permission_denials": [{"tool_use_id": "a"}]},
    ],
]

SPAWN = {"subagent": {"thread_spawn": {"parent_thread_id": OLDER, "agent_role": "reviewer"}}}
SESSION = rollout("session_meta", {"id": NEWER, "cwd": FOLDER})
MCP = {"type": "mcp_tool_call_end", "call_id": "m", "invocation": {"server": "s", "tool": "t"}, "result": {"Ok": {}}}
CODEX = [
    [
        rollout("session_meta", {"id": NEWER, "cwd": FOLDER, "forked_from_id": OLDER, "source": SPAWN}),
        rollout("turn_context", {"turn_id": OLDER, "cwd": FOLDER, "approval_policy": "never"}),
        rollout("response_item", function("a", "exec_command", cmd="rg x", workdir="src")),
        answer("a", "Wall time: 1\nProcess running with session ID 7\nOutput:\na:1:x"),
        rollout("event_msg", {"type": "task_started", "turn_id": NEWER}),
        rollout("response_item", function("b", "write_stdin", session_id=7)),
        answer("b", '{"output": "", "metadata": {"exit_code": 1}}'),
        rollout("event_msg", MCP),
        rollout("response_item", function("d", "spawn_agent")),
        answer("d", '{"agent_id": "c"}'),
    ],
    [
        SESSION,
        script("c", "await tools.exec_command({cmd: 'ls', workdir: `src`}); /a[/]/; // b\ntext(`${a / 2}`)"),
        completed("CommandExecution", "x", command=["sh", "-c", "ls"], cwd=f"file://{FOLDER}", exit_code=0),
        answer("c", "Script running with cell ID 1\nOutput:\n"),
        rollout("response_item", function("w", "wait", cell_id="1")),
        answer("w", "Script completed\nOutput:\n"),
        script("d", 'tools.apply_patch("a"); tools.mcp__s__t({n: [1]}); tools.write_stdin({chars: ""})'),
        answer("d", "Script failed\nOutput:\nScript error:\napply_patch verification failed"),
        script("e", 'tools.exec_command({cmd: "rm a"})'),
        answer("e", "Script failed\nOutput:\nScript error:\nexec command rejected by user"),
    ],
    [
        rollout("session_meta", {"id": NEWER, "history_base": {"thread_id": OLDER, "end_ordinal_exclusive": 2}}),
        rollout("response_item", {"type": "message", "role": "user", "content": "<environment_context><cwd>/a<"}),
        rollout("response_item", function("a", "shell", command=["pwsh", "-c", "ls"])),
        completed("CommandExecution", "a", command=["sh", "-lc", "cat a"], status="declined"),
        rollout("response_item", {**ITEMS[2], "call_id": "p"}),
        completed("FileChange", "p", changes={"a": {"type": "add", "content": "x"}}),
        rollout("response_item", {**function("m", "t", n=1), "namespace": "mcp__s"}),
        completed("McpToolCall", "m", server="s", tool="t", arguments={"n": 2}, error={"message": "no"}),
        completed("ImageView", "i", path="file:///a.png"),
        completed("Extension", "e", kind="web.run"),
        completed("WebSearch", "exec-1", action={"type": "open_page", "url": "https://a.b"}),
    ],
    [{"session": {"id": "s"}, "items": ITEMS}],
    [
        {"type": "thread.started", "thread_id": "t"},
        item("started", "command_execution", command="ls"),
        item("completed", "command_execution", command="ls", aggregated_output="a", exit_code=0),
        item("completed", "file_change", changes=[{"path": "a", "kind": {"type": "update", "move_path": "b"}}]),
        item("started", "mcp_tool_call", server="db", tool="drop", arguments={}),
        item("completed", "collab_tool_call", tool="spawn_agent", receiver_thread_ids=["c"], prompt="p"),
    ],
]

COPILOT = [
    [
        copilot("session.start", context={"cwd": FOLDER}),
        copilot("user.message", content="hi"),
        copilot("assistant.message", toolRequests=[{"toolCallId": "a", "name": "bash", "arguments": {}}]),
        started("a", "bash", command="grep -r x .", mode="sync"),
        copilot("permission.completed", toolCallId="a", result={"kind": "approved"}, decisionSource="human_response"),
        ended("a", result={"content": "a:x"}, shellExecution={"exitCode": 1}),
        copilot("session.context_changed", cwd=f"{FOLDER}/src"),
        started("t", "task", agent_type="reviewer"),
        copilot("subagent.started", "x", toolCallId="t", agentName="reviewer"),
        started("r", "rg", "x", pattern="x", paths=["src", "~"], glob="*.{a,b}", type="py"),
        ended("r", success=False, error={"code": "denied", "message": "no"}),
    ],
    [
        copilot("assistant.message", toolRequests=[{"toolCallId": "p", "name": "apply_patch", "arguments": PATCH}]),
        ended("p"),
        started("c", "create", path="a", file_text="x"),
        started("v", "view", path="a", view_range=[1, 2]),
        started("g", "glob", pattern="**/*", paths="src"),
        started("s", "skill", skill="a"),
        started("f", "web_fetch", url="file:///a"),
        started("w", "write_bash", input="y"),
    ],
]

SEEDS = {"claude-code": CLAUDE_CODE, "codex": CODEX, "copilot": COPILOT}
