"""Printing then parsing gives an effect back, and what is misspelled gets its code."""

import json
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from planbound.algebra.commands import CommandScope
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import KINDS, parse_effect
from planbound.algebra.names import NameScope
from planbound.algebra.paths import PathScope
from planbound.syntax.lines import parse_line
from tests.algebra import model
from tests.algebra.bridge import restriction

ODD = [*"aZ.~*:,\"' #{}+-\t\n\r\0é日😀ß\u0301\u00a0\u2028\u202e\ufeff\udc80", "**", "C:", "u002a"]
names = st.lists(st.sampled_from(ODD) | st.characters(exclude_characters="/\\"), max_size=4).map("".join)
words = st.lists(names | st.sampled_from(["/", "\\"]), max_size=3).map("".join)
segments = names.filter(lambda name: name not in ("", ".", ".."))


def assert_round_trip(effect, *fields):
    back = parse_effect(str(effect))
    assert back == effect and str(effect).isprintable()
    assert [getattr(back, field) for field in fields] == [getattr(effect, field) for field in fields]
    assert parse_line(f"allow {effect}  calls 1  # why", "plan").statement.effect == effect


@settings(max_examples=400)
@given(
    st.sampled_from([".", "~", "//"]),
    st.lists(segments, max_size=3),
    st.none() | st.tuples(segments) | st.tuples(names, names),
    st.booleans(),
)
@example(".", ["C:\n"], None, False)
@example(".", ['C:"'], None, False)
@example(".", ["C:*"], None, True)
@example(".", ["~"], None, True)
@example(".", ["~me", "a"], None, False)
@example(".", [], ("~", ""), False)
@example("//", ["**"], ("*", "*"), True)
def test_paths_round_trip(anchor, folders, name, deep):
    assert_round_trip(PathScope("write", anchor, folders, name=name, deep=deep), "anchor", "segments", "name", "deep")


@given(words.filter(str.strip), st.lists(words, max_size=3), st.booleans())
def test_commands_round_trip(program, arguments, prefix):
    assert_round_trip(CommandScope([program, *arguments], prefix=prefix), "argv", "is_set")


@given(words.filter(str.strip))
def test_names_round_trip(name):
    for scope in NameScope("secret", (name,)), NameScope("tool", (name,)), NameScope("tool", (name, "")):
        assert_round_trip(scope, "name")


@settings(max_examples=400)
@given(st.sampled_from(KINDS), st.lists(words | words.map(json.dumps) | st.just("GET"), max_size=3))
@example("net", ["Bücher.Example.", "post+get"])
@example("net-tree", ["[::FFFF:1]", "GET", "Secret"])
def test_any_text_is_an_effect_or_a_scope_error(kind, items):
    with suppress(ScopeError):
        effect = parse_effect(f"{kind}:{','.join(items)}")
        try:
            assert_round_trip(effect)
        except ScopeError as error:
            pytest.fail(f"{effect} does not parse: {error}")


@given(model.families.flatmap(model.rules))
def test_restrictions_round_trip(rule):
    line = restriction(rule.text)
    back = restriction(line.text)
    assert (back.text, back.permits) == (line.text, line.permits)
    assert back.covers(line) and line.covers(back)


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("READ:./src//a.py/", "read:src/a.py"),
        ("read:src/**", "read-tree:src"),
        ("read:src/**/*", "read-tree:src"),
        ("read:cafe\u0301", "read:café"),
        ('read:"src/*.py"', "read:src/*.py"),
        ("read-tree:./~", "read-tree:./~"),
        ("net:Straße.example.,get", "net:xn--strae-oqa.example,GET,public"),
        ('exec:"git","a b",*', 'exec:git,"a b",*'),
    ],
)
def test_one_spelling(written, canonical):
    assert str(parse_effect(written)) == canonical


def test_an_escaped_star_is_not_a_wildcard():
    literal = parse_effect('read:"\\u002a.py"')
    assert not literal.contains(parse_effect("read:a.py"))
    assert parse_effect("read:*.py").contains(literal)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("read:", "EmptyPath"),
        ("read:/etc", "AbsolutePath"),
        ("read:C:/tools", "AbsolutePath"),
        ('read:"C:\\new"', "AbsolutePath"),
        ("read:a/../b", "ParentTraversal"),
        ("read:a\\b", "AmbiguousSeparator"),
        ("read:*/a", "InvalidPattern"),
        ("read:*a*", "InvalidPattern"),
        ("read-tree:a*", "InvalidPattern"),
        ("tool:*a", "InvalidPattern"),
        ("secret:A*", "InvalidPattern"),
        ("exec:", "EmptyProgram"),
        ("net:a.io:65536,GET", "InvalidHost"),
        ("net:a.io,", "EmptyMethodSet"),
        ("net:a.io,G3T", "InvalidMethod"),
        ("secret:", "EmptySecret"),
        ("reed:a", "InvalidEffect"),
        ("exec:git status", "InvalidEffect"),
        ('exec:echo,"a', "InvalidEffect"),
    ],
)
def test_error_codes(text, code):
    with pytest.raises(ScopeError) as raised:
        parse_effect(text)
    assert raised.value.code == code
