"""What the first records of a Codex session say about it."""

import re

from planbound.runs.readers.values import Fields, object_of, string_of, text_of

_UUID_7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
_FOLDER_IN_CONTEXT = re.compile(r"(?:<cwd>|Current working directory: )([^<\n]+)")


def is_sub_agent(meta: Fields) -> bool:
    """Whether another session started this one, as it does a reviewer too."""
    return bool(object_of(meta.get("source")).get("subagent"))


def spawn_of(meta: Fields) -> Fields:
    """What a session's first record says of the agent that started it; empty when a person did."""
    return object_of(object_of(object_of(meta.get("source")).get("subagent")).get("thread_spawn"))


def role_of(meta: Fields) -> str:
    spawn = spawn_of(meta)
    return string_of(spawn.get("agent_role") or spawn.get("agent_type") or meta.get("agent_role")) or "default"


def folder_in_context(item: Fields) -> str | None:
    """The first versions tell the working folder only to the model."""
    text = text_of(item.get("content")) if item.get("role") == "user" else ""
    found = _FOLDER_IN_CONTEXT.search(text) if text.startswith("<environment_context>") else None
    return found[1] if found else None


def began_before(first_id: str, second_id: str) -> bool:
    """Whether one turn or session is older than another. Their ids are version 7 UUIDs, which start with the time."""
    return bool(_UUID_7.match(first_id) and _UUID_7.match(second_id)) and first_id[:13] < second_id[:13]
