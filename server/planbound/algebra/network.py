"""Network scopes: a host or a domain, a port, methods, and the most sensitive data that may be sent."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import product
from typing import Literal
from unicodedata import category, normalize

from planbound.algebra.effect import Effect, Mismatch, nested_keys
from planbound.algebra.errors import ScopeError

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")  # The usual ones; any other is valid too.
_LABEL = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")
_HOST_CHARACTERS = 253
_WITH_PORT = re.compile(r"(\[[^\]]*\]|[^:/]*):([^:/]*)")
_UNUSUAL_PORT = 49152

WEB_PORTS = (80, 443)
Port = int | Literal["*"] | None  # One port, any, or the two of the web.


class DataClass(IntEnum):
    PUBLIC = 0
    INTERNAL = 1
    CONFIDENTIAL = 2
    SECRET = 3

    def __str__(self) -> str:
        return self.name.lower()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


DATA_CLASSES = {str(data_class): data_class for data_class in DataClass}


class NetworkScope(Effect):
    __slots__ = ("data_class", "host", "methods", "port", "tree")

    def __init__(
        self,
        host: str,
        methods: Iterable[str],
        data_class: DataClass = DataClass.PUBLIC,
        *,
        tree: bool = False,
        port: Port = None,
    ) -> None:
        self.family = "net"
        self.host = canonical_host(host)
        self.methods = canonical_methods(methods)
        self.data_class = data_class
        self.tree = tree
        self.port = port
        self.is_set = tree or len(self.methods) > 1 or port == "*"
        address = spell_address(self.host, port)
        self.text = f"{'net-tree' if tree else 'net'}:{address},{'+'.join(sorted(self.methods))},{data_class}"
        self._lookup_keys = None

    def contains(self, other: Effect) -> bool:
        return (
            isinstance(other, NetworkScope)
            and other.data_class <= self.data_class
            and other.methods <= self.methods
            and self._holds_hosts(other)
            and holds_ports(self.port, other.port)
        )

    def why_not(self, other: Effect) -> Mismatch | None:
        if isinstance(other, NetworkScope) and self._holds_hosts(other):
            if not holds_ports(self.port, other.port):
                ports = "ports 80 and 443" if self.port is None else f"port {self.port}"
                return Mismatch("scope", f"`{self}` allows only {ports}")
            if extra := other.methods - self.methods:
                return Mismatch("method", f"`{self}` does not allow {'+'.join(sorted(extra))}")
            if other.data_class > self.data_class:
                return Mismatch("class", f"`{self}` does not allow {other.data_class} data")
        return super().why_not(other)

    def intersect(self, other: Effect) -> list[Effect]:
        if not isinstance(other, NetworkScope) or not (methods := self.methods & other.methods):
            return []
        inner = other if self._holds_hosts(other) else self if other._holds_hosts(self) else None
        if inner is None or not ports_meet(self.port, other.port):
            return []
        port = other.port if holds_ports(self.port, other.port) else self.port
        return [NetworkScope(inner.host, methods, min(self.data_class, other.data_class), tree=inner.tree, port=port)]

    def examples(self, fresh: str) -> Iterator[Effect]:
        subdomain = f"{fresh}.{self.host}"
        has_subdomains = self.tree and len(subdomain) <= _HOST_CHARACTERS and not self.host.startswith("[")
        ports: list[Port] = [None, _UNUSUAL_PORT, *WEB_PORTS]
        ports = [port for port in ports if holds_ports(self.port, port)] or [self.port]
        for port, host in product(ports, (self.host, subdomain) if has_subdomains else (self.host,)):
            for method in sorted(self.methods):
                for level in range(self.data_class + 1):
                    yield NetworkScope(host, (method,), DataClass(level), port=port)

    def carrying(self, data_class: DataClass) -> NetworkScope:
        if data_class == self.data_class:
            return self
        return NetworkScope(self.host, self.methods, data_class, tree=self.tree, port=self.port)

    def on_port(self, port: Port) -> NetworkScope:
        return NetworkScope(self.host, self.methods, self.data_class, tree=self.tree, port=port)

    def _holds_hosts(self, other: NetworkScope) -> bool:
        return holds_hosts(self.host, self.tree, other.host, other.tree)

    def _make_keys(self) -> tuple[str, ...]:
        return nested_keys("net", tuple(reversed(self.host.split("."))))


def holds_hosts(host: str, tree: bool, inner_host: str, inner_tree: bool) -> bool:
    if tree:
        return inner_host == host or inner_host.endswith("." + host)
    return not inner_tree and inner_host == host


def holds_ports(port: Port, inner: Port) -> bool:
    return port in ("*", inner) or (port is None and inner in WEB_PORTS)


def ports_meet(one: Port, other: Port) -> bool:
    return holds_ports(one, other) or holds_ports(other, one)


def split_port(address: str) -> tuple[str, Port]:
    """The host as it is written, and its port. Raises `ScopeError`."""
    match = _WITH_PORT.fullmatch(address)
    if match is None:
        return address, None
    if match[2] == "*":
        return match[1], "*"
    digits = match[2].lstrip("0")
    if not (digits.isascii() and digits.isdigit() and len(digits) <= 5 and int(digits) <= 65535):
        raise ScopeError("InvalidHost", "a port is a number from 1 to 65535, or `*` for any")
    return match[1], int(digits)


def spell_address(host: str, port: Port) -> str:
    return host if port is None else f"{host}:{port}"


def canonical_methods(methods: Iterable[str]) -> frozenset[str]:
    names = list(methods)
    if not names:
        raise ScopeError("EmptyMethodSet", "a network effect needs a method, such as `GET` or `GET+POST`")
    if not all(name.isascii() and name.isalpha() for name in names):
        raise ScopeError("InvalidMethod", "a method is letters only; join several with `+`, as in `GET+POST`")
    return frozenset(name.upper() for name in names)


def canonical_host(host: str) -> str:
    if host.startswith("[") and host.endswith("]") and "%" not in host:
        from ipaddress import IPv6Address  # Rare, and slow to import.

        try:
            return f"[{IPv6Address(host[1:-1]).compressed}]"
        except ValueError:
            raise ScopeError("InvalidHost", "the brackets do not hold an IPv6 address") from None
    if len(host) <= _HOST_CHARACTERS + 1:
        labels = [_ascii_label(label) for label in normalize("NFKC", host).lower().removesuffix(".").split(".")]
        if all(_LABEL.fullmatch(label) for label in labels) and len(name := ".".join(labels)) <= _HOST_CHARACTERS:
            return name
    if "*" in host:
        raise ScopeError("InvalidHost", "a host cannot hold `*`; `net-tree:HOST` covers its subdomains")
    if "/" in host or ":" in host:
        raise ScopeError(
            "InvalidHost", "write the host, and a port if it needs one: a scheme and a path are no part of a scope"
        )
    raise ScopeError("InvalidHost", "a host is letters, digits and inner hyphens, in labels separated by dots")


def _ascii_label(label: str) -> str:
    # Python's `idna` codec turns `ß` into `ss`, which is another host to today's clients.
    if label.isascii() or label.strip("-") != label or any(c != "-" and category(c)[0] not in "LMN" for c in label):
        return label
    return "xn--" + normalize("NFC", label).encode("punycode").decode()
