"""Where `cd` leaves the shell, and whether it can fail."""

from collections.abc import Sequence

from planbound.actions.action import Need
from planbound.actions.shell.arguments import Argument, Home, Open, start_of
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.state import Outcome, State, always
from planbound.actions.shell.usual_places import NEW_TEMPORARY
from planbound.algebra.paths import PathScope


def change_folder(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    state = call.state
    operands = [argument for argument in arguments if argument not in ("-L", "-P", "--")]
    target = operands[0] if operands else Open() if "HOME" in state.values else Home("~")
    if target == "-" and isinstance(previous := state.values.get("OLDPWD"), str):
        target = previous
    folder = None
    if isinstance(target, str) and len(operands) < 2 and not target.startswith(("-", "+")):
        folder = _folder_at(call, target, follows_links="-P" in arguments)
    left = state.setting("OLDPWD", None if state.unchecked else call.working_folder())
    if folder is None:
        return always(left._replace(folder=None, unchecked=False, missed=None).forgetting("OLDPWD"))
    unchecked = state.unchecked and not call.places.is_anchored(start_of(target))
    moved = left._replace(folder=folder, unchecked=unchecked, missed=None)
    if not call.places.sees_disk:
        here = state.folder and call.places.folder_at(".", state.folder)
        is_above = f"{here}/".startswith(folder.rstrip("/") + "/") and not _goes_down_and_up(target)
        surely_exists = (is_above or folder == "/tmp" or target == "~") and not _may_be_deleted(call, folder)
        return Outcome(moved, None if surely_exists else state._replace(missed=folder))
    is_there = call.is_folder(target)
    was_made = f"mkdir {folder}" in state.values and not _goes_down_and_up(target)
    # Every `mktemp` has the one stand-in, which a line may also spell out, so nothing is known to be in it.
    was_made = was_made and NEW_TEMPORARY not in folder
    if (is_there or (was_made and is_there is None)) and not _may_be_deleted(call, folder):
        return Outcome(moved, None)
    return Outcome(moved, state._replace(missed=None))


def after_mkdir(call: Invocation, arguments: Sequence[Argument], makes_parents: bool) -> State:
    """Remember the new folders, since a `cd` to one of them does not fail. Only the disk shows that `mkdir` cannot."""
    state = call.state
    for argument in arguments[:8] if call.places.sees_disk else ():
        path = call.path("write", argument) if isinstance(argument, str) else None
        if isinstance(path, str) and (makes_parents or "/" not in path.rstrip("/")):
            folder = call.places.folder_at(path, state.folder)
            if folder and _can_be_made(call, folder):
                state = state.setting(f"mkdir {folder}", None)
    return state


def _can_be_made(call: Invocation, folder: str) -> bool:
    """No file is in its way, nor may the line have put one there."""
    written = (need.effect for need in call.builder.needs if need.effect.family == "write")
    names = {scope.segments[-1] for scope in written if isinstance(scope, PathScope) and scope.segments}
    while folder and (is_folder := call.places.is_folder(folder)) is None:
        if folder.rpartition("/")[2] in names and f"mkdir {folder}" not in call.state.values:
            return False
        folder = folder.rpartition("/")[0]
    return bool(folder and is_folder)


def _folder_at(call: Invocation, target: str, follows_links: bool) -> str | None:
    path = call.path("read", target)
    if not isinstance(path, str):
        return None
    real = call.need("read", target) if follows_links and call.places.sees_disk else None
    if isinstance(real, Need) and isinstance(real.effect, PathScope):
        return call.places.folder_at(real.effect.path)
    return None if real else call.places.folder_at(path, call.state.folder)


def _goes_down_and_up(target: Argument) -> bool:
    """`cd a/..` fails when there is no `a`."""
    return ".." in start_of(target).lstrip("./").split("/")


def _may_be_deleted(call: Invocation, folder: str) -> bool:
    """Whether the line may have removed the folder, or one above it, since the disk was looked at."""
    names = set(folder.casefold().split("/"))
    deleted = (need.effect for need in call.builder.needs if need.effect.family == "delete")
    return any(unknown.family == "delete" for unknown in call.builder.unknowns) or any(
        not scope.segments or scope.segments[-1].casefold() in names or (scope.is_set and scope.name is not None)
        for scope in deleted
        if isinstance(scope, PathScope) and (scope.name is None or scope.name[-1] == "")
    )
