"""A permit: grants in canonical order, the restrictions on them, and the delegates that they fund."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from planbound.algebra.budget import UNBOUNDED, Budget, Grant
from planbound.algebra.errors import PermitError
from planbound.algebra.index import GrantIndex
from planbound.algebra.named_arguments import NamedArguments
from planbound.algebra.network import WEB_PORTS, NetworkScope
from planbound.algebra.patterns import HostPattern
from planbound.algebra.restrictions import NO_RESTRICTIONS, Restrictions


def compile_plan(id: str, grants: Iterable[Grant]) -> Permit:
    """The permit for these grants: the same for any order of them. Raises `PermitError`."""
    if not id.strip():
        raise PermitError("EmptyPermitId", "a permit needs an id")
    index = index_grants(grants)
    if not index.grants:
        raise PermitError("EmptyPlan", "a permit needs at least one grant")
    return Permit(id, index)


class Permit:
    """What one agent may do. Immutable: a `Runtime` holds what has been spent."""

    def __init__(
        self,
        id: str,
        index: GrantIndex,
        restrictions: Restrictions = NO_RESTRICTIONS,
        *,
        delegates: Mapping[str, Permit] | None = None,
        kept: Mapping[int, Budget] | None = None,
        issued_at: int = 0,
        outer: GrantIndex | None = None,
    ) -> None:
        self.id = id
        self.grants = index.grants
        self.delegates = delegates or {}
        self.index = index
        self.restrictions = restrictions
        self.kept = kept or {}  # What is left of each grant that the delegates draw on, by position.
        self.issued_at = issued_at
        self.outer = outer  # The grants of its ceiling or parent, where a plan file gives one.

    def grant(self, grant_id: str) -> Grant:
        """The grant named `grant-1`, `grant-2`, and so on. Raises `KeyError`."""
        return self.grants[self.position(grant_id)]

    def position(self, grant_id: str) -> int:
        number = grant_id.removeprefix("grant-")
        if number.isdecimal() and 1 <= int(number) <= len(self.grants) and grant_id == name_grant(int(number) - 1):
            return int(number) - 1
        raise KeyError(f"permit `{self.id}` has no `{grant_id}`")

    def held(self) -> list[tuple[Grant, Grant]]:
        """Each grant that the delegates leave something of, with that remainder."""
        pairs = []
        for position, grant in enumerate(self.grants):
            left = self.kept.get(position)
            if left is None or left.calls != 0:
                pairs.append((grant, grant if left is None else Grant(grant.effect, left)))
        return pairs

    def family(self) -> dict[tuple[str, ...], Permit]:
        """This permit and all its delegates at any depth, by their chain of names, nearest first."""
        found: list[tuple[tuple[str, ...], Permit]] = [((), self)]
        for chain, permit in found:
            found += [((*chain, name), child) for name, child in sorted(permit.delegates.items())]
        return dict(found)

    def acting(self, agent: Iterable[str]) -> Permit:
        """The permit of a sub-agent, given its chain of types. A type with no delegate holds its parent's."""
        permit = self
        for name in agent:
            delegates = permit.nearest_delegates
            # A plugin's agent, `kit:reviewer`, is a `reviewer` too.
            permit = delegates.get(name) or delegates.get(name.rpartition(":")[2], permit)
        return permit

    @cached_property
    def nearest_delegates(self) -> dict[str, Permit]:
        return {chain[-1]: child for chain, child in reversed(self.family().items()) if chain}

    @cached_property
    def named_arguments(self) -> NamedArguments:
        grants = (self.grants[position] for position in self.index.of_family("tool"))
        return NamedArguments(grants, self.restrictions.about("tool"))

    @cached_property
    def tells_web_ports_apart(self) -> bool:
        """Whether some line names port 80 or 443, so that it matters which of them a request uses."""
        scopes: list[object] = [self.grants[position].effect for position in self.index.of_family("net")]
        scopes += [each for line in self.restrictions.about("net") for each in (line.pattern, *line.exceptions)]
        return any(isinstance(each, NetworkScope | HostPattern) and each.port in WEB_PORTS for each in scopes)

    def to_json(self) -> dict[str, object]:
        grants = enumerate(self.grants)
        return {
            "id": self.id,
            "grants": [{"id": name_grant(position), **grant_to_json(grant)} for position, grant in grants],
            "restrictions": [line.text for line in self.restrictions.lines],
            "delegates": {name: child.to_json() for name, child in sorted(self.delegates.items())},
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Permit) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash((self.id, self.grants))

    def __repr__(self) -> str:
        return f"<Permit {self.id}: {'; '.join(map(str, self.grants))}>"

    def _identity(self) -> object:
        own, every = ([line.text for line in lines] for lines in (self.restrictions.own, self.restrictions.lines))
        return self.id, self.grants, own, every, self.delegates, self.issued_at


def require_permit(permit: object) -> None:
    if not isinstance(permit, Permit):
        raise TypeError(f"expected a Permit, such as a plan's `.permit`, and got {type(permit).__name__}")


def name_grant(position: int) -> str:
    return f"grant-{position + 1}"


def grant_to_json(grant: Grant) -> dict[str, object]:
    return {"effect": grant.effect.text, **grant.budget.to_json()}


def index_grants(grants: Iterable[Grant]) -> GrantIndex:
    ordered = sorted(grants, key=attrgetter("order"))
    scope = attrgetter("effect.text")
    if len(set(map(scope, ordered))) < len(ordered):
        ordered = [grant for _, twins in groupby(ordered, scope) for grant in _widest(list(twins))]
    return GrantIndex(tuple(ordered))


def _widest(twins: list[Grant]) -> list[Grant]:
    # Taking the larger of each limit would turn `calls 1` and `bytes 10` into no limit at all.
    kept = [twins.pop()]
    most = kept[0].budget
    for grant in reversed(twins):
        # Only what lies within the largest of each limit so far can be contained by one of them.
        if not most.contains(grant.budget) or not any(wider.budget.contains(grant.budget) for wider in kept):
            kept.append(grant)
            pairs = zip(most.numbers, grant.budget.numbers, strict=True)
            most = UNBOUNDED.with_numbers(
                None if None in pair else max(filter(None, pair), default=0) for pair in pairs
            )
    return kept[::-1]
