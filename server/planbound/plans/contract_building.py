"""From a plan's statements, or two versions of it, to one contract."""

from planbound.plans.contract import NO_CONTRACT, Contract
from planbound.syntax.run_statements import Gate, Require
from planbound.syntax.statements import Attempts, Define, FailsWhen, Once, OnlyTools, Statement


def build_contract(statements: list[Statement], ceiling: Contract | None) -> Contract:
    outer = ceiling or NO_CONTRACT
    defines, once, fails_when = dict(outer.defines), set(outer.once), set(outer.fails_when)
    only_tools: tuple[str, ...] | None = None
    attempts, gate = outer.attempts, outer.gate
    once_by, requires = set(outer.once_by), set(outer.requires)
    for statement in statements:
        if isinstance(statement, Define):
            defines[statement.tool] = statement.templates
        elif isinstance(statement, Once):
            once.update(statement.tools)
            once_by.update(statement.keyed)
        elif isinstance(statement, Require):
            requires.add(statement)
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
    keyed = tuple(sorted(once_by)), tuple(sorted(requires))
    return Contract(defines, frozenset(once), tuple(sorted(fails_when)), only_tools, attempts, gate, ceiling, *keyed)


def with_restrictions_of(contract: Contract, other: Contract) -> Contract:
    """`contract`, and also every line of `other` that can only refuse more."""
    only_tools = contract.only_tools if other.only_tools is None else other.only_tools
    if contract.only_tools is not None:
        only_tools = tuple(tool for tool in contract.only_tools if tool in (only_tools or ()))
    attempts = _least(contract.attempts, other.attempts)
    return contract._replace(
        once=contract.once | other.once,
        only_tools=only_tools,
        attempts=attempts,
        once_by=tuple(sorted({*contract.once_by, *other.once_by})),
        requires=tuple(sorted({*contract.requires, *other.requires})),
    )


def _least(left: int | None, right: int | None) -> int | None:
    return min((limit for limit in (left, right) if limit is not None), default=None)
