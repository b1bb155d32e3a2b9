"""What became of a Codex call. There is no flag: the host writes a header above the output, or prose in its place."""

import json
import re
from typing import NamedTuple

from planbound.hosts.codex.tools import TOOLS
from planbound.runs.readers.values import object_of, string_of
from planbound.runs.run import Outcome

SHELLS = ("shell", "shell_command", "exec_command", "local_shell", "container.exec")

_HEADED = (*SHELLS, "write_stdin", "apply_patch", "exec", "wait")
_HEADER = re.compile(r"Command: |Chunk ID: |Wall time|Exit code: |Process (?:exited|running) |Script \w")
_OUTPUT = re.compile(r"^Output:(?:\n|$)", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Exit code: |Process exited with code )(-?\d+)", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_REJECTED = re.compile(
    r"(?:exec command|patch) rejected\b|rejected by user$|Rejected\(|approval policy is \w+; reject command"
    r"|exec_command failed(?: for `(?s:.*)`)?: CreateProcess \{ message: \"Rejected\("
)
MCP_REFUSAL = re.compile(
    r"user (?:rejected|cancelled) MCP tool call$|MCP tool call cancelled: interactive approval is unavailable"
)
_NEVER_DISPATCHED = re.compile(
    r"failed to parse function arguments|unsupported (?:custom tool )?call: "
    rf"|(?:Command|Tool call) blocked by PreToolUse hook: "
    rf"|(?:Wall time: \S+ seconds\nOutput:\n)?(?:{MCP_REFUSAL.pattern})"
)
_NO_SUCH_FILE = re.compile(r"apply_patch verification failed: Failed to read (?:file to update )?.*No such file")
_FAILED = re.compile(
    r"apply_patch verification failed|(?:exec_command|write_stdin|collab \w+) failed|failed in sandbox"
    r"|execution error|aborted(?: by user|$)|Script (?:failed|terminated)"
)


class Answer(NamedTuple):
    outcome: Outcome
    output: str
    session: str | None = None  # The process still runs, and a later `write_stdin` tells how it ends.


def answer_of(tool: str, text: str) -> Answer:
    if tool in _HEADED:
        if answer := _with_metadata(text) or _with_header(text):
            return answer
        # What a program prints is always inside one of those two, so these words are the host's.
        if _REJECTED.match(text):
            return Answer(Outcome.REFUSED, text)
        if _NO_SUCH_FILE.match(text):
            return Answer(Outcome.NOT_FOUND, text)
    if _NEVER_DISPATCHED.match(text):
        return Answer(Outcome.REFUSED, text)
    if _FAILED.match(text):
        return Answer(Outcome.FAILED, text)
    is_bookkeeping = TOOLS.is_fixed(tool) and tool not in _HEADED
    return Answer(Outcome.OK if is_bookkeeping or text.startswith("Success. Updated") else Outcome.UNKNOWN, text)


def _with_metadata(text: str) -> Answer | None:
    if not text.startswith("{"):
        return None
    try:
        fields = object_of(json.loads(text))
    except (ValueError, RecursionError):
        return None
    code = object_of(fields.get("metadata")).get("exit_code")
    if code is None:
        return None
    return Answer(Outcome.OK if code == 0 else Outcome.FAILED, string_of(fields.get("output")))


def _with_header(text: str) -> Answer | None:
    if not _HEADER.match(text):
        return None
    # The header may quote the command, which may hold any line; the host's own lines start at `Wall time`.
    start = max(0, text.find("\nWall time")) if text.startswith("Command: ") else 0
    divider = _OUTPUT.search(text, start)
    header, output = (text[start : divider.start()], text[divider.end() :]) if divider else (text[start:], "")
    if code := _EXIT_CODE.search(header):
        return Answer(Outcome.OK if code[1] == "0" else Outcome.FAILED, output)
    if running := _RUNNING.search(header):
        return Answer(Outcome.OK, output, running[1])
    if header.startswith("Script "):
        return Answer(Outcome.FAILED if _FAILED.match(header) else Outcome.OK, output)
    return Answer(Outcome.FAILED if "aborted by user" in header else Outcome.UNKNOWN, output)
