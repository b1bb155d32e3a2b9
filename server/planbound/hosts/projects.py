"""The project of a run: the top of its git work tree, and the other work trees of that repository."""

import os

from planbound.actions.places import Layout, Places, places_for
from planbound.hosts import claude_code, codex
from planbound.plans.disk import work_tree_of
from planbound.plans.work_trees import names_in, work_trees_beside

_NURSERIES = (claude_code.WORK_TREES,)


def layout_at(top: str) -> Layout:
    """What this disk shows now of the project at `top`."""
    return Layout(tuple(work_trees_beside(top)), _NURSERIES)


def top_of(folder: str) -> str | None:
    """The top of the work tree that a run's folder is in, or was in before the agent removed its own work tree."""
    if os.path.isabs(folder) and os.path.isdir(folder):
        return work_tree_of(folder)
    found = claude_code.IN_A_WORK_TREE.match(folder) or codex.IN_A_WORK_TREE.match(folder)
    return found[1] if found else None


def recorded_places(start: str, home: str | None, *, is_top: bool) -> Places:
    """The places of a run that started in `start`, which may be on another machine."""
    top = start if is_top else top_of(start)
    root = top or start
    trees = work_trees_beside(root) if os.path.isabs(root) else []
    layout = Layout(tuple(trees), _NURSERIES, _not_work_trees([root, *trees]), has_known_top=top is not None)
    return places_for(root, home, layout)


def top_around(places: Places, project: str) -> str | None:
    """The top of `project`, or of one of its work trees, if the run's root is some other folder inside that."""
    if places.root is None:
        return None
    root = os.path.normcase(os.path.normpath(places.root))
    tops = [project, os.path.realpath(project), *work_trees_beside(project)]
    if root in map(os.path.normcase, tops) or project in places.layout.work_trees:
        return None
    around = [top for top in tops if root.startswith(os.path.normcase(os.path.join(top, "")))]
    # A plan that merely lies above repositories, as one in the home folder does, has each of them for its project.
    is_own_project = places.layout.has_known_top and work_tree_of(project) is None
    return None if is_own_project else max(around, key=len, default=None)


def _not_work_trees(trees: list[str]) -> tuple[str, ...]:
    nurseries = (os.path.join(tree, nursery) for tree in trees if os.path.isabs(tree) for nursery in _NURSERIES)
    found = (os.path.join(nursery, name) for nursery in nurseries for name in names_in(nursery))
    real = {os.path.realpath(tree) for tree in trees if os.path.isdir(tree)}  # No disk can name some recorded ones.
    return tuple(path for path in found if os.path.realpath(path) not in real)
