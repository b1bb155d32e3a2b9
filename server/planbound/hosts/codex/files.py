"""Where Codex keeps rollouts. A sub-agent's names its parent in its first record, and a fork's names its base."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planbound.base import limits
from planbound.hosts.codex import own_folder
from planbound.hosts.codex.sessions import folder_in_context, is_sub_agent, spawn_of
from planbound.hosts.folder_index import FolderIndex
from planbound.hosts.recorded_files import Companions, Head, typed_text
from planbound.runs import compressed
from planbound.runs.readers.values import Fields, object_of, string_of
from planbound.runs.records import first_records
from planbound.runs.run import Run

_PLACE = re.compile(r"(.*?)(?:(\d{4}[/\\]\d\d[/\\]\d\d)|(?<=[/\\])archived_sessions)", re.DOTALL)
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# After a revert a thread goes on in a new file, whose name has an id of its own too.
_IDS = re.compile(rf"rollout-.*-({_UUID})(?:_({_UUID}))?\.jsonl(?:\.zst)?")


class Earlier(NamedTuple):
    """A file that holds part of a rollout's history."""

    path: str
    end: int | None  # The ordinal of its first record that is no part of it.


def recordings() -> Iterator[str]:
    for folder in ("sessions", "archived_sessions"):
        for suffix in ("", compressed.SUFFIX):
            yield from glob.iglob(
                os.path.join(glob.escape(own_folder()), folder, "**", f"*.jsonl{suffix}"), recursive=True
            )


def head_of(records: list[Fields]) -> Head | None:
    folder = prompt = ""
    for record in records:
        item = object_of(record.get("payload")) or record
        if is_sub_agent(item):
            return None
        folder = folder or string_of(item.get("cwd")) or folder_in_context(item) or ""
        if item.get("role") == "user":
            prompt = prompt or typed_text(item)
    return Head(folder, prompt)


def companions(path: str, head: list[Fields], runs: Sequence[Run]) -> Companions:
    meta = _meta_in(head)
    has_spawned = any(call.tool == "spawn_agent" for run in runs for call in run.calls)
    if not meta or not (has_spawned or meta.get("history_base")):
        return Companions()
    files = [earlier.path for earlier in history_of(path, meta)[0]]
    if has_spawned:
        threads = {string_of(meta_of(file).get("id")): file for run in runs for file in run.files}
        files += (child for thread, file in threads.items() for child in children_of(file, thread))
    return Companions(files, _folders_around(path))


def looks_like_a_part(path: str) -> bool:
    return False


def parts_among(path: str, others: Sequence[str]) -> Iterator[str]:
    """A fork's base is not one: it may have gone on since."""
    for other in others:
        if _is_rollout(os.path.basename(other)) and (_parent_of(other) or _thread_of(other) == _thread_of(path)):
            yield other


def meta_of(path: str) -> Fields:
    return _meta_in(first_records(path, 1))


def children_of(path: str, thread: str) -> list[str]:
    """The rollouts of a thread's sub-agents. Codex files each under the day on which it began."""
    folders = _folders_around(path, only_later=True) if thread else []
    return _once_each([child for folder in folders for child in _BY_PARENT.files(folder, thread)])


def history_of(path: str, meta: Fields) -> tuple[list[Earlier], bool]:
    """The files with the calls that came before this file's, oldest first, and whether those are all."""
    name = _IDS.fullmatch(os.path.basename(path))
    if not meta.get("history_base") and not (name and name[2]):
        return [], True
    folders = _folders_around(path)
    # A revert takes calls out of the conversation, but they have run: the thread's older files count whole.
    own = _once_each([file for folder in folders for file in _BY_THREAD.files(folder, string_of(meta.get("id")))])
    own = sorted((file for file in own if name and _rollout_of(file) < _rollout_of(path)), key=_rollout_of)
    history = [Earlier(file, None) for file in own]
    known = set(map(_rollout_of, own))
    is_whole = not (name and name[2]) or name[1] in known
    for each in (*map(meta_of, own), meta):
        while (base := object_of(each.get("history_base"))) and (key := string_of(base.get("thread_id"))) not in known:
            known.add(key)
            found = next((file for folder in folders for file in _BY_ROLLOUT.files(folder, key) if key), None)
            if found is None or len(history) >= limits.FILES_PER_GLOB:
                is_whole = False
                break
            end = base.get("end_ordinal_exclusive")
            history.insert(0, Earlier(found, end if isinstance(end, int) else None))
            each = meta_of(found)
    return history, is_whole


def _folders_around(path: str, *, only_later: bool = False) -> list[str]:
    """The file's folder and, in Codex's own, the archive and each day."""
    here = os.path.dirname(os.path.abspath(path))
    place = _PLACE.fullmatch(here)
    if place is None:
        return [os.path.dirname(path)]
    days = place[1] if place[2] else os.path.join(place[1], "sessions")
    found = sorted(glob.glob(os.path.join(glob.escape(days), "[0-9]" * 4, "[0-9]" * 2, "[0-9]" * 2)))
    found = [day for day in found if not (only_later and place[2]) or day > here]
    archive = os.path.join(os.path.dirname(os.path.normpath(days)), "archived_sessions")
    return [os.path.dirname(path), *(folder for folder in (*found, archive) if folder != here)]


def _once_each(paths: list[str]) -> list[str]:
    """A file that was unpacked by hand lies beside its compressed copy."""
    plain = set(paths)
    return [path for path in paths if not (path.endswith(compressed.SUFFIX) and os.path.splitext(path)[0] in plain)]


def _meta_in(head: list[Fields]) -> Fields:
    return object_of(head[0].get("payload")) if head and head[0].get("type") == "session_meta" else {}


def _is_rollout(name: str) -> bool:
    return name.startswith("rollout-") and name.removesuffix(compressed.SUFFIX).endswith(".jsonl")


def _parent_of(path: str) -> str | None:
    if not compressed.can_open(path):
        return ""
    head = first_records(path, 1)
    return string_of(spawn_of(_meta_in(head)).get("parent_thread_id")) if head else None


def _thread_of(path: str) -> str:
    name = _IDS.fullmatch(os.path.basename(path))
    return name[1] if name else path


def _rollout_of(path: str) -> str:
    name = _IDS.fullmatch(os.path.basename(path))
    return name[2] or name[1] if name else path


_BY_PARENT = FolderIndex(_is_rollout, _parent_of)
_BY_THREAD = FolderIndex(_is_rollout, _thread_of)
_BY_ROLLOUT = FolderIndex(_is_rollout, _rollout_of)
