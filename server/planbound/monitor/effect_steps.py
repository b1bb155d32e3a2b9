"""An effect file, decided line by line as a live guard would: a line that is not allowed spends nothing."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from planbound.actions.action import Action, Need
from planbound.actions.places import Places, places_for
from planbound.algebra.effect import Effect
from planbound.algebra.paths import PathScope
from planbound.hosts import model_apis
from planbound.monitor.monitor import Monitor
from planbound.monitor.ruling import Ruling, Status, verdict_word, worst
from planbound.syntax.document import Document
from planbound.syntax.statements import Step


class StepResult(NamedTuple):
    line: int  # From 0.
    step: Step
    rulings: list[Ruling]  # Of the last repeat.
    allowed: int  # How many of the repeats were allowed.
    # What the allowed repeats drew on: rulings, and how many times each.
    spent: list[tuple[list[Ruling], int]]

    @property
    def verdict(self) -> str:
        return verdict_word(worst(self.rulings))

    @property
    def as_expected(self) -> bool:
        return self.verdict == (self.step.expect or "allow")

    @property
    def deciding(self) -> Ruling | None:
        return max(self.rulings, key=lambda ruling: ruling.status, default=None)


def decide_steps(monitor: Monitor, document: Document) -> Iterator[StepResult]:
    for number, step in steps_of(document):
        yield decide_step(monitor, number, step)


def local_places(project: str) -> Places:
    """An effect file is about this machine: the plan's project, and the user's home folder wherever that is."""
    return places_for(project if os.path.isabs(project) else None, os.path.expanduser("~"))


def steps_of(document: Document) -> list[tuple[int, Step]]:
    return [(number, step) for number, step in document.statements if isinstance(step, Step)]


def decide_step(monitor: Monitor, number: int, step: Step, *, stop_before_last: bool = False) -> StepResult:
    action, agent, now = action_of_step(step, monitor.places), agent_of_step(step), step.at or 0
    spent: list[tuple[list[Ruling], int]] = []
    allowed, wanted = 0, step.repeat - stop_before_last
    rulings: list[Ruling] = []
    while allowed < wanted:
        rulings = monitor.preview(action, agent, now, step.cost or 0)
        if worst(rulings) is not Status.ALLOWED:
            break
        monitor.record(action, agent, now, step.cost or 0)
        times = 1 + _spend_alike(monitor, agent, rulings, wanted - allowed - 1)
        allowed += times
        spent.append((rulings, times))
    return StepResult(number, step, rulings, allowed, spent)


def agent_of_step(step: Step) -> tuple[str, ...]:
    return (step.agent,) if step.agent else ()


def action_of_step(step: Step, places: Places) -> Action:
    if isinstance(step.subject, Effect):
        return Action((_need(step.subject, places)._replace(size=step.cost or 0),))

    action = model_apis.TOOLS.action_of(model_apis.SHELL_TOOLS[0], {"command": step.subject}, places)
    if step.cost is None:
        return action
    # The stated cost stands in for each size that the line does not show. Reads share it.
    unsized = (need.size is None and need.effect.family != "read" for need in action.needs)
    pairs = zip(action.needs, unsized, strict=True)
    return action._replace(needs=tuple(need._replace(size=step.cost) if fill else need for need, fill in pairs))


def _need(effect: Effect, places: Places) -> Need:
    """Restrictions see a written path under every spelling, as they see a traced one."""
    if isinstance(effect, PathScope) and effect.name is None:
        start = {".": "./", "~": "~/", "//": "/"}[effect.anchor]
        placed = places.need(effect.family, start + "/".join(effect.segments), tree=effect.deep)
        if isinstance(placed, Need):
            spellings = tuple(each for each in (placed.effect, *placed.view.aliases) if each != effect)
            return Need(effect, placed.view._replace(aliases=spellings))
    return Need(effect)


def _spend_alike(monitor: Monitor, agent: tuple[str, ...], rulings: list[Ruling], most: int) -> int:
    """Charge at once all further repeats that the same grants can pay for, since these are decided alike."""
    ledger = monitor.runtime(agent).ledger
    draws: dict[int, tuple[int, int]] = {}
    for ruling in rulings:
        if ruling.paid and ruling.position is not None:
            calls, size = draws.get(ruling.position, (0, 0))
            draws[ruling.position] = calls + 1, size + ruling.byte_cost
    for position, draw in draws.items():
        for left, each in zip(ledger.remaining(position), draw, strict=False):
            if left is not None and each:
                most = min(most, left // each)
    for position, (calls, size) in draws.items():
        ledger.spend(position, size * most, calls * most)
    return most
