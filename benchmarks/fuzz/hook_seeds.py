"""A plan, and a short session of each agent's hook events under it."""

from api_seeds import PATCH, TIME

PLAN = """\
allow read-tree:src
allow write-tree:src  bytes 1kB
allow exec-prefix:make  calls 3
allow command:read
allow tool:pay,n=0..9  total n 9
allow net:a.b,POST
ask   exec:git,push
deny  read:**/.env
classify read:src/secret confidential
once pay(n)
require Read before pay
delegate d {
  allow exec:make  calls 1
}
"""


def sessions(folder):
    """By agent, its events in a project at `folder`."""

    def event(shape, name, tool=None, call_id=None, arguments=None, **fields):
        call = {"tool_name": tool, "tool_input": arguments or {}, "tool_use_id": call_id} if tool else {}
        return {"hook_event_name": name, "session_id": "s", "cwd": str(folder), **shape, **call, **fields}

    recording = {"transcript_path": str(folder / "recording.jsonl")}
    claude, codex = {"permission_mode": "default", **recording}, {"turn_id": "t", **recording}
    copilot, make = {"timestamp": TIME}, {"command": "make && cat src/a"}
    success = {"result_type": "success", "text_result_for_llm": "<exit code 0>"}
    return {
        "claude-code": [
            event(claude, "PreToolUse", "Read", "r", {"file_path": "src/secret"}),
            event(claude, "PostToolUse", "Read", "r"),
            event(claude, "PreToolUse", "pay", "p", {"n": 1}),
            event(claude, "PreToolUse", "Bash", "m", {"command": "make"}, agent_type="d", agent_id="a1"),
            event(claude, "PostToolUseFailure", "Bash", "m", is_interrupt=False),
            event(claude, "PreToolUse", "Bash", "g", {"command": "git push"}),
            event(claude, "PermissionDenied", "Bash", "g"),
            event(claude, "PreToolUse", "Grep", "s", {"pattern": "x", "path": "src", "glob": "*.py"}),
            event(claude, "PreSkillShellCommand", "Bash", "e", {"command": "make; cat .env"}),
            event(claude, "SessionEnd"),
        ],
        "codex": [
            event(codex, "PreToolUse", "Bash", "b", make, tool_target_is_remote=False),
            event(codex, "PreToolUse", "apply_patch", "p", {"command": PATCH}, parent_tool_use_id="b"),
            event(codex, "PostToolUse", "apply_patch", "p"),
            event(codex, "PreToolUse", "collaborationspawn_agent", "s", {"agent_type": "d"}),
            event(codex, "Stop"),
        ],
        "copilot": [
            event(copilot, "PreToolUse", "Bash", None, make),
            event(copilot, "PostToolUse", "Bash", None, make, tool_result=success),
            event(copilot, "PreToolUse", "Edit", None, PATCH, session_id="c", parent_agent_id="s", agent_type="d"),
            event(copilot, "PreToolUse", "Grep", None, {"pattern": "x", "paths": ["src"]}),
            event(copilot, "SessionEnd"),
        ],
    }


def write_project(folder):
    """Returns the plan's path."""
    (folder / "src").mkdir(parents=True)
    for name in ("src/a", "src/secret", "src/.env", "recording.jsonl"):
        (folder / name).touch()
    (plan := folder / "a.plan").write_text(PLAN)
    return plan
