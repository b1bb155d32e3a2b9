"""Command scopes: an argument vector, exactly or as a prefix, and the commands that have certain abilities."""

from collections.abc import Iterable, Iterator

from planbound.algebra.abilities import (
    ONLY_READ,
    Abilities,
    CommandFacts,
    in_order,
    spell_abilities,
    with_brought,
    without_brought,
)
from planbound.algebra.effect import Effect, Mismatch, nested_keys
from planbound.algebra.errors import ScopeError
from planbound.algebra.items import spell_items
from planbound.base.text import listing

Words = tuple[str, ...]


def starts_with(words: Words, start: Words) -> bool:
    return words[: len(start)] == start


def longer_words(left: Words, right: Words) -> Words | None:
    """The longer of the two, if it starts with the other."""
    return left if starts_with(left, right) else right if starts_with(right, left) else None


class CommandScope(Effect):
    """`exec` holds a command by its written words, and `exec-prefix` by its written or its canonical ones."""

    __slots__ = ("argv",)

    def __init__(self, argv: Iterable[str], *, prefix: bool = False) -> None:
        self.argv = tuple(argv)
        if not self.argv or not self.argv[0].strip():
            raise ScopeError("EmptyProgram", "a command needs a program, as in `exec:make,test`")
        self.family = "exec"
        self.is_set = prefix
        self.text = ("exec-prefix:" if prefix else "exec:") + spell_items(self.argv)
        self._lookup_keys = None

    def contains(self, other: Effect) -> bool:
        if isinstance(other, CommandScope):
            if self.is_set:
                return other.argv[: len(self.argv)] == self.argv
            return not other.is_set and other.argv == self.argv
        if isinstance(other, AbilityScope) or (isinstance(other, CommandReading) and not other.facts.altered):
            return self.is_set and other.argv[: len(self.argv)] == self.argv
        return False

    def intersect(self, other: Effect) -> list[Effect]:
        if self.contains(other):
            return [other]
        if isinstance(other, CommandReading):
            return [self] if self.is_set and other.may_go_on_as(self.argv) else []
        if isinstance(other, AbilityScope):
            return other.intersect(self)
        return [self] if other.contains(self) else []

    def examples(self, fresh: str) -> Iterator[Effect]:
        yield CommandScope(self.argv)
        if self.is_set:
            yield CommandScope((*self.argv, fresh))

    def _make_keys(self) -> tuple[str, ...]:
        return nested_keys("exec", self.argv)


class AbilityScope(Effect):
    """The known commands whose canonical words start with `argv`, and whose abilities are all among `allowed`.

    What an `ask` permits is `asked`: of those commands, only the ones that have one of the `listed` abilities.
    """

    __slots__ = ("allowed", "argv", "listed", "required")

    def __init__(self, abilities: Iterable[str], argv: Iterable[str] = (), *, asked: bool = False) -> None:
        self.argv = tuple(argv)
        self.listed = frozenset(abilities) if asked else without_brought(abilities)
        self.allowed = with_brought(self.listed)
        self.required = self.listed if asked else ONLY_READ
        if not self.argv and self.allowed != ONLY_READ:
            example = spell_command(self.listed, ("git",))
            raise ScopeError("EmptyProgram", f"only `command:read` is granted for every program; name one: `{example}`")
        self.family = "exec"
        self.is_set = True
        self.text = spell_command(self.listed, self.argv)
        self._lookup_keys = None

    def contains(self, other: Effect) -> bool:
        if isinstance(other, CommandReading):
            return self._fits(other) and starts_with(other.argv, self.argv)
        return (
            isinstance(other, AbilityScope)
            and other.allowed <= self.allowed
            and other.always_has(self.required)
            and starts_with(other.argv, self.argv)
        )

    def always_has(self, abilities: Abilities) -> bool:
        """Whether each member has one of these."""
        return all(with_brought((name,)) & abilities for name in self.required)

    def why_not(self, other: Effect) -> Mismatch | None:
        if isinstance(other, CommandReading | AbilityScope) and starts_with(other.argv, self.argv):
            if isinstance(other, CommandReading) and (other.facts.altered or not other.facts.known):
                return Mismatch("scope", f"`{self}` holds only known commands, and this line is not known")
            if extra := (other.allowed if isinstance(other, AbilityScope) else other.abilities) - self.allowed:
                return Mismatch("ability", f"`{self}` does not allow {listing(in_order(without_brought(extra)))}")
        return super().why_not(other)

    def intersect(self, other: Effect) -> list[Effect]:
        """With an `exec` or an `exec-prefix`, only what the canonical words show."""
        if self.contains(other):
            return [other]
        if isinstance(other, CommandReading):
            may_fit = self._fits(other) if other.facts.known else other.abilities <= self.allowed
            return [other] if may_fit and other.may_go_on_as(self.argv) else []
        if not isinstance(other, CommandScope | AbilityScope) or not other.is_set:
            return []
        if other.contains(self):
            return [self]
        argv = longer_words(self.argv, other.argv)
        if argv is None:
            return []
        shared = self.allowed & other.allowed if isinstance(other, AbilityScope) else self.allowed
        if not shared & self.required or (isinstance(other, AbilityScope) and not shared & other.required):
            return []
        return [AbilityScope(shared, argv)]

    def examples(self, fresh: str) -> Iterator[Effect]:
        """None: only the catalogue can name a command that has given abilities."""
        return iter(())

    def _fits(self, reading: "CommandReading") -> bool:
        return (
            reading.facts.known
            and not reading.facts.altered
            and reading.abilities <= self.allowed
            and not reading.abilities.isdisjoint(self.required)
        )

    def _make_keys(self) -> tuple[str, ...]:
        return nested_keys("exec", self.argv)


class CommandReading(Effect):
    """One command as the catalogue reads it: a further spelling of its effect, which no plan can write."""

    __slots__ = ("abilities", "argv", "facts")

    def __init__(self, facts: CommandFacts, *, open_ended: bool) -> None:
        self.facts = facts
        self.argv = facts.words
        self.abilities = with_brought(facts.abilities)
        self.family = "exec"
        self.is_set = open_ended
        self.text = spell_command(without_brought(self.abilities), self.argv)
        self._lookup_keys = None

    @property
    def possible(self) -> Abilities:
        return self.abilities if self.facts.known else with_brought(self.abilities | self.facts.possible)

    def as_words(self) -> CommandScope:
        return CommandScope(self.argv, prefix=self.is_set)

    def may_go_on_as(self, words: Words) -> bool:
        """Whether its words that are not literal could make it start with these."""
        return self.is_set and not self.facts.altered and longer_words(self.argv, words) is not None

    def contains(self, other: Effect) -> bool:
        return False

    def intersect(self, other: Effect) -> list[Effect]:
        return [] if isinstance(other, CommandReading) else other.intersect(self)

    def examples(self, fresh: str) -> Iterator[Effect]:
        return iter(())

    def _make_keys(self) -> tuple[str, ...]:
        return nested_keys("exec", self.argv)


def spell_command(abilities: Abilities, argv: Words) -> str:
    lead = "command:" + spell_abilities(abilities)
    return f"{lead},{spell_items(argv)}" if argv else lead
