"""What a requested permit allows that the approved one did not."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from planbound.algebra.budget import UNBOUNDED, Budget, Grant, spell_limit
from planbound.algebra.effect import Effect
from planbound.algebra.fitting import ask_cover, fit, fit_index
from planbound.algebra.index import GrantIndex
from planbound.algebra.items import quote
from planbound.algebra.misfit import Misfit, explain_misfit, limit_index
from planbound.algebra.permit import Permit, require_permit
from planbound.algebra.restrictions import Restrictions
from planbound.algebra.witness import (
    NO_PROGRAMS,
    Programs,
    Witness,
    find_witness,
    is_unrestricted,
    witness_for_ask,
    witness_for_lost_line,
)

_NONE = "none"


class DiffVerdict(StrEnum):
    COVERED = "COVERED"
    NEEDS_APPROVAL = "NEEDS_APPROVAL"


class DiffEntry(NamedTuple):
    """One grant, or permitting `ask`, as an agent holds it after its delegates' reservations."""

    effect: Effect
    budget: Budget
    verdict: DiffVerdict
    covered_by: str | None  # The approved line, as text.
    explanation: str
    witness: Witness | None
    agent: str = ""
    asks: bool = False
    declared: Budget | None = None  # As the plan has it, when delegates reserve some.

    def to_json(self) -> dict[str, object]:
        witness = self.witness and str(self.witness)
        budgets = {"budget": self.budget.to_json(), "declared": (self.declared or self.budget).to_json()}
        return {**self._asdict(), "effect": self.effect.text, **budgets, "witness": witness}

    def __str__(self) -> str:
        return " ".join(filter(None, ("ask" * self.asks, self.effect.text, str(self.declared or self.budget))))


class Loosening(NamedTuple):
    """Anything else that lets more through: a restriction or a rule that is gone or weaker."""

    subject: str
    explanation: str
    witness: Witness | None = None
    agent: str = ""

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "witness": self.witness and str(self.witness)}

    def __str__(self) -> str:
        return self.subject


class Diff(NamedTuple):
    approved_id: str
    requested_id: str
    entries: tuple[DiffEntry, ...]
    loosenings: tuple[Loosening, ...] = ()

    @property
    def requires_approval(self) -> bool:
        return bool(self.loosenings) or any(entry.verdict is DiffVerdict.NEEDS_APPROVAL for entry in self.entries)

    def to_json(self) -> dict[str, object]:
        return {
            "approved_id": self.approved_id,
            "requested_id": self.requested_id,
            "requires_approval": self.requires_approval,
            "entries": [entry.to_json() for entry in self.entries],
            "loosenings": [loosening.to_json() for loosening in self.loosenings],
        }

    def __str__(self) -> str:
        changes: tuple[DiffEntry | Loosening, ...] = (*self.entries, *self.loosenings)
        lines = []
        for change in changes:
            verdict = change.verdict if isinstance(change, DiffEntry) else DiffVerdict.NEEDS_APPROVAL
            agent = f"{change.agent}: " if change.agent else ""
            example = f"; for example {change.witness}" if change.witness else ""
            lines.append(f"{verdict} {agent}{change} ({change.explanation}{example})")
        return "\n".join(lines)


def diff_permits(approved: Permit, requested: Permit) -> Diff:
    """Compare what each agent holds on either side."""
    require_permit(approved)
    require_permit(requested)
    return diff_with_programs(approved, requested, NO_PROGRAMS)


def diff_with_programs(approved: Permit, requested: Permit, programs: Programs) -> Diff:
    """The same verdicts, with real commands among the witnesses."""
    pairings = pair_agents(approved, requested, programs)
    entries = [pairing.entry(index) for pairing in pairings for index in range(len(pairing.fitted.inner))]
    entries += [entry for pairing in pairings for entry in pairing.asks()]
    entries.sort(key=lambda entry: entry.agent)
    return Diff(approved.id, requested.id, tuple(entries), tuple(lost_restrictions(pairings)))


class Pairing:
    """One approved permit, and the requested ones of all the agents that held it. They share its budgets."""

    def __init__(self, approved: Permit, requested: dict[str, Permit], programs: Programs) -> None:
        self.programs = programs
        self.approved = approved
        self.requested = requested
        outer = GrantIndex(tuple(left for _, left in approved.held())) if approved.kept else approved.index
        self._as_declared = {left: grant for grant, left in approved.held()} if approved.kept else {}
        first, *others = requested.values()
        self._held: list[tuple[Grant, str, Grant]] | None = None
        if others or first.kept:
            held = [(left, agent, grant) for agent, permit in requested.items() for grant, left in permit.held()]
            self._held = sorted(held, key=lambda holding: (holding[0].order, holding[1]))
        self.fitted = fit_index(first.index, outer) if self._held is None else fit([h[0] for h in self._held], outer)

    def holder(self, index: int) -> tuple[str, Grant]:
        """A fitted grant's agent, and the grant as that agent's plan declares it."""
        return (next(iter(self.requested)), self.fitted.inner[index]) if self._held is None else self._held[index][1:]

    def entry(self, index: int) -> DiffEntry:
        grant, payer, (agent, declared) = self.fitted.inner[index], self.fitted.payers[index], self.holder(index)
        own = None if declared == grant else declared.budget
        if payer is not None:
            cover = self._declared(payer)
            is_same = (cover, self.fitted.outer.grants[payer]) == (declared, grant)
            said = "unchanged" if is_same else f"inside `{cover}`"
            if not cover.budget.contains(declared.budget):
                said = f"what its delegates leave of it is inside `{cover}`"
            return DiffEntry(grant.effect, grant.budget, DiffVerdict.COVERED, cover.text, said, None, agent, False, own)
        misfit = self._in_declared_numbers(explain_misfit(self.fitted, index), grant, declared)
        explanation = f"{misfit.explanation}; {misfit.caveat}" if misfit.caveat else misfit.explanation
        witness = find_witness(self.fitted, index, self.requested[agent].restrictions, self.programs)
        # The earlier calls may be another agent's, whose own lines could stop them.
        earlier = [effect for effect, _ in witness.after] if witness else []
        lines = [permit.restrictions for permit in self.requested.values()]
        if not all(is_unrestricted(each, own_lines, self.programs) for each in earlier for own_lines in lines):
            witness = None
        verdict = DiffVerdict.NEEDS_APPROVAL
        return DiffEntry(grant.effect, grant.budget, verdict, None, explanation, witness, agent, False, own)

    def _declared(self, position: int) -> Grant:
        """A grant of the outer side, as the approved plan has it."""
        held = self.fitted.outer.grants[position]
        return self._as_declared.get(held, held)

    def _in_declared_numbers(self, misfit: Misfit, held: Grant, declared: Grant) -> Misfit:
        """Fitting compares what delegates leave, and those numbers stand in neither file."""
        limit = limit_index(misfit)
        if misfit.nearest is None or limit is None:
            return misfit
        earlier, earlier_held = self._declared(misfit.nearest), self.fitted.outer.grants[misfit.nearest]
        if (declared, earlier) == (held, earlier_held):
            return misfit
        now, then = (_reserved(limit, *pair) for pair in ((declared, held), (earlier, earlier_held)))
        if mismatch := earlier.budget.why_not(declared.budget):
            said = f"{mismatch.explanation} of `{earlier.effect}`"
            said += f", of which delegates reserved {then}" * (then != _NONE)
        elif misfit.crowded:
            said = f"`{declared}` exceeds what other grants and delegates leave of `{earlier}`"
        else:
            said = f"delegates reserved {then} of `{earlier}`, and now reserve {now}"
            said += f" of `{declared}`" * (declared != earlier)
        return misfit._replace(explanation=said)

    def asks(self) -> Iterator[DiffEntry]:
        unchanged = {line.text for line, _ in self.approved.restrictions.permitting}
        for agent, permit in self.requested.items():
            for line, scope in permit.restrictions.permitting:
                cover = ask_cover(scope, self.approved)
                verdict = DiffVerdict.COVERED if cover else DiffVerdict.NEEDS_APPROVAL
                explanation = f"inside `{cover}`" if cover else "no `ask` or unlimited grant contains it"
                if line.text in unchanged:
                    cover, explanation = line.text, "unchanged"
                witness = None if cover else witness_for_ask(scope, permit.restrictions, self.approved, self.programs)
                yield DiffEntry(scope, UNBOUNDED, verdict, cover, explanation, witness, agent, asks=True)


def _reserved(limit: int, declared: Grant, held: Grant) -> str:
    amount = (declared.budget.numbers[limit] or 0) - (held.budget.numbers[limit] or 0)
    return spell_limit(limit, amount) if amount else _NONE


def pair_agents(approved: Permit, requested: Permit, programs: Programs = NO_PROGRAMS) -> list[Pairing]:
    """Follow every chain of sub-agent types on both sides, since a name with no block holds its parent's permit."""
    reached = [("", approved, requested)]
    seen = {(id(approved), id(requested))}
    for agent, old, new in reached:
        old_named, new_named = old.nearest_delegates, new.nearest_delegates
        for name in sorted({*old_named, *new_named}):
            pair = old_named.get(name, old), new_named.get(name, new)
            if (id(pair[0]), id(pair[1])) not in seen:
                seen.add((id(pair[0]), id(pair[1])))
                label = quote(name) if "/" in name or '"' in name else name
                reached.append((f"{agent}/{label}" if agent else label, *pair))
    groups: dict[int, tuple[Permit, dict[str, Permit]]] = {}
    for agent, old, new in reached:
        groups.setdefault(id(old), (old, {}))[1][agent] = new
    return [Pairing(old, news, programs) for old, news in groups.values()]


def lost_restrictions(pairings: list[Pairing]) -> Iterator[Loosening]:
    reported = set()
    compared: set[tuple[Restrictions | None, Restrictions | None]] = set()
    for pairing in pairings:
        for agent, permit in pairing.requested.items():
            old, new = pairing.approved.restrictions, permit.restrictions
            # What both inherit has been compared already.
            lines = old.added if {(old.outer, new.outer), (old.outer, new)} & compared else old.lines
            compared.add((old, new))
            for line in lines:
                if line.text not in reported and not new.cover(line):
                    reported.add(line.text)
                    witness = witness_for_lost_line(line, permit, pairing.programs)
                    yield Loosening(line.text, "removed or weakened", witness, agent)
