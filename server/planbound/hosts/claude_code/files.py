"""Where Claude Code keeps a session's transcript, and those of its sub-agents."""

import glob
import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from planbound.base import limits
from planbound.hosts.claude_code import own_folder
from planbound.hosts.folder_index import FolderIndex
from planbound.hosts.recorded_files import Companions, Head, typed_text
from planbound.plans.disk import stamp_of
from planbound.runs.readers.values import Fields, object_of, string_of
from planbound.runs.records import first_records
from planbound.runs.run import Run

_SESSION = re.compile(r"[\w-]{1,100}")


def recordings() -> Iterator[str]:
    return glob.iglob(os.path.join(glob.escape(own_folder()), "projects", "*", "*.jsonl"))


def head_of(records: list[Fields]) -> Head | None:
    folder = title = prompt = ""
    for record in records:
        if "cwd" in record and not folder:
            if record.get("isSidechain"):
                return None
            folder = string_of(record["cwd"])
        title = string_of(record.get("customTitle")) or title or string_of(record.get("aiTitle"))
        if record.get("type") == "user" and not record.get("isMeta"):
            prompt = prompt or typed_text(object_of(record.get("message")))
    return Head(folder, title or prompt)


def companions(path: str, head: list[Fields], runs: Sequence[Run]) -> Companions:
    sessions = {string_of(record.get("sessionId")) for record in head} - {""}
    if not sessions:
        return Companions()
    tops = _session_folders(path, sessions)
    below = (glob.glob(os.path.join(glob.escape(top), "subagents", "**", ""), recursive=True) for top in tops)
    found = agent_files(path, sessions)
    return Companions(
        [*found, *filter(os.path.isfile, map(description_of, found))],
        [os.path.dirname(path), *tops, *(folder for folders in below for folder in folders)],
    )


def looks_like_a_part(path: str) -> bool:
    return _is_agent_file(os.path.basename(path).replace(".meta.json", ".jsonl")) or path.endswith("journal.jsonl")


def parts_among(path: str, others: Sequence[str]) -> Iterator[str]:
    for other in others:
        folder, name = os.path.split(other)
        if _is_agent_file(name):
            yield from (other, description_of(other))
            if os.path.basename(os.path.dirname(folder)) == "workflows":
                yield os.path.join(folder, "journal.jsonl")


def agent_files(path: str, sessions: Collection[str]) -> list[str]:
    """The transcripts of a session's sub-agents: under the session's folder or, in older versions, beside it."""
    folder, name = os.path.split(path)
    found: list[str] = []
    for top in _session_folders(path, sessions):
        pattern = os.path.join(glob.escape(top), "subagents", "**", "agent-*.jsonl")
        found += filter(os.path.isfile, glob.glob(pattern, recursive=True))
    for session in filter(None, sessions):
        found += (sibling for sibling in _SIBLINGS.files(folder, session) if os.path.basename(sibling) != name)
    return sorted(found)


def inherited_agent_files(path: str, call_ids: Collection[str]) -> list[str]:
    """A fork repeats its parent's calls without naming the parent, in whose folder their sub-agents' files stay."""
    folder = os.path.dirname(os.path.abspath(path))
    by_call = _agent_files_by_call(folder, stamp_of(folder)) if call_ids else {}
    return [by_call[call_id] for call_id in call_ids if os.path.isfile(by_call.get(call_id, ""))]


def about_agent(agent_file: str) -> Fields:
    try:
        with open(description_of(agent_file), encoding="utf-8-sig") as file:
            return object_of(json.loads(file.read(limits.TRACE_HEAD_BYTES)))
    except (OSError, ValueError, RecursionError):
        return {}


def instance_of(agent_file: str) -> str:
    return os.path.basename(agent_file).removeprefix("agent-").removesuffix(".jsonl")


def description_of(agent_file: str) -> str:
    """The small file that newer versions write beside a sub-agent's transcript."""
    return agent_file.removesuffix(".jsonl") + ".meta.json"


@lru_cache(maxsize=16)
def _agent_files_by_call(folder: str, stamp: object) -> dict[str, str]:
    """A new fork changes the folder's `stamp`."""
    files = glob.glob(os.path.join(glob.escape(folder), "*", "subagents", "agent-*.jsonl"))
    return {call_id: file for file in sorted(files) if (call_id := string_of(about_agent(file).get("toolUseId")))}


def _session_folders(path: str, sessions: Collection[str]) -> list[str]:
    folder, name = os.path.split(path)
    names = {os.path.splitext(name)[0], *filter(_SESSION.fullmatch, sessions)}
    return [os.path.join(folder, session) for session in sorted(names)]


def _is_agent_file(name: str) -> bool:
    return name.startswith("agent-") and name.endswith(".jsonl")


def _parent_session(path: str) -> str | None:
    """The session whose sub-agent wrote this file; empty if none did, and None if it has no record yet."""
    records: list[Fields] = []
    for most in (1, 8):
        for record in (records := first_records(path, most)):
            if "isSidechain" in record:
                return string_of(record.get("sessionId")) if record["isSidechain"] else ""
    return "" if records else None


_SIBLINGS = FolderIndex(_is_agent_file, _parent_session)
