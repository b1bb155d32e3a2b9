"""A plan's rules about calls, with those of its ceilings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from planbound.syntax.statements import Attempts, Define, FailsWhen, Gate, Once, OnlyTools, Statement


class Contract(NamedTuple):
    defines: Mapping[str, tuple[str, ...]]
    once: frozenset[str] = frozenset()
    fails_when: tuple[str, ...] = ()
    only_tools: tuple[str, ...] | None = None
    attempts: int | None = None
    gate: Gate = Gate()
    # The ceiling's own contract must hold too: a wider `fails-when` here would hide a repeat from its `once`.
    ceiling: Contract | None = None


NO_CONTRACT = Contract({})


def build_contract(statements: list[Statement], ceiling: Contract | None) -> Contract:
    outer = ceiling or NO_CONTRACT
    defines, once, fails_when = dict(outer.defines), set(outer.once), set(outer.fails_when)
    only_tools: tuple[str, ...] | None = None
    attempts, gate = outer.attempts, outer.gate
    for statement in statements:
        if isinstance(statement, Define):
            defines[statement.tool] = statement.templates
        elif isinstance(statement, Once):
            once.update(statement.tools)
        elif isinstance(statement, FailsWhen):
            fails_when.add(statement.glob)
        elif isinstance(statement, OnlyTools):
            only_tools = tuple(dict.fromkeys((*(only_tools or ()), *statement.tools)))
        elif isinstance(statement, Attempts):
            attempts = _least(attempts, statement.limit)
        elif isinstance(statement, Gate):
            gate = Gate(*map(_least, gate, statement))
    if (listed := outer.only_tools) is not None:
        only_tools = listed if only_tools is None else tuple(tool for tool in only_tools if tool in listed)
    return Contract(defines, frozenset(once), tuple(sorted(fails_when)), only_tools, attempts, gate, ceiling)


def with_restrictions_of(contract: Contract, other: Contract) -> Contract:
    """`contract`, and also every line of `other` that can only refuse more."""
    only_tools = contract.only_tools if other.only_tools is None else other.only_tools
    if contract.only_tools is not None:
        only_tools = tuple(tool for tool in contract.only_tools if tool in (only_tools or ()))
    attempts = _least(contract.attempts, other.attempts)
    return contract._replace(once=contract.once | other.once, only_tools=only_tools, attempts=attempts)


def _least(left: int | None, right: int | None) -> int | None:
    return min((limit for limit in (left, right) if limit is not None), default=None)
