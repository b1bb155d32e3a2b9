"""The slow part of one open plan's forecast. All of it runs on one thread, beside the edit path."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from planbound.analysis.forecast.answers import Replay
from planbound.analysis.forecast.line_costs import LineCost, LineKey, line_costs, line_markdown
from planbound.analysis.forecast.overview import Overview, overview_of
from planbound.analysis.forecast.recorded_runs import Progress, RecordedRuns, UnreadableRun, read_recorded_runs
from planbound.analysis.forecast.replay import Replayer
from planbound.analysis.seen_tools import SeenTools, tools_seen_in
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.text import shown
from planbound.checks import receipt_logs
from planbound.checks.store import TraceStore
from planbound.guard.recent_runs import recent_runs_of
from planbound.guard.run_log import default_folder
from planbound.hosts.discovery import RecentRun
from planbound.plans.disk import DiskSource
from planbound.syntax.document import Document


class ForecastResults(NamedTuple):
    snapshot: PlanSnapshot
    replay: Replay
    costs: dict[LineKey, LineCost]
    unreadable: list[UnreadableRun]


def find_runs(snapshot: PlanSnapshot) -> list[RecentRun]:
    return recent_runs_of(snapshot.path, snapshot.plan.project, default_folder())


class ForecastWork:
    def __init__(self) -> None:
        self.seen_tools: SeenTools = {}
        self._store = TraceStore()
        self._replayer = Replayer(default_folder())
        self._recorded = RecordedRuns([], [])
        self._approved: Replay | None = None

    def read(self, project: str, files: Sequence[RecentRun], progress: Progress) -> None:
        """The newest of these, as far as the limit for work that nobody asked for goes."""
        room, kept, left_out = limits.RECENT_RUN_BYTES, list[RecentRun](), []
        for file in reversed(files):
            size = 0
            with suppress(OSError):
                size = os.path.getsize(file.path)
            if size <= room:
                room -= size
                kept.insert(0, file)
            else:
                reason = f"{file.path} is past the editor's limit for recent runs; `planbound runs` reads it"
                left_out.append(UnreadableRun(file.path, shown(reason, 600)))
        runs, unreadable = read_recorded_runs(project, kept, self._store, progress)
        self._store.keep_only(file.path for file in kept)
        self._recorded = RecordedRuns(runs, [*unreadable, *left_out])
        self._replayer.hold(runs)
        self.seen_tools = tools_seen_in(each.run for each in runs if each.run.format != receipt_logs.NAME)

    def results_for(
        self, snapshot: PlanSnapshot, earlier: ForecastResults | None, progress: Progress
    ) -> ForecastResults:
        replay = self._replayer.replay(snapshot.plan.plan, earlier and earlier.replay, progress)
        return ForecastResults(snapshot, replay, line_costs(snapshot, replay), self._recorded.unreadable)

    def holds_runs_of(self, results: ForecastResults) -> bool:
        return [id(each.recorded.run) for each in results.replay.runs] == [id(each.run) for each in self._replayer.runs]

    def overview(self, results: ForecastResults, progress: Progress) -> Overview:
        return overview_of(results.snapshot, self._replayer, results.replay, results.unreadable, progress)

    def under_baseline(self, results: ForecastResults, progress: Progress) -> Replay | None:
        snapshot, approved = results.snapshot, results.snapshot.approved
        if not approved or approved.lack or approved.problem or not snapshot.differs_from_baseline:
            return None
        if approved.plan.first_error is not None:
            return None
        is_known = self._approved and self._approved.plan is approved.plan.plan
        self._approved = self._replayer.replay(
            approved.plan.plan, self._approved if is_known else results.replay, progress
        )
        return self._approved

    def about_line(self, results: ForecastResults, number: int) -> str | None:
        """A line has changed if it differs from the baseline, or where the plan has none, from the saved file."""
        snapshot, earlier = results.snapshot, None
        if snapshot.approved and not (snapshot.approved.lack or snapshot.approved.problem):
            earlier = snapshot.approved.plan.document
        else:
            with suppress(InputError):
                earlier = Document(DiskSource().read(snapshot.path), "plan", snapshot.document)
        return line_markdown(snapshot, number, earlier, self._replayer, results.replay)
