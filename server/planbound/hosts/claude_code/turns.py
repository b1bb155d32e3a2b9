"""The folder in which each call of a turn ran. A call's own record has the folder from before the turn."""

import re
from collections.abc import Sequence
from typing import TypeVar

from planbound.actions.action import Action
from planbound.actions.places import Places
from planbound.actions.shell.effects import folder_after
from planbound.hosts.claude_code.tools import TOOLS
from planbound.hosts.common_tools import has_cd
from planbound.runs.readers.values import Fields, string_of
from planbound.runs.run import Call

_MOVES = re.compile(r"\b(?:cd|pushd|popd)\b")
_RESET = re.compile(r"^Shell cwd was reset to (.+)\Z", re.MULTILINE)
_MOST_FOLDERS = 8
_Item = TypeVar("_Item")


class Turn:
    """Calls that change something run alone and in order. The others run at once, each from wherever the shell is."""

    def __init__(self, message: str, folder: str | None, alone: set[str]) -> None:
        self.message = message
        self.open: dict[str, int] = {}  # The place in the turn of each call that has no result yet.
        self.alone = alone
        self._calls = 0
        self._folders = [(-1, folder)]  # Each with the place of the call that went there.

    def begin(self, call_id: str) -> None:
        self.open[call_id] = self._calls
        self._calls += 1

    def folders_of(self, call_id: str) -> list[str | None]:
        """Where the call may have started, the likeliest first."""
        if call_id in self.alone or len(self._folders) == 1:
            return [self._folders[-1][1]]
        recent = self._folders[: -_MOST_FOLDERS - 2 : -1]
        place = self.open[call_id] if len(recent) <= _MOST_FOLDERS else self._calls
        return list(dict.fromkeys(folder for mover, folder in recent if mover < place))

    def end(self, call_id: str, folder: str | None) -> None:
        place = self.open.pop(call_id)
        if call_id in self.alone:
            self._folders = [(-1, folder)]
        elif folder != self._folders[-1][1]:
            self._folders.append((place, folder))


def action_in_any(tool: str, arguments: Fields, places: Places, folders: Sequence[str | None]) -> Action:
    """What a call does in the first of these folders, and whatever else it would do in the others."""
    action, *others = (TOOLS.action_of(tool, arguments, places, folder) for folder in folders)
    for other in others:
        action = action._replace(
            needs=_joined(action.needs, other.needs),
            observed=_joined(action.observed, other.observed),
            observed_views=_joined(action.observed_views, other.observed_views),
            unknowns=_joined(action.unknowns, other.unknowns),
            searches=_joined(action.searches, other.searches),
            doubts=_joined(action.doubts, other.doubts),
            given_paths=_joined(action.given_paths, other.given_paths),
            unsure_checkouts=_joined(action.unsure_checkouts, other.unsure_checkouts),
        )
    if len(folders) > _MOST_FOLDERS:
        action = action._replace(doubts=(*action.doubts, "the folder in which it ran is not recorded"))
    return action


def folder_in_stream(call: Call, arguments: Fields, details: Fields, places: Places, folder: str) -> str | None:
    """Where the main agent is after a call that succeeded; None if that is not known. A stream does not say."""
    if (tool := call.tool) in ("EnterWorktree", "ExitWorktree"):
        return string_of(details.get("worktreePath" if tool == "EnterWorktree" else "originalCwd")) or None
    command = string_of(arguments.get("command"))
    if tool != "Bash" or arguments.get("run_in_background"):
        return folder
    if not (_MOVES.search(command) or has_cd(call.action.observed)):
        return folder
    reset = _RESET.search(string_of(details.get("stderr")))
    return reset[1] if reset else folder_after(command, places, folder)


def _joined(first: tuple[_Item, ...], second: tuple[_Item, ...]) -> tuple[_Item, ...]:
    known = set(first)
    return (*first, *(item for item in second if item not in known))
