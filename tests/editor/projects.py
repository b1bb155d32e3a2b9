"""Small projects, and recorded runs in Claude Code's format, for the editors to open."""

import json
import os
import subprocess
from datetime import UTC, datetime, timedelta

CEILING = """\
plan team
allow read-tree:.
allow write-tree:src  calls 100
allow exec-prefix:pytest
allow exec-prefix:git,status
"""

_START = datetime(2025, 3, 4, 9, tzinfo=UTC)


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def commit_all(folder):
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init", "--quiet", "--initial-branch=main"], ["add", "."], ["commit", "--quiet", "-m", "Approve"]):
        subprocess.run([*git, *words], env=environment, check=True)


def read(path):
    return "Read", {"file_path": path}


def write(path):
    return "Write", {"file_path": path, "content": "pass\n"}


def shell(line):
    return "Bash", {"command": line}


def transcript(*calls, root="/home/dev/app", prompt="Fix the parser", agent=""):
    """A run in which every call succeeds. Call n, counted from 1, is on line 2n. `agent` is a sub-agent's id."""
    messages = [("user", prompt)]
    for number, (tool, arguments) in enumerate(calls):
        if "file_path" in arguments:
            arguments = arguments | {"file_path": f"{root}/{arguments['file_path']}"}
        messages.append(
            ("assistant", [{"type": "tool_use", "id": f"t{agent}{number}", "name": tool, "input": arguments}])
        )
        messages.append(("user", [{"type": "tool_result", "tool_use_id": f"t{agent}{number}", "content": "ok"}]))
    records = (
        {
            "type": role,
            "sessionId": "s",
            "uuid": f"u{agent}{number}",
            "parentUuid": f"u{agent}{number - 1}" if number else None,
            "cwd": str(root),
            "timestamp": (_START + timedelta(seconds=number)).isoformat(),
            "message": {"role": role, "content": content},
            **({"isSidechain": True, "agentId": agent} if agent else {}),
        }
        for number, (role, content) in enumerate(messages)
    )
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
