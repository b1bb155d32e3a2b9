"""Claude Code's sub-agents: where their files are, and which call started each."""

import glob
import json
import os
import re
from collections.abc import Collection
from typing import NamedTuple

from planbound.base import limits
from planbound.base.text import count
from planbound.runs.readers.values import Fields, object_of, string_of
from planbound.runs.records import first_records
from planbound.runs.run import Call, Outcome, Run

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
        self._guessed: dict[str, str] = {}

    def spawn(self, call: Call, arguments: Fields, parent: str) -> None:
        self._spawns[call.id] = _Spawn(call, string_of(arguments.get("subagent_type")) or "general-purpose", parent)
        self._prompts.setdefault(hash(string_of(arguments.get("prompt"))), []).append(call.id)

    def meet(self, instance: str, prompt: str) -> None:
        """An instance's first message. Where no id links it to its starting call, the prompt does."""
        self.calls[instance] = []
        if waiting := self._prompts.get(hash(prompt)):
            self._guessed[instance] = waiting.pop(0)

    def describe(self, instance: str, path: str) -> None:
        """Take in the small file that newer versions write beside a sub-agent's transcript."""
        try:
            with open(path.removesuffix(".jsonl") + ".meta.json", encoding="utf-8-sig") as file:
                about = object_of(json.loads(file.read(limits.TRACE_HEAD_BYTES)))
        except (OSError, ValueError, RecursionError):
            return
        if kind := string_of(about.get("agentType")):
            self.kinds[instance] = kind
        if call_id := string_of(about.get("toolUseId")):
            self.started_by[instance] = call_id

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
        found = {links.get(instance) for instance in self.calls}
        ran = (Outcome.OK, Outcome.PENDING)
        missing = [spawn.call for key, spawn in self._spawns.items() if spawn.call.outcome in ran and key not in found]
        notes = [missing_agents_note(len(missing))] if missing else []
        # A result that gives the sub-agent's id shows that it ran, and that its calls were recorded somewhere.
        named = set(self.started_by.values())
        for call in missing:
            if call.id in named:
                doubt_missing_agents(call, 1)
        if untyped:
            notes.append(f"the type of {count(untyped, 'sub-agent')} is not recorded, so no `delegate` block applies")
        return notes


def missing_agents_note(missing: int) -> str:
    return f"the calls of {count(missing, 'sub-agent')} are neither in this file nor beside it, and were not checked"


def doubt_missing_agents(call: Call, missing: int) -> None:
    """What they did is not known, so the run cannot pass."""
    call.action = call.action._replace(doubts=(*call.action.doubts, missing_agents_note(missing)))


def report_missing_agents(run: Run, missing: int) -> None:
    """For Codex, where a `spawn_agent` that succeeded is the proof that one ran."""
    run.notes.append(missing_agents_note(missing))
    doubt_missing_agents(next(call for call in run.calls if call.tool == "spawn_agent"), missing)


def agent_files(path: str, sessions: Collection[str]) -> list[str]:
    """The transcripts of a session's sub-agents: under the session's folder or, in older versions, beside it."""
    folder, name = os.path.split(path)
    names = {os.path.splitext(name)[0], *(session for session in sessions if re.fullmatch(r"[\w-]{1,100}", session))}
    found: list[str] = []
    for session in sorted(names):
        top = glob.escape(os.path.join(folder, session, "subagents"))
        found += filter(os.path.isfile, glob.glob(os.path.join(top, "**", "agent-*.jsonl"), recursive=True))
    for sibling in glob.glob(os.path.join(glob.escape(folder), "agent-*.jsonl")):
        if os.path.basename(sibling) != name and os.path.isfile(sibling) and parent_session(sibling) in sessions:
            found.append(sibling)
    return sorted(found)


def parent_session(path: str) -> str | None:
    """The session whose sub-agent wrote this file, if one did."""
    for most in (1, 8):
        for record in first_records(path, most):
            if "isSidechain" in record:
                return string_of(record.get("sessionId")) if record["isSidechain"] else None
    return None
