"""File scopes: one path, a tree, or a name pattern."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from sys import intern
from typing import Literal
from unicodedata import normalize

from planbound.algebra import globs
from planbound.algebra.effect import KEY_PART_CHARACTERS, KEY_PARTS, Effect, nested_keys
from planbound.algebra.errors import ScopeError
from planbound.algebra.globs import Glob
from planbound.algebra.items import spell, spell_glob

Anchor = Literal[".", "~", "//"]
ANCHORS: tuple[Anchor, ...] = (".", "~", "//")
CHANGING_FAMILIES = ("write", "delete")
PATH_FAMILIES = ("read", *CHANGING_FAMILIES)

_NOT_NAMES = frozenset(("", ".", ".."))
_LOOKS_ANCHORED = re.compile(r"~|[A-Za-z]:(?![\w.-])")


class PathScope(Effect):
    """Paths at or under `segments`.

    | `name` | `deep` | Members                                       |
    |--------|--------|-----------------------------------------------|
    | None   | False  | that one path                                 |
    | None   | True   | that folder and all below it                  |
    | a glob | False  | the folder's children whose name matches      |
    | a glob | True   | anything below the folder whose name matches  |
    """

    __slots__ = ("_folded", "anchor", "deep", "name", "segments")

    def __init__(
        self,
        family: str,
        anchor: Anchor,
        segments: Iterable[str],
        *,
        name: Glob | None = None,
        deep: bool = False,
        compose: bool = True,
    ) -> None:
        segments = tuple(segments)
        if name is not None:
            name = tuple(normalize("NFC", part) for part in name) if compose else name
            _check_names(("*".join(name),))
            if deep and name == globs.ANYTHING:
                name = None
            elif not deep and len(name) == 1:
                segments, name = (*segments, name[0]), None
        joined = _check_names(segments)
        if compose and not joined.isascii():
            segments = tuple(normalize("NFC", segment) for segment in segments)
            joined = "/".join(segments)
        self.family = intern(family)  # Shared, so that comparing two is comparing addresses.
        self.anchor: Anchor = anchor
        self.segments: tuple[str, ...] = segments
        self.name = name
        self.deep = deep
        self.is_set = deep or name is not None
        self.text = self._spell(joined)
        self._lookup_keys = None
        self._folded: PathScope | None = None

    @property
    def is_tree(self) -> bool:
        return self.deep and self.name is None

    @property
    def path(self) -> str:
        """Its file or folder, as `Places` reads a path."""
        return {".": "./", "~": "~/", "//": "/"}[self.anchor] + "/".join(self.segments)

    @property
    def fills_key(self) -> bool:
        return self.is_tree and len(self.segments) <= KEY_PARTS and len(self.text) < KEY_PART_CHARACTERS

    def contains(self, other: Effect) -> bool:
        if not isinstance(other, PathScope) or other.family != self.family or other.anchor != self.anchor:
            return False
        depth = len(self.segments)
        if other.segments[:depth] != self.segments:
            return False
        if self.name is None:
            return self.deep or (len(other.segments) == depth and not other.is_set)
        below = len(other.segments) - depth
        if other.name is not None:
            return (self.deep or (below == 0 and not other.deep)) and globs.covers(self.name, other.name)
        if other.deep or below == 0:
            return False
        return (self.deep or below == 1) and globs.matches(self.name, other.segments[-1])

    def intersect(self, other: Effect) -> list[Effect]:
        if self.contains(other):
            return [other]
        if other.contains(self):
            return [self]
        if not isinstance(other, PathScope) or other.family != self.family or other.anchor != self.anchor:
            return []
        upper, lower = (self, other) if len(self.segments) <= len(other.segments) else (other, self)
        if upper.name is None or not lower.is_set or lower.segments[: len(upper.segments)] != upper.segments:
            return []
        shared: list[Effect] = []
        if upper.deep or upper.segments == lower.segments:
            names = globs.meet(upper.name, lower.name or globs.ANYTHING)
            deep = upper.deep and lower.deep
            shared += [lower._at(name=name, deep=deep) for name in names if "*".join(name) not in _NOT_NAMES]
        if lower.is_tree and upper.contains(folder := lower._at()):
            shared.append(folder)
        return shared

    def examples(self, fresh: str) -> Iterator[Effect]:
        if not self.is_set:
            yield self
            return
        name = fresh.join(self.name or globs.ANYTHING)
        yield self._at(name)
        if self.deep:
            yield self._at(fresh, name)
        if self.is_tree:
            yield self._at()

    def folded(self) -> PathScope:
        """The same scope without letter case, as restrictions compare paths."""
        if self.text.isascii() and self.text.islower() and "\\" not in self.text:
            return self
        if self._folded is None:
            name = self.name and tuple(part.casefold() for part in self.name)
            segments = (segment.casefold() for segment in self.segments)
            # Composing again could join two characters into one that a pattern no longer matches.
            self._folded = PathScope(self.family, self.anchor, segments, name=name, deep=self.deep, compose=False)
        return self._folded

    def tree(self) -> PathScope:
        """All at and under `segments`."""
        return PathScope(self.family, self.anchor, self.segments, deep=True, compose=False)

    def _at(self, *below: str, name: Glob | None = None, deep: bool = False) -> PathScope:
        return PathScope(self.family, self.anchor, (*self.segments, *below), name=name, deep=deep)

    def first_keys(self, depth: int) -> tuple[str, ...]:
        return self._lookup_keys or nested_keys(self.family + self.anchor, self.segments, min(depth, KEY_PARTS))

    def _make_keys(self) -> tuple[str, ...]:
        return nested_keys(self.family + self.anchor, self.segments)

    def _spell(self, joined: str) -> str:
        first = joined
        rest: Glob = ()
        if self.name is not None:
            folder, (start, *later) = joined and joined + "/", self.name
            first, rest = (folder, ("", "/" + start, *later)) if self.deep else (folder + start, tuple(later))
        if self.anchor == "//":
            first = "//" + first
        elif not first and not rest:
            first = self.anchor
        elif self.anchor == "~":
            first = "~/" + first
        elif _LOOKS_ANCHORED.match(first):
            first = "./" + first
        spelled = spell_glob((first, *rest)) if rest or "*" in first else spell(first)
        return f"{self.family}-tree:{spelled}" if self.deep and self.name is None else f"{self.family}:{spelled}"


def _check_names(segments: tuple[str, ...]) -> str:
    joined = "/".join(segments)
    if ".." in segments:
        raise ScopeError("ParentTraversal", "a path cannot hold `..`; start from the project, `~/` or `//` instead")
    if "\\" in joined:
        raise ScopeError("AmbiguousSeparator", "a path cannot hold a backslash; separate folders with `/`")
    if segments and (not _NOT_NAMES.isdisjoint(segments) or joined.count("/") >= len(segments)):
        raise ScopeError("EmptyPath", "each segment of a path must be one name")
    return joined
