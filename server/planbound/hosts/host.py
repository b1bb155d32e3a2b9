"""What the other folders know of an agent."""

from typing import Any, NamedTuple


class SettingsFile(NamedTuple):
    """A file through which an agent could widen what it may do."""

    label: str
    path: str  # From the project, or from `~`.
    denial: str  # The effect to deny, so that the file is out of reach.
    is_rare: bool = False  # Few projects have it.


class Host(NamedTuple):
    name: str  # As the command line spells it.
    title: str
    folder: str  # Where a project keeps this agent's settings.
    settings_files: tuple[SettingsFile, ...]


class HookEvent(NamedTuple):
    """A call that an agent is about to make."""

    session: str
    tool: str
    arguments: dict[str, Any]
    folder: str | None
    call_id: str | None
    agent: str | None
    unattended_mode: str | None  # The agent's mode, if nobody sees a question in it.
    has_own_prompt: bool  # The agent asks about something that a plan does not speak of, and `allow` would skip that.
    only_looks: bool  # The agent is in a mode in which it asks before anything but a read.


class HookAnswer(NamedTuple):
    decision: str  # allow, ask, deny, or none to leave the call to the host's own rules
    reason: str
