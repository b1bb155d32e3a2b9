"""What a restriction on paths reaches, and what its exceptions lift."""

from __future__ import annotations

import re
from functools import cached_property

from planbound.algebra import globs
from planbound.algebra.effect import Effect
from planbound.algebra.paths import ANCHORS, PathScope
from planbound.algebra.pattern import Pattern, ScopePattern


class PathPattern(ScopePattern):
    """Just the paths that it names, as an exception reads them."""

    scopes: tuple[PathScope, ...]

    def __init__(self, scope: PathScope, *, everywhere: bool, fold: bool) -> None:
        self.written = scope
        self.everywhere = everywhere
        self.fold = fold
        text = scope.text
        if everywhere and scope.is_tree:
            text = f"{scope.family}:**"
        elif not everywhere:
            text = re.sub(r'^(\w+:"?)(?=\*\*/)', r"\1./", text)
        anchors = ANCHORS if everywhere else (scope.anchor,)
        scopes = (PathScope(scope.family, at, scope.segments, name=scope.name, deep=scope.deep) for at in anchors)
        super().__init__(text, tuple(map(self._as_compared, scopes)))
        self._by_anchor = {each.anchor: each for each in self.scopes}

    def holds(self, effect: Effect) -> bool:
        if not isinstance(effect, PathScope) or (scope := self._by_anchor.get(effect.anchor)) is None:
            return False
        return scope.contains(effect.folded() if self.fold else effect)

    def samples(self) -> list[Effect]:
        return [self.written, *self.scopes[1:]]

    def _as_compared(self, effect: Effect) -> Effect:
        return effect.folded() if self.fold and isinstance(effect, PathScope) else effect


class SubtreePattern(PathPattern):
    """The paths that it names, in any letter case, and all that lies under them."""

    def __init__(self, scope: PathScope, *, everywhere: bool) -> None:
        super().__init__(scope, everywhere=everywhere, fold=True)

    @cached_property
    def named_only(self) -> Pattern:
        return PathPattern(self.written, everywhere=self.everywhere, fold=True)

    @property
    def for_aliases(self) -> Pattern:
        """`**/app` is not about the folders above a project that happens to lie in `~/app`."""
        return self.named_only if self.everywhere else self

    def holds(self, effect: Effect) -> bool:
        if not isinstance(effect, PathScope) or effect.family != self.family:
            return False
        if (scope := self._by_anchor.get(effect.anchor)) is None:
            return False
        seen = effect.folded()
        return _is_above(scope, seen) or (seen.is_set and scope.contains(seen))

    def overlap(self, effect: Effect) -> list[Effect]:
        """Where they share what lies in folders of some name, the piece is that name."""
        if not isinstance(effect, PathScope) or effect.family != self.family:
            return []
        seen = effect.folded()
        if self.holds(seen):
            return [seen]
        pieces: list[Effect] = []
        for scope in self.scopes if seen.is_set else ():
            if scope.name is None:
                pieces += scope.tree().intersect(seen)
            elif seen.deep:
                # The set's own folder is a member only of a tree, and `holds` has dealt with that.
                pieces += [*scope.intersect(seen), *(scope.intersect(seen.tree()) if seen.name else ())]
            else:
                pieces += scope.intersect(seen)
        return pieces

    def covers(self, other: Pattern) -> bool:
        if self.everywhere and not self.written.is_tree and isinstance(other, PathPattern) and not other.everywhere:
            # The other may name a folder that holds the whole project. See `for_aliases`.
            return other.written.anchor == "." and super().covers(other)
        return super().covers(other)

    def samples(self) -> list[Effect]:
        named = super().samples()
        members = (member for scope in named for member in scope.examples("a"))
        return [*named, *(member.tree() for member in members if isinstance(member, PathScope))]


def _is_above(scope: PathScope, effect: PathScope) -> bool:
    """Whether each member of `effect` is, or lies under, a path that `scope` names."""
    depth = len(scope.segments)
    if effect.segments[:depth] != scope.segments:
        return False
    if scope.name is None or (scope.name == globs.ANYTHING and effect.name is not None):
        return True
    names = effect.segments[depth:] if scope.deep else effect.segments[depth : depth + 1]
    if len(scope.name) == 1:
        return scope.name[0] in names
    return scope.name[0] in "/".join(names) and any(globs.matches(scope.name, name) for name in names)
