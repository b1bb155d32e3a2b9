"""`command:` lines in VS Code."""

from playwright.sync_api import expect

PLAN = """\
plan task

allow read-tree:.
allow command:write+fetch,git
"""


def test_a_command_line_completes_word_by_word(open_window):
    window = open_window({"task.plan": PLAN})
    window.wait_for_server()
    focused = window.page.locator(".suggest-widget .monaco-list-row.focused")
    for typed, offer in (("ask command:publ", "publish"), (",gh", "publish,gh"), (",releas", "gh,release")):
        window.type_at_end(typed)
        window.keyboard.press("Control+Space")
        expect(focused).to_contain_text(offer)
        window.keyboard.press("Tab")
    expect(window.line("ask command:publish,gh,release")).to_be_visible()
    expect(window.squiggles()).to_have_count(0)


def test_a_hover_says_what_a_command_line_lets_in(open_window):
    window = open_window({"task.plan": PLAN})
    hover = window.hover("write+fetch", "Lets in")
    expect(hover).to_contain_text("commit")
    expect(hover).to_contain_text("Does not let in git")


def test_the_fix_narrows_a_prefix_that_gives_away_too_much(open_window):
    window = open_window({"task.plan": "plan task\n\nallow exec-prefix:git  calls 20\n"})
    expect(window.squiggles("warning")).to_have_count(1)
    hover = window.hover("exec-prefix:git", "risky-command-prefix")
    expect(hover.locator("tr", has_text="publish")).to_contain_text("git push")

    window.quick_fix("exec-prefix:git", "Narrow to")
    expect(window.line("allow command:write+fetch,git calls 20")).to_be_visible()
    expect(window.squiggles("warning")).to_have_count(0)
