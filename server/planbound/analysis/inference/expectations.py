"""Making a plan answer an effect file's `expect ask` and `expect deny` lines as they expect."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from planbound.actions.places import Places
from planbound.algebra.budget import Budget
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.view import View
from planbound.analysis.inference.draft import Chain, Limiter
from planbound.analysis.inference.scopes import can_be_written
from planbound.monitor.effect_steps import StepResult, agent_of_step, decide_steps
from planbound.monitor.monitor import Monitor
from planbound.monitor.ruling import Status
from planbound.plans.plan import Plan
from planbound.syntax.document import Document


class _Limit(NamedTuple):
    agent: Chain
    effect: Effect
    view: View
    dimension: int  # An index into `Budget`.
    value: int | None  # None for just what the allowed lines use.


class Repairs(NamedTuple):
    limits: tuple[_Limit, ...] = ()
    restrictions: tuple[tuple[Chain, str], ...] = ()

    def limiter(self, otherwise: Limiter) -> Limiter:
        def limit(chain: Chain, scope: Effect, used: Budget) -> Budget:
            budget = list(otherwise(chain, scope, used).numbers)
            for agent, effect, view, dimension, value in self.limits:
                # A limit in a parent is one only when its delegates have it too.
                is_lent = chain != agent and chain[: len(agent)] == agent and scope.family == effect.family
                if is_lent or (chain == agent and view.is_in(scope, effect)):
                    budget[dimension] = used.numbers[dimension] if value is None else value
            return used.with_numbers(budget)

        return limit


def repairs_for(files: Sequence[tuple[Document, Places]], plan_with: Callable[[Repairs], Plan | None]) -> Repairs:
    """For each line that is not as expected, keep the first repair that mends it and spoils no other."""

    def unexpected(repairs: Repairs) -> dict[tuple[int, int], StepResult] | None:
        if (plan := plan_with(repairs)) is None:
            return None
        return {
            (number, result.line): result
            for number, (document, places) in enumerate(files)
            for result in decide_steps(Monitor(plan, places), document)
            if not result.as_expected
        }

    repairs = Repairs()
    wrong = unexpected(repairs) or {}
    for key in list(wrong):
        for candidate in _candidates(wrong[key], repairs) if key in wrong else ():
            left = unexpected(candidate)
            if left is not None and key not in left and left.keys() < wrong.keys():
                repairs, wrong = candidate, left
                break
    return repairs


def _candidates(result: StepResult, repairs: Repairs) -> Iterator[Repairs]:
    agent, verb = agent_of_step(result.step), result.step.expect
    rulings = [ruling for ruling in result.rulings if ruling.effect is not None and can_be_written(ruling.effect)]
    effects = {ruling.effect: ruling.view for ruling in rulings if ruling.effect is not None}

    def restricting(chains: Sequence[Chain], scopes: Sequence[Effect]) -> Repairs:
        lines = ((chain, f"{verb} {scope}") for chain in chains for scope in scopes)
        return repairs._replace(restrictions=tuple(dict.fromkeys((*repairs.restrictions, *lines))))

    def limiting(limit: _Limit) -> Repairs:
        return repairs._replace(limits=(*repairs.limits, limit))

    if verb == "ask":
        refused = [ruling.effect for ruling in rulings if ruling.effect and ruling.status is Status.REFUSED]
        for scopes in [refused] if refused else [[effect] for effect in effects]:
            yield restricting([agent], scopes)
            yield restricting([(), agent], scopes)  # A delegate can ask only for what its parent may.
    elif verb == "deny":
        step = result.step
        # A line that gives a time, a cost or a number of repeats is most likely about that limit.
        named = [index for index, given in ((2, step.at), (1, step.cost), (0, step.repeat > 1)) if given]
        limited = [
            [limiting(_Limit(agent, *each, index, step.at if index == 2 else None)) for each in effects.items()]
            for index in dict.fromkeys((*named, 0, 1, 2))
        ]
        prefixes = [CommandScope(each.argv, prefix=True) for each in effects if isinstance(each, CommandScope)]
        denied = [restricting([agent], [effect]) for effect in (*prefixes, *effects)]
        for group in (*limited[: len(named)], denied, *limited[len(named) :]):
            yield from group
