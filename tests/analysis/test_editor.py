"""Completion, hovers and hints, without the protocol."""

import re

import pytest
from hypothesis import given, settings

from planbound.analysis.editor import annotations, navigation
from planbound.analysis.editor.completion import complete
from planbound.analysis.editor.glossary import KEYWORDS, KINDS
from planbound.analysis.editor.hover import hover
from planbound.analysis.editor.markdown import PADDING, code, prose
from planbound.syntax.lines import parse_line
from tests.analysis.markers import snapshot_of
from tests.analysis.test_fixing import under
from tests.support import ROOT, shell_transcript
from tests.syntax.strategies import any_text

PROJECT = {
    "team.plan": "allow read-tree:src\nallow exec-prefix:make  calls 9\nask exec-prefix:git,push\n",
    "p.plan": "allow read:a\ndelegate reviewer {\n}\n",
    "src/main.py": "",
    "src/my docs/a.md": "",
    "src/.env": "",
    "runs/1.jsonl": shell_transcript("make", "make all", "cat src/main.py"),
}


def hovered(snapshot, line, column):
    return hover(snapshot, line, column).markdown.replace(PADDING, "")


def offers(tmp_path, text, name="a.plan"):
    before = text.partition("|")[0].split("\n")
    snapshot = snapshot_of(tmp_path, name, {**PROJECT, name: text.replace("|", "")})
    return [offer.text for offer in complete(snapshot, len(before) - 1, len(before[-1]))[1]]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('within "team.plan"\nallow |', ["exec-prefix:make  calls 9", "read-tree:src", "read:"]),
        ('within "team.plan"\nallow exec:make calls 4\nallow exec|', ["exec-prefix:make  calls 5", "read:"]),
        ('within "team.plan"\nask |', ["exec-prefix:git,push", "read-tree:src"]),
        ('within "team.plan"\nallow exec:make calls |', ["9"]),
        ('within "team.plan"\nallow exec:make,a calls 4\nallow exec:make calls |', ["5"]),
        ("deny write:a except |", ["write:", "write-tree:"]),
        ("allow tool:a\ndelegate d {\n  allow |\n}", ["tool:a", "read:"]),
        ("allow read:src/|", ["read:src/main.py", 'read:"src/my docs/"']),
        ("deny read:src/.|", ["read:src/.env"]),
        ("allow write-tree:|", ["write-tree:.", "write-tree:runs", "write-tree:src"]),
        ("allow net:a.example,GET+|", ["net:a.example,GET+HEAD", "net:a.example,GET+POST"]),
        ("allow net:a.example,GET,|", ["net:a.example,GET,public", "net:a.example,GET,internal"]),
        ("classify read:a |", ["public", "internal", "confidential", "secret"]),
        ('within "|"', ['"p.plan"', '"team.plan"', '"runs/"']),
        ('trace "runs/|', ['"runs/1.jsonl"', '"runs/*.jsonl"']),
    ],
)
def test_what_is_offered_first(tmp_path, text, first):
    assert offers(tmp_path, text)[: len(first)] == first


def test_only_what_may_stand_there_is_offered(tmp_path):
    assert offers(tmp_path, "allow read:a calls 1 |") == ["bytes", "expires"]
    assert offers(tmp_path, "deny read:a |") == ["except"]
    assert offers(tmp_path, "delegate d {\n  |\n}") == ["use", "allow", "ask", "deny", "delegate", "classify"]
    assert set(offers(tmp_path, 'trace "a" |')) == {"root", "tag", "optional", "expect"}
    assert "unproven" in offers(tmp_path, "gate |")
    assert "plan" not in offers(tmp_path, "plan a\n|")
    assert offers(tmp_path, "allow read:a # |") == offers(tmp_path, "nonsense |") == []
    assert offers(tmp_path, 'against "p.plan"\nread:a as |', "t.effects") == ["reviewer"]


def test_the_hover_on_a_grant_has_a_row_for_each_side(tmp_path):
    text = 'within "team.plan"\nallow exec-prefix:make  calls 6\n'
    text += 'delegate d {\n  allow exec:make  calls 1\n}\ntrace "runs/*"\n'
    approved = {**PROJECT, "a.plan": 'within "team.plan"\nallow exec-prefix:make,all  calls 4\n'}
    snapshot = snapshot_of(tmp_path, "a.plan", {"a.plan": text}, approved)
    assert hovered(snapshot, 1, 8).split("\n")[:11] == [
        "**Run** `make` with any further arguments, up to 6 times",
        "",
        "|  | scope | calls |  |",
        "| :-- | :-- | :-- | :-- |",
        "| this line | `exec-prefix:make` | 6 |  |",
        "| approved (`HEAD`) | `exec-prefix:make,all` | 4 | **wider scope, 1 more call** |",
        "| ceiling (`team.plan:2`) | `exec-prefix:make` | 9 | fits; 3 calls left |",
        "| kept after delegation |  | 5 |  |",
        "| used in 1 trace | `command:run,make` | at most 2 a run |  |",
        "",
        "Newly allowed, for example: `exec:make`",
    ]
    assert "| parent (`a.plan:2`) | `exec-prefix:make` | 6 | fits; 5 calls left |" in hovered(snapshot, 3, 10)
    assert hovered(snapshot, 0, 0).startswith("**Fits** the ceiling `team.plan`")
    assert "| `exec:make calls 1` | `exec-prefix:make calls 6` |" in hovered(snapshot, 2, 10)
    assert "`read:src/main.py` is not granted" in hovered(snapshot, 5, 8)
    assert hovered(snapshot, 1, 0).startswith("**allow**: Grants an effect.")
    assert [hint.label for hint in annotations.hints(snapshot, 0, 9)] == ["keeps 5 calls, 2/5 calls", "0/1 calls"]


def test_every_keyword_is_explained_with_an_example_that_parses():
    grammar = (ROOT / "grammar" / "plan.lark").read_text(encoding="utf-8")
    assert set(re.findall(r'"([a-z-]+)"i', grammar)) == set(KEYWORDS)
    for _, example in (*KEYWORDS.values(), *KINDS.values()):
        assert any(parse_line(example, language).statement is not None for language in ("plan", "effects")), example


@pytest.mark.parametrize(
    "attack",
    [
        "[x](command:evil)",
        "`[x](command:evil)`",
        "a``<img src=x>",
        "a\\|[x](https://e.example)",
        "`https://e.example",
        "`www.e.example",
    ],
)
def test_nothing_from_a_file_is_live_in_markdown(attack):
    for written in (code(attack), prose(attack), prose(f"`{attack}` is not granted")):
        outside_code = re.sub(r"\\.|`[^`|]*`", "", written)
        assert not re.search(r"[\[\]<>`|]|://|www\.", outside_code), written


def test_a_hover_never_shows_a_credential(tmp_path):
    snapshot = snapshot_of(tmp_path, "a.plan", {"a.plan": "allow exec:deploy,--token,hunter2hunter2\n"})
    assert "deploy" in (shown := hovered(snapshot, 0, 8)) and "hunter2" not in shown


@settings(max_examples=100)
@given(any_text)
def test_every_feature_answers_anywhere_in_any_text(text):
    snapshot = under("allow read-tree:src  calls 3\nask exec:make", text)
    for number, line in enumerate(snapshot.document.lines[:12]):
        for column in {0, *(edge for word in line.words for edge in word.span), len(line.text)}:
            found, (span, _) = hover(snapshot, number, column), complete(snapshot, number, column)
            assert found is None or found.span.start <= column <= found.span.end
            assert span.start <= column <= span.end <= len(line.text)
            assert all(each.line >= 0 for each in navigation.definitions(snapshot, number, column))
    assert all(symbol.line <= symbol.end_line for symbol in navigation.outline(snapshot.document))
    assert next(annotations.lenses(snapshot, "")).line < len(snapshot.document.lines)
