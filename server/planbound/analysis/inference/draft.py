"""The blocks of a least plan: each agent's grants, with room in every parent for what its delegates hold."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from planbound.algebra.budget import UNBOUNDED, Budget, Grant
from planbound.algebra.commands import AbilityScope
from planbound.algebra.effect import Effect
from planbound.algebra.paths import PathScope
from planbound.algebra.permit import index_grants
from planbound.analysis.inference.headroom import round_bytes, with_headroom
from planbound.analysis.inference.scopes import can_be_written, generalize, outermost
from planbound.analysis.inference.tool_limits import as_granted
from planbound.analysis.inference.uses import Use
from planbound.base import limits
from planbound.base.masking import mask_credentials

_LONGEST_NAME = 1000

Chain = tuple[str, ...]
# The limits for an agent's own use of a scope, given the most that one run used.
Limiter = Callable[[Chain, Effect, Budget], Budget]


class Draft(NamedTuple):
    chain: Chain
    grants: list[Grant]
    asks: list[Effect]
    delegates: list[Draft]
    lent_to: dict[Effect, list[str]]  # The scopes that only delegates use, with their names.
    stand_ins: set[Effect]


def no_limits(chain: Chain, scope: Effect, used: Budget) -> Budget:
    return UNBOUNDED


def roomy_limits(chain: Chain, scope: Effect, used: Budget) -> Budget:
    """A read gets no `bytes`, since no guard knows its size beforehand."""
    calls, size, _ = used.numbers
    if scope.family not in ("write", "net") or not size:
        size = 0 if calls == 0 and scope.family in ("write", "net") else None
    return Budget(calls and with_headroom(calls), size and round_bytes(size + size // 2))


def draft_of(
    uses: Sequence[Use],
    limiter: Limiter = no_limits,
    *,
    asks: Sequence[Effect] = (),
    avoided: Collection[Effect] = (),
    agents: Iterable[Chain] = (),
) -> Draft:
    """What `asks` hold gets no grant, no scope is widened into `avoided`, and `agents` get a block even if idle."""
    by_agent: defaultdict[Chain, list[Use]] = defaultdict(list)
    for use in uses:
        by_agent[_block_of(use.agent)].append(use)
    chains = {chain[:depth] for chain in (*by_agent, *agents) for depth in range(1, len(chain) + 1)}

    def block(chain: Chain) -> Draft:
        delegates = [block(child) for child in sorted(chains) if child[:-1] == chain]
        asked, own = set(), []
        for use in by_agent[chain]:
            if ask := next((ask for ask in asks if use.view.is_in(ask, use.effect)), None):
                asked.add(ask)
            else:
                own.append(use)
        asked.update(ask for delegate in delegates for ask in delegate.asks)
        scopes, stand_ins = _scopes(own, delegates, avoided)
        grants, lent_to = _grants(chain, scopes, own, delegates, limiter)
        return Draft(chain, grants, outermost(asked), delegates, lent_to, stand_ins)

    return block(())


def _block_of(agent: Chain) -> Chain:
    """A type that no `delegate` line can name holds its parent's permit."""
    named = (name for name in agent if name.strip() and len(name) <= _LONGEST_NAME and mask_credentials(name) == name)
    return tuple(named)[: limits.DELEGATE_DEPTH]


def _scopes(uses: list[Use], delegates: list[Draft], avoided: Collection[Effect]) -> tuple[list[Effect], set[Effect]]:
    stand_ins = {scope for delegate in delegates for scope in delegate.stand_ins}
    lent = {grant.effect for delegate in delegates for grant in delegate.grants}
    written = {as_granted(use.effect) for use in uses if use.as_written}
    recorded = {use.least for use in uses if not use.as_written and not use.stand_in}
    # What a delegate holds shapes its parent's folders too, unless the parent has none of its own.
    families = {effect.family for effect in recorded if isinstance(effect, PathScope)}
    effects = recorded | {scope for scope in lent - stand_ins if scope.family in families}
    scopes = [*written, *lent]
    for scope in generalize(effects):
        too_wide = any(_takes_in(scope, effect) for effect in avoided)
        scopes += [effect for effect in effects if scope.contains(effect)] if too_wide else [scope]
    scopes = list(filter(can_be_written, scopes))
    for use in {use.stand_in: use for use in uses if use.stand_in and can_be_written(use.stand_in)}.values():
        if use.stand_in and not any(map(use.may_draw_on, scopes)):
            stand_ins.add(use.stand_in)
    return outermost((*scopes, *stand_ins)), stand_ins


def _takes_in(scope: Effect, avoided: Effect) -> bool:
    """An avoided `command:` stands for one line, which has all of those abilities."""
    return scope.contains(avoided) if isinstance(avoided, AbilityScope) else bool(scope.intersect(avoided))


def _grants(
    chain: Chain, scopes: list[Effect], uses: list[Use], delegates: list[Draft], limiter: Limiter
) -> tuple[list[Grant], dict[Effect, list[str]]]:
    index = index_grants(map(Grant, scopes))
    paid: defaultdict[int, list[Use]] = defaultdict(list)
    for use in uses:
        if holders := use.payers(index):
            paid[index.tightest(holders)].append(use)
    lent: defaultdict[int, list[tuple[str, Budget]]] = defaultdict(list)
    for delegate in delegates:
        for grant in delegate.grants:
            lent[index.tightest(index.containing(grant.effect))].append((delegate.chain[-1], grant.budget))
    grants, lent_to = [], {}
    for position, scope in enumerate(grant.effect for grant in index.grants):
        budgets = [budget for _, budget in lent[position]]
        if paid[position] or budgets:
            budgets.append(limiter(chain, scope, _most_used(paid[position])))
        grants.append(Grant(scope, _total(budgets)))
        if lent[position] and not paid[position]:
            lent_to[scope] = list(dict.fromkeys(name for name, _ in lent[position]))
    return grants, lent_to


def _most_used(uses: list[Use]) -> Budget:
    """The least budget that is enough for each run; None where the trace does not show enough to count."""
    calls, sizes = Counter[int](), Counter[int]()
    for use in uses:
        calls[use.run] += use.times or 0
        sizes[use.run] += (use.size or 0) * (use.times or 0)
    counted = all(use.times is not None for use in uses)
    return Budget(
        max(calls.values(), default=0) if counted else None,
        max(sizes.values(), default=0) if counted and all(use.size is not None for use in uses) else None,
        max((use.time + 1 for use in uses), default=0),
    )


def _total(budgets: list[Budget]) -> Budget:
    def combined(dimension: int, combine: Callable[[list[int]], int]) -> int | None:
        known = [limit for budget in budgets if (limit := budget.numbers[dimension]) is not None]
        return min(combine(known), limits.NUMBER) if known and len(known) == len(budgets) else None

    return Budget(combined(0, sum), combined(1, sum), combined(2, max))
