"""What became of a Claude Code call. Newer versions record the decision; in older ones only wording tells."""

import re
from typing import NamedTuple

from planbound.base.json_numbers import DECODER
from planbound.hosts.claude_code.tools import TOOLS
from planbound.runs.readers.values import Fields, list_of, object_of, string_of
from planbound.runs.run import Outcome

# Each is the host's own sentence, from the first character: a program may well print the same words further on.
_REFUSALS = (
    r"The user doesn['\u2019]t want to (?:proceed with this tool use|take this action right now)",
    r"Permission to use \S+(?: with command (?s:.*))? has been denied",
    r"Permission to (?:read|edit|write) .* has been denied",
    r"Permission for this (?:action|command|tool use) (?:has been|was) denied",
    r"Claude requested permissions to .*(?:but you haven['\u2019]t granted it yet|which is a sensitive file)",
    r"This command (?:requires|uses shell operators that require) approval",
    r"This Bash command contains multiple operations\. The following parts? requires? approval",
    r"(?:\w+ (?:in|to|from)|Output redirection to) '.*' was blocked\. For security, Claude Code may only",
    r"File is in a directory that is denied by your permission settings",
    r"Cancelled: parallel tool call",
    r"PreToolUse:\S+ hook (?:blocking )?error",
    r"Hook PreToolUse:\S+ denied this tool",
    r"\S+ operation blocked by hook",
    r"Planbound: ",  # Some versions pass on a hook's reason bare, and this is how `planbound hook` starts one.
)
_NEVER_DISPATCHED = r"<tool_use_error>(?:Error: )?(?:InputValidationError|No such tool available)"
_OPENING = r"(?:<tool_use_error>)?(?:Error: )?"
_REFUSED = re.compile(rf"{_OPENING}(?:{'|'.join(_REFUSALS)})|{_NEVER_DISPATCHED}")
_NOT_FOUND = re.compile(rf"{_OPENING}(?:(?:File|Path|Directory|Notebook file) does not exist|ENOENT: no such file)")
_STOPPED = "this call was stopped while running"
_DENIALS = ("user-rejected", "permission-rule", "automode-")
# The client looks into the file to say so, before anything is asked.
_TELLS_OF_THE_FILE = re.compile(rf"{_OPENING}(?:String to replace not found|Found \d+ matches of the string)")


class RecordedDecision(NamedTuple):
    was_let_run: bool | None = None  # None when the record does not say.
    by_a_person: bool = False
    was_rewritten: bool = False


_NOT_RECORDED = RecordedDecision()
_DECISION_KEYS = frozenset(
    ("tool_result_meta", "permissionDecision", "toolDenialKind", "executedInput", "toolCallEnded")
)


def decision_in(record: Fields, call_id: str) -> RecordedDecision:
    """What a result's record, in a transcript or in a stream, says was decided."""
    if _DECISION_KEYS.isdisjoint(record):
        return _NOT_RECORDED
    metas = map(object_of, list_of(record.get("tool_result_meta")))
    if meta := next((each for each in metas if each.get("id") == call_id), None):
        said, denial, changed = (
            meta.get("permission_decision"),
            meta.get("non_execution_kind"),
            meta.get("input_changed"),
        )
    elif sum(object_of(block).get("type") == "tool_result" for block in record["message"]["content"][:8]) == 1:
        said, denial, changed = (
            record.get("permissionDecision"),
            record.get("toolDenialKind"),
            record.get("executedInput"),
        )
    else:
        return _NOT_RECORDED
    fields = object_of(said)
    if fields.get("decision") == "accept":
        # A rule that an earlier yes left behind has the same source, and nobody saw this call.
        by_rule = (fields.get("reasonType") or fields.get("reason_type")) == "rule"
        is_answer = bool(fields.get("grantScope") or fields.get("grant_scope")) or not by_rule
        return RecordedDecision(True, is_answer and string_of(fields.get("source")).startswith("user_"), bool(changed))
    if record.get("toolCallEnded") == "stopped_during_run":
        return RecordedDecision(True, was_rewritten=bool(changed))  # Esc in mid-run is recorded as a person's no, too.
    if fields.get("decision") == "reject" or string_of(denial).startswith(_DENIALS):
        return RecordedDecision(False)
    return RecordedDecision(was_rewritten=bool(changed))


def failure_of(
    tool: str, text: str, details: object, was_let_run: bool | None = None, records_decisions: bool = False
) -> Outcome:
    """The outcome of a result that is flagged as an error. `details` is the host's structured copy of it."""
    if _STOPPED in text:
        return Outcome.FAILED
    if was_let_run is False:
        return Outcome.REFUSED
    if TOOLS.is_file_tool(tool) and _NOT_FOUND.match(text):
        return Outcome.NOT_FOUND
    if was_let_run or (isinstance(details, dict) and ("stdout" in details or "stderr" in details)):
        return Outcome.FAILED
    is_invalid = records_decisions and text.startswith("<tool_use_error>") and not tells_of_the_file(text)
    return Outcome.REFUSED if is_invalid or _REFUSED.match(text) else Outcome.FAILED


def tells_of_the_file(text: str) -> bool:
    return _TELLS_OF_THE_FILE.match(text) is not None


def rewrite_in(attachment: Fields) -> Fields | None:
    """The arguments that a hook put in the place of a call's."""
    printed = string_of(attachment.get("stdout"))
    if attachment.get("type") != "hook_success" or "updatedInput" not in printed:
        return None
    try:
        output = object_of(object_of(DECODER.decode(printed)).get("hookSpecificOutput"))
        return object_of(output.get("updatedInput")) or None
    except (ValueError, RecursionError):
        return None
