"""A plan's runs in progress, and giving them its new version."""

import os
import time
from typing import NamedTuple

from planbound.algebra.diff import Diff
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.guard.hooked_run import HookedRun, opened
from planbound.guard.installing.status import installed_hooks
from planbound.guard.log_names import logs_of
from planbound.guard.outcomes import learn_outcomes
from planbound.guard.run_log import default_folder
from planbound.guard.versions import diff_in_force
from planbound.hosts.registry import hook_protocol_of
from planbound.plans.plan import Plan


class RunInProgress(NamedTuple):
    log: str
    session: str
    host: str
    modified: float  # Seconds since the epoch.
    calls: int
    asked: int
    denied: int
    has_ended: bool  # Its session was closed, and may yet be resumed.
    plan: Plan  # The version in force.

    def changes_in(self, saved: Plan) -> Diff:
        return diff_in_force(self.plan, saved)


def runs_in_progress(plan_path: str, log_folder: str | None = None) -> tuple[list[RunInProgress], list[str]]:
    """The runs that made a call lately, newest first, and why any other log of that time cannot be used."""
    runs, errors = [], []
    # An editor and a terminal may disagree on the state folder.
    installed = (os.path.normpath(hook.log_folder) for hook in installed_hooks(plan_path))
    folders = [log_folder] if log_folder else dict.fromkeys((default_folder(), *filter(os.path.isdir, installed)))
    for log in (log for folder in folders for _, log in logs_of(folder, plan_path)):
        try:
            if time.time() - (modified := os.path.getmtime(log)) > limits.RUN_IDLE_SECONDS:
                continue
            with opened(log) as run:
                if run.has_begun:
                    _learn(run)
                    state = run.state
                    counts = state.calls, state.asked, state.denied, state.has_ended
                    runs.append(RunInProgress(log, state.run.get("id", ""), state.host, modified, *counts, run.plan))
        except (InputError, OSError) as error:
            errors.append(str(error))
    return sorted(runs, key=lambda run: -run.modified), errors


def apply(saved: Plan, log: str) -> None:
    """Hold a run to this version, which a person has approved. Raises `InputError` or `OSError`."""
    with opened(log) as run:
        _learn(run)
        run.adopt(saved, "applied")


def _learn(run: HookedRun) -> None:
    learn_outcomes(run, hook_protocol_of(run.state.host))
