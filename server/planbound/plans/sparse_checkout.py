"""A work tree together with the files that a sparse checkout leaves off the disk."""

import os
from functools import cached_property

from planbound.plans.disk import DiskSource, decode
from planbound.plans.git_runner import run_git
from planbound.plans.source import MissingFile

_MOST_LINKS = 8


class WholeWorkTree(DiskSource):
    """Raises `GitError` when git cannot tell whether a file is gone or only left out."""

    def __init__(self, work_tree: str) -> None:
        super().__init__()
        self._work_tree = work_tree

    def read(self, path: str) -> str:
        try:
            return super().read(path)
        except MissingFile:
            if (content := self.left_out_content(path)) is None:
                raise
        return decode(content, path)

    def left_out_content(self, path: str) -> bytes | None:
        for _link in range(_MOST_LINKS):
            if os.path.islink(path):
                content = os.fsencode(os.readlink(path))
            elif os.path.isfile(path):
                return super().read(path).encode()
            elif path in self.left_out:
                mode, blob = self.left_out[path]
                content = run_git(self._work_tree, "cat-file", "blob", blob)
                if mode != "120000":
                    return content
            else:
                break
            path = os.path.normpath(os.path.join(os.path.dirname(path), os.fsdecode(content)))
        return None

    @cached_property
    def left_out(self) -> dict[str, list[str]]:
        """The mode and the blob of each file that git does not look for on disk."""
        rows = run_git(self._work_tree, "ls-files", "-z", "-t", "--stage").split(b"\0")
        entries = (os.fsdecode(row).partition("\t") for row in rows if row.startswith(b"S "))
        return {os.path.normpath(os.path.join(self._work_tree, name)): about.split()[1:3] for about, _, name in entries}
