"""What a `deny`, `ask` or `classify` line reaches. These say more than a grant can, since they only restrict."""

from __future__ import annotations

from planbound.algebra.command_patterns import AbilityPattern, CommandException, CommandPattern
from planbound.algebra.commands import (
    AbilityScope,
    CommandReading,
    CommandScope,
)
from planbound.algebra.effect import Effect, nested_keys
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import read_command_items, read_effect, read_network_items, split_expression
from planbound.algebra.globs import Glob
from planbound.algebra.network import (
    DataClass,
    NetworkScope,
    Port,
    canonical_host,
    canonical_methods,
    holds_hosts,
    holds_ports,
    ports_meet,
    spell_address,
    split_port,
)
from planbound.algebra.path_patterns import PathPattern, SubtreePattern
from planbound.algebra.paths import PathScope
from planbound.algebra.pattern import Pattern, ScopePattern
from planbound.algebra.tool_patterns import ToolPattern
from planbound.algebra.tool_scopes import ToolScope


def parse_pattern(text: str, *, argument: Glob | None = None, exception: bool = False) -> Pattern:
    """An exception errs the other way: its paths keep their letter case, and its class means that class or lower."""
    kind, items = split_expression(text)
    if argument is not None and kind not in ("exec-prefix", "command"):
        raise ScopeError("InvalidPattern", "`with` narrows only an `exec-prefix` or a `command`")
    if kind == "command" and not exception:
        return AbilityPattern(*read_command_items(items), argument)
    if kind.startswith("net"):
        return HostPattern(kind, *read_network_items(items), exception=exception)
    scope = read_effect(kind, items, many_stars=True, reading="grant" if exception else "restriction")
    if isinstance(scope, ToolScope) and not exception:
        return ToolPattern(scope)
    if exception and isinstance(scope, CommandScope | AbilityScope):
        return CommandException(scope)
    if isinstance(scope, CommandScope):
        return CommandPattern(scope, argument)
    if isinstance(scope, PathScope):
        everywhere = items[0].lstrip('"').startswith("**")
        if exception:
            return PathPattern(scope, everywhere=everywhere, fold=False)
        return SubtreePattern(scope, everywhere=everywhere)
    return ScopePattern(scope.text, (scope,))


class HostPattern(Pattern):
    def __init__(
        self, kind: str, address: str, methods: list[str], data_class: DataClass | None, *, exception: bool
    ) -> None:
        self.family = "net"
        host, written = split_port(address)
        # With no port, a restriction is about all of them, and its exception about those that a grant would mean.
        self.port: Port = "*" if written is None and not exception else written
        self.host = None if host == "*" else canonical_host(host)
        self.tree = kind == "net-tree" and self.host is not None
        self.methods = None if methods in ([], ["*"]) else canonical_methods(methods)
        self.lowest = DataClass.PUBLIC if exception or data_class is None else data_class
        self.highest = data_class if exception and data_class is not None else DataClass.SECRET
        items = [spell_address(self.host or "*", written), "+".join(sorted(self.methods or "*")), str(data_class)]
        shown = 3 if data_class is not None else 2 if self.methods else 1
        self.text = f"{'net-tree' if self.tree else 'net'}:{','.join(items[:shown])}"
        self.keys = nested_keys("net", tuple(reversed(self.host.split("."))) if self.host else ())[-1:]

    def holds(self, effect: Effect) -> bool:
        return (
            isinstance(effect, NetworkScope)
            and self.lowest <= effect.data_class <= self.highest
            and (self.methods is None or effect.methods <= self.methods)
            and self._holds_hosts(effect.host, effect.tree)
            and holds_ports(self.port, effect.port)
        )

    def overlap(self, effect: Effect) -> list[Effect]:
        if not isinstance(effect, NetworkScope) or not self.lowest <= effect.data_class <= self.highest:
            return []
        methods = self.methods or effect.methods
        if self.host is None:
            return effect.intersect(NetworkScope(effect.host, methods, effect.data_class, tree=True, port=self.port))
        return effect.intersect(NetworkScope(self.host, methods, effect.data_class, tree=self.tree, port=self.port))

    def covers(self, other: Pattern) -> bool:
        return (
            isinstance(other, HostPattern)
            and self.lowest <= other.lowest
            and other.highest <= self.highest
            and (self.methods is None or (other.methods is not None and other.methods <= self.methods))
            and self._holds_hosts(other.host, other.tree)
            and holds_ports(self.port, other.port)
        )

    def avoids(self, other: Pattern) -> bool:
        if not isinstance(other, HostPattern) or not ports_meet(self.port, other.port):
            return True
        if self.methods and other.methods and self.methods.isdisjoint(other.methods):
            return True
        return not self._holds_hosts(other.host, other.tree) and not other._holds_hosts(self.host, self.tree)

    def may_reach(self, command: CommandReading) -> bool:
        """Whether this is about every host, and about what the command may send to one that it does not name."""
        if self.host is not None or command.facts.names_host or command.facts.data_class < self.lowest:
            return False
        only_changes = self.methods is not None and self.methods.isdisjoint(("GET", "HEAD"))
        return ("publish" if only_changes else "fetch") in command.possible

    def samples(self) -> list[Effect]:
        host, methods = self.host or "example.com", self.methods or ("GET", "POST")
        return [NetworkScope(host, methods, self.lowest, tree=self.tree, port=self.port)]

    def _holds_hosts(self, host: str | None, tree: bool) -> bool:
        return self.host is None or (host is not None and holds_hosts(self.host, self.tree, host, tree))
