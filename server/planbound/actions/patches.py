"""The files that a patch in the `*** Begin Patch` format changes."""

import re
from collections.abc import Iterator

from planbound.actions.builder import byte_size

# A line is trimmed before it is taken for a header, so one that is indented counts too.
_HEADER = re.compile(r"^[ \t]*+\*\*\* (Add File|Update File|Delete File|Move to):(.*)$", re.MULTILINE)
_ADDED_LINE = re.compile(r"^\+(.*\n?)", re.MULTILINE)


def patch_changes(patch: str) -> Iterator[tuple[str, str, int | None]]:
    """The family, path and size of each change. A move is a delete and a write."""
    headers = list(_HEADER.finditer(patch))
    for index, header in enumerate(headers):
        following = headers[index + 1] if index + 1 < len(headers) else None
        path = header[2].strip()
        if header[1] == "Delete File" or (following and following[1] == "Move to"):
            yield "delete", path, 0
        else:
            added = _ADDED_LINE.findall(patch, header.end(), following.start() if following else len(patch))
            yield "write", path, byte_size("".join(added))
