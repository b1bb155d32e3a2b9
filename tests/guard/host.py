"""A stand-in for Claude Code: a project, a home folder and a log folder, all temporary."""

import json
import subprocess
import sys
from binascii import crc32

from planbound.algebra.audit import audit_receipts
from planbound.algebra.log import recorded_permit
from planbound.guard.hook import answer_event
from planbound.guard.log_names import log_path_of
from planbound.guard.run_log import read_whole


class Host:
    def __init__(self, folder):
        self.project, self.home, self.logs = folder / "project", folder / "home", folder / "logs"
        self.project.mkdir()
        self.plan = self.project / "agent.plan"
        self.outside = "ask"
        self.fields = {"session_id": "one", "hook_event_name": "PreToolUse", "cwd": str(self.project)}

    def write(self, name, text=""):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def under(self, *lines):
        self.plan.write_text("\n".join(lines) + "\n")

    def event(self, tool, arguments, **fields):
        return json.dumps({**self.fields, "tool_name": tool, "tool_input": arguments, **fields}).encode()

    def answer(self, tool, arguments, **fields):
        return answer_event(self.event(tool, arguments, **fields), str(self.plan), self.outside, str(self.logs))

    def shell(self, command, **fields):
        return self.answer("Bash", {"command": command}, **fields).decision

    def why(self, command, **fields):
        return self.answer("Bash", {"command": command}, **fields).reason

    def read(self, path):
        return self.answer("Read", {"file_path": str(self.project / path)}).decision

    @property
    def transcript(self):
        return self.project.parent / "transcript.jsonl"

    def tell(self, event, call_id=None):
        return self.answer("Bash", {}, hook_event_name=event, tool_use_id=call_id)

    def result(self, call_id, text, is_error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error}
        with open(self.transcript, "a") as file:
            print(json.dumps({"type": "user", "message": {"content": [block]}, **fields}), file=file)

    def refuse(self, call_id):
        self.result(
            call_id, "The user doesn't want to proceed with this tool use.", True, toolDenialKind="user-rejected"
        )

    def continue_from(self, fixture, its_project):
        """Put a stored log in this session's place, with only its folder and checksums changed."""
        with open(fixture) as file:
            lines = file.read().replace(its_project, str(self.project)).splitlines()
        log = b""
        for data in map(json.loads, lines):
            del data["checksum"]
            data |= {"log_checksum": crc32(log)} if "log_checksum" in data else {}
            data["checksum"] = f"{crc32(json.dumps(data, sort_keys=True, separators=(',', ':')).encode()):08x}"
            log += json.dumps(data, separators=(",", ":")).encode() + b"\n"
        self.logs.mkdir()
        with open(log_path_of(str(self.logs), str(self.plan), self.fields["session_id"]), "wb") as file:
            file.write(log)

    def command(self, *words):
        return [sys.executable, "-m", "planbound", "hook", str(self.plan), "--log-dir", str(self.logs), *words]

    def process(self, event, *words):
        return subprocess.run(self.command(*words), input=event, capture_output=True, check=False)

    @property
    def log(self):
        [path] = self.logs.glob(f"*-{self.fields['session_id']}.jsonl")
        return path

    def findings(self):
        logs = [read_whole(str(path)) for path in self.logs.glob("*.jsonl")]
        return [found for log in logs if log for found in audit_receipts(recorded_permit(log), log).findings]


def decision_in(output):
    return json.loads(output)["hookSpecificOutput"].get("permissionDecision")


def pasted_settings(plan="agent.plan", options=""):
    """What the first release had people paste."""
    command = f'planbound hook "$CLAUDE_PROJECT_DIR/{plan}"{options} || exit 2'
    hook = {"type": "command", "command": command, "timeout": 60}
    return json.dumps({"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [hook]}]}}, indent=2)
