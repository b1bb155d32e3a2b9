"""Making file permissions bind root as they bind everyone else."""

import ctypes
import os
import sys
from contextlib import contextmanager

import pytest

_VERSION_3 = 0x20080522
_OVERRIDES = 0b111  # CAP_CHOWN, CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH


@contextmanager
def as_ordinary_user():
    """For this thread. Root stays the owner of its files, and loses its leave to pass over their modes."""
    if os.geteuid() != 0:
        yield
        return
    if sys.platform != "linux":
        pytest.skip("root can read everything here")
    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~_OVERRIDES
    assert libc.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        assert libc.capset(header, sets) == 0


@contextmanager
def unreadable(folder):
    folder.chmod(0)
    try:
        with as_ordinary_user():
            with pytest.raises(PermissionError):
                os.listdir(folder)
            yield
    finally:
        folder.chmod(0o755)
