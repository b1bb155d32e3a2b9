"""How each grant stands to the other lines of its own block. Several rules share this, and it is on the edit path."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from planbound.algebra.budget import UNBOUNDED, Grant
from planbound.algebra.command_patterns import AbilityPattern, CommandPattern
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.network import DataClass, NetworkScope
from planbound.algebra.path_patterns import PathPattern
from planbound.algebra.paths import PathScope
from planbound.algebra.pattern import Pattern
from planbound.algebra.permit import Permit
from planbound.algebra.restrictions import Restriction, Restrictions
from planbound.analysis.hazards import Risks, risks_of, runs_arbitrary_code, too_broad
from planbound.plans.agents import Agent
from planbound.plans.resolved import ResolvedPlan

_LETTERS = re.compile("[A-Za-z0-9]+")
_MOST_NEW_LINES = 8  # Past this, judging every grant is as quick as a pass for each line.


class Facts(NamedTuple):
    """What follows from a grant's own text and the restrictions over it."""

    overruled_by: Restriction | None
    launcher: str | None
    breadth: str | None
    risks: Risks | None


class Notable(NamedTuple):
    agent: Agent
    line: int
    grant: Grant
    facts: Facts


class Shadowed(NamedTuple):
    agent: Agent
    line: int
    grant: Grant
    wider: Grant


def notable_grants(plan: ResolvedPlan) -> Iterator[Notable]:
    """The grants of which there is anything to say."""
    for agent in plan.agents:
        restrictions = agent.permit.restrictions
        wanted, affected = partial(_is_notable, restrictions), partial(_maybe_overruled, agent.permit)
        for grant in agent.revision.select(restrictions, wanted, affected):
            yield Notable(agent, agent.line_of[grant.text], grant, _facts(restrictions, grant))


def shadowed_grants(plan: ResolvedPlan, *, limited: bool) -> Iterator[Shadowed]:
    """Each grant inside a wider uncounted one of its block that expires no earlier: with a tighter budget, or not."""
    for agent in plan.agents:
        for grant in agent.revision.maybe_nested:
            if (grant.counted and not limited) or (limited and grant.budget == UNBOUNDED):
                continue
            others = agent.revision.containing(grant.effect)
            free = [other for other in others if not other.counted and other.effect != grant.effect]
            wider = max(free, key=lambda other: (other.budget.expires is None, other.budget.expires), default=None)
            if wider and wider.budget.contains(grant.budget) and (wider.budget != grant.budget) == limited:
                yield Shadowed(agent, agent.line_of[grant.text], grant, wider)


def lent_from(agent: Agent) -> dict[str, list[tuple[Grant, Agent]]]:
    """By the text of each grant that delegates draw on, their grants."""
    lent: dict[str, list[tuple[Grant, Agent]]] = {}
    for loan, payer in zip(agent.lent, agent.lending.payers if agent.lending else (), strict=True):
        if payer is not None:
            lent.setdefault(agent.permit.grants[payer].text, []).append(loan)
    return lent


def _is_notable(restrictions: Restrictions, grant: Grant) -> bool:
    return grant.budget.expires == 0 or any(_facts(restrictions, grant))


def _facts(restrictions: Restrictions, grant: Grant) -> Facts:
    scope = grant.effect
    return Facts(_overruled_by(grant, restrictions), runs_arbitrary_code(scope), too_broad(scope), risks_of(scope))


def _maybe_overruled(permit: Permit, earlier: Restrictions) -> Iterator[Grant]:
    """At least each grant that the permit's restrictions overrule, and the earlier ones did not."""
    now = permit.restrictions
    old = {line.text for line in earlier.lines}
    denials = [line for line in now.lines if line.verb == "deny" and line.text not in old]
    # Only the first `ask` that permits a grant counts, so one that goes can make way for another.
    asked = {scope for _, scope in _asks(now) ^ _asks(earlier)}
    if len(denials) + len(asked) > _MOST_NEW_LINES:
        yield from permit.grants
        return
    tests = [(line.pattern.family, line.pattern.holds, _clue(line.pattern)) for line in denials]
    for family, holds, clue in (*tests, *((scope.family, scope.contains, _clue(scope)) for scope in asked)):
        grants = map(permit.grants.__getitem__, permit.index.of_family(family))
        likely = [grant for grant in grants if clue in grant.text.lower() or not grant.text.isascii()]
        yield from (grant for grant in likely if holds(_lowest(grant)))


def _clue(holder: Pattern | Effect) -> str:
    """Letters that stand in the text of whatever this holds, in some case, if that text is ASCII."""
    scope = holder.written if isinstance(holder, PathPattern) else holder
    words: tuple[str, ...] = ()
    if isinstance(scope, PathScope):
        words = (*scope.segments, *(scope.name or ()))
    elif isinstance(scope, CommandPattern | AbilityPattern | CommandScope | AbilityScope):
        words = scope.argv
    runs = _LETTERS.findall(" ".join(filter(str.isascii, reversed(words))))
    return max(runs, key=len, default="").lower()


def _asks(restrictions: Restrictions) -> set[tuple[str, Effect]]:
    return {(line.text, scope) for line, scope in restrictions.permitting}


def _lowest(grant: Grant) -> Effect:
    # A grant for a class also holds the lower ones, which a restriction on that class leaves alone.
    return grant.effect.carrying(DataClass.PUBLIC) if isinstance(grant.effect, NetworkScope) else grant.effect


def _overruled_by(grant: Grant, restrictions: Restrictions) -> Restriction | None:
    effect = _lowest(grant)
    if not (holding := restrictions.holding(effect)):
        return None
    if denied_by := next((line for line in holding if line.verb == "deny"), None):
        return denied_by
    # Under any other `ask`, a grant still has to pay after the yes.
    asked = restrictions.permitter(effect)
    return asked if asked and asked.holds((effect,)) and _permits(asked, grant) else None


def _permits(ask: Restriction, grant: Grant) -> bool:
    return ask.permits is not None and ask.permits.contains(grant.effect)
