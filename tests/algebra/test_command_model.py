"""`command:`, `exec` and `exec-prefix` lines against the brute-force model."""

from functools import cache
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from planbound.algebra.abilities import CommandFacts
from planbound.algebra.commands import CommandScope
from planbound.algebra.diff import diff_permits, diff_with_programs
from planbound.algebra.ledger import Ledger
from planbound.algebra.view import PLAIN, View
from planbound.algebra.witness import Programs
from tests.algebra import command_model as model
from tests.algebra.bridge import effect, permit, resolve, restriction
from tests.algebra.command_model import PATTERNS, SCOPES, UNIVERSE, Line, Rule, members

RANK = {"Deny": 0, "NeedsApproval": 1, "Allow": 2}


@cache
def request(line):
    if line.canonical is None:
        return CommandScope(line.written), PLAIN
    known, possible = line.possible is None, line.possible or frozenset()
    facts = CommandFacts(line.canonical, line.abilities, known, possible, altered=line.altered)
    return CommandScope(line.written), View(command=facts)


def text_of(grants, rules):
    return "\n".join(["allow read:a", *(f"allow {scope.text}" for scope in grants), *(rule.text for rule in rules)])


def test_a_grant_holds_exactly_its_members():
    for scope in SCOPES:
        held = {line for line in UNIVERSE if request(line)[1].is_in(effect(scope), request(line)[0])}
        assert held == members(scope), scope.text


def test_containment_and_intersection_are_sound():
    for outer, inner in product(SCOPES, repeat=2):
        contains = effect(outer).contains(effect(inner))
        if contains or outer.kind == inner.kind == "command":
            assert contains == (members(inner) <= members(outer)), (outer.text, inner.text)
        for piece in effect(outer).intersect(effect(inner)):
            assert effect(outer).contains(piece) and effect(inner).contains(piece), (outer.text, inner.text)


@cache
def reach(rule):
    reached = frozenset(filter(rule.reaches, UNIVERSE))
    return reached, reached.union(filter(rule.doubts, UNIVERSE))


def assert_covering_is_sound(rules):
    for (wide, wide_line), (narrow, narrow_line) in product([(r, restriction(r.text)) for r in rules], repeat=2):
        if wide_line.covers(narrow_line):
            assert all(map(frozenset.issubset, reach(narrow), reach(wide))), (wide.text, narrow.text)


def test_a_plain_line_covers_another_only_if_it_restricts_as_much():
    narrowed = [Rule("deny", scope, word) for scope in PATTERNS if scope.kind != "exec" for word in "ab"]
    assert_covering_is_sound([*(Rule("deny", scope) for scope in PATTERNS), *narrowed])


@settings(max_examples=60)
@given(st.lists(model.rules(), min_size=4, max_size=6))
def test_so_does_a_line_with_exceptions(rules):
    assert_covering_is_sound(
        [one._replace(exceptions=other.exceptions) for one, other in product(rules, repeat=2) if one.verb == "deny"]
    )


plans = st.tuples(st.lists(model.scopes, max_size=3), st.lists(model.rules(), max_size=3))


@settings(max_examples=60)
@given(plans)
def test_the_ledger_decides_as_the_model_does(plan):
    ledger = Ledger(permit(text_of(*plan)))
    for line in UNIVERSE[::3]:
        command, view = request(line)
        assert ledger.decide(command, 0, view, False).verdict == model.verdict(*plan, line), line


@st.composite
def versions(draw):
    grants, rules = old = draw(plans)
    if draw(st.booleans()):
        return old, ([*grants[draw(st.integers(0, 1)) :], *draw(st.lists(model.scopes, max_size=1))], rules)
    return old, (grants, [*rules[draw(st.integers(0, 1)) :], *draw(st.lists(model.rules(), max_size=1))])


@settings(max_examples=150)
@given(versions())
def test_a_clean_diff_lets_no_command_get_further(version):
    old, new = version
    if not diff_permits(permit(text_of(*old)), permit(text_of(*new))).requires_approval:
        for line in UNIVERSE[::2]:
            assert RANK[model.verdict(*new, line)] <= RANK[model.verdict(*old, line)], line


def test_a_delegate_that_fits_can_do_no_more_than_its_parent():
    lines = [f"{verb} {scope.text}" for verb in ("allow", "ask") for scope in SCOPES if scope.words == ("p", "a")]
    held = {f"allow {scope.text}": members(scope) for scope in SCOPES}
    held |= {f"ask {scope.text}": set(filter(Rule("ask", scope).permits, UNIVERSE)) for scope in SCOPES}
    for parent, child in product(lines, repeat=2):
        if resolve(f"{parent}\ndelegate helper {{\n{child}\n}}").first_error is None:
            assert held[child] <= held[parent], (parent, child)


class Catalogue(Programs):
    def __init__(self, lines):
        self.lines = {line.written: line for line in lines}

    def line(self, command):
        return self.lines.get(command.argv) or Line(command.argv)

    def view_of(self, command):
        return request(self.line(command))[1]

    def commands(self, words):
        return map(CommandScope, self.lines)


@settings(max_examples=150)
@given(versions(), st.lists(st.sampled_from(UNIVERSE), min_size=8, max_size=12).map(Catalogue))
def test_a_witness_is_what_its_line_says_under_any_catalogue(version, catalogue):
    old, new = version
    diff = diff_with_programs(permit(text_of(*old)), permit(text_of(*new)), catalogue)
    for change in (*diff.entries, *diff.loosenings):
        if change.witness:
            before, after = (model.verdict(*plan, catalogue.line(change.witness.effect)) for plan in version)
            assert RANK[before] < RANK[after], str(diff)


def test_with_no_catalogue_there_is_no_witness_that_it_could_refute():
    [entry] = diff_permits(permit("allow command:read"), permit("allow exec-prefix:git,status")).entries
    assert (entry.verdict, entry.witness) == ("NEEDS_APPROVAL", None)
