"""A brute-force model of commands that have canonical words and abilities. Nothing here imports the product.

The universe holds every pairing of written words, canonical words and abilities, so what is sound here is sound
under any catalogue.
"""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from hypothesis import strategies as st

from tests.algebra.model import spell_rule

BRINGS = {"publish": "fetch", "destroy": "write"}
NAMES = ("write", "run", "fetch", "publish", "destroy")


def brought(abilities):
    return frozenset({"read", *abilities, *(BRINGS[name] for name in abilities if name in BRINGS)})


class Line(NamedTuple):
    """One command."""

    written: tuple
    canonical: tuple | None = None  # None: its program has no entry.
    abilities: frozenset = frozenset()
    possible: frozenset | None = None  # Only of a line that is not known, whose program alone is understood.
    altered: bool = False


class Scope(NamedTuple):
    kind: str
    words: tuple
    abilities: tuple = ()

    @property
    def text(self):
        return f"{self.kind}:{','.join(filter(None, ('+'.join(self.abilities), *self.words)))}"

    def starts(self, words):
        return words is not None and words[: len(self.words)] == self.words

    def grants(self, line):
        canonical = None if line.altered else line.canonical
        if self.kind == "exec":
            return line.written == self.words
        if self.kind == "exec-prefix":
            return self.starts(line.written) or self.starts(canonical)
        return self.starts(canonical) and line.possible is None and line.abilities <= brought(self.abilities)


class Rule(NamedTuple):
    verb: str
    scope: Scope
    argument: str | None = None
    exceptions: tuple = ()

    text = property(spell_rule)

    def reaches(self, line):
        scope = self.scope
        if any(each.grants(line) for each in self.exceptions):
            return False
        if scope.kind == "exec":
            return scope.words in (line.written, line.canonical)
        if scope.kind == "command" and line.abilities.isdisjoint(scope.abilities):
            return False
        spellings = (line.canonical,) if scope.kind == "command" else (line.written, line.canonical)
        later = (words[max(len(scope.words), 1) :] for words in spellings if scope.starts(words))
        return any(self.argument is None or self.argument in words for words in later)

    def doubts(self, line):
        return (
            self.scope.kind == "command"
            and line.possible is not None
            and self.scope.words[:1] in ((), line.canonical[:1])
            and not (line.abilities | line.possible).isdisjoint(self.scope.abilities)
            and not any(each.grants(line) for each in self.exceptions)
        )

    def permits(self, line):
        is_like_a_grant = self.verb == "ask" and self.argument is None and self.scope.words
        return bool(is_like_a_grant) and self.scope.grants(line) and self.reaches(line)


def verdict(grants, rules, line):
    if any(rule.verb == "deny" and rule.reaches(line) for rule in rules):
        return "Deny"
    if any(rule.permits(line) for rule in rules):
        return "NeedsApproval"
    if not any(scope.grants(line) for scope in grants):
        return "Deny"
    return "NeedsApproval" if any(rule.reaches(line) or rule.doubts(line) for rule in rules) else "Allow"


_WORDS = [("p",), ("p", "a"), ("p", "b"), ("p", "a", "b"), ("p", "z"), ("q",), ("q", "a")]
_ABILITY_SETS = sorted({brought(names) for size in range(3) for names in combinations(NAMES, size)}, key=sorted)
UNIVERSE = [Line(written) for written in _WORDS]
for _written, _canonical in product(_WORDS, repeat=2):
    UNIVERSE += [Line(_written, _canonical, abilities) for abilities in _ABILITY_SETS]
    UNIVERSE += [Line(_written, _canonical, brought(["fetch"]), altered=True)]
    UNIVERSE += [Line(_written, _canonical, brought(["write"]), brought([name])) for name in ("publish", "destroy")]

_NAMED = [("p",), ("p", "a"), ("p", "b"), ("p", "a", "b"), ("q",)]
_LISTS = [("read",), *((name,) for name in NAMES), ("write", "fetch"), ("publish", "destroy"), ("fetch", "publish")]
BY_WORDS = [Scope(kind, words) for kind in ("exec", "exec-prefix") for words in _NAMED]
SCOPES = [*BY_WORDS, Scope("command", (), ("read",)), *(Scope("command", *each) for each in product(_NAMED, _LISTS))]
PATTERNS = [*SCOPES, *(Scope("command", (), names) for names in _LISTS[1:])]


@cache
def members(scope):
    return frozenset(filter(scope.grants, UNIVERSE))


scopes = st.sampled_from(BY_WORDS) | st.sampled_from(SCOPES)


@st.composite
def rules(draw):
    verb, scope = draw(st.sampled_from(["deny", "ask"])), draw(st.sampled_from(BY_WORDS) | st.sampled_from(PATTERNS))
    argument = None if scope.kind == "exec" else draw(st.sampled_from([None, None, "a", "b"]))
    return Rule(verb, scope, argument, tuple(draw(st.lists(scopes, max_size=2))) if verb == "deny" else ())
