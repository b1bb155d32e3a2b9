"""What is known of an effect, beyond its one spelling."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from planbound.algebra.abilities import CommandFacts
from planbound.algebra.commands import AbilityScope, CommandReading, CommandScope
from planbound.algebra.effect import Effect

_reading_of = lru_cache(maxsize=256)(CommandReading)  # One decision asks for the same many times.


class View(NamedTuple):
    # The same effect spelled otherwise: `src/a` as `~/app/src/a`, `/bin/rm` as `rm`. Only restrictions see these.
    aliases: tuple[Effect, ...] = ()
    # Pieces of a set that go by another name: a search of `~` takes in the project's `read-tree:.`.
    # Also what the effect may be called, where the project's top or the home folder is not known.
    parts: tuple[Effect, ...] = ()
    # The set leaves out every name under its folder that starts with a dot.
    skips_hidden: bool = False
    # The real file system showed that the set meets no restriction, except through `parts`.
    settled: bool = False
    # No grant has to pay: only restrictions look at it.
    observed: bool = False
    # What the catalogue knows of a command; None when its program has no entry. See `abilities.py`.
    command: CommandFacts | None = None
    # The launchers that only pass this command on, as they are written. A grant for one of them can pay.
    passed_by: tuple[Effect, ...] = ()
    # No disk has been seen, so this search for certain names is taken not to enter a restricted `keys.ini` or `*.pem`.
    trusts_extensions: bool = False
    # The receipt was decided under rules 1, when a restriction on a path left alone what lies under it.
    named_paths_only: bool = False
    # Only the name, size and times of this file are shown, as by `ls -l`, so a line on the file itself is not met.
    name_only: bool = False

    def readings(self, effect: Effect) -> tuple[CommandReading, ...]:
        return (_reading_of(self.command, open_ended=effect.is_set),) if self.command else ()

    def granted_as(self, effect: Effect) -> tuple[Effect, ...]:
        """The spellings of which a grant must contain one."""
        return (effect, *self.passed_by, *self.readings(effect))

    def is_in(self, scope: Effect, effect: Effect) -> bool:
        """Whether a grant of `scope` holds the effect."""
        return scope.contains(effect) if self is PLAIN else any(map(scope.contains, self.granted_as(effect)))

    def as_held_by(self, scope: Effect, effect: Effect) -> Effect:
        """The effect as a scope inside `scope`, a grant of which would hold it too."""
        if self.command is None and not self.passed_by:
            return effect
        return next(filter(scope.contains, self._as_scopes(effect)), effect)

    def _as_scopes(self, effect: Effect) -> Iterator[Effect]:
        facts = None if self.command is None or self.command.altered else self.command
        if facts and facts.known and not facts.launches:  # Only words cover what a launcher starts.
            yield AbilityScope(facts.abilities, facts.words)
        yield from (effect, *self.passed_by)
        if facts:
            yield CommandScope(facts.words, prefix=True)
        if facts and facts.known and facts.launches:
            yield AbilityScope(facts.abilities, facts.words)

    def may_be_in(self, scope: Effect, effect: Effect) -> bool:
        """Whether a grant of `scope` may hold some member of the effect."""
        by_abilities = isinstance(scope, AbilityScope) and isinstance(effect, CommandScope)
        return any(map(scope.intersect, self.readings(effect) if by_abilities else self.granted_as(effect)))


PLAIN = View()
