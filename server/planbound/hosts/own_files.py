"""The files that an agent's client keeps for it outside the project, such as skills and saved output."""

from collections.abc import Callable
from typing import Literal

from planbound.actions.action import Action, Need
from planbound.actions.places import Places
from planbound.algebra import names
from planbound.algebra.paths import PathScope

MEMORY = names.tool("Memory")

Role = Literal["reference", "notes", "memory"]  # What is only read, what is written for one run, and for later ones.
RoleOf = Callable[[PathScope, Places], Role | None]


def with_own_files(role_of: RoleOf, action: Action, places: Places) -> Action:
    """Reading them and writing notes needs no grant, though restrictions see it. `tool:Memory` can pay for memory."""
    changed: dict[Need, Need] = {}
    observed = action.observed
    for need in action.needs:
        path = need.effect
        if not isinstance(path, PathScope) or path.anchor == "." or (role := role_of(path, places)) is None:
            continue
        if path.family == "read" or (role, path.family) == ("notes", "write"):
            changed[need] = need._replace(view=need.view._replace(observed=True), is_own_file=True)
        elif role == "memory":
            changed[need] = need._replace(view=need.view._replace(passed_by=(MEMORY,)))
            observed = tuple(dict.fromkeys((*observed, MEMORY)))
    if not changed:
        return action
    return action._replace(
        needs=tuple(changed.get(need, need) for need in action.needs),
        searches=tuple(search._replace(need=changed.get(search.need, search.need)) for search in action.searches),
        observed=observed,
    )


def names_in_own_folder(usual: str, here: str, path: PathScope, places: Places) -> tuple[str, ...]:
    """A recording may be from another machine, so only a look at the disk heeds where the folder is `here`."""
    return names_below(usual, path, places) or (names_below(here, path, places) if places.sees_disk else ())


def names_below(folder: str, path: PathScope, places: Places) -> tuple[str, ...]:
    """The names from `folder` down to `path`. Empty when it does not lie there."""
    top = places.need("read", folder)
    if not isinstance(top, Need) or not isinstance(top.effect, PathScope) or top.effect.anchor != path.anchor:
        return ()
    depth = len(top.effect.segments)
    return path.segments[depth:] if path.segments[:depth] == top.effect.segments else ()
