"""A plan's recent runs: what the agents recorded in its project, and the hook's logs of any other session."""

import os
from contextlib import suppress

from planbound.checks import receipt_logs
from planbound.guard.log_names import logs_of
from planbound.hosts.discovery import RecentRun, recent_runs

MOST_RECENT_RUNS = 50


def recent_runs_of(plan_path: str, project: str, log_folder: str, limit: int = MOST_RECENT_RUNS) -> list[RecentRun]:
    """Oldest first. A recording says more than a log of the same session does."""
    found = recent_runs(project, limit)
    recorded = [run.path for run in found]
    for session, log in logs_by_session(plan_path, log_folder).items():
        if not any(session in path for path in recorded):
            with suppress(OSError):  # Removed since it was listed.
                if os.path.getsize(log):
                    found.append(RecentRun(log, receipt_logs.NAME, os.path.getmtime(log), ""))
    return sorted(found, key=lambda run: run.modified)[-limit:]


def logs_by_session(plan_path: str, log_folder: str) -> dict[str, str]:
    """Each agent has the session's id in the path of its recording."""
    try:
        return dict(logs_of(log_folder, plan_path))
    except OSError:
        return {}
