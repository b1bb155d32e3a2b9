"""What all scopes have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

KEY_PARTS = 24
KEY_PART_CHARACTERS = 200


class Mismatch(NamedTuple):
    """Why one thing does not contain another."""

    dimension: str  # scope, ability, method, class, calls, bytes, expiry or total
    explanation: str


class Effect:  # Not an `ABC`, whose `isinstance` is several times slower.
    """A set of things that an agent may do. Immutable; equal when spelled the same."""

    __slots__ = ("_lookup_keys", "family", "is_set", "text")

    family: str  # read, write, delete, exec, net, secret or tool; families never meet
    is_set: bool
    text: str
    _lookup_keys: tuple[str, ...] | None

    @abstractmethod
    def contains(self, other: Effect) -> bool:
        """Whether all of `other` lies inside this effect."""

    @abstractmethod
    def intersect(self, other: Effect) -> list[Effect]:
        """The effects that together hold exactly what lies in both; empty when they are disjoint."""

    def why_not(self, other: Effect) -> Mismatch | None:
        """Why this effect does not contain `other`, or None when it does."""
        return None if self.contains(other) else Mismatch("scope", f"`{other}` is not inside `{self}`")

    @abstractmethod
    def examples(self, fresh: str) -> Iterator[Effect]:
        """Single members from each corner of the set, with `fresh` for any name that is free."""

    @property
    def lookup_keys(self) -> tuple[str, ...]:
        """Index keys, widest first. An effect is filed under its last one, and its containers under one of them."""
        keys = self._lookup_keys
        if keys is None:
            keys = self._lookup_keys = self._make_keys()
        return keys

    def first_keys(self, depth: int) -> tuple[str, ...]:
        """At least the lookup keys down to this depth, for an index in which nothing is filed deeper."""
        return self.lookup_keys

    @property
    def fills_key(self) -> bool:
        """Whether this is sure to contain every effect that has its last key."""
        return False

    @abstractmethod
    def _make_keys(self) -> tuple[str, ...]: ...

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Effect) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.text

    def __format__(self, specification: str) -> str:
        """A sentence that is built around it could not tell any more what its call has marked as a credential."""
        return format(getattr(self.text, "masked", self.text), specification)

    def __repr__(self) -> str:
        return f"parse_effect({self.text!r})"


def nested_keys(root: str, parts: tuple[str, ...], most: int = KEY_PARTS) -> tuple[str, ...]:
    """One key for each prefix of `parts`. They are cut short, so a huge effect costs no more than a large one."""
    keys = [root]
    for part in parts[:most]:
        root = f"{root}/{part}" if len(part) <= KEY_PART_CHARACTERS else f"{root}/{part[:KEY_PART_CHARACTERS]}"
        keys.append(root)
    return tuple(keys)
