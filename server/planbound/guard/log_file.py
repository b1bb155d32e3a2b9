"""The file to which a `Guard` writes its log."""

import os
import stat

from planbound.base.errors import InputError

_FLAGS = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)


def extend_log(path: str, log: bytes) -> None:
    """Only the part of `log` that the file lacks is added, so nothing is ever overwritten."""
    try:
        with open(os.open(path, _FLAGS, 0o600), "rb+") as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise InputError(f"cannot write {path}: it is not a regular file")
            if os.name == "posix":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)  # Two runs may find the same file empty.
            written = file.read(len(log) + 1)
            if not log.startswith(written):
                raise InputError(f"{path} holds something other than this run's log; give each run a file of its own")
            os.chmod(path, 0o600)
            file.write(log[len(written) :])
    except OSError as error:
        raise InputError(f"cannot write {path}: {str(error.strerror).lower()}") from None
