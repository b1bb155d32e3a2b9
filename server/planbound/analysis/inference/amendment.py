"""Adding to a plan's grants and raising their limits until they pay for some runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from planbound.algebra.amounts import ZERO
from planbound.algebra.budget import UNBOUNDED, Budget, Grant, within
from planbound.algebra.effect import Effect
from planbound.algebra.fitting import Fit, fit
from planbound.algebra.index import GrantIndex
from planbound.algebra.permit import Permit, index_grants
from planbound.algebra.tool_scopes import amounts_of
from planbound.algebra.view import PLAIN, View
from planbound.analysis.inference.draft import Chain
from planbound.analysis.inference.headroom import round_bytes, round_calls, round_seconds, with_headroom
from planbound.analysis.inference.scopes import can_be_written, generalize
from planbound.analysis.inference.suggest import lifts_a_limit
from planbound.analysis.inference.tool_limits import as_granted, totals_with_room, widened
from planbound.analysis.inference.uses import Use
from planbound.base import limits
from planbound.checks.report import LineKey, Usage

# One want hides the next: a grant, then its limits, then those of each parent.
_MOST_ROUNDS = 4 * limits.DELEGATE_DEPTH


class Missing(NamedTuple):
    agent: Chain  # The delegate block that needs it; empty for the top level.
    grant: Grant
    replaces: Grant | None  # The grant there whose limit is too low.
    effects: tuple[Effect, ...]  # What it is for.


class Demand(NamedTuple):
    """One run: what the plan's lines paid for, and what is still to be paid."""

    paid: Mapping[LineKey, Usage]
    unpaid: Sequence[Use]


class Amendment:
    def __init__(self, permit: Permit, ceiling: Permit | None, *, rounds_up: bool, budgets: bool) -> None:
        self.ceiling = ceiling
        self.rounds_up = rounds_up
        self.budgets = budgets
        self.permits = permit.family()
        self.lines = {
            chain: {grant: Missing(chain, grant, grant, ()) for grant in each.grants}
            for chain, each in self.permits.items()
        }

    def lines_for(self, demands: Sequence[Demand]) -> list[Missing]:
        top = self.permits[()]
        for _ in range(_MOST_ROUNDS):
            before = {chain: set(lines) for chain, lines in self.lines.items()}
            for chain, permit in self.permits.items():
                own = [
                    Demand(paid, [use for use in unpaid if top.acting(use.agent) is permit]) for paid, unpaid in demands
                ]
                self._add_for(chain, self._ungranted(chain, own))
                self._raise_for(chain, own)
            if all(set(lines) == before[chain] for chain, lines in self.lines.items()):
                break
            for chain in reversed(self.permits):
                self._make_room_for_delegates(chain)
        changed = (line for lines in self.lines.values() for line in lines.values() if line.grant != line.replaces)
        return sorted(changed, key=lambda line: (line.agent, line.grant.order))

    def _ungranted(self, chain: Chain, demands: list[Demand]) -> list[Use]:
        index = self._index(chain)
        asked = [scope for _, scope in self.permits[chain].restrictions.permitting]
        scopes = [*asked, *(grant.effect for grant in index.grants)]
        return [
            use
            for demand in demands
            for use in demand.unpaid
            if not (any(map(use.may_draw_on, scopes)) if use.stand_in else use.payers(index))
        ]

    def _raise_for(self, chain: Chain, demands: list[Demand]) -> None:
        """Charge each run in full, and raise what it overdraws."""
        lending, permit = self._lending(chain), self.permits[chain]
        index = lending.outer
        least = {position: grant.budget for position, grant in enumerate(index.grants)}
        effects: defaultdict[int, list[Effect]] = defaultdict(list)
        for paid, unpaid in demands:
            calls, sizes, times = Counter[int](), Counter[int](), Counter[int]()
            amounts: defaultdict[int, list[Mapping[str, Decimal]]] = defaultdict(list)
            for position, grant in enumerate(index.grants):
                if (old := self.lines[chain][grant].replaces) and (usage := paid.get((permit.id, old.text))):
                    calls[position], sizes[position] = usage.calls, usage.bytes
                    amounts[position].append(usage.totals)
            for use in unpaid:
                if use.is_unknown or not (holders := use.payers(index)):
                    continue
                count, size = use.times or 1, (use.times or 1) * (use.size or 0)
                able = [
                    at
                    for at in holders
                    if lending.remaining(at)
                    ._replace(totals=())
                    .contains(Budget(calls[at] + count, sizes[at] + size, use.time + 1))
                ]
                position = index.payer(able) if able else index.tightest(holders)
                calls[position] += count
                sizes[position] += size
                times[position] = max(times[position], use.time + 1)
                amounts[position] += [amounts_of(use.effect, index.grants[position].budget.totals)] * count
                if not able or amounts[position][-1]:
                    effects[position].append(use.effect)
            for position in calls:
                wanted = Budget(calls[position], sizes[position], times[position])
                if self.budgets and self.rounds_up and self.lines[chain][index.grants[position]].replaces is None:
                    wanted = wanted._replace(calls=with_headroom(calls[position]))
                enough = _with_room(index.grants[position].budget, lending.remaining(position), wanted)
                totals = totals_with_room(enough.totals, lending.remaining(position).totals, *amounts[position])
                numbers = map(_larger, least[position].numbers, enough.numbers)
                totals = tuple(map(max, totals, least[position].totals))
                least[position] = enough.with_numbers(numbers)._replace(totals=totals)
        for position, budget in least.items():
            if budget != index.grants[position].budget:
                self._raise(chain, index.grants[position], budget, effects[position])

    def _add_for(self, chain: Chain, uses: list[Use]) -> None:
        own, outer = self._index(chain), self._outer_indexes(chain)
        added = False
        groups: defaultdict[Grant | None, dict[Effect, Effect]] = defaultdict(dict)  # Least scopes, and their effects.
        for use in {(use.effect, use.view, use.as_written): use for use in uses if not use.stand_in}.values():
            if use.effect.family == "tool" and self._widen(chain, use.effect):
                added = True
            elif use.as_written:
                added |= self._add(chain, as_granted(use.effect), (use.effect,))
            elif holder := _holder(use.effect, outer, use.view):
                is_held = holder.effect.contains(use.least)
                groups[holder][use.least if is_held else use.view.as_held_by(holder.effect, use.effect)] = use.effect
            else:
                groups[None][use.least] = use.effect
        for holder, effects in groups.items():
            for scope in generalize(effects, within=holder.effect if holder else None):
                members = tuple(effect for effect in effects if scope.contains(effect))
                around = [own] if holder else [own, *outer]
                if any(lifts_a_limit(scope, index) for index in around) and all(map(can_be_written, members)):
                    for effect in members:
                        added |= self._add(chain, effect, (effects[effect],))
                else:
                    added |= self._add(chain, scope, tuple(effects[member] for member in members))
        for use in () if added else uses:
            if use.stand_in:
                self._add(chain, use.stand_in, (use.effect,))

    def _widen(self, chain: Chain, call: Effect) -> bool:
        """Make room in a grant of that tool. A second line would let the call past the first one's limits."""
        lines = self.lines[chain]
        if any(grant.effect.contains(call) for grant in lines):
            return True
        for grant in lines:
            scope = widened(grant.effect, call)
            if scope and can_be_written(scope) and (self.ceiling is None or self.ceiling.index.containing(scope)):
                wider, line = Grant(scope, grant.budget), lines.pop(grant)
                lines[wider] = line._replace(grant=wider, effects=(*line.effects, call))
                return True
        return False

    def _add(self, chain: Chain, scope: Effect, effects: tuple[Effect, ...]) -> bool:
        """The grant has each kind of limit that the nearest one around it has, at its lowest. Later rounds raise it."""
        calls, size, expires, totals = (
            holder.budget if (holder := _holder(scope, self._outer_indexes(chain))) else UNBOUNDED
        )
        totals = tuple((argument, ZERO) for argument, _ in totals)
        grant = Grant(scope, Budget(1 if calls or self.budgets else None, size and 0, expires, totals))
        if not can_be_written(scope) or grant in self.lines[chain]:
            return False
        self.lines[chain][grant] = Missing(chain, grant, None, effects)
        return True

    def _raise(self, chain: Chain, grant: Grant, least: Budget, effects: Iterable[Effect]) -> None:
        numbers = []
        for old, new, round_up in zip(
            grant.budget.numbers, least.numbers, (round_calls, round_bytes, round_seconds), strict=True
        ):
            if new is not None and new != old:
                new = round_up(new) if self.rounds_up else min(new, limits.NUMBER)
            numbers.append(new)
        raised, line = Grant(grant.effect, least.with_numbers(numbers)), self.lines[chain].pop(grant)
        self.lines[chain][raised] = line._replace(grant=raised, effects=tuple(dict.fromkeys((*line.effects, *effects))))

    def _make_room_for_delegates(self, chain: Chain) -> None:
        children = [self.lines[(*chain, name)] for name in self.permits[chain].delegates]
        for _ in range(3 * sum(map(len, children))):
            lending = self._lending(chain)
            if not lending.misfits:
                return
            lent = lending.inner[lending.misfits[0]]
            effects = tuple(effect for lines in children if lent in lines for effect in lines[lent].effects)
            holders = lending.outer.containing(lent.effect)
            if not holders:
                self._add(chain, lent.effect, effects)
                continue
            position = lending.outer.payer(holders)
            grant = lending.outer.grants[position]
            self._raise(chain, grant, _with_room(grant.budget, lending.remaining(position), lent.budget), effects)

    def _index(self, chain: Chain) -> GrantIndex:
        return index_grants(self.lines[chain])

    def _outer_indexes(self, chain: Chain) -> list[GrantIndex]:
        """Nearest first."""
        parents = [self._index(chain[:depth]) for depth in reversed(range(len(chain)))]
        return [*parents, self.ceiling.index] if self.ceiling else parents

    def _lending(self, chain: Chain) -> Fit:
        lent = [grant for name in self.permits[chain].delegates for grant in self._index((*chain, name)).grants]
        return fit(sorted(lent, key=lambda grant: grant.order), self._index(chain))


def _holder(effect: Effect, indexes: list[GrantIndex], view: View = PLAIN) -> Grant | None:
    for index in indexes:
        if holders := index.paying(effect, view):
            return index.grants[index.payer(holders)]
    return None


def _with_room(budget: Budget, left: Budget, wanted: Budget) -> Budget:
    """`budget`, raised so that what is `left` of it would contain `wanted`."""

    def raised(limit: int | None, rest: int | None, want: int | None) -> int | None:
        if within(want, rest):
            return limit
        return None if limit is None or rest is None or want is None else limit + want - rest

    totals = totals_with_room(budget.totals, left.totals, dict(wanted.totals))
    return budget.with_numbers(map(raised, budget.numbers, left.numbers, wanted.numbers))._replace(totals=totals)


def _larger(one: int | None, other: int | None) -> int | None:
    return other if within(one, other) else one
