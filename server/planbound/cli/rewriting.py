"""Rewriting a person's file, so that only its text changes."""

import codecs
import os
import shutil
import stat

from planbound.base.errors import InputError
from planbound.plans.disk import decode, draft_beside, read_bytes


def rewrite(path: str, old_text: str, new_text: str) -> None:
    """Keeps links, owner, permissions and byte-order mark. Raises `InputError`, also if `old_text` is out of date."""
    target, old = os.path.realpath(path), read_bytes(path)
    if decode(old, path) != old_text:
        raise _changed(path)
    new = codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + new_text.encode()
    try:
        status = os.stat(target)
        # Root may write anything, and should not.
        if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        if status.st_nlink > 1 or not _replace(target, status, old, new):
            _overwrite(target, old, new)
    except OSError as error:
        raise InputError(f"cannot write {path}: {str(error.strerror).lower()}") from None


def _replace(path: str, status: os.stat_result, old: bytes, new: bytes) -> bool:
    """Atomically. False if a new file with the same owner cannot be made there."""
    try:
        with draft_beside(path, new) as draft:
            made = os.stat(draft)
            if (made.st_uid, made.st_gid) != (status.st_uid, status.st_gid):
                os.chown(draft, status.st_uid, status.st_gid)
            shutil.copystat(path, draft)
            os.utime(draft)
            if read_bytes(path) != old:  # Waiting for the disk takes long enough for a save.
                raise _changed(path)
            os.replace(draft, path)
    except PermissionError:
        return False
    return True


def _overwrite(path: str, old: bytes, new: bytes) -> None:
    with open(path, "r+b") as file:
        if file.read() != old:
            raise _changed(path)
        # A full disk then fails while the old text is whole.
        file.write(b"\n" * (len(new) - len(old)))
        file.flush()
        file.seek(0)
        file.write(new)
        file.truncate()
        os.fsync(file.fileno())


def _changed(path: str) -> InputError:
    return InputError(f"{path} was saved in the meantime, and is left as it is; run the command again")
