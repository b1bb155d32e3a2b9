"""A plan's rules about calls, with those of its ceilings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from planbound.syntax.run_statements import Gate, KeyedTool, Require


class Contract(NamedTuple):
    defines: Mapping[str, tuple[str, ...]]
    once: frozenset[str] = frozenset()
    fails_when: tuple[str, ...] = ()
    only_tools: tuple[str, ...] | None = None
    attempts: int | None = None
    gate: Gate = Gate()
    # The ceiling's own contract must hold too: a wider `fails-when` here would hide a repeat from its `once`.
    ceiling: Contract | None = None
    once_by: tuple[KeyedTool, ...] = ()
    requires: tuple[Require, ...] = ()

    @property
    def keyed(self) -> list[KeyedTool]:
        """All that `once TOOL(...)` and `require` lines name."""
        return [*self.once_by, *(side for line in self.requires for side in line)]

    @property
    def keyed_tools(self) -> set[str]:
        return {each.tool for each in self.keyed}

    @property
    def keyed_lines(self) -> set[str]:
        return {*(f"once {each}" for each in self.once_by), *map(str, self.requires)}


NO_CONTRACT = Contract({})
