"""Where Copilot CLI keeps its recordings. One file holds a session, with all its sub-agents."""

import glob
import os
from collections.abc import Iterator, Sequence

from planbound.hosts.copilot import own_folder
from planbound.hosts.recorded_files import Companions, Head, typed_text
from planbound.runs.readers.values import Fields, object_of, string_of
from planbound.runs.run import Run


def recordings() -> Iterator[str]:
    return glob.iglob(os.path.join(glob.escape(own_folder()), "session-state", "*", "events.jsonl"))


def head_of(records: list[Fields]) -> Head | None:
    folder = prompt = ""
    for record in records:
        data = object_of(record.get("data"))
        folder = folder or string_of(object_of(data.get("context")).get("cwd"))
        if record.get("type") == "user.message":
            prompt = prompt or typed_text(data)
    return Head(folder, prompt)


def companions(path: str, head: list[Fields], runs: Sequence[Run]) -> Companions:
    return Companions()


def looks_like_a_part(path: str) -> bool:
    return False


def parts_among(path: str, others: Sequence[str]) -> Iterator[str]:
    return iter(())
