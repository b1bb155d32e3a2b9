"""Renaming, moving files and fix-all in VS Code."""

from playwright.sync_api import expect

from tests.editor.projects import read, transcript
from tests.editor.workbench import ATTEMPT_MS


def rename(window, text, new):
    box = window.page.locator(".rename-box input:visible")

    def ask():
        window.click_text(text)
        window.keyboard.press("F2")
        expect(box).to_be_focused(timeout=ATTEMPT_MS)

    window.until(ask)
    box.fill(new)
    box.press("Enter")


def expect_saved(window, folder, files):
    def check():
        window.save_all()
        assert {name: (folder / name).read_text() for name in files} == files

    window.until(check)


def test_a_delegate_and_a_defined_name_are_renamed_in_closed_files_too(show, folder):
    files = {
        "task.plan": 'within "team.plan"\nonce pay\ndelegate helper {\n}\n',
        "team.plan": "define pay as tool:bank\nallow tool:bank\n",
        "task.effects": 'against "task.plan"\ntool:bank  as helper  expect deny\n',
    }
    window = show(files)
    for old, new in (("helper", "clerk"), ("pay", "refund")):
        rename(window, old, new)
        expect(window.line(new).first).to_be_visible()
        files = {name: text.replace(old, new) for name, text in files.items()}
    expect_saved(window, folder, files)


def test_moving_a_file_updates_the_lines_that_name_it(show, folder):
    files = {
        "task.plan": 'within "team.plan"\nallow read:a\ntrace "run.jsonl"\n',
        "team.plan": "allow read:a\n",
        "task.effects": 'against "task.plan"\nread:a\n',
        "run.jsonl": transcript(read("a")),
    }
    window = show(files)
    expect(window.lens("1 passed")).to_be_visible()
    window.command("File: Reveal Active File in Explorer View")
    box = window.page.locator(".explorer-folders-view input")

    def ask():
        window.keyboard.press("F2")
        expect(box).to_be_focused(timeout=ATTEMPT_MS)

    window.until(ask)
    box.fill("plans/moved.plan")
    box.press("Enter")
    window.page.locator(".monaco-dialog-box").get_by_role("button", name="OK").click()
    expect(window.tab("moved.plan")).to_be_visible()
    expect_saved(
        window,
        folder,
        {
            "plans/moved.plan": 'within "../team.plan"\nallow read:a\ntrace "../run.jsonl"\n',
            "task.effects": 'against "plans/moved.plan"\nread:a\n',
        },
    )


def test_fix_all_leaves_an_unsafe_fix_to_be_chosen(show, folder):
    plan = 'trace "run.jsonl"\nallow read-tree:src\nallow read:src/a\nallow exec:make\n'
    window = show({"task.plan": plan, "run.jsonl": transcript(read("src/a"), read("src/b"))})
    expect(window.lens("1 passed")).to_be_visible()
    window.command("Fix All")
    expect(window.line("read:src/a")).to_have_count(0)
    expect_saved(window, folder, {"task.plan": plan.replace("allow read:src/a\n", "")})
    window.quick_fix("exec:make", "Remove this unused grant")
    expect(window.line("exec:make")).to_have_count(0)
