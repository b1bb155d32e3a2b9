"""Which arguments of each tool a permit speaks of. A call's effect has those, and no others."""

from collections.abc import Iterable

from planbound.algebra.budget import Grant
from planbound.algebra.effect import Effect
from planbound.algebra.names import NameScope
from planbound.algebra.restrictions import Restriction
from planbound.algebra.tool_scopes import conditions_of, with_conditions


class NamedArguments:
    def __init__(self, grants: Iterable[Grant], lines: Iterable[Restriction]) -> None:
        self._by_tool: dict[NameScope, set[str]] = {}
        for grant in grants:
            self._add(grant.effect, [*conditions_of(grant.effect), *dict(grant.budget.totals)])
        for line in lines:
            for sample in (each for pattern in (line.pattern, *line.exceptions) for each in pattern.samples()):
                self._add(sample, list(conditions_of(sample)))
        self._starred = [tool for tool in self._by_tool if tool.is_set]

    def __bool__(self) -> bool:
        return bool(self._by_tool)

    def of(self, tool: NameScope) -> set[str]:
        tool = with_conditions(tool, {})
        holders = (tool, *(each for each in self._starred if each.contains(tool)))
        return {argument for holder in holders for argument in self._by_tool.get(holder, ())}

    def _add(self, scope: Effect, arguments: list[str]) -> None:
        if arguments and isinstance(scope, NameScope):
            self._by_tool.setdefault(with_conditions(scope, {}), set()).update(arguments)
