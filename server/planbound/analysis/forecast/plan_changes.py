"""Which calls an edit to a plan may answer differently. It errs only by naming too many."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from planbound.algebra.commands import AbilityScope, CommandReading, CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.names import NameScope
from planbound.algebra.paths import PATH_FAMILIES, PathScope
from planbound.algebra.restrictions import UNRESTRICTED, Restriction, Restrictions
from planbound.algebra.view import PLAIN, View
from planbound.monitor.monitor import Decision
from planbound.monitor.protection import plan_files
from planbound.plans.plan import Plan

_Subject = tuple[Effect, View]
# Besides the families of which a call does more than its effects show, these say what else concerns it.
_STARTS, _WALKS = "starts a sub-agent", "walks the disk"


class PlanChange:
    def __init__(self, before: Plan, after: Plan) -> None:
        self.is_total = _frame_of(before) != _frame_of(after)
        self.scopes: set[Effect] = set()
        self._plans = before, after
        lines: list[Restriction] = []
        old = before.permit.family()
        for chain, permit in () if self.is_total else after.permit.family().items():
            if permit.index is not old[chain].index or permit.kept != old[chain].kept:
                was, now = (
                    {(g, each.kept.get(at)) for at, g in enumerate(each.grants)} for each in (old[chain], permit)
                )
                self.scopes.update(grant.effect for grant, _ in was ^ now)
            if permit.restrictions is not old[chain].restrictions:
                one, other = _lines_of(old[chain].restrictions), _lines_of(permit.restrictions)
                lines += ((one | other)[key] for key in one.keys() ^ other.keys())
        self.scopes.update(line.permits for line in lines if line.permits is not None)
        self.restrictions = Restrictions(lines)
        self.restricted_families = {line.pattern.family for line in lines}
        self._verdicts: dict[_Subject, bool] = {}

    def restricts(self, subject: _Subject) -> bool:
        if subject not in self._verdicts:
            effect, view = subject
            self._verdicts[subject] = self.restrictions.judge_afresh(effect, view) is not UNRESTRICTED or (
                effect.family == "tool" and isinstance(effect, NameScope) and self.names_arguments_of(effect)
            )
        return self._verdicts[subject]

    def names_arguments_of(self, tool: NameScope) -> bool:
        return any(each.named_arguments.of(tool) for plan in self._plans for each in plan.permit.family().values())


class CallIndex:
    """The calls of one run, by all that any decision on them has looked at."""

    def __init__(self) -> None:
        self._by_subject: defaultdict[str, defaultdict[str, dict[_Subject, set[int]]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self._by_concern: defaultdict[str, set[int]] = defaultdict(set)

    def add(self, position: int, decision: Decision) -> None:
        action = decision.call.action
        viewed = dict(action.observed_views)
        subjects = [(need.effect, need.view) for need in action.needs]
        subjects += ((effect, viewed.get(effect, PLAIN)) for effect in action.observed)
        concerns = [unknown.family for unknown in action.unknowns]
        concerns += ["secret"] * bool(action.variables) + [_WALKS] * bool(action.searches)
        concerns += [_STARTS] * bool(decision.call.starts and decision.call.agent)
        for subject in subjects:
            effect, view = subject
            for first in set(map(_first_name, view.granted_as(effect))):
                self._by_subject[effect.family][first].setdefault(subject, set()).add(position)
            if effect.family in ("net", "secret"):
                concerns.append(effect.family)
            elif effect.is_set and effect.family in PATH_FAMILIES:
                concerns.append(_WALKS)
            elif view.command and any("fetch" in reading.possible for reading in view.readings(effect)):
                concerns.append("net")
        for concern in concerns:
            self._by_concern[concern].add(position)

    def reached_by(self, change: PlanChange) -> set[int]:
        if not change.scopes and not change.restricted_families:
            return set()
        concerns = {_STARTS, *change.restricted_families, *(scope.family for scope in change.scopes)}
        families = set(change.restricted_families)
        if not families.isdisjoint(PATH_FAMILIES):
            concerns.add(_WALKS)
            families.update(PATH_FAMILIES)
        if "tool" in concerns:
            families.add("tool")
        found = {position for concern in concerns for position in self._by_concern.get(concern, ())}
        for family in families:
            for subject, positions in self._subjects(family, ""):
                if not positions <= found and change.restricts(subject):
                    found |= positions
        for scope in change.scopes:
            for (effect, view), positions in self._subjects(scope.family, _first_name(scope)):
                if view.is_in(scope, effect) or ((effect.is_set or view.command) and view.may_be_in(scope, effect)):
                    found |= positions
        return found

    def _subjects(self, family: str, first: str) -> Iterator[tuple[_Subject, set[int]]]:
        filed: Mapping[str, dict[_Subject, set[int]]] = self._by_subject.get(family, {})
        for name in (first, "") if first else filed:
            yield from filed.get(name, {}).items()


def _first_name(effect: Effect) -> str:
    if isinstance(effect, PathScope):
        return "".join(effect.segments[:1])
    return "".join(effect.argv[:1]) if isinstance(effect, CommandScope | AbilityScope | CommandReading) else ""


def _lines_of(restrictions: Restrictions) -> dict[tuple[str, bool], Restriction]:
    """Only a block's own lines permit, so a line that becomes its own has changed."""
    own = {line.text for line in restrictions.own}
    return {(line.text, line.text in own): line for line in restrictions.lines}


def _frame_of(plan: Plan) -> object:
    """All that bears on every call."""
    ids = {chain: permit.id for chain, permit in plan.permit.family().items()}
    return ids, plan.contract, plan.ceiling_permits, plan.project, plan_files(plan)
