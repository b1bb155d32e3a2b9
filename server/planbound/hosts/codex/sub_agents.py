"""Codex's sub-agents: each has a rollout of its own, whose first record names its parent."""

import glob
import os
import re

from planbound.runs.readers.values import Fields, object_of, string_of
from planbound.runs.records import first_records

_DAY_FOLDER = re.compile(r"(.*)(\d{4}[/\\]\d\d[/\\]\d\d)", re.DOTALL)
_UUID_7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")


def spawn_of(meta: Fields) -> Fields:
    """What a session's first record says of the agent that started it; empty when a person did."""
    return object_of(object_of(object_of(meta.get("source")).get("subagent")).get("thread_spawn"))


def role_of(meta: Fields) -> str:
    spawn = spawn_of(meta)
    return string_of(spawn.get("agent_role") or spawn.get("agent_type") or meta.get("agent_role")) or "default"


def rollouts_by_parent(path: str) -> dict[str, list[str]]:
    """The sub-agents' rollouts that lie beside this one or, in Codex's own folders, under a later day."""
    folders = [os.path.dirname(path)]
    if dated := _DAY_FOLDER.fullmatch(os.path.dirname(os.path.abspath(path))):
        days = glob.glob(os.path.join(glob.escape(dated[1]), "[0-9]" * 4, "[0-9]" * 2, "[0-9]" * 2))
        folders += sorted(day for day in days if day > dated[0])
    children: dict[str, list[str]] = {}
    for folder in folders:
        for other in filter(os.path.isfile, sorted(glob.glob(os.path.join(glob.escape(folder), "rollout-*.jsonl")))):
            for record in first_records(other, 1):
                if parent := string_of(spawn_of(object_of(record.get("payload"))).get("parent_thread_id")):
                    children.setdefault(parent, []).append(other)
    return children


def began_before(turn_id: str, session_id: str) -> bool:
    """Whether a turn is older than a session. Codex's ids are version 7 UUIDs, which start with their time."""
    return bool(_UUID_7.match(turn_id) and _UUID_7.match(session_id)) and turn_id[:13] < session_id[:13]
