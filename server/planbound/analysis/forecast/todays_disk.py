"""A recorded call as the hook would meet it: with today's disk for evidence, and nothing of its result."""

import os
from functools import cache, partial

from planbound.actions.action import Action, Need
from planbound.actions.argument_values import NOT_KEPT
from planbound.actions.output import FAILED_CD_DOUBT
from planbound.algebra.effect import Effect
from planbound.algebra.paths import PathScope
from planbound.algebra.permit import Permit
from planbound.algebra.restrictions import Restrictions
from planbound.checks import receipt_logs
from planbound.hosts.reading import agent_tools_of
from planbound.monitor.answers import protected_by_hook
from planbound.monitor.call import CallEvidence, MonitoredCall
from planbound.monitor.disk_evidence import DiskEvidence
from planbound.monitor.disk_listing import DiskListing
from planbound.monitor.monitor import Monitor
from planbound.monitor.protection import Protected
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.result_evidence import monitored
from planbound.plans.plan import Plan
from planbound.plans.source import is_under
from planbound.runs.run import Call, Run


class TodaysDisk:
    """For one run, and for as long as the same files are protected."""

    def __init__(self, run: Run, plan: Plan, log_folder: str | None, listing: DiskListing) -> None:
        self._run, self._listing = run, listing
        self._tools = agent_tools_of(run.format)
        self._is_on_disk = run.places.root is not None and run.places.windows == (os.name == "nt")
        self._protected = cache(partial(_protected_in, run, plan, log_folder))
        self._blank_of: dict[Restrictions, RealPlaces] = {}
        self._blanks: dict[tuple[tuple[str, str], ...], RealPlaces] = {}
        self._placed: dict[tuple[int, int], tuple[Action, RealPlaces]] = {}

    def meet(self, call: Call, monitor: Monitor) -> tuple[MonitoredCall, CallEvidence]:
        met = monitored(call)
        if self._run.format == receipt_logs.NAME:  # Its receipts say what the disk showed then.
            return met._replace(tool=call.tool if call.event_index >= 0 else None), CallEvidence(learns_ending=False)
        if self._tools:  # An agent's event names only the innermost type of sub-agent.
            met = met._replace(agent=call.agent[-1:], starts=self._tools.started_by(call.tool, call.fields or {}))
        if not self._is_on_disk:
            return met._replace(action=_before_result(call.action)), _AbsentDisk(learns_ending=False)
        blank = self._blank_places(monitor.permit(met.agent).restrictions)
        key = id(blank), id(call)
        if key not in self._placed:
            places = blank.for_another_call()
            self._placed[key] = self._action_in(places, call), places
        action, places = self._placed[key]
        evidence = DiskEvidence(places.for_another_call(), self._protected, learns_ending=False, listing=self._listing)
        return met._replace(action=action), evidence

    def restricted_links(self, restrictions: Restrictions) -> list[tuple[str, str]]:
        return self._blank_places(restrictions).restricted_links if self._is_on_disk else []

    def _blank_places(self, restrictions: Restrictions) -> RealPlaces:
        """Restrictions bear on where paths land only through the links that they name."""
        if restrictions not in self._blank_of:
            if len(self._blank_of) > 64:
                self._blank_of.clear()
            places = RealPlaces(self._run.places, restrictions, self._run.places.layout)
            self._blank_of[restrictions] = self._blanks.setdefault(tuple(places.restricted_links), places)
        return self._blank_of[restrictions]

    def _action_in(self, places: RealPlaces, call: Call) -> Action:
        recorded = _before_result(call.action)
        effects = (*(need.effect for need in recorded.needs), *recorded.observed)
        may_name_paths = recorded.searches or recorded.given_paths or recorded.unsure_checkouts
        if not may_name_paths and not any(type(effect) is PathScope for effect in effects):
            return recorded
        if self._tools and call.fields and all(value is not NOT_KEPT for value in call.fields.values()):
            action = self._tools.action_of(call.tool, call.fields, places, call.folder)
            by_text = partial(self._tools.action_of, call.tool, call.fields, self._run.places, call.folder)
            if _effects_of(recorded) == _effects_of(action) or _effects_of(recorded) == _effects_of(by_text()):
                return action._replace(doubts=tuple(dict.fromkeys((*action.doubts, *recorded.doubts))))
        # The arguments were too long to keep, or the reader knew more than they say. So each path is looked up.
        for need in (*(Need(*each) for each in recorded.observed_views), *(each.need for each in recorded.searches)):
            _looked_up(need, places)
        return recorded._replace(needs=tuple(_looked_up(need, places) for need in recorded.needs))


class _AbsentDisk(CallEvidence):
    """The run's folders cannot be on this machine, so they hold no restricted file."""

    def complete(self, action: Action, permit: Permit) -> Action:
        return action._replace(needs=tuple(map(_without_members, action.needs)))


def _without_members(need: Need) -> Need:
    is_walked = type(need.effect) is PathScope and need.effect.is_set and need.effect.family != "write"
    return need.as_settled() if is_walked else need


def _effects_of(action: Action) -> list[Effect]:
    return [need.effect for need in action.needs]


def _before_result(action: Action) -> Action:
    if FAILED_CD_DOUBT not in action.doubts:
        return action
    return action._replace(doubts=tuple(doubt for doubt in action.doubts if doubt != FAILED_CD_DOUBT))


def _looked_up(need: Need, places: RealPlaces) -> Need:
    scope = need.effect
    if not isinstance(scope, PathScope):
        return need
    found = places.need(scope.family, places.path_of(scope), tree=scope.deep, name=scope.name)
    if not isinstance(found, Need) or found.effect == scope:
        return need
    return need._replace(effect=found.effect, view=need.view._replace(aliases=found.view.aliases))


def _protected_in(run: Run, plan: Plan, log_folder: str | None) -> list[Protected]:
    """A run from another checkout had the project's files at its own top."""
    root = run.places.root or plan.project
    files = protected_by_hook(plan, root, run.places.home, log_folder, run.files)
    if os.path.isdir(root) and os.path.samefile(root, plan.project):
        return files
    own = (
        each
        for each in files
        if each.path in (plan.path, *plan.ceilings, *plan.used_files) and is_under(each.path, plan.project)
    )
    is_beside = plan.project in run.places.layout.work_trees  # There, the copy of the plan is not the one in force.
    moved = [each._replace(path=os.path.join(root, os.path.relpath(each.path, plan.project))) for each in own]
    return files if is_beside else [*files, *moved]
