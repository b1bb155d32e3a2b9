"""What a restriction with conditions reaches. A value that it cannot compare is neither inside nor outside."""

from planbound.algebra import globs
from planbound.algebra.conditions import Condition, Constant, Member, Range, Text
from planbound.algebra.effect import Effect
from planbound.algebra.globs import Glob
from planbound.algebra.pattern import Pattern, ScopePattern
from planbound.algebra.tool_scopes import ToolScope, conditions_of, with_conditions


class ToolPattern(ScopePattern):
    """`scopes` has only the name, which is how an index files it and how a line without conditions covers it."""

    def __init__(self, written: ToolScope) -> None:
        super().__init__(written.text, (written.tool,))
        self.written = written
        self._reaches = {argument: _Reach(condition) for argument, condition in written.conditions.items()}

    def holds(self, effect: Effect) -> bool:
        theirs = conditions_of(effect)
        return super().holds(effect) and all(
            argument in theirs and reach.holds(theirs[argument]) for argument, reach in self._reaches.items()
        )

    def overlap(self, effect: Effect) -> list[Effect]:
        theirs = conditions_of(effect)
        apart = any(argument in theirs and reach.avoids(theirs[argument]) for argument, reach in self._reaches.items())
        return [] if apart else super().overlap(effect)

    def covers(self, other: Pattern) -> bool:
        return (
            isinstance(other, ToolPattern)
            and self.written.tool.contains(other.written.tool)
            and all(
                name in other._reaches and mine.covers(other._reaches[name]) for name, mine in self._reaches.items()
            )
        )

    def samples(self) -> list[Effect]:
        conditions = {name: Condition(map(_one_star, each.members)) for name, each in self.written.conditions.items()}
        return [with_conditions(self.written, conditions)]


def without_case(effect: Effect) -> Effect:
    """A tool's scope with the texts of its conditions as a restriction compares them."""
    if not isinstance(effect, ToolScope):
        return effect
    folded = {
        name: Condition(Text(_folded(member.glob)) if isinstance(member, Text) else member for member in each.members)
        for name, each in effect.conditions.items()
    }
    return with_conditions(effect, folded)


class _Reach:
    """One condition, as a restriction reads it: a star matches anything, and letter case is ignored."""

    def __init__(self, condition: Condition) -> None:
        self.condition = condition
        self.types = {_type_of(member) for member in condition.members} - {Constant.NONE}
        self._globs = [_folded(member.glob) for member in condition.members if isinstance(member, Text)]

    def holds(self, values: Condition) -> bool:
        return (any if values.is_list else all)(map(self._has, values.members))

    def avoids(self, values: Condition) -> bool:
        return bool(values.members) and all(map(self._lacks, values.members))

    def covers(self, other: "_Reach") -> bool:
        # Naming a further type would clear values that the other leaves unproven.
        doubts_as_much = not other.types or self.types <= other.types
        return doubts_as_much and all(map(self._has, other.condition.members))

    def _has(self, member: Member) -> bool:
        if isinstance(member, Text):
            folded = _folded(member.glob)
            return any(globs.covers(glob, folded) for glob in self._globs)
        return self.condition.has(member)

    def _lacks(self, member: Member) -> bool:
        if member is Constant.NONE or (self.types and _type_of(member) not in self.types):
            return False
        if isinstance(member, Text):
            folded = _folded(member.glob)
            return not any(globs.meet(glob, folded) for glob in self._globs)
        return self.condition.intersect(Condition([member])) is None


def _type_of(member: Member) -> object:
    if isinstance(member, Range | Text):
        return type(member)
    return bool if member in (Constant.TRUE, Constant.FALSE) else member


def _folded(glob: Glob) -> Glob:
    return tuple(part.casefold() for part in glob)


def _one_star(member: Member) -> Member:
    return Text((member.glob[0], "".join(member.glob[1:]))) if isinstance(member, Text) and member.glob[2:] else member
