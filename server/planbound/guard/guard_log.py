"""The file to which a `Guard` writes its log."""

import os

from planbound.base.errors import InputError
from planbound.base.locking import appending_alone


def extend_log(path: str, log: bytes) -> None:
    """Only the part of `log` that the file lacks is added, so nothing is ever overwritten."""
    with appending_alone(path, 0o600) as file:
        written = file.read(len(log) + 1)
        if not log.startswith(written):
            raise InputError(f"{path} holds something other than this run's log; give each run a file of its own")
        os.chmod(path, 0o600)
        file.write(log[len(written) :])
