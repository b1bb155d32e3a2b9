"""What a restriction on commands reaches, and what its exceptions lift."""

from collections.abc import Sequence

from planbound.algebra import globs
from planbound.algebra.abilities import EVERY_ABILITY, Abilities, with_brought
from planbound.algebra.commands import (
    AbilityScope,
    CommandReading,
    CommandScope,
    Words,
    longer_words,
    spell_command,
    starts_with,
)
from planbound.algebra.effect import Effect, nested_keys
from planbound.algebra.globs import Glob
from planbound.algebra.items import spell_glob
from planbound.algebra.pattern import Pattern, ScopePattern


class CommandException(ScopePattern):
    """It holds what the same words would as a grant."""

    def __init__(self, scope: CommandScope | AbilityScope) -> None:
        super().__init__(scope.text, (scope,))
        self.scope = scope

    def may_lift(self, spellings: Sequence[Effect]) -> bool:
        is_read = isinstance(self.scope, AbilityScope) and isinstance(spellings[-1], CommandReading)
        return super().may_lift(spellings[-1:] if is_read else spellings)


class CommandPattern(ScopePattern):
    def __init__(self, scope: CommandScope, argument: Glob | None) -> None:
        super().__init__(_with(scope.text, argument), (scope,))
        self.scope = scope
        self.argv = scope.argv
        self.argument = argument

    def holds(self, effect: Effect) -> bool:
        seen = self._as_compared(effect)
        if not isinstance(seen, CommandScope | AbilityScope) or not self.scope.contains(seen):
            return False
        return _has_argument(seen.argv[len(self.scope.argv) :], self.argument)

    def overlap(self, effect: Effect) -> list[Effect]:
        seen = self._as_compared(effect)
        if isinstance(seen, AbilityScope):
            # Its members may be written in any way, but hardly as another program or subcommand.
            argv = longer_words(seen.argv, self.scope.argv)
            return [] if argv is None else [AbilityScope(seen.allowed, argv)]
        return [piece for piece in self.scope.intersect(seen) if piece.is_set or self.holds(piece)]

    def covers(self, other: Pattern) -> bool:
        if isinstance(other, AbilityPattern):
            # A line that is not known may meet the other with words that this one does not look for.
            whole_program = self.scope.is_set and self.argument is None and len(self.scope.argv) == 1
            return whole_program and starts_with(other.argv, self.scope.argv)
        if not isinstance(other, CommandPattern) or not self.scope.contains(other.scope):
            return False
        return self.holds(other.scope) or _covers_argument(self.argument, other.argument)

    def avoids(self, other: Pattern) -> bool:
        """One command can be written as one of them and be the other in canonical words."""
        return other.family != "exec"

    def samples(self) -> list[Effect]:
        if self.argument is None:
            return [self.scope]
        return [CommandScope((*self.scope.argv, filler.join(self.argument))) for filler in ("", "a")]

    def _as_compared(self, effect: Effect) -> Effect:
        return effect.as_words() if isinstance(effect, CommandReading) else effect


class AbilityPattern(Pattern):
    """The commands that have any of the `listed` abilities. Written words alone show none."""

    def __init__(self, listed: Abilities, argv: Words, argument: Glob | None) -> None:
        self.family = "exec"
        self.listed = listed
        self.argv = argv
        self.argument = argument
        self.text = _with(spell_command(listed, argv), argument)
        self.keys = nested_keys("exec", argv[:1])[-1:]  # The later words of a line that is not known rule nothing out.

    @property
    def holding_keys(self) -> tuple[str, ...]:
        return nested_keys("exec", self.argv)[-1:]

    def holds(self, effect: Effect) -> bool:
        if not isinstance(effect, CommandReading | AbilityScope) or not starts_with(effect.argv, self.argv):
            return False
        able = effect.always_has(self.listed) if isinstance(effect, AbilityScope) else effect.abilities & self.listed
        return bool(able) and _has_argument(effect.argv[max(len(self.argv), 1) :], self.argument)

    def overlap(self, effect: Effect) -> list[Effect]:
        if isinstance(effect, AbilityScope):
            argv = longer_words(effect.argv, self.argv)
            return [AbilityScope(effect.allowed, argv)] if argv is not None and effect.allowed & self.listed else []
        if not isinstance(effect, CommandReading) or effect.possible.isdisjoint(self.listed):
            return []
        if effect.facts.known and not effect.is_set:
            return [effect] if self.holds(effect) else []
        sure = effect.argv if effect.facts.known else effect.argv[: effect.facts.understood]
        return [] if longer_words(sure, self.argv) is None else [effect]

    def covers(self, other: Pattern) -> bool:
        return (
            isinstance(other, AbilityPattern)
            and all(with_brought((name,)) & self.listed for name in other.listed)
            and starts_with(other.argv, self.argv)
            and (
                _has_argument(other.argv[max(len(self.argv), 1) :], self.argument)
                or _covers_argument(self.argument, other.argument)
            )
        )

    def avoids(self, other: Pattern) -> bool:
        if isinstance(other, CommandException) and isinstance(other.scope, AbilityScope):
            return not self.overlap(other.scope)
        return other.family != "exec"

    def samples(self) -> list[Effect]:
        return [AbilityScope(EVERY_ABILITY, self.argv)] if self.argv else []


def _with(text: str, argument: Glob | None) -> str:
    return text if argument is None else f"{text} with {spell_glob(argument)}"


def _has_argument(words: Words, argument: Glob | None) -> bool:
    return argument is None or any(globs.matches(argument, word) for word in words)


def _covers_argument(outer: Glob | None, inner: Glob | None) -> bool:
    return outer is not None and inner is not None and globs.covers(outer, inner)
