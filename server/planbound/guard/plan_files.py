"""Whether the files of a plan have changed, told without parsing them."""

from binascii import crc32
from collections.abc import Mapping

from planbound.base.errors import InputError
from planbound.plans.disk import read_bytes


def checksum_of(path: str) -> int | None:
    """By content, since two saves can fall within one tick of a file's time."""
    try:
        return crc32(read_bytes(path))
    except InputError:
        return None


def are_unchanged(checksums: Mapping[str, int | None]) -> bool:
    return bool(checksums) and all(checksum_of(path) == known for path, known in checksums.items())
