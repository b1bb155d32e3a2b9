"""Paths as the real file system has them: a grant must cover where a link leads, and restrictions see every name."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from planbound.actions.action import Need, Unknown
from planbound.actions.path_text import path_of_uri
from planbound.actions.places import ONE_FOLDER, Layout, Places
from planbound.algebra.effect import Effect
from planbound.algebra.globs import Glob
from planbound.algebra.path_patterns import PathPattern
from planbound.algebra.paths import PathScope
from planbound.algebra.restrictions import Restrictions
from planbound.base.text import printable, shorten
from planbound.hosts.projects import layout_at
from planbound.plans.source import is_under


class RealPlaces(Places):
    """The places of one call. It remembers what it saw of the disk, so it serves no second call."""

    sees_disk = True

    def __init__(self, places: Places, restrictions: Restrictions, layout: Layout | None = None) -> None:
        layout = layout or (layout_at(places.root) if places.root else ONE_FOLDER)
        super().__init__(places.root, places.home, places.windows, layout)
        self.protected_scopes: dict[object, tuple[list[PathScope], list[PathScope]]] = {}
        self.unprotected: set[Need] = set()  # Copies share this and `protected_scopes`.
        self.paths: dict[Effect, str] = {}  # Where each effect is on the disk; for a set, its folder.
        self.doubts: list[str] = []
        self._restrictions = restrictions
        self._resolved: dict[Effect, str] = {}
        self._other_names: dict[Effect, dict[Effect, Need]] = {}

    def for_another_call(self) -> "RealPlaces":
        """A copy, for a replay against the same state of the disk. What it learns of its call stays its own."""
        other = object.__new__(RealPlaces)
        for name in Places.__slots__:
            setattr(other, name, getattr(self, name))
        vars(other).update(vars(self), paths=dict(self.paths), doubts=list(self.doubts), _resolved=dict(self._resolved))
        other._other_names = {effect: dict(names) for effect, names in self._other_names.items()}
        return other

    def need(
        self,
        family: str,
        path: str,
        folder: str | None = None,
        *,
        tree: bool = False,
        name: Glob | None = None,
        size: int | None = None,
        uncertain: bool = False,
        skips_hidden: bool = False,
    ) -> Need | Unknown:
        """The need where the path really leads. `other_names` has the rest."""
        spelled = partial(super().need, family, tree=tree, name=name, uncertain=uncertain, skips_hidden=skips_hidden)
        if isinstance(written := spelled(path, folder), Unknown):
            return written
        whole = self._absolute(path, folder)
        # Deleting a link removes the link. A pattern's folder, like one with a final slash, is entered.
        stays_at_link = family == "delete" and name is None and os.path.basename(whole) not in ("", ".", "..")
        by_text, quoted = os.path.normpath(whole), f"`{printable(shorten(path, 80))}`"
        try:
            real = _resolve(whole, stays_at_link)
            rival = _resolve(by_text, stays_at_link) if ".." in whole else real
        except (OSError, ValueError):
            return Unknown(family, f"{quoted} cannot be looked up")
        if isinstance(found := spelled(real, size=size), Unknown):
            return found
        if rival != real:
            self.doubts.append(f"{quoted} has `..` after a link, which programs read differently")
        if found.effect.is_set and self._resolved.setdefault(found.effect, real) != real:
            self.doubts.append(f"{quoted} is named in two work trees, and only one of them is looked at")
        self.paths[found.effect] = real
        others = [] if real == by_text else [by_text, rival, *_partly_resolved(by_text)]
        for link, target in self.restricted_links:
            if is_under(real, target):
                others.append(link + real[len(target) :])
            elif found.effect.is_set and is_under(target, real):
                if isinstance(file := super().need(family, target), Need) and found.effect.contains(file.effect):
                    self._note(found, super().need(family, link), link)
                if tree and os.path.isdir(target):
                    others.append(link)
        for other in others:
            self._note(found, spelled(other), other if stays_at_link or not os.path.isdir(other) else other + os.sep)
        return found

    def is_folder(self, path: str, folder: str | None = None) -> bool | None:
        whole = self._absolute(path, folder)
        return os.path.exists(os.path.join(whole, ".")) and os.path.isdir(whole) if os.path.exists(whole) else None

    def other_names(self, effects: Iterable[Effect]) -> list[Need]:
        """What else these are called, for restrictions alone.

        Each is a need of its own and no alias, or a link named like an `except` would lift the line from its target.
        """
        return [need for effect in dict.fromkeys(effects) for need in self._other_names.get(effect, {}).values()]

    def path_of(self, scope: PathScope) -> str:
        """The scope's file or folder, by text."""
        return os.path.normpath(self._absolute(scope.path, None))

    def _note(self, found: Need, other: Need | Unknown, path: str) -> None:
        if isinstance(other, Need) and other.effect != found.effect:
            self.paths.setdefault(other.effect, path)
            self._other_names.setdefault(found.effect, {})[other.effect] = other.as_observed()

    @cached_property
    def restricted_links(self) -> list[tuple[str, str]]:
        """The places that restrictions name and that are links, as `~/.ssh` often is, each with its target."""
        patterns = (line.pattern for line in self._restrictions.lines)
        scopes = [each.written for each in patterns if isinstance(each, PathPattern)]
        paths = {self.path_of(scope) for scope in scopes}
        for tree in self.layout.work_trees:
            paths.update(os.path.join(tree, *scope.segments) for scope in scopes if scope.anchor == ".")
        usable = sorted(path for path in paths if path.isprintable())
        return [(path, real) for path in usable if (real := os.path.realpath(path)) != path]

    def _absolute(self, path: str, folder: str | None) -> str:
        if self.windows:  # Windows itself drops `..` by text, and its shells write `/c/` for a drive.
            first, *rest = self.locate(path, folder) or ("",)
            return "\\".join((f"{first}:" if len(first) == 1 else f"\\\\{first}", *rest))
        path = self.join(folder and path_of_uri(folder), path)
        if path == "~" or path.startswith("~/"):
            return (self.home or "") + path[1:]
        return os.path.join(self.root or "", path)


def _resolve(path: str, stays_at_link: bool) -> str:
    if not stays_at_link:
        return os.path.realpath(path)
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _partly_resolved(path: str) -> Iterator[str]:
    """The path with the links up to each of its folders followed, and the rest as written."""
    rest: list[str] = []
    while (parts := os.path.split(path))[1]:
        path = parts[0]
        rest.insert(0, parts[1])
        if os.path.islink(path):
            yield os.path.join(os.path.realpath(path), *rest)
