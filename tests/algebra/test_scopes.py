"""Containment, intersection and the index, against the model."""

from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planbound.algebra.budget import Budget, Grant
from planbound.algebra.expressions import parse_effect
from planbound.algebra.patterns import parse_pattern
from planbound.algebra.permit import index_grants
from planbound.algebra.witness import examples_of
from tests.algebra import model
from tests.algebra.bridge import effect
from tests.algebra.model import SCOPES, UNIVERSE, member_of, members

EVERY_SCOPE = [scope for family in SCOPES.values() for scope in family]
by_family = pytest.mark.parametrize("family", SCOPES)


@cache
def contained(scope):
    return frozenset(member for member in UNIVERSE[scope.family] if scope.contains(effect(member)))


@by_family
def test_a_scope_holds_exactly_its_members(family):
    for scope in SCOPES[family]:
        assert contained(effect(scope)) == members(scope), scope.text


def test_containment_is_inclusion_of_members():
    # Inclusion is a partial order, so this shows reflexivity and transitivity too.
    for outer, inner in product(EVERY_SCOPE, repeat=2):
        expected = members(inner) <= members(outer)
        assert effect(outer).contains(effect(inner)) == expected, (outer.text, inner.text)
        assert (effect(outer).why_not(effect(inner)) is None) == expected
        assert (effect(outer) == effect(inner)) == (members(outer) == members(inner))


@by_family
def test_intersection_is_exact(family):
    for left, right in product(SCOPES[family], repeat=2):
        pieces = effect(left).intersect(effect(right))
        assert frozenset().union(*map(contained, pieces)) == members(left) & members(right), (left.text, right.text)
        assert all(effect(left).contains(piece) and effect(right).contains(piece) for piece in pieces)


def test_kinds_never_meet():
    for left, right in product(EVERY_SCOPE, repeat=2):
        if left.family != right.family:
            assert effect(left).intersect(effect(right)) == []


def test_examples_are_members():
    for scope in EVERY_SCOPE:
        examples = list(examples_of(effect(scope)))
        assert examples and all(scope.has(member_of(example.text)) for example in examples), scope.text


def test_an_example_that_normalisation_moves_out_of_its_scope_is_dropped():
    accented = parse_effect("read:*\u0301")
    assert [example.text for example in examples_of(accented)] == ["read:x1\u0301", "read:new-7q\u0301"]


@pytest.mark.parametrize(
    ("outer", "inner", "dimension"),
    [
        ("net:a.io,GET", "net:a.io,GET+POST", "method"),
        ("net:a.io,GET", "net:a.io,GET,internal", "class"),
        ("net:a.io,GET", "net:b.io,POST", "scope"),
    ],
)
def test_a_failed_containment_names_its_dimension(outer, inner, dimension):
    assert parse_effect(outer).why_not(parse_effect(inner)).dimension == dimension


def test_budgets_contain_and_intersect_as_the_uses_they_admit():
    budgets = [Budget(*limits) for limits in product((None, 1, 2), repeat=3)]

    def uses(budget):
        return set(product(*(range(4 if limit is None else limit + 1) for limit in budget.numbers)))

    for left, right in product(budgets, repeat=2):
        assert left.contains(right) == (uses(right) <= uses(left)) == (left.why_not(right) is None)
        assert uses(left.intersect(right)) == uses(left) & uses(right)


def assert_index_agrees(scopes, questions):
    index = index_grants(map(Grant, scopes))
    held = list(enumerate(grant.effect for grant in index.grants))
    for wanted in [*questions, *questions]:  # The index learns as it answers.
        assert index.containing(wanted) == [at for at, scope in held if scope.contains(wanted)], wanted
        assert index.meeting(wanted) == [at for at, scope in held if scope.intersect(wanted)], wanted


@by_family
def test_the_index_finds_what_a_scan_finds(family):
    wanted = [*map(effect, SCOPES[family]), *map(effect, UNIVERSE[family][::23])]
    wanted += [sample for pattern in model.PATTERNS[family] for sample in parse_pattern(pattern.text).samples()]
    assert_index_agrees(map(effect, EVERY_SCOPE), dict.fromkeys(wanted))


@st.composite
def long_scopes(draw):
    """Longer and deeper than the index's keys, with the characters that sort next to its separator."""
    tail = draw(st.lists(st.sampled_from(["a", "a.", "a0", "x" * 200, "x" * 201]), max_size=2))
    words = ["a"] * draw(st.sampled_from([1, 23, 24, 25])) + tail
    kind = draw(st.sampled_from(["read", "read-tree", "exec", "exec-prefix", "tool"]))
    joint = draw(st.sampled_from({"r": ["/"], "e": [",", "/"], "t": ["", "/"]}[kind[0]]))
    return parse_effect(f"{kind}:{joint.join(words)}{'*' * (kind in ('read', 'tool') and draw(st.booleans()))}")


@given(st.lists(long_scopes(), min_size=5, max_size=12))
def test_the_index_finds_long_scopes(scopes):
    assert_index_agrees(scopes, scopes)


def test_the_index_tells_apart_trees_whose_keys_are_cut_short():
    folders = ["x" * 200, "x" * 200 + "a", "a/" * 24, "a/" * 24 + "b", "a/" * 24 + "c"]
    trees = [parse_effect(f"read-tree:{folder}") for folder in folders]
    assert_index_agrees(trees, trees)
