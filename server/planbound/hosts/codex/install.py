"""Where the hook goes in Codex, and whether Codex trusts it."""

import hashlib
import json
import os
import shutil
import tomllib
from typing import Any

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.hosts.codex import own_folder
from planbound.hosts.hook_settings import Problem, Project, Settings, bytes_if_there, parse_settings

IS_FOR_ALL_PROJECTS = True
KEEPS_POSITIONS = True
LIMITS = (
    "Codex has no way to ask, so what would be a question is a denial.",
    "What is typed into a running command (`write_stdin`) and hosted web searches never reach the hook.",
    "The hook is not told which shell a command names.",
    "Codex runs a call whose hook times out, so the hook blocks after half of that time.",
)

_EVENT_KEYS = {"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use", "SessionEnd": "session_end"}
_SECONDS_AT_THE_END = 3  # Codex warns about any more.
_REQUIREMENTS = "/etc/codex/requirements.toml"


def is_set_up(project: Project) -> bool:
    return os.path.isdir(own_folder()) or bool(shutil.which("codex"))


def settings_path(project: Project) -> str:
    """A project's own hooks are not loaded in its other work trees."""
    return os.path.join(own_folder(), "hooks.json")


def pasted_paths(project: Project) -> list[str]:
    return [os.path.join(project.top, ".codex", "hooks.json")]


def entries(on_call: str, on_news: str, *, observes: bool) -> dict[str, Settings]:
    call = {"type": "command", "command": on_call, "timeout": 2 * limits.HOOK_SECONDS}
    return {
        "PreToolUse": {"matcher": "*", "hooks": [call]},
        "PostToolUse": {"matcher": "*", "hooks": [{**call, "command": on_news}]},
        "SessionEnd": {"hooks": [{**call, "command": on_news, "timeout": _SECONDS_AT_THE_END}]},
    }


def defaults(project: Project) -> Settings:
    return {}


def problems(project: Project, positions: dict[str, int]) -> list[Problem]:
    path, found = settings_path(project), []
    try:
        configs = {file: _read_toml(file) for file in files_read(project)}
        settings = parse_settings(bytes_if_there(path), path)
    except InputError as error:
        return [Problem("unreadable", str(error), "mend the file")]
    for file, config in configs.items():
        if any(_table(config, "features").get(name) is False for name in ("hooks", "codex_hooks")):
            found.append(Problem("hooks-disabled", f"`[features]` in {file} switches hooks off", "remove that setting"))
    if configs[_REQUIREMENTS].get("allow_managed_hooks_only"):
        found.append(Problem("managed", f"{_REQUIREMENTS} allows only managed hooks", "ask your administrator"))
    states = _table(configs[_user_config()], "hooks", "state")
    for event, position in positions.items():
        keys = (f"{name}:{_EVENT_KEYS[event]}:{position}:0" for name in (path, os.path.realpath(path)))
        state = next((_table(states, key) for key in keys if key in states), {})
        if state.get("enabled") is False:
            message = f"the hook for `{event}` is switched off in {_user_config()}"
            return [*found, Problem("hooks-disabled", message, "start Codex, and switch it on under `/hooks`")]
        if state.get("trusted_hash") != _hash_of(event, settings["hooks"][event][position]):
            message = f"Codex skips the hook for `{event}` until you trust it"
            return [*found, Problem("untrusted", message, "start Codex, and trust Planbound's hooks under `/hooks`")]
    return found


def files_read(project: Project) -> list[str]:
    trees = (project.top, *project.other_work_trees)
    return [_user_config(), *(os.path.join(tree, ".codex", "config.toml") for tree in trees), _REQUIREMENTS]


def uncovered_starts(project: Project) -> list[str]:
    return ["with another `CODEX_HOME`, or with hooks switched off by a flag or a profile", "outside the project"]


def _user_config() -> str:
    return os.path.join(own_folder(), "config.toml")


def _hash_of(event: str, entry: Settings) -> str:
    """As Codex computes it for one of our entries. It is only compared, since trust is the person's to give."""
    whole = {**entry, "event_name": _EVENT_KEYS[event], "hooks": [{**entry["hooks"][0], "async": False}]}
    text = json.dumps(whole, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _read_toml(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads((bytes_if_there(path) or b"").decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML ({error})") from None


def _table(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        table = inner if isinstance(inner := table.get(key), dict) else {}
    return table
