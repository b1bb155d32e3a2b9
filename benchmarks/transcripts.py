"""Made-up Claude Code transcripts with the proportions of real ones.

A call has 10 kB, about four records, 150 JSON values and 1.4 effects. One in twelve fails, and a quarter of the
bytes are on lines that are not ASCII.
"""

import json
import random
from collections.abc import Iterator, Mapping
from pathlib import Path

ROOT = "/home/dev/app"
PLAN = """\
allow read-tree:.
allow write-tree:src  calls 1000000
allow write-tree://tmp
allow exec-prefix:git
allow exec-prefix:go,test  calls 1000000
allow exec-prefix:gh,pr
deny  exec-prefix:git,push  with --force*
deny  read:**/.env*
"""
# Like real lines, some are one plain command, and the rest have pipes, lists or redirects. No two are the same.
_COMMANDS = (
    "git log --oneline -{n}",
    "git show HEAD~{n} --stat",
    "gh pr view {n} --json title,body",
    "go test ./src/pkg{m}/... -run TestCase{n} -count=1 2>&1 | tail -20",
    "cd {root} && git diff HEAD~{n} -- src/pkg{m} | cat",
    "sed -n '{n},+40p' src/pkg{m}/file{n}.go; echo ---; wc -l src/pkg{m}/types.go",
    'rg -n "func Handle{n}" src/pkg{m} 2>/dev/null | head -20',
    "git add src/pkg{m}/file{n}.go && git commit -m \"$(cat <<'EOF'\nFix case {n}\n\nIt failed.\nEOF\n)\"",
    "grep -n Case{n} src/pkg{m}/a.go src/pkg{m}/b.go && git status -s src/new{n} && git diff --stat HEAD~{n}",
    "git fetch origin topic{n} && git log -3 topic{n} && go test ./src/pkg{m} -run Merge{n} | grep -v ^ok",
    "ls -la {root}/src/pkg{m} && go test ./src/pkg{m} -run Test{n} > /tmp/out{n}.log 2>&1",
)
_SOURCE = '\tif err := store.Put(ctx, "key", value); err != nil {\n\t\treturn fmt.Errorf("put: %w", err)\n\t}\n'


def hook_event(project: Path, session: str, number: int) -> bytes:
    arguments = {"command": f"go test ./src/... -run Test{number} 2>&1 | tail -20"}
    call = {"tool_name": "Bash", "tool_input": arguments, "tool_use_id": f"toolu_{number}"}
    return json.dumps({"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(project), **call}).encode()


def write_transcript(
    path: Path, calls: int, first: int = 0, *, brief: bool = False, session: int = 0, agent: str = "", root: str = ROOT
) -> None:
    """`brief` leaves out all that is neither a call nor its result."""
    whose = {"sessionId": f"{session:036}"} | ({"isSidechain": True, "agentId": agent} if agent else {})
    with open(path, "w", encoding="utf-8") as file:
        for record in _records(calls, first, brief):
            file.write(json.dumps(record | whose, ensure_ascii=False, separators=(",", ":")).replace(ROOT, root) + "\n")


def _records(calls: int, first: int, brief: bool) -> Iterator[dict[str, object]]:
    chance = random.Random(first)
    for number in range(first, first + calls):
        tool, arguments, output = _call(chance, number)
        use = {"type": "tool_use", "id": f"toolu_{number:024}", "name": tool, "input": arguments}
        thinking = {"type": "thinking", "thinking": "Look at the next file. " * 20, "signature": "Eu4B" * 450}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": output, "is_error": number % 12 == 11}
        if not brief:
            yield _record(number, 0, "assistant", thinking)
            yield _record(number, 1, "assistant", {"type": "text", "text": "Now the next step. " * 8})
        yield _record(number, 2, "assistant", use)
        details = {} if brief else {"toolUseResult": _details(tool, output)}
        yield _record(number, 3, "user", result) | details


def _details(tool: str, output: str) -> dict[str, object]:
    """The host's own copy of a result."""
    if tool == "Edit":
        hunk = {"oldStart": 9, "oldLines": 9, "newStart": 9, "newLines": 12, "lines": (_SOURCE * 20).splitlines()}
        return {"originalFile": _SOURCE * 30, "structuredPatch": [hunk], "userModified": False}
    return {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}


def _call(chance: random.Random, number: int) -> tuple[str, dict[str, str], str]:
    path, draw = f"{ROOT}/src/pkg{number % 50}/file{number}.go", chance.random()
    if draw < 0.5:
        command = chance.choice(_COMMANDS).format(n=number, m=number % 50, root=ROOT)
        output = _SOURCE * chance.randint(0, 20)
        if "git diff HEAD" in command:
            output = _patch(f"src/pkg{number % 50}/file{number}.go", output)
        return "Bash", {"command": command, "description": "Run the next step"}, output
    if draw < 0.75:
        return "Read", {"file_path": path}, f"    12→{_SOURCE}" * chance.randint(10, 80)
    return "Edit", {"file_path": path, "old_string": _SOURCE * 3, "new_string": _SOURCE * 4}, _SOURCE * 6


def _patch(name: str, text: str) -> str:
    added = [f"+{line}\n" for line in text.splitlines()]
    return f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -0,0 +1,{len(added)} @@\n{''.join(added)}"


def _record(number: int, step: int, role: str, block: Mapping[str, object]) -> dict[str, object]:
    message: dict[str, object] = {"role": role, "content": [block]}
    if role == "assistant":
        usage: dict[str, object] = {"input_tokens": 6, "cache_creation_input_tokens": 1200}
        usage |= {"cache_read_input_tokens": 90000}
        usage |= {"output_tokens": 250, "cache_creation": {"ephemeral_5m_input_tokens": 0}, "service_tier": "standard"}
        message |= {"id": f"msg_{number:024}", "type": "message", "model": "model", "stop_reason": None, "usage": usage}
    return {
        "parentUuid": f"{4 * number + step - 1:036}",
        "isSidechain": False,
        "userType": "external",
        "cwd": ROOT,
        "version": "2.1.0",
        "gitBranch": "main",
        "slug": "quiet-green-river",
        "entrypoint": "cli",
        "requestId": f"req_{number:024}",
        "type": role,
        "message": message,
        "uuid": f"{4 * number + step:036}",
        "timestamp": f"2026-03-02T{number // 3600 % 24:02}:{number // 60 % 60:02}:{number % 60:02}.{step}00Z",
    }
