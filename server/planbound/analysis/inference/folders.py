"""From paths to the few folders that hold them."""

from collections import defaultdict
from collections.abc import Iterable

from planbound.algebra.paths import Anchor, PathScope
from planbound.base.masking import mask_credentials
from planbound.hosts.registry import SETTINGS_FOLDERS

Segments = tuple[str, ...]

# Where keys, or the settings that an agent runs under, are kept: only the very files are granted there.
_KEYS = frozenset((".ssh", ".aws", ".gnupg", ".kube", ".azure", ".docker", "secrets", ".secrets"))
_SETTINGS = frozenset((".git", *SETTINGS_FOLDERS, ".vscode", ".husky", ".github", "etc", "bin"))


def folder_scopes(paths: Iterable[PathScope]) -> list[PathScope]:
    """Scopes that contain `paths`, which share one family and one anchor."""
    # Each folder is settled once, deepest first, and hands what it could not merge up to its parent.
    levels: defaultdict[int, defaultdict[Segments, list[PathScope]]] = defaultdict(lambda: defaultdict(list))
    paths = list(paths)
    folders = {path.segments[:-1] for path in paths}
    for path in paths:
        is_folder = path.is_set or path.segments in folders
        place = path.segments if is_folder else path.segments[:-1]
        levels[len(place)][place].append(path)
    for depth in range(max(levels), 0, -1):
        for folder, scopes in levels[depth].items():
            levels[depth - 1][folder[:-1]] += _settle(folder, scopes)
    return _settle((), levels[0][()])


def _settle(folder: Segments, scopes: list[PathScope]) -> list[PathScope]:
    family, anchor = scopes[0].family, scopes[0].anchor
    tree = PathScope(family, anchor, folder, deep=True)
    if tree in scopes:
        return [tree]
    least = _scopes_worth_a_tree(family, anchor, folder)
    if least is None:
        return _by_extension(folder, scopes) if anchor == "." and not folder else scopes
    files = [scope for scope in scopes if not scope.is_set and len(scope.segments) == len(folder) + 1]
    own_files = _files_worth_a_tree(family, anchor, least)
    names_a_credential = any(mask_credentials(scope.text) != scope.text for scope in scopes)
    return [tree] if len(scopes) >= least or len(files) >= own_files or names_a_credential else scopes


def _files_worth_a_tree(family: str, anchor: Anchor, least: int) -> int:
    if family == "delete" or least > 3:
        return least
    return 1 if anchor == "." else 2


def _scopes_worth_a_tree(family: str, anchor: Anchor, folder: Segments) -> int | None:
    """How many scopes under `folder` a person would replace by its tree; None for never."""
    names = tuple(segment.lower() for segment in folder)
    if not _KEYS.isdisjoint(names):
        return None
    if anchor == ".":
        if family != "read" and (not names or any(name[0] == "." and name in _SETTINGS for name in names)):
            return None
        return 3 if names else 5
    if anchor == "//":
        if names[:1] == ("tmp",):
            return None if family == "delete" and len(names) == 1 else 3
        names = names[1:] if names and len(names[0]) == 1 else names
        in_a_home = names[:1] in (("home",), ("users",), ("root",))
        names = names[1 if names[:1] == ("root",) else 2 :] if in_a_home else names
        if not in_a_home and len(names) < 2:
            return None
    if not names:
        return None
    hidden = names[0].startswith(".") or names[0] in ("library", "appdata")
    if (hidden and len(names) < 3) or (family != "read" and names[0] in _SETTINGS and len(names) < 3):
        return None
    return 3 if len(names) > 2 or (len(names) == 2 and family == "read") else 8


def _by_extension(folder: Segments, scopes: list[PathScope]) -> list[PathScope]:
    """The project's top folder holds the plan, so it is never written whole. Its files go by their kind."""
    kinds: defaultdict[str, list[PathScope]] = defaultdict(list)
    for scope in scopes:
        is_file = not scope.is_set and len(scope.segments) == 1
        stem, _, extension = scope.segments[0].rpartition(".") if is_file else ("", "", "")
        kinds[extension if stem and extension.lower() != "plan" else ""].append(scope)
    merged = kinds.pop("", [])
    for extension, files in kinds.items():
        merged += files if len(files) < 4 else [PathScope(files[0].family, ".", folder, name=("", f".{extension}"))]
    return merged
