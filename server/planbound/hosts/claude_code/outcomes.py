"""Whether a result that is flagged as an error was a refusal, for the hook."""

from planbound.hosts.claude_code.results import failure_of
from planbound.runs.readers.values import Fields, text_of
from planbound.runs.run import Outcome


def outcome_of_error(record: Fields, block: Fields, tool: str) -> str:
    outcome = failure_of(tool, text_of(block.get("content")), record.get("toolUseResult"))
    return "refused" if outcome is Outcome.REFUSED else "failed"
