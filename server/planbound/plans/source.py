"""The one way in which files and git reach the inner layers."""

from __future__ import annotations

import os
from typing import NamedTuple, Protocol

from planbound.base.errors import InputError
from planbound.base.text import shown


class Source(Protocol):
    def read(self, path: str) -> str:
        """A plan or an effect file, without its byte-order mark. Raises `InputError`, which names file and cause."""

    def entries(self, folder: str) -> list[str]:
        """The names in a folder, those of folders ending in `/`. Empty when it cannot be listed."""

    def project_of(self, path: str) -> str:
        """The git work tree around a file, else its folder."""

    def baseline(self, path: str) -> Baseline | None:
        """The approved state of the repository around a file, if there is one."""


class Baseline(NamedTuple):
    label: str
    source: Source
    problem: str | None = None  # Why git cannot tell what is approved. The source then stands for nothing.


class MissingFile(InputError):
    """There is no such file."""


def locate(name: str, holder: str) -> str:
    """Where a file name in the file `holder` points. Raises `InputError`."""
    if "\0" in name:
        raise InputError("a file name cannot hold a NUL character")
    if is_url(name):  # As a path it would lose a slash, and its password would no longer be masked.
        raise InputError(f"`{shown(name)}` is a URL, and only a file on this machine can be named")
    path = os.path.expanduser(name) if name.startswith(("~/", "~\\")) else name
    if not os.path.isabs(path):
        if not os.path.isabs(holder):
            raise InputError(f"`{name}` is relative to this file, which has not been saved yet")
        path = os.path.join(os.path.dirname(holder), path)
    return os.path.normpath(path)


def is_url(name: str) -> bool:
    scheme, slashes, _ = name.partition("://")
    return bool(slashes) and len(scheme) > 1 and scheme.replace("+", "").isalpha()  # One letter is a drive.


def is_under(path: str | None, folder: str) -> bool:
    return path is not None and (path == folder or path.startswith(os.path.join(folder, "")))


def name_from(holder: str, path: str) -> str:
    """How the file `holder` best names `path`: from its own folder, else from home, else in full."""
    for folder, lead in ((os.path.dirname(holder), ""), (os.path.expanduser("~"), "~/")):
        if os.path.isabs(folder) and path.startswith(top := os.path.join(folder, "")):
            return lead + path.removeprefix(top).replace(os.sep, "/")
    return path.replace(os.sep, "/")
