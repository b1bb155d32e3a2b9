"""What is happening to one plan outside the editor: whether it is in force, and its runs. Looking blocks."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from planbound.algebra.stored import restore_budgets
from planbound.analysis.editor.comparison import left_in_words
from planbound.analysis.editor.questions import Asking, Offer, offers_for
from planbound.analysis.snapshot import PlanSnapshot, first_statement
from planbound.guard.installing.status import PlanStatus, status_of
from planbound.guard.plan_files import are_unchanged
from planbound.guard.versions import SavedPlan, diff_in_force, read_saved
from planbound.guard.watched_run import RunWatcher, WatchedRun
from planbound.plans.plan import Plan
from planbound.plans.resolved import ResolvedPlan

_QUIET_SECONDS = 30 * 60  # An agent that is killed does not say that its run has ended.
_MOST_RUNS = 5


class LiveState(NamedTuple):
    resolved: ResolvedPlan  # The version in the editor, to which the offers' edits apply.
    status: PlanStatus
    runs: list[WatchedRun]  # Newest first.
    running: list[WatchedRun]
    errors: list[str]
    saved_is_broken: bool  # It is installed, and no new run can begin with it.
    saved_waits: bool  # The saved version allows more than a run that has not ended has.
    unsaved_waits: bool  # The version in the editor allows more than the saved one, and than such a run has.
    offers: list[Offer]

    @property
    def has_fixes(self) -> bool:
        return any(offer.fixes for offer in self.offers)


class LivePlan:
    """One look at a time."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._watcher = RunWatcher(path)
        self._saved: SavedPlan | None = None
        self._inputs: object = None
        self._offers: tuple[object, list[Offer]] = None, []
        self._state: LiveState | None = None

    def look(self, snapshot: PlanSnapshot) -> LiveState:
        """The same object for as long as nothing changes."""
        status, (runs, errors) = status_of(self._path), self._watcher.look()
        going = [run for run in runs if not run.has_ended]
        running = [run for run in going if time.time() - run.modified < _QUIET_SECONDS]
        is_on = status.state != "off"
        if (going or is_on) and not (self._saved and are_unchanged(self._saved.checksums)):
            self._saved = read_saved(self._path)
        inputs = snapshot.plan, status, runs, len(running), errors, self._saved
        if self._state and inputs == self._inputs:
            return self._state
        saved = self._saved.plan if self._saved and isinstance(self._saved.plan, Plan) else None
        in_force = [run.plan for run in going]
        saved_waits = saved is not None and _is_wider(saved, in_force)
        if snapshot.has_errors:
            # They stay in sight while a line is half typed.
            top = first_statement(snapshot.document)[0]
            offers = [Offer(top, each.message, ()) for each in (self._state.offers if self._state and runs else ())]
            unsaved_waits = False
        else:
            offers = self._offers_for(snapshot, (running or runs[:1])[:_MOST_RUNS])
            edited = snapshot.plan.plan if going else None
            unsaved_waits = bool(edited and _is_wider(edited, in_force) and (not saved or _is_wider(edited, [saved])))
        self._inputs = inputs
        about_saving = is_on and saved is None, saved_waits, unsaved_waits
        self._state = LiveState(snapshot.plan, status, runs, running, errors, *about_saving, offers)
        return self._state

    def _offers_for(self, snapshot: PlanSnapshot, runs: list[WatchedRun]) -> list[Offer]:
        """Most calls are allowed, and those change no offer."""
        inputs = snapshot.plan, [run.questions for run in runs]
        if inputs != self._offers[0]:
            self._offers = inputs, offers_for(snapshot, [_asking(run) for run in runs])
        return self._offers[1]


def budget_hints(snapshot: PlanSnapshot, run: WatchedRun, wanted: range) -> Iterator[tuple[int, str]]:
    """What the hook itself has left, for each line that it holds the run to."""
    family = run.plan.permit.family()
    for agent in snapshot.plan.agents:
        permit = family.get(agent.chain)
        spent = restore_budgets(run.balances.get(permit.id, {}).get("left", {}), permit) if permit else {}
        for number, grant in zip(agent.block.grant_lines, agent.block.grants, strict=True):
            if number not in wanted:
                continue
            if permit is None or (position := permit.index.positions.get(grant.text)) is None:
                is_new = grant.text in agent.permit.index.positions
                yield from [(number, "not in this run yet")] * is_new
                continue
            left = spent.get(position) or permit.kept.get(position, grant.budget)
            labels = [f"{words} left" for words in [left_in_words(left)] if words]
            if left.expires is not None and run.started + left.expires < time.time() + 24 * 3600:
                labels.append(time.strftime("until %H:%M", time.localtime(run.started + left.expires)))
            yield from [(number, ", ".join(labels))] * bool(labels)


def _is_wider(plan: Plan, others: list[Plan]) -> bool:
    return any(diff_in_force(other, plan).requires_approval for other in others)


def _asking(run: WatchedRun) -> Asking:
    return Asking(
        run.questions, run.history, max(0, int((run.modified if run.has_ended else time.time()) - run.started))
    )
