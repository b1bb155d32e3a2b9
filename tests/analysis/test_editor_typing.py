"""What the editor shows and changes while a line is being typed."""

import re

import pytest

from planbound.analysis.editor import annotations
from planbound.analysis.editor.completion import complete, replaced
from planbound.analysis.editor.tokens import tokens
from planbound.syntax.lines import parse_line
from tests.analysis.markers import snapshot_of
from tests.analysis.test_editor import PROJECT, offers
from tests.support import ROOT

UNDER = 'within "team.plan"\n'
PLAN = """\
allow exec-prefix:make  calls 6
allow read-tree:src
delegate d {
  allow exec:make  calls 1
}
trace "runs/*"
"""


@pytest.mark.parametrize(
    ("text", "offer", "result"),
    [
        ("al|low read:a", "deny", "deny read:a"),
        ("allow read:a  ca|lls 5", "bytes", "allow read:a  bytes 5"),
        ("allow re|ad-tree:src  calls 5", "write-tree:", "allow write-tree:src  calls 5"),
        ("allow read:s|rx/main.py", "read:src/", "allow read:src/main.py"),
        ("allow read:src/m|ian.py  # why", "read:src/main.py", "allow read:src/main.py  # why"),
        ("allow net:a.example,G|OT+POST,public", "net:a.example,GET", "allow net:a.example,GET+POST,public"),
        ('trace "runs/|2.jsonl"  optional', '"runs/1.jsonl"', 'trace "runs/1.jsonl"  optional'),
        ('trace "runs/|  optional', '"runs/1.jsonl"', 'trace "runs/1.jsonl"  optional'),
        ('within "|"', '"team.plan"', 'within "team.plan"'),
        (UNDER + "allow exec-p|refix:x  calls 2", "exec-prefix:make", UNDER + "allow exec-prefix:make  calls 2"),
        ("allow |# why", "read:", "allow read:# why"),
    ],
)
def test_a_completion_inside_a_word_replaces_what_it_stands_for(tmp_path, text, offer, result):
    *above, line = text.split("\n")
    column, line = line.index("|"), line.replace("|", "")
    snapshot = snapshot_of(tmp_path, "a.plan", {**PROJECT, "a.plan": text.replace("|", "")})
    word, found = complete(snapshot, len(above), column)
    start, end = replaced(line, word, column, next(each for each in found if each.text == offer))
    assert "\n".join([*above, line[:start] + offer + line[end:]]) == result


def test_a_number_is_not_completed(tmp_path):
    assert offers(tmp_path, UNDER + "allow exec:make calls 9|") == []


def labels(snapshot, earlier=None):
    lines = snapshot.document.lines
    return {lines[hint.line].text.strip(): hint.label for hint in annotations.hints(snapshot, 0, 99, earlier)}


@pytest.mark.parametrize(
    "typed", ["  allow exec:make,all  calls 2", "delegate other {", 'trace "more/*"', "deny read:a"]
)
def test_hints_stay_and_no_lens_passes_while_a_line_is_broken(tmp_path, typed):
    valid = snapshot_of(tmp_path, "a.plan", {**PROJECT, "a.plan": PLAN})
    assert labels(valid)["allow exec-prefix:make  calls 6"] == "keeps 5 calls, 2/5 calls"
    assert "Passed (3 calls)" in [lens.title for lens in annotations.lenses(valid, "")]
    halves = [valid.with_text(PLAN.replace("}\n", f"{typed[:end]}\n}}\n")) for end in range(len(typed))]
    broken = [each for each in halves if each.plan.form_problems]
    assert broken
    for snapshot in broken:
        assert labels(snapshot, valid) == labels(valid)
        lenses = list(annotations.lenses(snapshot, "", valid.checked))
        assert 6 in [lens.line for lens in lenses]
        assert not any("pass" in lens.title.lower() for lens in lenses)


def test_a_half_typed_trace_line_keeps_its_lens_and_a_widening_its_approval(tmp_path):
    files = {"a.plan": 'allow exec-prefix:make\ndeny rea\ntrace "ru\n'}
    snapshot = snapshot_of(tmp_path, "a.plan", files, {"a.plan": "allow exec:make\ndeny read:a\n"})
    assert [(lens.line, lens.title) for lens in annotations.lenses(snapshot, "")] == [
        (0, "Not checked: line 2 has an error"),
        (0, "At least 1 change needs approval"),
        (2, "Not checked: line 2 has an error"),
    ]


def test_verdicts_that_an_error_leaves_in_doubt_say_so(tmp_path):
    text = 'against "a.plan"\nread:a\nexec:make  repeat 2\nexec:make  expect deny\nread:a  cost 1\n'
    valid = snapshot_of(tmp_path, "t.effects", {"a.plan": "allow read:a\nallow exec:make calls 2\n", "t.effects": text})
    half = valid.with_text(text.replace("repeat 2", "repeat"))
    assert list(labels(half, valid).values()) == ["✓ allow", "? was deny", "✓ allow"]
    assert list(labels(half).values()) == ["✓ allow", "? allow", "? allow"]
    (tmp_path / "a.plan").write_text("allow read:a\ndeny\n")
    assert [*labels(valid.with_text(text), valid).values()] == [
        "? was allow",
        "? was allow",
        "? was deny",
        "? was allow",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("allow read:a  calls 5  # why", "allow=keyword read=type calls=keyword 5=number # why=comment"),
        ("delegate allow {", "delegate=keyword allow=namespace"),
        ('define "a b" as tool:x net:y,GET', 'define=keyword "a b"=function as=keyword tool=type net=type'),
        ('trace "r"  tag t  optional', 'trace=keyword "r"=string tag=keyword t=enumMember optional=keyword'),
        ("gate unproven 2", "gate=keyword unproven=keyword 2=number"),
        ("allow read:a  cals 5", "allow=keyword read=type"),
    ],
)
def test_tokens_follow_the_grammar(text, expected):
    found = tokens(parse_line(text, "plan"))
    assert " ".join(f"{text[slice(*token.span)]}={token.kind}" for token in found) == expected


def test_every_keyword_of_the_examples_is_a_token():
    for path in (ROOT / "examples").rglob("*.plan"):
        for text in path.read_text(encoding="utf-8").splitlines():
            if word := re.match(r"\s*([a-z-]+)", text):
                assert next(tokens(parse_line(text, "plan")))[:2] == (word.span(1), "keyword")
