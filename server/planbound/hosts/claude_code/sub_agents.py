"""Claude Code's sub-agents: which call started each, and whose calls are missing."""

from collections.abc import Iterator
from typing import NamedTuple

from planbound.base import limits
from planbound.base.text import count
from planbound.hosts.claude_code.files import about_agent
from planbound.hosts.claude_code.tools import agent_type_of
from planbound.runs.readers.values import Fields, string_of
from planbound.runs.run import Call, Outcome

UNKNOWN_TYPE = "unknown"


class _Spawn(NamedTuple):
    call: Call
    kind: str
    parent: str  # The instance that made the call; empty for the main agent.


class Agents:
    """The instances of one run. A link to the starting call may come after the calls, so types are given last."""

    def __init__(self) -> None:
        self.calls: dict[str, list[Call]] = {}
        self.kinds: dict[str, str] = {}
        self.started_by: dict[str, str] = {}  # An instance's starting call.
        self._spawns: dict[str, _Spawn] = {}
        self._prompts: dict[int, list[str]] = {}
        self._teammates: dict[str, str] = {}  # The call that started each, by its name.
        self._guessed: dict[str, str] = {}
        self._reported: dict[str, int] = {}  # How many calls a starting call's result says that its agent made.
        self._workflows: dict[str, Call] = {}  # By the name of the folder that holds its sub-agents.

    def spawn(self, call: Call, arguments: Fields, parent: str) -> None:
        self._spawns[call.id] = _Spawn(call, agent_type_of(arguments), parent)
        self._prompts.setdefault(hash(string_of(arguments.get("prompt"))), []).append(call.id)
        if name := string_of(arguments.get("name")):
            self._teammates[name] = call.id

    def answer(self, call: Call, details: Fields) -> None:
        """Take in what a call's result says of the agents that it started."""
        if call.tool == "Workflow" and call.outcome is Outcome.OK:
            self._workflows[string_of(details.get("runId")) or call.id] = call
        if instance := string_of(details.get("agentId")):
            self.started_by.setdefault(instance, call.id)
        if isinstance(made := details.get("totalToolUseCount"), int):
            self._reported[call.id] = made

    def meet(self, instance: str, prompt: str) -> None:
        """An instance's first message. Where no id links it to its starting call, the prompt does."""
        self.calls[instance] = []
        if waiting := self._prompts.get(hash(prompt)):
            self._guessed[instance] = waiting.pop(0)

    def describe(self, instance: str, path: str) -> None:
        about = about_agent(path)
        name = string_of(about.get("name"))
        call_id = string_of(about.get("toolUseId")) or self._teammates.get(name)
        if call_id:
            self.started_by[instance] = call_id
        # A teammate's `agentType` is the name that it was given, which may be any delegate's.
        kind = string_of(about.get("agentType"))
        if kind := string_of(about.get("customAgentType")) or ("" if call_id and kind == name else kind):
            self.kinds[instance] = kind

    def settle(self) -> list[str]:
        """Give each sub-agent's calls their chain of types. Returns notes on what could not be told."""
        links = self._guessed | self.started_by
        untyped = 0
        for instance, calls in self.calls.items():
            chain: list[str] = []
            bypassed = False
            while instance and len(chain) < limits.DELEGATE_DEPTH:
                spawn = self._spawns.get(links.get(instance, ""))
                chain.insert(0, self.kinds.get(instance) or (spawn.kind if spawn else UNKNOWN_TYPE))
                bypassed = bypassed or (spawn is not None and spawn.call.prompts_bypassed)
                instance = spawn.parent if spawn else ""
            untyped += bool(calls) and chain[-1] == UNKNOWN_TYPE
            for call in calls:
                call.agent = tuple(chain)
                call.prompts_bypassed |= bypassed
        if untyped:
            return [f"the type of {count(untyped, 'sub-agent')} is not recorded, so no `delegate` block applies"]
        return []

    def awaited(self) -> list[str]:
        """The starting calls that succeeded, and that no sub-agent read so far is linked to."""
        met = {self.started_by.get(instance) for instance in self.calls}
        return [key for key, spawn in self._spawns.items() if spawn.call.outcome is Outcome.OK and key not in met]

    def unseen(self, folders: set[str]) -> Iterator[Call]:
        """The calls that started agents whose own calls were not all found. `folders` names those that held some."""
        links = self._guessed | self.started_by
        found: dict[str, int] = {}
        for instance, calls in self.calls.items():
            found[links.get(instance, "")] = found.get(links.get(instance, ""), 0) + len(calls)
        named = set(self.started_by.values())
        # Older versions may record nothing that links a sub-agent to its starting call.
        unlinked = sum(
            bool(calls) and instance not in links and self.kinds.get(instance) != "workflow-subagent"
            for instance, calls in self.calls.items()
        )
        for key, spawn in self._spawns.items():
            has_run = spawn.call.outcome in (Outcome.OK, Outcome.PENDING) or key in named
            is_whole = found.get(key, 0) >= self._reported[key] if key in self._reported else key in found
            if has_run and not is_whole and unlinked and key not in named and key not in found:
                unlinked -= 1
            elif has_run and not is_whole:
                yield spawn.call
        yield from (call for folder, call in self._workflows.items() if folder not in folders)
