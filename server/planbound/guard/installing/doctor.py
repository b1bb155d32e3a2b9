"""The whole answer to whether a plan is in force: its status, a trial of the hook, and what the hook cannot cover."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence

from planbound.base import limits
from planbound.base.text import shown
from planbound.guard.installing.commands import InstalledHook
from planbound.guard.installing.placement import Placement, placements_in, project_of
from planbound.guard.installing.program import is_current, lasting_python, launcher_path
from planbound.guard.installing.status import (
    INSTALL_AGAIN,
    AgentStatus,
    PlanStatus,
    agent_status,
    files_with_pasted_hooks,
)
from planbound.guard.log_names import real_plan_path
from planbound.guard.versions import read_saved
from planbound.hosts.hook_settings import Problem
from planbound.plans.plan import Plan


def doctor(plan_path: str, hosts: Sequence[str] = ()) -> PlanStatus:
    """It changes nothing, and takes up to a second for each agent."""
    plan, project = real_plan_path(plan_path), project_of(plan_path)
    return PlanStatus(plan, project.top, tuple(_examine(each, plan) for each in placements_in(project, hosts)))


def _examine(placement: Placement, plan: str) -> AgentStatus:
    status, hook = agent_status(placement, plan), placement.installed_hook()
    if hook is None:
        return status
    if status.state in ("enforced", "observing") and (failure := _failure_of(hook, status.host)):
        status = status._replace(
            state="off" if hook.observes or failure.code == "foreign" else "broken", problems=(failure,)
        )
    starts = tuple(placement.protocol.uncovered_starts(placement.project))
    notes = tuple(_notes(placement, hook))
    return status._replace(notes=notes, uncovered_starts=starts, limits=placement.protocol.LIMITS)


def _notes(placement: Placement, hook: InstalledHook) -> Iterator[str]:
    if hook.launcher == launcher_path() and os.path.isfile(hook.launcher) and not is_current():
        yield f"the hook runs another version of Planbound than this one; {INSTALL_AGAIN} to update it"
    for path in files_with_pasted_hooks(placement):
        yield f"{path} also runs a hook of Planbound's, so a call may be judged twice"


def _failure_of(hook: InstalledHook, host: str) -> Problem | None:
    if not isinstance(saved := read_saved(hook.plan).plan, Plan):
        return Problem("plan-errors", str(saved), "mend the plan; `planbound lint` lists its errors")
    folder = hook.log_folder
    while folder and not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)):
        return Problem("no-log", f"the hook cannot write its logs in {hook.log_folder}", "make that folder writable")
    # Settings may have come with a clone, so no program is started on their word alone.
    if hook.launcher != launcher_path():
        return Problem("foreign", f"the hook runs {hook.launcher}, which is not this user's copy", INSTALL_AGAIN)
    event = json.dumps({"session_id": "doctor", "tool_name": "planbound-doctor", "tool_input": {}})
    with tempfile.TemporaryDirectory() as logs:
        words = hook._replace(python=lasting_python(), log_folder=logs, observes=False).words(host)
        try:
            ran = subprocess.run(words, input=event.encode(), capture_output=True, timeout=2 * limits.HOOK_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            return Problem("fails", f"the hook cannot be run: {shown(str(error), 300)}", INSTALL_AGAIN)
        if ran.returncode or not os.listdir(logs):
            last = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            return Problem("fails", f"the hook fails on a trial call: {shown(last or 'no answer', 300)}", INSTALL_AGAIN)
    return None
