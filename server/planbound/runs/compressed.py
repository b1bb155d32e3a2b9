"""Traces that are compressed with zstd, which Python reads by itself only from 3.14 on."""

import io
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, BinaryIO

SUFFIX = ".zst"
HOW_TO_OPEN = "install `planbound[zstd]`, use Python 3.14 or newer, or unpack it with `zstd -d`"


def can_open(path: str) -> bool:
    return not path.endswith(SUFFIX) or _zstd() is not None


def open_compressed(path: str) -> BinaryIO:
    """Raises `OSError`, and so does reading a damaged file."""
    if not can_open(path):
        raise OSError(f"it is compressed with zstd; {HOW_TO_OPEN}")
    return io.BufferedReader(_Unpacked(_zstd().open(path, "rb")))


@cache
def _zstd() -> Any:
    with suppress(ImportError):
        return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    return None


class _Unpacked(io.RawIOBase):
    def __init__(self, file: Any) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._file.readinto(buffer))
        except (EOFError, _zstd().ZstdError) as error:
            raise OSError("it is damaged, or not compressed with zstd") from error

    def close(self) -> None:
        self._file.close()
        super().close()
