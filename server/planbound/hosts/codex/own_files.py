"""The files that Codex has its agent use."""

from planbound.actions.places import Places
from planbound.algebra.paths import PathScope
from planbound.hosts.codex import own_folder
from planbound.hosts.own_files import Role, names_below, names_in_own_folder


def role_of(path: PathScope, places: Places) -> Role | None:
    match names_in_own_folder("~/.codex", own_folder(), path, places):
        case ("skills", *_) | ("plugins", "cache", *_):
            return "reference"
        case ("memories", *_):
            return "memory"
    return "reference" if names_below("~/.agents", path, places)[:1] == ("skills",) else None
