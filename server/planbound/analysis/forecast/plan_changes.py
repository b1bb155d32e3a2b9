"""Which calls an edit to a plan may answer differently. It errs only by naming too many."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from planbound.actions.action import Need
from planbound.algebra.commands import AbilityScope, CommandReading, CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.names import NameScope
from planbound.algebra.path_patterns import PathPattern
from planbound.algebra.paths import PATH_FAMILIES, PathScope
from planbound.algebra.restrictions import UNRESTRICTED, Restriction, Restrictions
from planbound.algebra.view import PLAIN, View
from planbound.monitor.disk_evidence import DiskEvidence
from planbound.monitor.monitor import Decision
from planbound.monitor.protection import plan_files
from planbound.monitor.tracked_files import Listed
from planbound.monitor.watched_lines import folded, needle_of
from planbound.plans.plan import Plan

# Besides the families of which a call does more than its effects show, these say what else concerns it.
_STARTS, _IS_GIVEN_PATHS = "starts a sub-agent", "is given paths"


class PlanChange:
    def __init__(self, before: Plan, after: Plan) -> None:
        self.is_total = _frame_of(before) != _frame_of(after)
        self.scopes: set[Effect] = set()
        self.changes_counts = False
        self.plans = before, after
        lines: list[Restriction] = []
        old = before.permit.family()
        for chain, permit in () if self.is_total else after.permit.family().items():
            if permit.index is not old[chain].index or permit.kept != old[chain].kept:
                was, now = (
                    {(g, each.kept.get(at)) for at, g in enumerate(each.grants)} for each in (old[chain], permit)
                )
                self.scopes.update(grant.effect for grant, _ in was ^ now)
                self.changes_counts |= any(grant.counted for grant, _ in was ^ now)
            if permit.restrictions is not old[chain].restrictions:
                one, other = _lines_of(old[chain].restrictions), _lines_of(permit.restrictions)
                lines += ((one | other)[key] for key in one.keys() ^ other.keys())
        self.scopes.update(line.permits for line in lines if line.permits is not None)
        self.restrictions = Restrictions(lines)
        self.restricted_families = {line.pattern.family for line in lines}
        self._needles = [
            (set(line.pattern.keys), needle_of(line.pattern) if isinstance(line.pattern, PathPattern) else "")
            for line in lines
        ]
        # Each path inside a changed line holds one of these.
        self.path_needles = {needle_of(line.pattern) for line in lines if isinstance(line.pattern, PathPattern)}

    def restricted(self, subjects: list["_IndexedEffect"]) -> Iterator["_IndexedEffect"]:
        suspects = {each for each in subjects if each.keys is None}
        for keys, needle in self._needles:
            suspects.update(
                [each for each in subjects if needle in each.names and not keys.isdisjoint(each.keys or ())]
            )
        return (each for each in suspects if self.restrictions.judge(each.effect, each.view) is not UNRESTRICTED)

    def names_arguments_of(self, tool: NameScope) -> bool:
        return any(each.named_arguments.of(tool) for plan in self.plans for each in plan.permit.family().values())


class _IndexedEffect:
    """One effect that some calls have, with what tells quickly that a line cannot concern it."""

    __slots__ = ("effect", "granted_as", "keys", "names", "positions", "view")

    def __init__(self, effect: Effect, view: View) -> None:
        self.effect, self.view = effect, view
        self.positions: set[int] = set()
        self.granted_as = view.granted_as(effect)
        spellings = [*self.granted_as, *view.aliases, *view.parts]
        paths = [each.folded() for each in spellings if isinstance(each, PathScope)]
        self.names = "\n".join(folded("/".join(("", *each.segments, ""))) for each in paths)
        # Restrictions find their lines for a single effect, or a settled set, by these keys alone.
        is_single = (view.settled and not view.parts) or not any(each.is_set for each in spellings)
        self.keys = {key for each in (*spellings, *paths) for key in each.lookup_keys} if is_single else None


class CallIndex:
    """The calls of one run, by all that any decision on them has looked at."""

    def __init__(self) -> None:
        self._effects: dict[tuple[Effect, View], _IndexedEffect] = {}
        # By family, and then by the first word or folder. None is for the whole family.
        self._filed: defaultdict[tuple[str, str | None], list[_IndexedEffect]] = defaultdict(list)
        self._by_concern: defaultdict[str, set[int]] = defaultdict(set)

    def add(self, position: int, decision: Decision) -> None:
        action = decision.call.action
        viewed = dict(action.observed_views)
        # Which members of a set a line reaches is for `searched_by` to tell.
        subjects = [
            (need.effect, need.as_settled().view if _is_set_of_paths(need) else need.view) for need in action.needs
        ]
        subjects += ((effect, viewed.get(effect, PLAIN)) for effect in action.observed)
        concerns = [unknown.family for unknown in action.unknowns]
        concerns += ["secret"] * bool(action.variables) + [_IS_GIVEN_PATHS] * bool(action.given_paths)
        concerns += [_STARTS] * bool(decision.call.starts and decision.call.agent)
        for effect, view in subjects:
            if (subject := self._effects.get((effect, view))) is None:
                subject = self._effects[effect, view] = _IndexedEffect(effect, view)
                for first in {None, *map(_first_name, subject.granted_as)}:
                    self._filed[effect.family, first].append(subject)
            subject.positions.add(position)
            if effect.family in ("net", "secret"):
                concerns.append(effect.family)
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
            concerns.add(_IS_GIVEN_PATHS)
            families.update(PATH_FAMILIES)
        found = {position for concern in concerns for position in self._by_concern.get(concern, ())}
        for subject in self._filed.get(("tool", None), ()) if "tool" in concerns else ():
            if isinstance(subject.effect, NameScope) and change.names_arguments_of(subject.effect):
                found |= subject.positions
        for family in families:
            for subject in change.restricted(self._filed.get((family, None), [])):
                found |= subject.positions
        for scope in change.scopes:
            first, key = _first_name(scope), scope.lookup_keys[-1]
            for name in (first, "") if first else (None,):
                for subject in self._filed.get((scope.family, name), ()):
                    if subject.keys is not None and key not in subject.keys and not subject.effect.is_set:
                        continue
                    if any(map(scope.contains, subject.granted_as)) or (
                        subject.effect.is_set and subject.view.may_be_in(scope, subject.effect)
                    ):
                        found |= subject.positions
        return found


def searched_by(decision: Decision) -> Sequence[str | Listed] | None:
    """Where a line on paths must have a file to meet a set of this call. None if it need not have one."""
    needs = filter(_is_set_of_paths, decision.call.action.needs)
    if any(need.view.parts or not need.view.settled for need in needs):
        return None
    return decision.evidence.searched if isinstance(decision.evidence, DiskEvidence) else ()


def _is_set_of_paths(need: Need) -> bool:
    return need.effect.is_set and need.effect.family in PATH_FAMILIES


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
