"""Whether a plan is in force, from the agents' settings alone. It starts no program, so an editor can ask often."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from planbound.base.errors import InputError
from planbound.guard.installing.commands import InstalledHook, runs_our_hook
from planbound.guard.installing.placement import Placement, placements_in, project_of, read_settings
from planbound.guard.log_names import real_plan_path
from planbound.hosts.hook_settings import Problem, Settings, commands_in

INSTALL_AGAIN = "run `planbound install` again"


class AgentStatus(NamedTuple):
    host: str
    title: str
    # `enforced`, `observing`, `off` (calls may run unjudged) or `broken` (the hook cannot run, so all are blocked)
    state: str
    settings: str  # The file that holds the hook, or would.
    plan: str | None = None  # The plan that is installed there, which may be another.
    problems: tuple[Problem, ...] = ()
    # Only `doctor` fills these in.
    notes: tuple[str, ...] = ()
    uncovered_starts: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()


class PlanStatus(NamedTuple):
    plan: str
    project: str
    agents: tuple[AgentStatus, ...]  # Those that are set up here.

    def titles(self, state: str) -> list[str]:
        return [agent.title for agent in self.agents if agent.state == state]

    @property
    def state(self) -> str:
        """`broken` if it is so in any agent, else the best that holds in any."""
        return next((state for state in ("broken", "enforced", "observing") if self.titles(state)), "off")

    @property
    def is_enforced_everywhere(self) -> bool:
        return bool(self.agents) and all(agent.state == "enforced" for agent in self.agents)


def status_of(plan_path: str, hosts: Sequence[str] = ()) -> PlanStatus:
    plan, project = real_plan_path(plan_path), project_of(plan_path)
    return PlanStatus(plan, project.top, tuple(agent_status(each, plan) for each in placements_in(project, hosts)))


def installed_hooks(path: str) -> list[InstalledHook]:
    """Those of the project around a plan or a folder, in any agent."""
    return list(filter(None, (each.installed_hook() for each in placements_in(project_of(path), all_known=True))))


def installed_plan(folder: str) -> str | None:
    return next((os.path.normpath(hook.plan) for hook in installed_hooks(folder)), None)


def agent_status(placement: Placement, plan: str) -> AgentStatus:
    status = AgentStatus(placement.host.name, placement.host.title, "off", placement.path)
    try:
        settings = read_settings(placement.path)
    except InputError as error:
        return status._replace(problems=(Problem("unreadable", str(error), f"mend the file, and {INSTALL_AGAIN}"),))
    hook = placement.hook_in(settings)
    if hook is None:
        return status._replace(problems=(_why_not_installed(placement),))
    status = status._replace(plan=os.path.normpath(hook.plan))
    off, broken = list(_ways_off(placement, settings, hook)), list(_missing_files(hook))
    if status.plan != plan and not broken:
        off.insert(0, Problem("other-plan", f"the plan in force is {status.plan}", "install this plan in its place"))
    if off or broken:
        state = "off" if off or hook.observes else "broken"
        return status._replace(state=state, problems=(*off, *broken))
    return status._replace(state="observing" if hook.observes else "enforced")


def files_with_pasted_hooks(placement: Placement) -> list[str]:
    found = []
    for path in (placement.path, *placement.protocol.pasted_paths(placement.project)):
        with suppress(InputError):
            commands = [command for _, _, command in commands_in(read_settings(path)) if runs_our_hook(command)]
            if any(path != placement.path or not placement.is_installed_here(command) for command in commands):
                found.append(path)
    return found


def _why_not_installed(placement: Placement) -> Problem:
    if pasted := files_with_pasted_hooks(placement):
        message = (
            f"{pasted[0]} has a hook that was added by hand, which may not be loaded in a sub-folder or "
            "another work tree, and may let a call through when it fails"
        )
        return Problem("pasted", message, "run `planbound install`, which replaces it")
    return Problem("not-installed", "the hook is not installed", "run `planbound install`")


def _ways_off(placement: Placement, settings: Settings, hook: InstalledHook) -> Iterator[Problem]:
    expected, hooks = placement.entries_for(hook), settings["hooks"]
    positions = {event: hooks[event].index(entry) for event, entry in expected.items() if entry in hooks.get(event, ())}
    if changed := [event for event in expected if event not in positions]:
        message = f"the entry for `{changed[0]}` in {placement.path} is missing or was changed"
        yield Problem("changed", message, INSTALL_AGAIN)
    yield from placement.protocol.problems(placement.project, positions)


def _missing_files(hook: InstalledHook) -> Iterator[Problem]:
    if not os.access(hook.python, os.X_OK):
        yield Problem("no-python", f"the hook's Python, {hook.python}, is gone", INSTALL_AGAIN)
    if not os.path.isfile(hook.launcher):
        yield Problem("no-program", f"the hook's program, {hook.launcher}, is gone", INSTALL_AGAIN)
    if not os.path.isfile(hook.plan):
        yield Problem("no-plan", f"the installed plan, {hook.plan}, is gone", f"bring it back, or {INSTALL_AGAIN}")
