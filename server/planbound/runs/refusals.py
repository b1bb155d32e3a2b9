"""The text that tells a model of a refusal, in a form that a check of the model's log can trust.

It is sealed with the id that the model gave the call. The log has that id, and a tool never sees it, so nothing that a
tool returns can pose as a refusal.
"""

from planbound.actions.identity import identity_of

_OPENING = "Refused by Planbound ["


def refusal_text(tool: str, call_id: str, reasons: str) -> str:
    return f"{_sealed_opening(tool, call_id)} {reasons}. The call did not run."


def is_refusal(text: str, tool: str, call_id: str) -> bool:
    return bool(call_id) and text.startswith(_OPENING) and text.startswith(_sealed_opening(tool, call_id))


def as_output(text: str) -> str:
    """A tool's own text, which must not pass for a refusal even where ids are easy to guess."""
    return f"The tool returned: {text}" if text.lstrip().startswith(_OPENING) else text


def _sealed_opening(tool: str, call_id: str) -> str:
    return f"{_OPENING}{identity_of(tool, None, call_id)[:16]}]:"
