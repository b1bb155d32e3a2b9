"""`deny`, `ask` and `classify` lines, and what they say of an effect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from planbound.algebra.budget import Grant
from planbound.algebra.command_patterns import AbilityPattern
from planbound.algebra.commands import AbilityScope, CommandReading
from planbound.algebra.effect import Effect
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import parse_effect
from planbound.algebra.globs import Glob
from planbound.algebra.holder_index import HolderIndex
from planbound.algebra.index import GrantIndex, keys_below
from planbound.algebra.name_patterns import CROWDED, NamePatternIndex
from planbound.algebra.network import DataClass
from planbound.algebra.path_patterns import PathPattern
from planbound.algebra.paths import PATH_FAMILIES, PathScope
from planbound.algebra.pattern import Pattern
from planbound.algebra.patterns import HostPattern, parse_pattern
from planbound.algebra.view import PLAIN, View

Verb = Literal["deny", "ask", "classify"]
_REMEMBERED = 100_000
_BY_TEXT = attrgetter("text")


class Restriction:
    """One line. `spelled` holds the arguments that make it again."""

    def __init__(
        self,
        verb: Verb,
        expression: str,
        argument: Glob | None = None,
        exceptions: Sequence[str] = (),
        data_class: DataClass = DataClass.PUBLIC,
    ) -> None:
        self.spelled = (verb, expression, argument, tuple(exceptions), data_class)
        self.verb = verb
        self.pattern = parse_pattern(expression, argument=argument)
        self.exceptions = tuple(parse_pattern(text, exception=True) for text in exceptions)
        self.data_class = data_class
        # An `ask` that is spelled like a grant also permits, after a yes, what that grant would.
        self.permits: Effect | None = None
        if verb == "ask" and argument is None:
            if not isinstance(self.pattern, AbilityPattern):
                with suppress(ScopeError):
                    self.permits = parse_effect(expression)
            elif self.pattern.argv:
                self.permits = AbilityScope(self.pattern.listed, self.pattern.argv, asked=True)
        words = [verb, self.pattern.text, *sorted(f"except {pattern.text}" for pattern in self.exceptions)]
        self.text = " ".join([*words, str(data_class)] if verb == "classify" else words)

    def holds(self, spellings: Sequence[Effect]) -> bool:
        """Whether the effect with these spellings is wholly inside this line, and outside all its exceptions."""
        if not self.pattern.holds(spellings[0]) and not any(map(self.pattern.for_aliases.holds, spellings[1:])):
            return False
        return not (self.exceptions and any(pattern.may_lift(spellings) for pattern in self.exceptions))

    def meets(self, spellings: Sequence[Effect], *, skips_hidden: bool = False) -> bool:
        """Whether some member of that set may be inside."""
        if self.exceptions and any(map(self._lifts, spellings)):
            return False
        for effect in spellings:
            for piece in (self.pattern if effect is spellings[0] else self.pattern.for_aliases).overlap(effect):
                if skips_hidden and _is_hidden(piece, effect):
                    continue
                # A piece of a path pattern stands for every letter case, and an exception lifts only one.
                if isinstance(piece, PathScope) or not self._lifts(piece):
                    return True
        return False

    def covers(self, other: Restriction) -> bool:
        """Whether this line restricts at least what `other` does, and as hard."""
        as_hard = self.verb == other.verb or (self.verb, other.verb) == ("deny", "ask")
        return (
            as_hard
            and self.data_class >= other.data_class
            and self.pattern.covers(other.pattern)
            and all(
                other.pattern.avoids(mine) or any(theirs.covers(mine) for theirs in other.exceptions)
                for mine in self.exceptions
            )
        )

    @cached_property
    def of_named_paths(self) -> Restriction:
        """The line without what lies under the paths that it names."""
        line = Restriction(*self.spelled)
        line.pattern = self.pattern.named_only
        return line

    def _lifts(self, effect: Effect) -> bool:
        return any(pattern.holds(effect) for pattern in self.exceptions)

    def __str__(self) -> str:
        return self.text


class Judgement(NamedTuple):
    """The first line, in canonical order, that stands to an effect in each way."""

    denied_by: Restriction | None = None
    asked_by: Restriction | None = None
    permitted_by: Restriction | None = None  # One of the permit's own `ask` lines.
    met_by: Restriction | None = None  # A `deny` or an `ask` that part of a set may be inside.
    data_class: DataClass = DataClass.PUBLIC
    possible_class: DataClass = DataClass.PUBLIC


UNRESTRICTED = Judgement()


class Restrictions:
    """A permit's own lines and those it inherits. Only its own can permit."""

    def __init__(
        self, own: Iterable[Restriction] = (), inherited: Iterable[Restriction] = (), outer: Restrictions | None = None
    ) -> None:
        """It also inherits all of `outer`. Many delegates share those lines, so they are copied only to decide."""
        self.own = _canonical(own)
        self.outer = outer
        self.added = _canonical((*self.own, *inherited))
        self.permitting = tuple((line, line.permits) for line in self.own if line.permits is not None)
        self._name_indexes: dict[str, NamePatternIndex[Restriction]] = {}
        self.permitted = GrantIndex(tuple(Grant(scope) for _, scope in self.permitting))  # In the same order.
        self._known: dict[object, Judgement] = {}

    @cached_property
    def lines(self) -> tuple[Restriction, ...]:
        if self.outer is None:
            return self.added
        return _canonical((*self.added, *self.outer.lines)) if self.added else self.outer.lines

    @cached_property
    def with_exceptions(self) -> list[Restriction]:
        return [line for line in self.lines if line.exceptions]

    @cached_property
    def classifies(self) -> bool:
        return any(line.verb == "classify" for line in self.about("read"))

    @cached_property
    def name_abilities(self) -> bool:
        return any(isinstance(line.pattern, AbilityPattern) for line in self.about("exec"))

    def holding(self, effect: Effect) -> list[Restriction]:
        """The lines that hold all of `effect` as it is spelled, in canonical order."""
        found = [line for line in self._holders.may_hold(effect) if line.holds((effect,))] if self.added else []
        found += self.outer.holding(effect) if self.outer else ()
        return list(_canonical(found)) if found else found

    def cover(self, line: Restriction) -> bool:
        """Whether one of these lines restricts at least what that one does."""
        if line.text in self._texts or any(each.covers(line) for each in self._holders.may_cover(line.pattern)):
            return True
        return self.outer is not None and self.outer.cover(line)

    def about(self, family: str) -> Sequence[Restriction]:
        return self._by_family.get(family, ())

    def permitter(self, effect: Effect, view: View = PLAIN) -> Restriction | None:
        """The first of the permit's own `ask` lines that permits all of `effect`."""
        return next(iter(self.permitters(effect, view)), None) if self.permitting else None

    def permitters(self, effect: Effect, view: View) -> list[Restriction]:
        return [self.permitting[position][0] for position in self.permitted.paying(effect, view)]

    def names(self, secret: Effect) -> bool:
        """Whether a line is about this secret. `secret:*` is about all secrets, and makes no variable one."""
        return any(line.pattern.text != "secret:*" for line in self.holding(secret))

    def judge(self, effect: Effect, view: View = PLAIN) -> Judgement:
        if not self.lines or (effect.family not in self._by_family and not view.aliases and not view.command):
            return UNRESTRICTED
        key = effect.text if view is PLAIN else (effect.text, view)
        judgement = self._known.get(key)
        if judgement is None:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            judgement = self._known[key] = self.judge_afresh(effect, view)
        return judgement

    def judge_afresh(self, effect: Effect, view: View = PLAIN) -> Judgement:
        readings = view.readings(effect)
        spellings = (effect, *view.aliases, *readings)
        inside: dict[str, Restriction] = {}
        met_by = None
        certain = possible = DataClass.PUBLIC
        for line in self.near((*spellings, *view.parts)):
            if view.name_only and _names_the_file(line, spellings):
                continue
            wholly = (line.of_named_paths if view.named_paths_only else line).holds(spellings)
            if not wholly and not _may_meet(line, spellings, view):
                continue
            if line.verb == "classify":
                possible = max(possible, line.data_class)
                if wholly or _takes_in(spellings, line.pattern):
                    certain = max(certain, line.data_class)
            elif wholly:
                inside.setdefault(line.verb, line)
            elif met_by is None or (met_by.verb, line.verb) == ("ask", "deny"):
                met_by = line
        if readings and "net" in self._by_key and (met_by is None or met_by.verb == "ask"):
            met_by = min(self._about_any_host(readings[0]), key=lambda line: line.verb != "deny", default=met_by)
        permitted_by = self.permitter(effect, view)
        if not (inside or permitted_by or met_by or possible):
            return UNRESTRICTED
        return Judgement(inside.get("deny"), inside.get("ask"), permitted_by, met_by, certain, possible)

    def _about_any_host(self, command: CommandReading) -> list[Restriction]:
        lines = self._by_key.get("net", ())
        return [line for line in lines if isinstance(line.pattern, HostPattern) and line.pattern.may_reach(command)]

    def near(self, effects: Sequence[Effect]) -> Sequence[Restriction]:
        """At least the lines that meet one of these."""
        found: set[Restriction] = set()
        by_key = self._by_key
        for effect in effects:
            if (depth := self._depths.get(effect.family)) is None:
                continue
            seen = effect.folded() if isinstance(effect, PathScope) else effect
            if effect.is_set and effect.family not in (*PATH_FAMILIES, "exec"):
                found.update(self.about(effect.family))
            elif effect.is_set:
                for key in (*seen.lookup_keys, *keys_below(self._sorted_keys, seen.lookup_keys[-1])):
                    found.update(by_key.get(key, ()))
            else:
                for key in seen.first_keys(depth):
                    if lines := by_key.get(key):
                        found.update(lines if len(lines) < CROWDED else self._name_index(key).candidates_above(seen))
        return sorted(found, key=_BY_TEXT)

    def _name_index(self, key: str) -> NamePatternIndex[Restriction]:
        if key not in self._name_indexes:
            patterns = ((line.pattern, line) for line in self._by_key[key])
            self._name_indexes[key] = NamePatternIndex(
                (p.scopes[0] if isinstance(p, PathPattern) else None, line) for p, line in patterns
            )
        return self._name_indexes[key]

    @cached_property
    def _texts(self) -> set[str]:
        return {line.text for line in self.added}

    @cached_property
    def _holders(self) -> HolderIndex[Restriction]:
        return HolderIndex((line.pattern, line) for line in self.added)

    @cached_property
    def _by_family(self) -> dict[str, list[Restriction]]:
        if self.outer and not self.added:
            return self.outer._by_family
        filed: dict[str, list[Restriction]] = {}
        for line in self.lines:
            filed.setdefault(line.pattern.family, []).append(line)
        return filed

    @cached_property
    def _by_key(self) -> dict[str, list[Restriction]]:
        if self.outer and not self.added:
            return self.outer._by_key
        filed: dict[str, list[Restriction]] = {}
        for line in self.lines:
            for key in line.pattern.keys:
                filed.setdefault(key, []).append(line)
        return filed

    @cached_property
    def _depths(self) -> dict[str, int]:
        """For each family, a depth below which no line is filed."""
        if self.outer and not self.added:
            return self.outer._depths
        families = self._by_family.items()
        return {name: max(key.count("/") for line in lines for key in line.pattern.keys) for name, lines in families}

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return self.outer._sorted_keys if self.outer and not self.added else sorted(self._by_key)


def _canonical(lines: Iterable[Restriction]) -> tuple[Restriction, ...]:
    return tuple(sorted({line.text: line for line in lines}.values(), key=_BY_TEXT))


NO_RESTRICTIONS = Restrictions()


def _may_meet(line: Restriction, spellings: Sequence[Effect], view: View) -> bool:
    if view.named_paths_only or (view.trusts_extensions and _has_extension(line.pattern)):
        line = line.of_named_paths
    # A condition may leave even one call in doubt, and so may a line about one of the two ports of the web.
    is_open = spellings[0].is_set or spellings[0].family in ("tool", "net")
    is_open = is_open or (view.command is not None and not view.command.known)
    if is_open and not view.settled and line.meets(spellings, skips_hidden=view.skips_hidden):
        return True
    if not view.parts or any(map(line._lifts, spellings)):
        return False
    parts = filter(line.pattern.overlap, view.parts)
    return any(line.meets((part,), skips_hidden=view.skips_hidden) for part in parts)


def _has_extension(pattern: Pattern) -> bool:
    if not isinstance(pattern, PathPattern) or pattern.written.is_tree:
        return False
    stem, _, extension = "*".join(pattern.written.name or pattern.written.segments[-1:]).rpartition(".")
    return bool(stem) and extension.isalnum()


def _names_the_file(line: Restriction, spellings: Sequence[Effect]) -> bool:
    is_on_files = isinstance(line.pattern, PathPattern) and not line.pattern.written.is_tree
    return is_on_files and line.of_named_paths.holds(spellings)


def _takes_in(spellings: Sequence[Effect], pattern: Pattern) -> bool:
    """Whether the set holds the whole of a place that the line names outright, which can be taken to exist."""
    if not isinstance(pattern, PathPattern) or pattern.written.name is not None:
        return False
    return any(isinstance(each, PathScope) and each.folded().contains(pattern.scopes[0]) for each in spellings)


def _is_hidden(piece: Effect, whole: Effect) -> bool:
    if not isinstance(piece, PathScope) or not isinstance(whole, PathScope):
        return False
    below = (*piece.segments[len(whole.segments) :], *(piece.name or ())[:1])
    return any(name.startswith(".") for name in below)
