"""Changing a person's files so that a kill damages none, and remembering what they held before."""

import hashlib
import json
import os
import re
import stat
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import NamedTuple

from planbound.base.errors import InputError
from planbound.hosts.hook_settings import Settings, bytes_if_there


class Original(NamedTuple):
    data: bytes | None  # None if there was no such file.
    missing_folders: list[str]  # Innermost first.


def replace_file(path: str, data: bytes | None, before: bytes | None) -> None:
    """None removes the file. A link stays a link. Raises `InputError` if the file no longer holds `before`."""
    if data == before:
        return
    real = os.path.realpath(path)
    # One name, so that what a kill leaves behind goes with the next change. The caller holds the lock.
    scratch = os.path.join(os.path.dirname(real), f".{os.path.basename(real)}.planbound-new")
    try:
        if before is not None and not os.access(real, os.W_OK):
            raise InputError(f"{path} is read-only")
        with suppress(FileNotFoundError):
            os.remove(scratch)
        if data is not None:
            os.makedirs(os.path.dirname(real), exist_ok=True)
            _write(scratch, data, None if before is None else os.stat(real))
        if bytes_if_there(path) != before:
            raise InputError(f"another program is changing {path}; try again")
        if data is None:
            os.remove(real)
        else:
            os.replace(scratch, real)
    except OSError as error:
        raise InputError(f"cannot write {path}: {str(error.strerror).lower()}") from None
    finally:
        with suppress(OSError):
            os.remove(scratch)


def _write(path: str, data: bytes, like: os.stat_result | None) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if like:
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(path, like.st_uid, like.st_gid)
        os.chmod(path, stat.S_IMODE(like.st_mode))


def settings_bytes(settings: Settings, like: bytes | None) -> bytes:
    """With the indentation and the line ends of the file as it was."""
    indentation = re.search(rb'\n([ \t]+)"', like or b"")
    text = json.dumps(settings, indent=indentation[1].decode() if indentation else 2, ensure_ascii=False) + "\n"
    # Half of a surrogate pair goes back as the escape that it came from.
    return text.replace("\n", "\r\n" if b"\r\n" in (like or b"") else "\n").encode(errors="backslashreplace")


class Originals:
    """What each file held before `install` first changed it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def remember(self, path: str, data: bytes | None) -> None:
        folder, missing = os.path.dirname(path), []
        while not os.path.lexists(folder):
            missing.append(folder)
            folder = os.path.dirname(folder)
        record = {"path": path, "data": None if data is None else b64encode(data).decode(), "missing_folders": missing}
        replace_file(self._file_of(path), json.dumps(record).encode(), bytes_if_there(self._file_of(path)))

    def get(self, path: str) -> Original | None:
        try:
            record = json.loads(bytes_if_there(self._file_of(path)) or b"")
            return Original(None if record["data"] is None else b64decode(record["data"]), record["missing_folders"])
        except (InputError, ValueError, LookupError, TypeError):
            return None

    def forget(self, path: str) -> None:
        """Folders that were made for the file go too, if they are empty."""
        with suppress(OSError):
            for folder in original.missing_folders if (original := self.get(path)) else ():
                os.rmdir(folder)
        with suppress(FileNotFoundError):
            os.remove(self._file_of(path))

    def _file_of(self, path: str) -> str:
        return os.path.join(self._folder, hashlib.sha256(os.fsencode(path)).hexdigest()[:24] + ".json")
