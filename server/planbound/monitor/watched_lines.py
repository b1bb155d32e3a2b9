"""The restrictions that some file of a set may be inside, and how to leave such a file out of a search."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from planbound.actions.action import Need
from planbound.algebra import globs
from planbound.algebra.effect import Effect
from planbound.algebra.path_patterns import PathPattern
from planbound.algebra.restrictions import UNRESTRICTED, Restriction, Restrictions
from planbound.monitor.needles import Needles


class WatchedLines:
    """Each has a needle: text that the folded path of every file inside it holds."""

    def __init__(self, lines: Iterable[Restriction]) -> None:
        self._by_needle: dict[str, list[Restriction]] = {}
        for line in lines:
            if isinstance(line.pattern, PathPattern):
                self._by_needle.setdefault(needle_of(line.pattern), []).append(line)
        self.needles = Needles(self._by_needle)

    def suspects(self, text: str) -> dict[Restriction, str]:
        """Those whose needle this folded text holds, in canonical order, each with it."""
        found = ((line, needle) for needle in self.needles.held_by(text) for line in self._by_needle[needle])
        return dict(sorted(found, key=lambda each: each[0].text))

    def __bool__(self) -> bool:
        return bool(self._by_needle)


NO_LINES = WatchedLines(())


def lines_met_by(need: Need, restrictions: Restrictions) -> WatchedLines:
    is_free = restrictions.judge(need.effect, need.view) is UNRESTRICTED
    return NO_LINES if is_free else _lines_met(restrictions, (need.effect, *need.view.aliases), need.view.parts)


@lru_cache(maxsize=256)  # A run searches the same few folders again and again.
def _lines_met(restrictions: Restrictions, spellings: tuple[Effect, ...], parts: tuple[Effect, ...]) -> WatchedLines:
    sets = [spellings, *((part,) for part in parts)]
    return WatchedLines(line for line in restrictions.near((*spellings, *parts)) if any(map(line.meets, sets)))


def holding(lines: Iterable[Restriction], file: Need) -> list[Restriction]:
    return [line for line in lines if line.holds((file.effect, *file.view.aliases))]


def folded(path: str) -> str:
    return (path if path.isascii() else normalize("NFC", path)).casefold()


def advice_on(path: str, top: str, line: Restriction | None, leave_out: tuple[str, ...]) -> str:
    """The option that leaves out this file under `top`, and as many of the line's other files as one option can."""
    *folders, name = os.path.relpath(path, top).split(os.sep)
    written = line.pattern.written if line and isinstance(line.pattern, PathPattern) else None
    glob = (written.name or written.segments[-1:]) if written else ()
    for at, each in enumerate((*folders, name)):
        if glob and glob != globs.ANYTHING and globs.matches(tuple(map(folded, glob)), folded(each)):
            return _option(leave_out[at < len(folders)], "*".join(glob) if globs.matches(glob, each) else each)
    return _option(leave_out[0], name)


def _option(template: str, name: str) -> str:
    # A star stands for whatever a shell or a glob would read as more than a letter.
    return "to leave it out, add " + template.format(re.sub(r"[^\w.+@-]+", "*", name))


def needle_of(pattern: PathPattern) -> str:
    scope = pattern.scopes[0]
    if scope.name is not None and any(scope.name):
        return max(scope.name, key=len)
    return "" if scope.segments in ((), ("tmp",)) else scope.segments[-1]
