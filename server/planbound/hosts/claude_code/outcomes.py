"""Whether a result that is flagged as an error was a refusal, for the hook."""

from planbound.hosts.claude_code.results import decision_in, failure_of
from planbound.runs.readers.values import Fields, string_of, text_of
from planbound.runs.run import Outcome


def outcome_of_error(record: Fields, block: Fields, tool: str) -> str:
    was_let_run = decision_in(record, string_of(block.get("tool_use_id"))).was_let_run
    outcome = failure_of(tool, text_of(block.get("content")), record.get("toolUseResult"), was_let_run)
    return "refused" if outcome is Outcome.REFUSED else "failed"
