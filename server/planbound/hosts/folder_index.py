"""The files of a folder by a key, kept until the folder changes, so that n traces in it cost one listing and not n."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

from planbound.plans.disk import stamp_of
from planbound.plans.work_trees import names_in

_FOLDERS_KEPT = 4096
_SECOND = 10**9


class _Listing(NamedTuple):
    stamp: tuple[int, ...] | None  # None when the folder may have changed again within one tick of its clock.
    keys: dict[str, str]
    names: dict[str, list[str]]
    untold: list[str]


class FolderIndex:
    def __init__(self, is_wanted: Callable[[str], bool], key_of: Callable[[str], str | None]) -> None:
        """`is_wanted` gets a file's name. `key_of` gets its path, and gives None while the file does not tell yet."""
        self._is_wanted = is_wanted
        self._key_of = key_of
        self._listings: dict[str, _Listing] = {}

    def files(self, folder: str, key: str) -> list[str]:
        listing = self._listing(os.path.abspath(folder))
        paths = (os.path.join(folder, name) for name in (*listing.names.get(key, ()), *listing.untold))
        return sorted(path for path in paths if os.path.isfile(path) and self._key_of(path) == key)

    def _listing(self, folder: str) -> _Listing:
        stamp, old = stamp_of(folder), self._listings.get(folder)
        if old and stamp and old.stamp == stamp:
            return old
        if stamp and 0 <= time.time_ns() - stamp[1] < (_SECOND // 50 if stamp[1] % _SECOND else 2 * _SECOND):
            stamp = None
        listing = _Listing(stamp, {}, {}, [])
        for name in filter(self._is_wanted, names_in(folder)):
            key = old.keys.get(name) if old else None
            if key is None and os.path.isfile(path := os.path.join(folder, name)):
                key = self._key_of(path)
            if key is None:
                listing.untold.append(name)
            else:
                listing.keys[name] = key
                listing.names.setdefault(key, []).append(name)
        if len(self._listings) >= _FOLDERS_KEPT:
            self._listings.clear()
        self._listings[folder] = listing
        return listing
