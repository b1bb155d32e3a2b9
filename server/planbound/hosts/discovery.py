"""Finding the runs that Claude Code and Codex have recorded for a project on this machine."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from planbound.base.masking import mask_credentials
from planbound.base.text import printable, shorten
from planbound.hosts.codex.rollouts import folder_in_context
from planbound.hosts.codex.sub_agents import spawn_of
from planbound.runs.readers.values import Fields, list_of, object_of, string_of
from planbound.runs.records import first_records

_HEAD_RECORDS = 40
# Hosts put their own context before what the person typed.
_INJECTED = re.compile(r"<[\w-]+[ >]|# AGENTS\.md|Caveat: |Warmup$")


class RecentRun(NamedTuple):
    path: str
    format: str
    modified: float  # Seconds since the epoch.
    title: str  # The session's title or first prompt, on one line; may be empty.


class _Head(NamedTuple):
    folder: str
    title: str


def recent_runs(project: str, limit: int = 50) -> list[RecentRun]:
    """The runs that started in `project` or below it, newest first. Sub-agents come with their parents."""
    tops = {_comparable(os.path.abspath(project)), _comparable(os.path.realpath(project))}

    def is_inside(folder: str) -> bool:
        return os.path.isabs(folder) and _comparable(folder).startswith(tuple(tops))

    found: list[RecentRun] = []
    for modified, path, name in sorted(_candidates(), reverse=True):
        if len(found) >= limit:
            break
        read_head = _HEADS[name]
        # Most files are other projects', and say so at once.
        first = read_head(first_records(path, 1))
        if first is None or (first.folder and not is_inside(first.folder)):
            continue
        head = read_head(first_records(path, _HEAD_RECORDS))
        if head and is_inside(head.folder):
            title = mask_credentials(" ".join(head.title[:1000].split()))
            found.append(RecentRun(path, name, modified, printable(shorten(title, 80))))
    return found


def _candidates() -> Iterator[tuple[float, str, str]]:
    claude = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    codex = os.environ.get("CODEX_HOME") or "~/.codex"
    for name, top, pattern in (("claude-code", claude, "projects/*/*.jsonl"), ("codex", codex, "sessions/**/*.jsonl")):
        top = os.path.abspath(os.path.expanduser(top))
        for path in glob.iglob(os.path.join(glob.escape(top), *pattern.split("/")), recursive=True):
            try:
                if os.path.isfile(path):
                    yield os.path.getmtime(path), path, name
            except OSError:
                continue  # Removed since it was listed.


def _claude_head(records: list[Fields]) -> _Head | None:
    folder = title = prompt = ""
    for record in records:
        if "cwd" in record and not folder:
            if record.get("isSidechain"):
                return None
            folder = string_of(record["cwd"])
        title = string_of(record.get("customTitle")) or title or string_of(record.get("aiTitle"))
        if record.get("type") == "user" and not record.get("isMeta"):
            prompt = prompt or _typed_text(object_of(record.get("message")))
    return _Head(folder, title or prompt)


def _codex_head(records: list[Fields]) -> _Head | None:
    folder = prompt = ""
    for record in records:
        item = object_of(record.get("payload")) or record
        if spawn_of(item):
            return None
        folder = folder or string_of(item.get("cwd")) or folder_in_context(item) or ""
        if item.get("role") == "user":
            prompt = prompt or _typed_text(item)
    return _Head(folder, prompt)


_HEADS: dict[str, Callable[[list[Fields]], _Head | None]] = {"claude-code": _claude_head, "codex": _codex_head}


def _typed_text(message: Fields) -> str:
    content = message.get("content")
    texts = [string_of(content), *(string_of(object_of(block).get("text")) for block in list_of(content))]
    return next((text for text in map(str.strip, texts) if text and not _INJECTED.match(text)), "")


def _comparable(folder: str) -> str:
    return os.path.join(os.path.normcase(os.path.normpath(folder)), "")
