"""A file that several processes may add to."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from planbound.base.errors import InputError

_FLAGS = os.O_RDWR | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


@contextmanager
def appending_alone(path: str, mode: int = 0o666) -> Iterator[BinaryIO]:
    """The file, made if need be, for reading and adding to, while other processes wait. Raises `InputError`."""
    try:
        with open(os.open(path, _FLAGS, mode), "rb+", buffering=0) as raw:
            if not stat.S_ISREG(os.fstat(raw.fileno()).st_mode):
                raise InputError(f"cannot write {path}: it is not a regular file")
            if os.name == "posix":
                import fcntl

                fcntl.flock(raw, fcntl.LOCK_EX)
            with open(raw.fileno(), "rb+", closefd=False) as file:
                yield file
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {str(getattr(error, 'strerror', None) or error).lower()}") from None
