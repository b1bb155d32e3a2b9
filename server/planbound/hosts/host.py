"""What the other folders know of an agent."""

from typing import Any, NamedTuple, Protocol

from planbound.actions.tools import ToolTable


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
    everyday_lines: tuple[str, ...] = ()  # For the standing plan of a project in which it works.
    sub_agent_types: tuple[str, ...] = ()  # Those that it comes with.


class HookEvent(NamedTuple):
    """A call that an agent is about to make."""

    session: str
    tool: str
    arguments: dict[str, Any]
    folder: str | None
    call_id: str | None
    agent: str | None
    why_nobody_is_asked: str | None  # A sentence, if a question would reach no person.
    has_own_prompt: bool  # The agent asks about something that a plan does not speak of, and `allow` would skip that.
    only_looks: bool  # The agent is in a mode in which it asks before anything but a read.
    recording: str | None = None  # The agent's own file that will tell what became of this call.
    doubts: tuple[str, ...] = ()  # Why the event may mean more than is read of it. Each makes the call unproven.
    part_of: str | None = None  # The id of an earlier call, of which this event may only repeat a part.
    parent_session: str | None = None  # Of the agent that started this one, if each has a session of its own.
    is_id_made_up: bool = False  # Then a question ends in `call_id`, by which the recording's copy of it is found.


class HookNews(NamedTuple):
    """Any other event of a session. It may say what became of a call, named by its id or else by its input."""

    session: str
    outcome: str | None = None  # succeeded, failed or refused
    call_id: str | None = None
    tool: str = ""
    arguments: dict[str, Any] | None = None
    ends_session: bool = False
    parent_session: str | None = None


class HookAnswer(NamedTuple):
    decision: str  # allow, ask, deny; none leaves a call to the host's own rules, and silent is for what is no call
    reason: str


class HookProtocol(Protocol):
    """The module `hook` in an agent's folder."""

    TOOLS: ToolTable

    def read_event(self, fields: dict[str, Any]) -> HookEvent | HookNews | None:
        """None for an event that is not this hook's to answer. Raises `InputError`."""

    def answer_json(self, answer: HookAnswer) -> dict[str, object] | None:
        """What to print, if anything."""

    def has_own_hook(self) -> bool:
        """Whether the agent, which has called another agent's hook, also sends this event to one of its own."""

    def outcome_in(self, record: object, call_id: str, tool: str) -> str | None:
        """What one record of the agent's recording says became of this call."""

    def starting_folder(self) -> str:
        """Where the session began; empty if it is not known."""
