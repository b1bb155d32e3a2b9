"""Writing a plan in VS Code."""

import re

from playwright.sync_api import expect

from tests.editor.projects import CEILING, commit_all, read, shell, transcript, write, write_files

PLAN = """\
plan task
within "team.plan"
trace "runs/*.jsonl"

allow read-tree:.
allow exec-prefix:pytest  calls 5
"""
FILES = {"task.plan": PLAN, "team.plan": CEILING, "runs/good.jsonl": transcript(read("README.md"), shell("pytest -q"))}


def test_a_grant_over_the_ceiling_gets_a_squiggle_and_a_diff_and_the_lens_checks_the_run(show):
    window = show(FILES)
    expect(window.lens("1 passed")).to_be_visible()
    expect(window.squiggles()).to_have_count(0)

    window.type_at_end("allow write-tree:src  calls 150")
    expect(window.squiggles()).to_have_count(1)
    expect(window.status).to_contain_text("1 error")
    hover = window.hover("150", "exceeds-ceiling")
    expect(hover.locator("tr", has_text="this line")).to_contain_text("150")
    expect(hover.locator("tr", has_text="team.plan:3")).to_contain_text("100")

    window.quick_fix("150", "Lower to")
    expect(window.line("allow write-tree:src calls 100")).to_be_visible()
    expect(window.squiggles()).to_have_count(0)

    window.lens("1 passed").click()
    expect(window.webview().locator(".verdict")).to_have_text("Passed")
    expect(window.webview().locator(".call")).to_have_count(2)


def test_quick_fixes_alone_lead_from_a_failed_trace_to_a_passing_plan(show, folder):
    run = transcript(read("README.md"), shell("pytest -q"), write("src/lexer.py"), shell("git status"))
    window = show(FILES | {"runs/good.jsonl": run})
    expect(window.lens("2 not permitted")).to_be_visible()

    window.quick_fix("runs/*", re.compile(r"Allow .*write"))
    expect(window.lens("1 not permitted")).to_be_visible()
    window.quick_fix("runs/*", re.compile(r"Allow .*git,status"))

    expect(window.lens("1 passed")).to_be_visible()
    expect(window.squiggles()).to_have_count(0)
    assert (folder / "task.plan").read_text() == PLAN, "nothing should need saving"


def test_a_plan_is_tightened_to_its_traces(show):
    plan = 'trace "run.jsonl"\n\nallow write-tree:.\nallow exec-prefix:make\n'
    run = transcript(write("src/parser/lexer.py"), write("src/parser/tokens.py"))
    window = show({"task.plan": plan, "run.jsonl": run})
    expect(window.lens("1 passed")).to_be_visible()

    window.quick_fix("exec-prefix:make", "Remove ")
    expect(window.line("exec-prefix:make")).to_have_count(0)
    window.quick_fix("write-tree:.", "Tighten to")

    expect(window.line("src/parser")).to_be_visible()
    expect(window.line("write-tree:.")).to_have_count(0)
    expect(window.lens("1 passed")).to_be_visible()


def test_a_completion_from_the_ceiling_is_accepted(show):
    window = show(FILES)
    window.wait_for_server()
    window.type_at_end("allow exec-prefix:gi")
    window.keyboard.press("Control+Space")
    expect(window.page.locator(".suggest-widget .monaco-list-row.focused")).to_contain_text("git,status")
    window.keyboard.press("Tab")
    expect(window.line("allow exec-prefix:git,status")).to_be_visible()


def test_a_change_needs_approval_against_the_chosen_baseline(open_window, project):
    write_files(project, {"task.plan": "allow write-tree:src  calls 5\n"})
    commit_all(project)
    window = open_window({"task.plan": "allow write-tree:src  calls 9\n"})
    expect(window.status).to_contain_text("needs approval")
    window.lens("approval").click()
    expect(window.webview().locator("body")).to_contain_text("write-tree:src")

    commit_all(project)
    window.page.locator(".tab", has_text=re.compile(r"^task\.plan$")).click()
    expect(window.status).to_have_text(re.compile(r"Planbound\s*$"))
    write_files(project, {".vscode/settings.json": {"planbound.baseline": "HEAD~1"}})
    expect(window.status).to_contain_text("needs approval")


def test_a_recent_run_is_picked_from_the_lens(open_window, code_server, project):
    runs = code_server.home / ".claude" / "projects" / re.sub(r"\W|_", "-", str(project))
    write_files(runs, {"recent.jsonl": transcript(read("README.md"), root=project, prompt="Read $(zap) the manual")})
    window = open_window({"task.plan": "allow read-tree:.\n"})
    window.lens("Check a trace").click()
    window.pick("Read $(zap) the manual")
    expect(window.line("recent.jsonl")).to_be_visible()
    expect(window.lens("1 passed")).to_be_visible()


def test_any_file_is_picked_from_the_palette(show, folder):
    window = show({"task.plan": "allow read-tree:.\n", "kept.jsonl": transcript(shell("make"))})
    window.wait_for_server()
    window.command("Planbound: Check a Trace...")
    window.pick("Choose a file")
    window.pick("kept.jsonl")
    expect(window.line('trace "kept.jsonl"')).to_be_visible()
    expect(window.lens("1 not permitted")).to_be_visible()


def test_a_first_plan_is_written_from_recorded_runs(open_window, code_server, project):
    runs = code_server.home / ".claude" / "projects" / re.sub(r"\W|_", "-", str(project))
    write_files(runs, {"first.jsonl": transcript(shell("cargo test"), root=project)})
    window = open_window({"README.md": "An app.\n"})
    window.command("Planbound: Write a First Plan from Recorded Runs")
    expect(window.line("use rust")).to_be_visible()
    assert len(list(project.glob("*.plan"))) == 1

    expect(window.notification("from 1 recorded run")).to_be_visible()


def test_comments_blocks_and_snippets(show):
    window = show({"task.plan": "allow read-tree:.\n"})
    window.wait_for_server()
    window.type_at_end("delegate-bl")
    window.keyboard.press("Control+Space")
    expect(window.page.locator(".suggest-widget .monaco-list-row.focused")).to_contain_text("delegate-block")
    window.keyboard.press("Tab")
    expect(window.line("delegate reviewer {")).to_be_visible()

    window.click_text("read-tree:.")
    window.keyboard.press("Control+/")
    expect(window.line("# allow read-tree:.")).to_be_visible()


def test_a_misspelt_ignore_gets_a_hint(show):
    window = show({"task.plan": "allow read:a  # planbound: ignore[unused-grnt]\n"})
    window.hover("unused-grnt", "did you mean")
    window.quick_fix("unused-grnt", "unused-grant")
    expect(window.line("ignore[unused-grant]")).to_be_visible()
