"""Scopes that are only a name: secrets and tools."""

from collections.abc import Iterator

from planbound.algebra import globs
from planbound.algebra.effect import Effect, nested_keys
from planbound.algebra.errors import ScopeError
from planbound.algebra.globs import Glob
from planbound.algebra.items import spell_glob

_KEY_CHARACTERS = 64  # The names of one MCP server share a long start.


class NameScope(Effect):
    __slots__ = ("name",)

    def __init__(self, family: str, name: Glob) -> None:
        if len(name) == 1 and not name[0].strip():
            if family == "secret":
                raise ScopeError("EmptySecret", "a secret needs a name, as in `secret:API_TOKEN`")
            raise ScopeError("InvalidEffect", "a tool needs a name, as in `tool:search`")
        self.family = family
        self.name = name
        self.is_set = len(name) > 1
        self.text = f"{family}:{spell_glob(name)}"
        self._lookup_keys = None

    def contains(self, other: Effect) -> bool:
        return isinstance(other, NameScope) and other.family == self.family and globs.covers(self.name, other.name)

    def intersect(self, other: Effect) -> list[Effect]:
        return [other.renamed(each.name) for each in self.shared_names(other)] if isinstance(other, NameScope) else []

    def renamed(self, name: Glob) -> "NameScope":
        return NameScope(self.family, name)

    def shared_names(self, other: Effect) -> "list[NameScope]":
        if not isinstance(other, NameScope) or other.family != self.family:
            return []
        return [NameScope(self.family, name) for name in globs.meet(self.name, other.name) if "*".join(name).strip()]

    def examples(self, fresh: str) -> Iterator[Effect]:
        yield NameScope(self.family, (fresh.join(self.name),))

    def _make_keys(self) -> tuple[str, ...]:
        keys = nested_keys(self.family, tuple(self.name[0]), _KEY_CHARACTERS)
        return keys if self.is_set else (*keys, self.text)


def secret(name: str) -> NameScope:
    return NameScope("secret", (name,))


def tool(name: str) -> NameScope:
    return NameScope("tool", (name,))
