"""The index of restrictions gives what a scan of all the lines gives."""

import random
from itertools import product

import pytest

from planbound.algebra.expressions import parse_effect
from planbound.algebra.restrictions import Restriction, Restrictions
from tests.algebra.test_crowded_folders import crowded_scopes

VALUES = ["a", "A", "ab", "a*", "*B", "*", "a+b", "1", "0..5", "3..", "1+a", "true", "none"]
CONDITIONS = [f"tool:t,x={x}" for x in VALUES] + [f"tool:t,x={x},y={y}" for x, y in product(VALUES, VALUES[::3])]
WORDS = ["git", "git,push", "git,push,-f", "git,log", "make"]
FAMILIES = {
    "paths": ([each.text for each in crowded_scopes()] + ["read:D/Ab"], ["read:**/a*", "read:**/B", "read:**"]),
    "tools": ([*CONDITIONS, "tool:t", "tool:t*", "tool:*", "tool:tu", "tool:t*,x=a"], []),
    "secrets": (["secret:A", "secret:AB"], ["secret:A*", "secret:*B", "secret:*"]),
    "commands": (
        [
            f"{kind}{words}"
            for kind in ("exec:", "exec-prefix:", "command:read,", "command:publish,")
            for words in WORDS
        ],
        ["command:publish", "command:read"],
    ),
    "hosts": (
        [f"{kind}:{host},GET" for kind in ("net", "net-tree") for host in ("a.example", "b.a.example", "a.example:81")],
        ["net:*", "net:*,GET", "net-tree:a.example"],
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_lines_that_hold_or_cover_are_those_of_a_scan(family):
    scopes, only_patterns = FAMILIES[family]
    effects = [parse_effect(text) for text in scopes]
    every = [Restriction("deny", text) for text in (*scopes, *only_patterns)]
    if family == "commands":
        globs = [(head, tail) for head in ("", "-", "pu", "log") for tail in ("", "f", "sh")] + [("-f",), ("push",)]
        every += [Restriction("deny", text, glob) for text in ("exec-prefix:git", "command:read,git") for glob in globs]
    chance = random.Random(family)
    for size in (1, 1, 2, 2, 3, 5, 20, 25, 30, 50):
        outer, own = (chance.sample(every, min(size, len(every))) for _ in range(2))
        layered, lines = Restrictions(own, outer=Restrictions(outer)), Restrictions(own, outer).lines
        assert layered.lines == lines
        for effect in effects:
            assert layered.holding(effect) == [line for line in lines if line.holds((effect,))]
        for other in every:
            assert layered.cover(other) == any(line is other or line.covers(other) for line in lines)
