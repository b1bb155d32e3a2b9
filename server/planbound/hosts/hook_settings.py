"""The hooks in an agent's JSON settings. All agents list them by event, either bare or in groups with a matcher."""

import json
import os
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.plans.disk import read_bytes

Settings = dict[str, Any]

_STRING = r'("(?>(?:[^"\\]+|\\.)*)"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[]}}])", re.DOTALL)


class Project(NamedTuple):
    top: str  # Of the main checkout, with no link in it.
    repository: str | None  # The folder of git's that its work trees share.
    other_work_trees: tuple[str, ...]


class Problem(NamedTuple):
    """Why a plan is not in force, and what a person can do about it."""

    code: str
    message: str
    remedy: str


class InstallProtocol(Protocol):
    """The module `install` in an agent's folder."""

    IS_FOR_ALL_PROJECTS: bool  # The settings are the user's, so an entry must first test the project.
    KEEPS_POSITIONS: bool  # The agent knows a hook by its place in the list, so no other hook may move.
    LIMITS: tuple[str, ...]  # What gets past the hook, however it is installed.

    def is_set_up(self, project: Project) -> bool:
        """Whether this user seems to have the agent."""

    def settings_path(self, project: Project) -> str:
        """Where the hook goes."""

    def pasted_paths(self, project: Project) -> list[str]:
        """The project's other files that may hold a hook of ours, which would then fire twice."""

    def entries(self, on_call: str, on_news: str, *, observes: bool) -> dict[str, Settings]:
        """By event, what to add to its list, given the command for a call and the one for any other event."""

    def defaults(self, project: Project) -> Settings:
        """Other keys that the settings need, unless they have them."""

    def problems(self, project: Project, positions: dict[str, int]) -> list[Problem]:
        """What keeps the agent from running the entries at these places in each event's list."""

    def files_read(self, project: Project) -> list[str]:
        """The files on which `problems` depends."""

    def uncovered_starts(self, project: Project) -> list[str]:
        """Ways to start the agent in this project without the hook."""


def parse_settings(data: bytes | None, path: str) -> Settings:
    """Raises `InputError` for whatever could not be written back whole."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> Settings:
        if len(members := dict(pairs)) < len(pairs):
            raise ValueError("an object has the same key twice")
        return members

    try:
        text = (data or b"").decode("utf-8-sig")
        settings = json.loads(text, object_pairs_hook=without_repeats) if text.strip() else {}
        json.dumps(settings, allow_nan=False, indent=0)
    except (ValueError, RecursionError) as error:
        why = "it is not UTF-8 text" if isinstance(error, UnicodeError) else error
        raise InputError(f"{path} is not plain JSON ({why})") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path} is not a JSON object")
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(listed, list) for listed in hooks.values()):
        raise InputError(f"`hooks` in {path} is not an object of lists")
    return settings


def bytes_if_there(path: str) -> bytes | None:
    """Raises `InputError`."""
    data = read_bytes(path) if os.path.exists(path) else None
    if data and len(data) > limits.PLAN_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {limits.PLAN_FILE_BYTES >> 20} MiB")
    return data


def value_in(path: str, key: str) -> object:
    """A top-level switch, or None if the file has none that can be read."""
    try:
        return switch_in((bytes_if_there(path) or b"").decode("utf-8-sig", "replace"), key)
    except InputError:
        return None


def switch_in(text: str, key: str) -> object:
    """Only some agents take comments and trailing commas, so in a file with any, only a switch that is on counts."""
    plain = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))
    value = (object_in(plain) or {}).get(key)
    return value if value or plain == text else None


def object_in(text: str) -> Settings | None:
    try:
        settings = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return settings if isinstance(settings, dict) else None


def commands_in(settings: Settings) -> Iterator[tuple[str, int, str]]:
    """Each hook's event, its entry's place in that event's list, and its command."""
    for event, listed in settings.get("hooks", {}).items():
        for position, entry in enumerate(listed):
            for handler in entry["hooks"] if _is_group(entry) else [entry]:
                if command := _command_of(handler):
                    yield event, position, command


def without_hooks(settings: Settings, goes: Callable[[str], bool], *, keeps_positions: bool = False) -> Settings:
    """A copy without these commands, and without the groups and lists that held nothing else."""
    hooks, emptied = {}, {"hooks": list[object]()}
    for event, listed in settings.get("hooks", {}).items():
        kept = [_without(entry, goes, emptied) for entry in listed]
        if kept != listed:
            while kept and kept[-1] == emptied:
                kept.pop()
            kept = [entry for entry in kept if keeps_positions or entry is not emptied]
        if kept or not listed:
            hooks[event] = kept
    if hooks == settings.get("hooks", {}):
        return dict(settings)
    return {key: hooks if key == "hooks" else value for key, value in settings.items() if hooks or key != "hooks"}


def with_hooks(
    settings: Settings, entries: dict[str, Settings], goes: Callable[[str], bool], *, keeps_positions: bool
) -> Settings:
    """A copy in which each of `entries` takes the place of an entry that goes whole, or else comes last."""
    hooks = {event: list(listed) for event, listed in settings.get("hooks", {}).items()}
    stand_in: Settings = {"command": None}
    for event in entries:
        listed = hooks.setdefault(event, [])
        free = (at for at, entry in enumerate(listed) if _without(entry, goes, stand_in) is stand_in)
        position = next(free, len(listed))
        listed[position : position + 1] = [stand_in]
    merged = without_hooks({**settings, "hooks": hooks}, goes, keeps_positions=keeps_positions)
    for event, entry in entries.items():
        merged["hooks"][event] = [entry if each is stand_in else each for each in merged["hooks"][event]]
    return merged


def _without(entry: Any, goes: Callable[[str], bool], nothing: Settings) -> Any:
    if not _is_group(entry):
        return nothing if goes(_command_of(entry)) else entry
    kept = [handler for handler in entry["hooks"] if not goes(_command_of(handler))]
    return entry if kept == entry["hooks"] else {**entry, "hooks": kept} if kept else nothing


def _is_group(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("hooks"), list)


def _command_of(handler: object) -> str:
    command = handler.get("command", handler.get("bash")) if isinstance(handler, dict) else None
    return command if isinstance(command, str) else ""
