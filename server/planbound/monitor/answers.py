"""The hook's last step, from a decision to its answer. A forecast of those answers takes the same step."""

import os
from collections.abc import Iterable

from planbound.hosts.registry import settings_in_force
from planbound.monitor.monitor import Decision, Monitor
from planbound.monitor.own_commands import own_command_in
from planbound.monitor.protection import Protected, interpreter_files, plan_files
from planbound.monitor.ruling import Ruling, Status, is_forbidden
from planbound.plans.disk import work_tree_of
from planbound.plans.plan import Plan
from planbound.plans.work_trees import main_checkout_of, work_trees_beside


def answer_to(decision: Decision, outside: str = "ask") -> str:
    """allow, ask or deny, in an agent that can ask."""
    if decision.status is Status.ALLOWED:
        return "allow"
    is_denied = any(map(is_forbidden, decision.rulings)) or (decision.status is Status.REFUSED and outside == "deny")
    return "deny" if is_denied else "ask"


def refuse_own_command(decision: Decision, monitor: Monitor) -> None:
    if command := own_command_in(decision.call.action):
        note = f"`{command}` is for people, and no plan can grant it to an agent"
        decision.rulings.append(Ruling(Status.REFUSED, monitor.permit(decision.call.agent), note=note, is_final=True))


def protected_by_hook(
    plan: Plan, start: str, home: str | None, log_folder: str | None, recordings: Iterable[str]
) -> list[Protected]:
    """In a session that began in the folder `start`."""
    settings = settings_in_force(
        [plan.project, main_checkout_of(plan.project), start, work_tree_of(start) or start], home
    )
    return [
        *plan_files(plan),
        *([Protected(log_folder, "the hook's log folder", is_folder=True)] if log_folder else []),
        *(Protected(path.removesuffix(os.sep), "the hook's settings", path.endswith(os.sep)) for path in settings),
        *(
            Protected(path, "the hook's settings in another work tree", work_tree=tree)
            for tree in work_trees_beside(plan.project)
            for path in settings_in_force([tree], home)
            if path not in settings
        ),
        *(Protected(path, "the recording from which the hook learns outcomes") for path in sorted(recordings)),
        *interpreter_files(),
    ]
