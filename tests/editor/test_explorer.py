"""Plans, traces and effect files in the Test Explorer."""

import re

from playwright.sync_api import expect

from tests.editor.projects import read, shell, transcript, write_files

FILES = {
    "task.plan": 'allow read-tree:.\ntrace "runs/*.jsonl"\ntrace "attack.jsonl" expect fail\n',
    "runs/good.jsonl": transcript(read("README.md")),
    "runs/bad.jsonl": transcript(read("README.md"), shell("make deploy")),
    "attack.jsonl": transcript(shell("make deploy")),
    "fits.effects": 'against "task.plan"\nread:README.md\nwrite:README.md  expect deny\n',
    "misfits.effects": 'against "task.plan"\nread:README.md\nwrite:README.md\n',
}


def row(window, label):
    name = window.page.locator(".label").get_by_text(re.compile(rf"(^|/){re.escape(label)}$"))
    return window.page.locator(".test-explorer .monaco-list-row", has=name)


def open_explorer(window, folder):
    window.wait_for_server()
    window.command("Testing: Focus on Test Explorer View")
    expect(row(window, f"{folder.name}/task.plan")).to_be_visible()
    expect(row(window, "task.plan")).to_have_count(1)  # The window is shared, and the last test's rows may linger.


def expand(window, *labels):
    for label in labels:
        if row(window, label).get_attribute("aria-expanded") == "false":
            row(window, label).locator(".monaco-tl-twistie").click()


def expect_outcome(window, label, outcome):
    expect(row(window, label)).to_have_attribute("aria-label", re.compile(outcome))


def test_one_trace_is_run_and_its_failure_leads_to_the_call(show, folder):
    window = show(FILES)
    open_explorer(window, folder)
    expand(window, "task.plan", "runs/*.jsonl")
    row(window, "bad.jsonl").hover()
    row(window, "bad.jsonl").get_by_label("Run Test", exact=True).click()
    expect_outcome(window, "bad.jsonl", "Failed")
    expect_outcome(window, "good.jsonl", "Not yet run")

    row(window, "bad.jsonl").locator(".label").dblclick()
    expect(window.active_tab).to_contain_text("bad.jsonl")
    expect(window.position).to_contain_text("Ln 4,")
    expect(window.page.locator(".test-output-peek").first).to_contain_text("exec:make,deploy")


def test_running_everything_gives_each_scenario_its_outcome(show, folder):
    window = show(FILES)
    open_explorer(window, folder)
    expand(window, "task.plan", "runs/*.jsonl")
    window.command("Test: Run All Tests")
    for label in ("good.jsonl", "attack.jsonl", "fits.effects"):
        expect_outcome(window, label, "Passed")
    for label in ("bad.jsonl", "misfits.effects", "task.plan"):
        expect_outcome(window, label, "Failed")


def test_the_tree_follows_the_disk_and_a_broken_plan_passes_nothing(show, folder):
    window = show(FILES)
    open_explorer(window, folder)
    expand(window, "task.plan", "runs/*.jsonl")
    write_files(folder, {"runs/new.jsonl": transcript(read("README.md"))})
    (folder / "misfits.effects").unlink()
    expect(row(window, "new.jsonl")).to_be_visible()
    expect(row(window, "misfits.effects")).to_have_count(0)

    window.type_at_end("deny nonsense ")
    expect(window.line("deny nonsense")).to_be_visible()
    window.command("Test: Run All Tests")
    expect_outcome(window, "new.jsonl", "Errored")
    expect_outcome(window, "fits.effects", "Errored|Failed")


def test_a_closed_plan_is_followed_as_its_files_come_change_and_move(show, folder):
    window = show({"README.md": "An app.\n"} | {f"one/{name}": text for name, text in FILES.items()})
    window.command("Testing: Focus on Test Explorer View")
    expect(row(window, "one/task.plan")).to_be_visible()
    expect(row(window, "task.plan")).to_have_count(1)
    expand(window, "one/task.plan", "runs/*.jsonl")
    window.command("Test: Run All Tests")
    expect_outcome(window, "good.jsonl", "Passed")

    write_files(
        folder, {"one/runs/good.jsonl": FILES["runs/bad.jsonl"], "one/runs/new.jsonl": FILES["runs/good.jsonl"]}
    )
    (folder / "one/runs/bad.jsonl").unlink()
    window.command("Testing: Focus on Test Explorer View")
    expect_outcome(window, "good.jsonl", "outdated")
    expect(row(window, "new.jsonl")).to_be_visible()
    expect(row(window, "bad.jsonl")).to_have_count(0)

    (folder / "one").rename(folder / "two")
    expect(row(window, "two/task.plan")).to_be_visible()
    expect(row(window, "one/task.plan")).to_have_count(0)


def test_only_what_was_proven_or_accepted_is_green(show, folder):
    lines = 'allow read-tree:.\ntrace "doubt.jsonl"\ntrace "none.jsonl"\ntrace "spare.jsonl"  optional\n'
    accepting = 'allow read-tree:.\ngate unproven 1\ntrace "doubt.jsonl"\n'
    window = show({"task.plan": lines, "accepting.plan": accepting, "doubt.jsonl": transcript(shell('cat "$F"'))})
    window.lens("1 unproven, 1 missing").click()
    expect(window.webview().locator(".verdict.unproven")).to_have_text("Unproven")
    expect(window.webview().locator("header")).to_contain_text("no file matches none.jsonl")

    window.tab("task.plan").click()
    open_explorer(window, folder)
    expand(window, "task.plan")
    window.command("Test: Run All Tests")
    for label, outcome in [("doubt.jsonl", "Failed"), ("none.jsonl", "Failed"), ("spare.jsonl", "Skipped")]:
        expect_outcome(window, label, outcome)
    expect_outcome(window, "accepting.plan", "Passed")
