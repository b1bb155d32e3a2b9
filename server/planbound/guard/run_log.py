"""A run's log on disk, shared by the hook's processes.

Each append is first copied to a journal beside the log, and counts from then on. If its process is killed part-way,
the next one finishes it, so nothing is refunded and nothing is ever cut from the log.
"""

import os
import sys
from binascii import crc32
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO, Literal, NamedTuple

from planbound.algebra.log import ClosingRecord, Entry, Header, Record, read_records, record_to_line
from planbound.base import limits
from planbound.base.errors import InputError

_SALT_DIGITS = 32
_TICK_NANOSECONDS = 50_000_000
_FLAGS = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)


class Placed(NamedTuple):
    """What was written at once, and where."""

    offset: int
    size: int
    records: Sequence[Record]


class RunLog:
    """Use it only inside `locked`."""

    def __init__(self, path: str) -> None:
        self.path = path
        offset, write = _read_journal(path)
        self.size = os.path.getsize(path) if os.path.exists(path) else 0
        if self.size < offset:
            raise _damaged(path, "it is shorter than it was")
        if self.size < offset + len(write) and write.startswith(self._read(offset, self.size - offset)):
            self._write(write[self.size - offset :])

    @property
    def stamp(self) -> list[int]:
        """Differs after any write but `append`'s own."""
        status = os.stat(self.path)
        return [status.st_size, status.st_mtime_ns, status.st_ino]

    def append(self, records: Sequence[Record], checksum: int) -> tuple[Placed, int]:
        """`checksum` is that of the log so far, and the new one is returned."""
        *leading, last = records
        assert isinstance(last, ClosingRecord)
        data = "".join(map(record_to_line, leading)).encode()
        data += record_to_line(last._replace(log_checksum=crc32(data, checksum))).encode()
        if self.size + len(data) > limits.RUN_LOG_BYTES:
            size = limits.RUN_LOG_BYTES // limits.MIB
            raise InputError(f"the log {self.path} has reached the limit of {size} MiB. A new session starts a new log")
        # Overwritten in place. Half of it fails its checksum, and by then the log holds all of the write before.
        with open_private(_journal_of(self.path)) as journal:
            journal.write(b"%d %d %d\n%b" % (self.size, len(data), crc32(data), data))
        placed = Placed(self.size, len(data), records)
        self._write(data)
        return placed, crc32(data, checksum)

    def make_salt(self) -> None:
        """It lies beside the log, so that whoever is given the log cannot try guesses against its digests."""
        with open_private(self.path + ".salt", "wb", os.O_TRUNC) as file:
            file.write(os.urandom(_SALT_DIGITS // 2).hex().encode())

    def salt(self) -> str:
        with suppress(FileNotFoundError), open(self.path + ".salt", "rb") as file:
            if len(salt := file.read(_SALT_DIGITS + 1)) == _SALT_DIGITS:
                return salt.decode("latin-1")
        raise _damaged(self.path, "its `.salt` file is gone or cut short")  # With another, a repeat would look new.

    def records_at(self, offset: int, size: int) -> list[Record]:
        return [self._intact(entry) for entry in read_records(self._read(offset, size))]

    def writes(self) -> Iterator[tuple[Placed, int]]:
        """The whole log, checked, each write with the checksum up to its end. The header comes by itself."""
        if not self.size:
            return
        start = offset = checksum = 0
        records: list[Record] = []
        with open(self.path, "rb") as file:
            while line := file.readline(limits.TRACE_LINE_BYTES):
                record = self._intact(next(read_records([line]), Entry(0, None)))
                is_closing = isinstance(record, ClosingRecord)
                if isinstance(record, Header) != (offset == 0) or not line.endswith(b"\n"):
                    raise _damaged(self.path, "its first or last line is not as it was written")
                if isinstance(record, ClosingRecord) and record.log_checksum != checksum:
                    raise _damaged(self.path, "a line was changed, added or removed")
                records.append(record)
                offset, checksum = offset + len(line), crc32(line, checksum)
                if is_closing or isinstance(record, Header):
                    yield Placed(start, offset - start, records), checksum
                    start, records = offset, []
        if records:
            raise _damaged(self.path, "its first or last line is not as it was written")

    def _intact(self, entry: Entry) -> Record:
        if entry.record is None or entry.problem:
            raise _damaged(self.path, "a line was changed, added or removed")
        return entry.record

    def _read(self, offset: int, size: int) -> bytes:
        if not size:
            return b""
        with open(self.path, "rb") as file:
            file.seek(offset)
            return file.read(size)

    def _write(self, data: bytes) -> None:
        with open_private(self.path, "ab", os.O_APPEND) as file:
            file.write(data)
        self.size += len(data)
        # A file's time moves in ticks. Set back a little, it shows even a change that comes within the same tick.
        moment = os.stat(self.path).st_mtime_ns - _TICK_NANOSECONDS
        os.utime(self.path, ns=(moment, moment))


def open_private(path: str, mode: Literal["rb+", "wb", "ab"] = "rb+", flags: int = 0) -> BinaryIO:
    """A new file is for its owner alone."""
    return open(os.open(path, _FLAGS | flags, 0o600), mode)


def read_whole(path: str) -> bytes:
    """A log with the end of an interrupted write, for reading. It changes nothing and takes no lock."""
    journal = _read_journal(path)  # First, so that the log can only be ahead of it.
    with open(path, "rb") as file:
        data = read_at_most(file, path)
    return data + _unwritten(path, data, journal)


def read_at_most(file: BinaryIO, path: str) -> bytes:
    pieces, size = [], 0
    while piece := file.read(limits.MIB):
        pieces.append(piece)
        if (size := size + len(piece)) > limits.RUN_LOG_BYTES:
            raise InputError(f"{path} is larger than the limit of {limits.RUN_LOG_BYTES // limits.MIB} MiB for a log")
    return b"".join(pieces)


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Wait for the log. The system frees the lock of a process that dies."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(path + ".lock"):
            yield
    else:
        import fcntl  # What filelock calls here, without its import, which makes a call half as long again.

        with open_private(_journal_of(path)) as journal:
            fcntl.flock(journal, fcntl.LOCK_EX)
            yield


def default_folder() -> str:
    from platformdirs import user_state_dir  # An installed hook names its folder, and spares the import.

    return user_state_dir("planbound", appauthor=False)


def _read_journal(path: str) -> tuple[int, bytes]:
    """The last write, and where in the log it belongs."""
    try:
        with open(_journal_of(path), "rb") as journal:
            head, _, body = journal.read().partition(b"\n")
        offset, size, checksum = map(int, head.split())
    except (FileNotFoundError, ValueError):
        return 0, b""
    return (offset, body[:size]) if crc32(body[:size]) == checksum else (0, b"")


def _unwritten(path: str, data: bytes, journal: tuple[int, bytes]) -> bytes:
    offset, write = journal
    if len(data) < offset:
        raise _damaged(path, "it is shorter than it was")
    return write[len(data) - offset :] if write.startswith(data[offset:]) else b""


def _journal_of(path: str) -> str:
    return path + ".journal"


def _damaged(path: str, why: str) -> InputError:
    return InputError(f"the log {path} is damaged: {why}. A new session starts a new log")
