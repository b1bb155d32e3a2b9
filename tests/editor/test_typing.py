"""Typing in VS Code, with its default settings for suggestions, brackets and indentation."""

import re

import pytest
from playwright.sync_api import expect

from tests.editor.projects import CEILING, read, shell, transcript
from tests.support import ROOT

EXAMPLES = ROOT / "examples"
TYPED = sorted(
    path.relative_to(EXAMPLES).as_posix() for path in EXAMPLES.rglob("*") if path.suffix in (".plan", ".effects")
)
UNDER = 'within "team.plan"\n'


def saved(window, path):
    window.save_all()
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", TYPED)
def test_an_example_typed_key_by_key_is_exactly_its_text(show, folder, name):
    text = (EXAMPLES / name).read_text(encoding="utf-8")
    window = show(
        {name: ""} | {other: (EXAMPLES / other).read_text(encoding="utf-8") for other in TYPED if other != name}
    )
    for line in text.splitlines():
        window.keyboard.type(line)
        # People pause before Enter, which gives the list of suggestions the time to open.
        window.page.wait_for_timeout(150 if line else 0)
        window.keyboard.press("Enter")
    assert saved(window, folder / name) == text


def test_enter_and_tab_take_no_suggestion_that_was_not_chosen(show, folder):
    window = show({"task.plan": UNDER, "team.plan": CEILING, "src/main.py": "", "src/main.pyi": ""})
    window.keyboard.press("Control+End")
    for typed, offered, key in [
        ("allow exec-prefix:py", "pytest", "Enter"),
        ("allow read:src/main.py", "main.pyi", "Tab"),
        ("calls 5\nallow write-tree:src  calls ", "100", "1"),
    ]:
        window.keyboard.type(typed)
        expect(window.suggestions.filter(has_text=offered).first).to_be_visible()
        window.keyboard.press(key)
    window.keyboard.press("Enter")

    # A chosen suggestion is taken, and the list that it opens chooses nothing in turn.
    window.keyboard.type("deny write-t")
    expect(window.suggestions.first).to_contain_text("write-tree:")
    window.keyboard.press("ArrowDown")
    window.keyboard.press("Enter")
    expect(window.suggestions.filter(has_text="write-tree:src")).to_be_visible()
    window.keyboard.type("s\n")
    assert saved(window, folder / "task.plan") == UNDER + (
        "allow exec-prefix:py\nallow read:src/main.py  calls 5\nallow write-tree:src  calls 1\ndeny write-tree:s\n"
    )


def test_a_suggestion_taken_inside_a_word_replaces_that_word(show, folder):
    window = show({"task.plan": UNDER + "allow exec-prefix:pyXtest  calls 2\n", "team.plan": CEILING})
    window.click_text("Xtest")
    window.keyboard.press("Control+Space")
    expect(window.suggestions.first).to_contain_text("pytest")
    window.keyboard.press("Tab")
    assert saved(window, folder / "task.plan") == UNDER + "allow exec-prefix:pytest  calls 2\n"


def test_a_half_typed_line_keeps_the_hints_and_shows_no_pass(show):
    plan = 'trace "run.jsonl"\nallow read-tree:.  calls 9\nallow exec:make\n'
    window = show({"task.plan": plan, "run.jsonl": transcript(read("a"), shell("make"))})
    expect(window.lens("Passed")).to_be_visible()
    expect(window.line("read-tree")).to_contain_text(re.compile(r"1/9\scalls"))

    window.type_at_end("deny rea")
    expect(window.lens("line 4 has an error")).to_be_visible()
    expect(window.lens(re.compile("passed", re.IGNORECASE))).to_have_count(0)
    # Opening it again makes VS Code ask for the hints, where it might otherwise still show the old ones.
    window.keyboard.press("Control+\\")
    expect(window.editor.locator(".view-line", has_text="read-tree")).to_contain_text(re.compile(r"1/9\scalls"))

    window.keyboard.type("d:a")
    expect(window.lens("Failed")).to_be_visible()


def test_words_are_coloured_by_the_server(show):
    window = show({"task.plan": "delegate reviewer {\n}\n"})
    window.click_text("reviewer")
    window.command("Developer: Inspect Editor Tokens and Scopes")
    expect(window.page.locator(".token-inspect-widget")).to_contain_text(re.compile(r"semantic token type\s*namespace"))
