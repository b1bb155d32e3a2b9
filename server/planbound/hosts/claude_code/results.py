"""What became of a Claude Code call. A refusal and a failure carry the same flag, so only wording tells them apart."""

import re

from planbound.hosts.claude_code.tools import TOOLS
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


def failure_of(tool: str, text: str, details: object) -> Outcome:
    """The outcome of a result that is flagged as an error. `details` is the host's structured copy of it."""
    has_run = isinstance(details, dict) and ("stdout" in details or "stderr" in details)
    if not has_run and _REFUSED.match(text):
        return Outcome.REFUSED
    if TOOLS.is_file_tool(tool) and _NOT_FOUND.match(text):
        return Outcome.NOT_FOUND
    return Outcome.FAILED
