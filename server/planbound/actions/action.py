"""What a call does, in terms that do not depend on any plan."""

from typing import NamedTuple

from planbound.algebra import globs
from planbound.algebra.effect import Effect
from planbound.algebra.globs import Glob
from planbound.algebra.view import PLAIN, View


class Narrowing(NamedTuple):
    """What a set of paths leaves out, beyond what a scope can say. It counts only where the files can be listed."""

    first_name: Glob | None = None  # The set holds only what starts with such a name: `rm -r *.egg-info`.
    skipped_files: tuple[Glob, ...] = ()
    skipped_folders: tuple[Glob, ...] = ()
    obeys_ignore_files: bool = False

    def admits_first(self, name: str) -> bool:
        glob = self.first_name
        if glob is None:
            return True
        is_hidden = name.startswith(".") and not glob[0].startswith(".")
        return not is_hidden and globs.matches(tuple(part.casefold() for part in glob), name.casefold())


NOT_NARROWED = Narrowing()


class Need(NamedTuple):
    """An effect that a grant must pay for. A network effect is `public` here; the monitor raises its class."""

    effect: Effect
    view: View = PLAIN
    # Bytes written or sent. None for a read that shares the size of the call's result, and for what cannot be known.
    size: int | None = 0
    # Only some unknown member of the set happens: `pytest $ARGS`, `cat *.md`. A search, by contrast, reads it all.
    uncertain: bool = False
    # It happens an unknown number of times, as in a `while` loop, so no count can be proved.
    repeated: bool = False
    narrowing: Narrowing = NOT_NARROWED
    # The launcher that starts this command, which is an earlier need. See `algebra/abilities.py`.
    started_by: Effect | None = None


class Unknown(NamedTuple):
    """An effect of which only the family is known: `cat "$F"`, `curl "$URL"`."""

    family: str  # read, write, delete or net
    explanation: str


class Search(NamedTuple):
    """A search of contents, whose output may name the files that it met."""

    need: Need  # What it may read.
    folder: str | None  # What the names in its output are relative to.
    marker: str = ""  # Text that each of those names holds.
    lists_names: bool = False  # It prints names alone, as `grep -l` does.


class Action(NamedTuple):
    needs: tuple[Need, ...] = ()
    # What only restrictions see: the call as `tool:NAME`, an understood command, a wrapper, what `sudo` runs.
    observed: tuple[Effect, ...] = ()
    unknowns: tuple[Unknown, ...] = ()
    # Environment variables that are expanded. The monitor decides which of them are secrets.
    variables: tuple[str, ...] = ()
    # Why the call may do more than all this: `eval`, unknown syntax. Each makes the call unproven.
    doubts: tuple[str, ...] = ()
    searches: tuple[Search, ...] = ()
    # The other spellings of those `observed` effects that are paths.
    observed_views: tuple[tuple[Effect, View], ...] = ()
    # Some path is relative to a `cd` after which the line goes on even if it fails.
    relies_on_cd: bool = False
