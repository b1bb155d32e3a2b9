"""Where the hook goes in Copilot CLI, and what switches it off there."""

import glob
import os
import shutil

from planbound.base import limits
from planbound.hosts.copilot import hook_file_of, own_folder, switch_files
from planbound.hosts.copilot.hook import NEWS_EVENTS
from planbound.hosts.hook_settings import Problem, Project, Settings, value_in

IS_FOR_ALL_PROJECTS = True
KEEPS_POSITIONS = False
LIMITS = ("Copilot CLI runs a call whose hook times out, so the hook blocks after half of that time.",)


def is_set_up(project: Project) -> bool:
    return os.path.isdir(own_folder()) or bool(shutil.which("copilot"))


def settings_path(project: Project) -> str:
    """A project's own hooks are not loaded in its other work trees, nor until its folder is trusted."""
    return hook_file_of(project.top)


def pasted_paths(project: Project) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(project.top), ".github", "hooks", "*.json")))


def entries(on_call: str, on_news: str, *, observes: bool) -> dict[str, Settings]:
    call = {"type": "command", "bash": on_call, "timeoutSec": 2 * limits.HOOK_SECONDS}
    return {"PreToolUse": call, **{event: {**call, "bash": on_news} for event in NEWS_EVENTS}}


def defaults(project: Project) -> Settings:
    return {"version": 1}


def problems(project: Project, positions: dict[str, int]) -> list[Problem]:
    return [
        Problem("hooks-disabled", f"`disableAllHooks` in {path} switches the hook off", "remove that setting")
        for path in (*files_read(project), settings_path(project))
        if value_in(path, "disableAllHooks")
    ]


def files_read(project: Project) -> list[str]:
    return list(dict.fromkeys(path for tree in (project.top, *project.other_work_trees) for path in switch_files(tree)))


def uncovered_starts(project: Project) -> list[str]:
    return ["with another `COPILOT_HOME`", "outside the project"]
