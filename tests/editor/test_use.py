"""`use` in VS Code."""

from playwright.sync_api import expect

from tests.editor.test_refactoring import expect_saved
from tests.editor.workbench import ATTEMPT_MS


def test_a_used_files_problem_shows_on_the_use_line_and_follows_the_file(show, folder):
    window = show({"task.plan": 'use "wide.plan"\n', "wide.plan": "allow read-tree:~\n"})
    expect(window.squiggles("warning")).to_have_count(1)
    window.hover("wide.plan", "wide.plan(1, 1)")
    (folder / "wide.plan").write_text("allow read-tree:src\n")
    expect(window.squiggles("warning")).to_have_count(0)


def test_a_set_is_completed_explained_written_out_and_opened(show, folder):
    window = show({"task.plan": "use secrets\n"})
    offer = window.page.locator(".suggest-widget .monaco-list-row", has_text="scratch").first
    window.type_at_end("use scr")

    def complete():
        window.keyboard.press("Control+Space")
        expect(offer).to_be_visible(timeout=ATTEMPT_MS)

    window.until(complete)
    offer.click()
    window.hover("scratch", "allow delete-tree://tmp")
    window.quick_fix("scratch", "Write out the lines of")
    lines = [*(f"allow {family}-tree://tmp" for family in ("read", "write", "delete")), "allow command:write,mktemp"]
    expect_saved(window, folder, {"task.plan": "\n".join(["use secrets", *lines])})

    def go():
        window.click_text("secrets")
        window.keyboard.press("F12")
        expect(window.tab("secrets.plan")).to_be_visible(timeout=ATTEMPT_MS)

    window.until(go)
    expect(window.line("deny command:reveal")).to_be_visible()
