"""A brute-force model of the algebra: a scope is the set of its members in a small universe.

Nothing here imports the product. A scope is a plain record that spells itself as an expression and tests membership
with a regular expression. Each universe is one step larger than any scope can name (a fresh letter, a deeper level),
so that two scopes with the same members here have the same members everywhere.
"""

import re
from functools import cache
from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

CLASSES = ("public", "internal", "confidential", "secret")


class Member(NamedTuple):
    """One concrete call."""

    family: str
    where: tuple  # An anchor and names, an argument vector, (host, method, class, port), or (name,).

    @property
    def text(self):
        if self.family in ("read", "write"):
            return f"{self.family}:{_lead(self.where[0])}{'/'.join(self.where[1:])}"
        if self.family == "net":
            return f"net:{self.where[0]}{_port(self.where[3])},{self.where[1]},{CLASSES[self.where[2]]}"
        return f"{self.family}:{','.join(self.where)}"


def _lead(anchor):
    return {".": "./", "~": "~/", "//": "//", "**": ""}[anchor]


def _port(port):
    return "" if port is None else f":{port}"


def _glob(pattern):
    return "[^/]*".join(map(re.escape, pattern.split("*")))


class Path(NamedTuple):
    family: str
    anchor: str  # `**` is a leading `**/`: the project in a grant, every anchor in a restriction.
    folders: tuple
    shape: str  # one, tree, children or below
    name: str = ""

    @property
    def text(self):
        tail = {"one": (), "tree": (), "children": (self.name,), "below": ("**", self.name)}[self.shape]
        return f"{self.family}{'-tree' * (self.shape == 'tree')}:{_lead(self.anchor)}{'/'.join(self.folders + tail)}"

    def has(self, member, role="grant"):
        anchors = (self.anchor,) if self.anchor != "**" else (".",) if role == "grant" else (".", "~", "//")
        if member.family != self.family or member.where[0] not in anchors:
            return False
        name = "/" + _glob(self.name)
        tail = {"one": "", "tree": "(/.+)?", "children": name, "below": "(/.+)?" + name}[self.shape]
        pattern = "".join("/" + re.escape(folder) for folder in self.folders) + tail
        pattern += "(/.+)?" * (role == "restriction")  # It covers what lies under a path too.
        path = "".join("/" + each for each in member.where[1:])
        return bool(re.fullmatch(pattern, path, re.IGNORECASE if role == "restriction" else 0))


class Command(NamedTuple):
    argv: tuple
    prefix: bool
    family: str = "exec"

    @property
    def text(self):
        return f"exec{'-prefix' * self.prefix}:{','.join(self.argv)}"

    def has(self, member, role="grant"):
        return member.family == "exec" and self.argv == (
            member.where[: len(self.argv)] if self.prefix else member.where
        )


class Host(NamedTuple):
    host: str
    tree: bool
    methods: tuple
    level: int | None
    port: int | str | None = None  # A member without one uses the web's ports, which `test_ports.py` tells apart.
    family: str = "net"

    @property
    def text(self):
        items = [
            self.host + _port(self.port),
            "+".join(self.methods),
            *([] if self.level is None else [CLASSES[self.level]]),
        ]
        return f"net{'-tree' * self.tree}:{','.join(items).rstrip(',')}"

    def has(self, member, role="grant"):
        if member.family != "net":
            return False
        host, method, level, port = member.where
        if self.port not in ("*", port) and not (self.port is None and role == "restriction"):
            return False
        if self.level is None:
            fits = role != "grant" or level == 0
        else:
            fits = level >= self.level if role == "restriction" else level <= self.level
        hosts = ".*" if self.host == "*" else r"(.+\.)?" * self.tree + re.escape(self.host)
        return fits and (method in self.methods or not self.methods) and bool(re.fullmatch(hosts, host))


class Name(NamedTuple):
    family: str
    name: str

    @property
    def text(self):
        return f"{self.family}:{self.name}"

    def has(self, member, role="grant"):
        return member.family == self.family and bool(re.fullmatch(_glob(self.name), member.where[0]))


def spell_rule(rule):
    clauses = [f"with {rule.argument}"] * bool(rule.argument) + [f"except {each.text}" for each in rule.exceptions]
    return " ".join([rule.verb, rule.scope.text, *clauses])


class Rule(NamedTuple):
    """A `deny` or an `ask` line."""

    verb: str
    scope: tuple
    argument: str | None = None
    exceptions: tuple = ()

    text = property(spell_rule)

    def has(self, member):
        if not self.scope.has(member, "restriction") or any(each.has(member, "exception") for each in self.exceptions):
            return False
        later = member.where[len(self.scope.argv) :] if self.argument else ()
        return not self.argument or any(re.fullmatch(_glob(self.argument), word) for word in later)


def _words(letters, longest):
    return ["".join(word) for size in range(1, longest + 1) for word in product(letters, repeat=size)]


def _sequences(items, shortest, longest):
    return [each for size in range(shortest, longest + 1) for each in product(items, repeat=size)]


_FILE_NAMES = [*_words("abz", 2), "aba", "aza", "azb", "bza", "abz", "zab", "abza", "abzb", "zaz", "A", "Ab", "aB"]
_PATHS = [(), *((*folders, name) for folders in _sequences("abAz", 0, 2) for name in _FILE_NAMES)]
_PATHS += [("a", "b", "z", name) for name in _FILE_NAMES]
_HOSTS = [".".join((*labels, "io")) for labels in _sequences(("a", "ba", "z"), 0, 3)] + ["z"]
UNIVERSE = {
    "read": [Member("read", (anchor, *path)) for anchor in (".", "~", "//") for path in _PATHS],
    "write": [Member("write", (".", *path)) for path in _PATHS],
    "exec": [Member("exec", argv) for argv in _sequences(("a", "b", "ab", "az", "zb", "z"), 1, 3)],
    "net": [Member("net", each) for each in product(_HOSTS, ("GET", "POST", "PUT"), range(4), (None, 3000, 49152))],
    "tool": [Member("tool", (name,)) for name in _words("abz", 4)],
    "secret": [Member("secret", (name,)) for name in _words("abz", 3)],
}


@cache
def _members(kind, thing):
    family = thing.scope.family if kind is Rule else thing.family
    return frozenset(member for member in UNIVERSE[family] if thing.has(member))


def members(thing):
    """Of a scope as a grant reads it, or of a rule."""
    return _members(type(thing), thing)


def member_of(text):
    """The member that a plainly spelled single effect names."""
    family, _, rest = text.partition(":")
    assert "*" not in rest and "+" not in rest and "-" not in family, f"{text} is not one call"
    if family == "net":
        address, method, level = rest.split(",")
        host, _, port = address.partition(":")
        return Member(family, (host, method, CLASSES.index(level), None if port in ("", "80", "443") else int(port)))
    if family in ("read", "write"):
        anchor = "//" if rest.startswith("//") else "~" if rest.split("/")[0] == "~" else "."
        return Member(family, (anchor, *(name for name in rest.split("/") if name not in ("", ".", "~"))))
    return Member(family, tuple(rest.split(",")))


def _paths(names, folders):
    placed = [
        Path("read", anchor, folder, shape, name)
        for anchor, options in ((".", folders), ("~", folders[:2]), ("//", folders[:1]))
        for folder in options
        for shape in ("one", "tree", "children", "below")
        for name in (names if shape in ("children", "below") else [""])
        if "*" in name or shape != "children"
        if name != "*" or shape != "below"
    ]
    return placed + [Path("read", "**", (), "below", name) for name in names if name != "*"]


def _hosts(hosts, methods, levels):
    return [Host(*each) for each in product(hosts, (False, True), methods, levels, (None, 3000, "*"))]


_GRANT_NAMES = ["*", "a*", "*a", "*b", "ab*", "a*a", "a", "b"]
_FOLDERS = [(), ("a",), ("b",), ("A",), ("a", "b")]
_METHODS = [("GET",), ("POST",), ("GET", "POST")]
SCOPES = {
    "read": _paths(_GRANT_NAMES, _FOLDERS),
    "write": [Path("write", ".", folder, shape) for folder in _FOLDERS[:2] for shape in ("one", "tree")],
    "exec": [Command(argv, prefix) for argv in _sequences(("a", "b", "ab"), 1, 2) for prefix in (False, True)],
    "net": _hosts(["io", "a.io", "ba.io", "a.a.io"], _METHODS, [None, 1, 3]),
    "tool": [Name("tool", name) for name in ("*", "a*", "ab*", "b*", "a", "ab", "aba", "b")],
    "secret": [Name("secret", name) for name in ("a", "ab", "b")],
}
_STARRY = ["*a*", "*b*", "a*b*", "*a*b"]
PATTERNS = {
    **SCOPES,
    "read": _paths([*_GRANT_NAMES, *_STARRY, "A*", "*B"], _FOLDERS),
    "net": _hosts(["*", "io", "a.io", "ba.io"], [(), *_METHODS], [None, 1, 2]),
    "tool": SCOPES["tool"] + [Name("tool", name) for name in ("*a", *_STARRY)],
    "secret": SCOPES["secret"] + [Name("secret", name) for name in ("*", "*a", "a*", *_STARRY)],
}
# A class stands after the methods, so it cannot be spelled without them.
PATTERNS["net"] = [host for host in PATTERNS["net"] if host.methods or host.level is None]

families = st.sampled_from(["read", "read", "exec", "net", "tool", "secret"])


def scopes(family):
    return st.sampled_from(SCOPES[family])


@st.composite
def rules(draw, family, verbs=("deny", "ask")):
    patterns = st.sampled_from(PATTERNS[family])
    verb, scope = draw(st.sampled_from(verbs)), draw(patterns)
    argument = draw(st.sampled_from([None, "a", "a*", "*b"])) if family == "exec" and scope.prefix else None
    return Rule(verb, scope, argument, tuple(draw(st.lists(patterns, max_size=2))) if verb == "deny" else ())


def permits(rule):
    """What an `ask` lets a person approve: the members of the grant that it is spelled like, if it is."""
    scope = rule.scope
    stars = scope.name.count("*") if isinstance(scope, Path | Name) else 0
    like_a_grant = {
        "net": lambda: scope.host != "*" and scope.methods,
        "secret": lambda: not stars,
        "tool": lambda: "*" not in scope.name[:-1],
    }.get(scope.family, lambda: stars < 2)()
    return members(scope) if rule.verb == "ask" and rule.argument is None and like_a_grant else frozenset()


class Allow(NamedTuple):
    scope: tuple
    calls: int | None = None
    bytes: int | None = None
    expires: int | None = None

    @property
    def text(self):
        limits = [
            f"{name} {limit}" for name, limit in zip(self._fields[1:], self[1:], strict=True) if limit is not None
        ]
        return " ".join(["allow", self.scope.text, *limits])


def allows(scope):
    def limit(lowest, highest):
        return st.none() | st.integers(lowest, highest)

    calls_only = st.builds(Allow, scope, st.integers(1, 4), st.none(), st.none())
    return calls_only | st.builds(Allow, scope, limit(1, 4), limit(0, 4), limit(0, 3))


def could_pay(grants, calls):
    """Whether some way of charging these (member, cost, time) calls to the grants stays inside every budget."""

    @cache
    def search(done, left):
        if done == len(calls):
            return True
        member, cost, time = calls[done]
        for at, (grant, (count, size)) in enumerate(zip(grants, left, strict=True)):
            in_time = grant.expires is None or time < grant.expires
            if grant.scope.has(member) and in_time and count >= 1 and size >= cost:
                rest = (*left[:at], (count - 1, size - cost), *left[at + 1 :])
                if search(done + 1, rest):
                    return True
        return False

    return search(0, tuple(tuple(float("inf") if limit is None else limit for limit in each[1:3]) for each in grants))
