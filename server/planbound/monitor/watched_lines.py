"""The restrictions that some file of a set may be inside, and how to leave such a file out of a search."""

import os
import re
from collections.abc import Iterable
from unicodedata import normalize

from planbound.actions.action import Need
from planbound.algebra import globs
from planbound.algebra.path_patterns import PathPattern
from planbound.algebra.restrictions import UNRESTRICTED, Restriction, Restrictions


def lines_met_by(need: Need, restrictions: Restrictions) -> dict[Restriction, str]:
    """Each with its needle: text that the folded path of every file inside it holds."""
    if restrictions.judge(need.effect, need.view) is UNRESTRICTED:
        return {}
    spellings = [(need.effect, *need.view.aliases), *((part,) for part in need.view.parts)]
    return {
        line: needle_of(line.pattern)
        for line in restrictions.about(need.effect.family)
        if isinstance(line.pattern, PathPattern) and any(map(line.meets, spellings))
    }


def holding(lines: Iterable[Restriction], file: Need) -> list[Restriction]:
    return [line for line in lines if line.holds((file.effect, *file.view.aliases))]


def observed(need: Need) -> Need:
    """For restrictions alone."""
    return need._replace(view=need.view._replace(observed=True), size=0)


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
