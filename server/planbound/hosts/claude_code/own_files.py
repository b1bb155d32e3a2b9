"""The files that Claude Code has its agent use."""

import re

from planbound.actions.places import Places
from planbound.algebra.paths import PathScope
from planbound.hosts.claude_code import own_folder
from planbound.hosts.own_files import Role, names_in_own_folder


def role_of(path: PathScope, places: Places) -> Role | None:
    match names_in_own_folder("~/.claude", own_folder(), path, places):
        case ("skills", *_) | ("plugins", "cache" | "marketplaces", *_):
            return "reference"
        case ("plans", name) if name.endswith(".md") and not path.is_set:
            return "notes"
        case ("plans", *_):
            return "reference"
        case ("projects", project, "memory", *_) if _is_this_project(project, places):
            return "memory"
        case ("projects", project, _, "tool-results", *_) if _is_this_project(project, places):
            return "reference"
    match (path.anchor, *path.segments):
        case ("//", "tmp", user, project, *rest) if user.startswith("claude") and "tasks" in rest[:2]:
            return "reference" if _is_this_project(project, places) else None
    return None


def _is_this_project(name: str, places: Places) -> bool:
    """The folder is named after the one in which a session began: a top of the project, or one in its work trees."""
    tops = (re.sub(r"[^A-Za-z0-9]", "-", top) for top in (places.root, *places.layout.work_trees) if top)
    return any(name == top or name.startswith(f"{top}--claude-worktrees-") for top in tops)
