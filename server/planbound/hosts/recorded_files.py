"""What each agent tells about the files in which it records runs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from planbound.runs.readers.values import Fields, list_of, object_of, string_of
from planbound.runs.run import Run

# Hosts put their own context before what the person typed.
_INJECTED = re.compile(r"<[\w-]+[ >]|# AGENTS\.md|Caveat: |Warmup$")


class Head(NamedTuple):
    folder: str  # Where the run started.
    title: str


class Companions(NamedTuple):
    files: Sequence[str] = ()  # The other files that a run may be read from.
    folders: Sequence[str] = ()  # Where a new one would appear.


class RecordedFiles(Protocol):
    """An agent's module `files`."""

    def recordings(self) -> Iterator[str]:
        """The files of this machine's runs, of any project."""

    def head_of(self, records: list[Fields]) -> Head | None:
        """What a file's first records tell; None when it is a sub-agent's."""

    def companions(self, path: str, head: list[Fields], runs: Sequence[Run]) -> Companions:
        """Nothing for a file that is not this agent's. `runs` is empty until the file is read."""

    def looks_like_a_part(self, path: str) -> bool:
        """Whether the name is that of a file which is usually read along with another."""

    def parts_among(self, path: str, others: Sequence[str]) -> Iterator[str]:
        """Of the other files that the run in `path` was read from, those that hold no run beyond it."""


def typed_text(message: Fields) -> str:
    content = message.get("content")
    texts = [string_of(content), *(string_of(object_of(block).get("text")) for block in list_of(content))]
    return next((text for text in map(str.strip, texts) if text and not _INJECTED.match(text)), "")
