"""The files that a command is pointed at, and rewriting them."""

import glob
import os
from collections.abc import Sequence

from planbound.base.errors import InputError
from planbound.hosts.registry import SETTINGS_FOLDERS
from planbound.plans.disk import expand, read_bytes, write_atomically

TRACE_SUFFIXES = (".jsonl", ".ndjson", ".json", ".effects")
_ENDINGS = (".plan", ".effects")
_SKIPPED = ("node_modules", "__pycache__", "site-packages")
_MARK = "\ufeff".encode()


def find_files(paths: Sequence[str]) -> list[str]:
    """Files as given, and those under folders, leaving out hidden folders and installed packages."""
    found = []
    for given in paths or ["."]:
        path = os.path.abspath(given)
        if not os.path.isdir(path):
            found.append(path)
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(name for name in folders if name not in _SKIPPED and _is_looked_into(name))
            found += [os.path.join(folder, name) for name in sorted(names) if _is_ours(name)]
    if not found:
        raise InputError(f"there is no `.plan` or `.effects` file under {', '.join(paths or ['.'])}")
    return list(dict.fromkeys(found))


def traces_named_by(name: str) -> list[str]:
    """A file, the traces under a folder, or the matches of a pattern that the shell left as it was."""
    if os.path.isdir(name):
        files = expand("**/*", os.path.join(os.path.abspath(name), "."))
        files = [file for file in files if file.lower().endswith(TRACE_SUFFIXES)]
        if not files:
            raise InputError(f"{name} holds no trace ({', '.join(TRACE_SUFFIXES)})")
        return files
    if glob.escape(name) != name and not os.path.lexists(name):
        return expand(name, os.path.join(os.getcwd(), ".")) or [name]
    return [name]


def or_stdin(name: str) -> str:
    return "/dev/stdin" if name == "-" else name


def rewrite(path: str, text: str) -> None:
    """Keeps a byte-order mark."""
    write_atomically(path, _MARK * read_bytes(path).startswith(_MARK) + text.encode())


def _is_looked_into(folder: str) -> bool:
    return not folder.startswith(".") or folder in (*SETTINGS_FOLDERS, ".github", ".planbound")


def _is_ours(name: str) -> bool:
    return name.lower().endswith(_ENDINGS) and not name.startswith((".#", "._"))  # Emacs's locks, macOS's forks
