"""Where the hook goes in Claude Code, and what switches it off there."""

import glob
import os
import shutil
from itertools import islice

from planbound.base import limits
from planbound.hosts.claude_code import own_folder
from planbound.hosts.claude_code.hook import CALL_EVENTS, NEWS_EVENTS, OUTCOME_EVENTS
from planbound.hosts.hook_settings import Problem, Project, Settings, value_in

IS_FOR_ALL_PROJECTS = False
KEEPS_POSITIONS = False
LIMITS = ("A file attached with `@`, and a line that you run with `!`, never reach the hook.",)

_SWITCH = "disableAllHooks"
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")


def is_set_up(project: Project) -> bool:
    return any(map(os.path.isdir, (own_folder(), os.path.join(project.top, ".claude")))) or bool(shutil.which("claude"))


def settings_path(project: Project) -> str:
    """The only file of a project that is loaded from its sub-folders and its other work trees too."""
    return _layers(project.top)[0]


def pasted_paths(project: Project) -> list[str]:
    return [_layers(project.top)[1], *(path for tree in project.other_work_trees for path in _layers(tree))]


def entries(on_call: str, on_news: str, *, observes: bool) -> dict[str, Settings]:
    news = {"type": "command", "command": on_news, "timeout": 2 * limits.HOOK_SECONDS}
    call = {**news, "command": on_call, **({} if observes else {"onFailure": "block"})}
    return {
        **{event: {"matcher": "*", "hooks": [call]} for event in CALL_EVENTS},
        **{event: {"matcher": "*", "hooks": [news]} for event in OUTCOME_EVENTS},
        **{event: {"hooks": [news]} for event in NEWS_EVENTS},
    }


def defaults(project: Project) -> Settings:
    """`false` here outranks a `true` that a later commit brings. Hooks that a person has switched off stay so."""
    return {} if _switched_off_by(project, project.top) else {_SWITCH: False}


def problems(project: Project, positions: dict[str, int]) -> list[Problem]:
    switches = dict.fromkeys(_switched_off_by(project, tree) for tree in (project.top, *project.other_work_trees))
    found = [
        Problem("hooks-disabled", f"`{_SWITCH}` in {path} switches the hook off", "remove that setting")
        for path in filter(None, switches)
    ]
    for path in _managed_files():
        for key in (_SWITCH, "allowManagedHooksOnly"):
            if value_in(path, key):
                found.append(Problem("managed", f"`{key}` in {path} switches the hook off", "ask your administrator"))
    return found


def files_read(project: Project) -> list[str]:
    return [os.path.join(own_folder(), "settings.json"), *_managed_files()]


def uncovered_starts(project: Project) -> list[str]:
    starts = ["with `--bare`, `--safe-mode`, or `--setting-sources` without `local`"]
    if project.repository is None:
        return [*starts, "in a sub-folder, since the project is no git repository"]
    walk, most = os.walk(project.top), limits.FOLDERS_SEARCHED_BY_DOCTOR
    for folder, folders, files in islice(walk, most):
        if folder != project.top and ".git" in (*folders, *files):
            folders.clear()
            if folder not in project.other_work_trees:
                starts.append(f"in {folder}, which is a repository of its own")
        elif folder != project.top and ".claude" in folders and _switched_off_by(project, folder) in _layers(folder):
            starts.append(f"in {folder}, whose own settings have `{_SWITCH}`")
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
    if next(walk, None):
        starts.append(f"in any other such folder; only the first {most:,} were searched")
    return starts


def _layers(top: str) -> list[str]:
    """The one that wins comes first."""
    return [os.path.join(top, ".claude", name) for name in ("settings.local.json", "settings.json")]


def _switched_off_by(project: Project, start: str) -> str | None:
    local, shared = _layers(start)
    for path in (local, settings_path(project), shared, os.path.join(own_folder(), "settings.json")):
        if (value := value_in(path, _SWITCH)) is not None:
            return path if value else None
    return None


def _managed_files() -> list[str]:
    patterns = (f"{folder}/managed-settings{rest}.json" for folder in _MANAGED for rest in ("", ".d/*"))
    return [path for pattern in patterns for path in sorted(glob.glob(pattern))]
