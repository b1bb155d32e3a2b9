"""The calls of a tool whose arguments meet conditions. An argument that has none is free."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from planbound.algebra.amounts import Totals
from planbound.algebra.conditions import Condition, samples_of
from planbound.algebra.effect import Effect, Mismatch
from planbound.algebra.globs import Glob
from planbound.algebra.names import NameScope
from planbound.base.credential_names import looks_like_credential

Conditions = Mapping[str, Condition]
_NONE: Conditions = {}


class ToolScope(NameScope):
    """Make one with `with_conditions`. As for any tool, `is_set` says only whether the name has a star."""

    __slots__ = ("conditions", "tool")

    def __init__(self, tool: NameScope, conditions: Conditions) -> None:
        self.family, self.name, self.is_set, self._lookup_keys = "tool", tool.name, tool.is_set, tool.lookup_keys
        self.tool = tool
        self.conditions = dict(sorted(conditions.items()))
        self.text = ",".join((tool.text, *(f"{name}={each.text}" for name, each in self.conditions.items())))

    def contains(self, other: Effect) -> bool:
        if type(other) is not ToolScope or not (self.name == other.name or self.tool.contains(other)):
            return False
        for argument, condition in self.conditions.items():
            theirs = other.conditions.get(argument)
            if theirs is None or not condition.contains(theirs):
                return False
        return True

    def intersect(self, other: Effect) -> list[Effect]:
        shared = dict(self.conditions)
        for argument, theirs in conditions_of(other).items():
            both = shared[argument].intersect(theirs) if argument in shared else theirs
            if both is None:
                return []
            shared[argument] = both
        return [ToolScope(tool, shared) for tool in self.shared_names(other)]

    def unmet_by(self, other: Effect) -> list[str]:
        theirs = conditions_of(other)
        return [name for name, mine in self.conditions.items() if name not in theirs or not mine.contains(theirs[name])]

    def why_not(self, other: Effect) -> Mismatch | None:
        for argument in self.unmet_by(other) if self.tool.contains(other) else ():
            theirs = conditions_of(other).get(argument)
            if theirs is not None and any(map(looks_like_credential, argument.split("."))):  # Both would be masked.
                return Mismatch("scope", f"its `{argument}` is not one that the grant names")
            asked = f"leaving out `{argument}`" if theirs is None else f"`{argument}={theirs.text}`"
            return Mismatch("scope", f"{asked} does not meet `{argument}={self.conditions[argument].text}`")
        return super().why_not(other)

    def examples(self, fresh: str) -> Iterator[Effect]:
        values = {
            argument: each if each.is_list else Condition([next(samples_of(each.members[0], fresh))])
            for argument, each in self.conditions.items()
        }
        yield ToolScope(NameScope("tool", (fresh.join(self.name),)), values)

    def renamed(self, name: Glob) -> NameScope:
        return ToolScope(NameScope("tool", name), self.conditions)


def with_conditions(scope: NameScope, conditions: Conditions) -> NameScope:
    """The same tool with these conditions, in place of any that it has."""
    tool = scope.tool if type(scope) is ToolScope else scope
    return ToolScope(tool, conditions) if conditions else tool


def conditions_of(effect: Effect | None) -> Conditions:
    return effect.conditions if type(effect) is ToolScope else _NONE


def amounts_of(effect: Effect | None, totals: Totals) -> dict[str, Decimal]:
    """What a call adds to each of these totals, as far as that is known."""
    conditions = conditions_of(effect)
    return {argument: conditions[argument].amount()[0] for argument, _ in totals if argument in conditions}


def unknown_amount(effect: Effect | None, totals: Totals) -> str | None:
    """The first of these arguments that, in this call, is no number or a negative one."""
    conditions = conditions_of(effect)
    return next((name for name, _ in totals if name not in conditions or not conditions[name].amount()[1]), None)
