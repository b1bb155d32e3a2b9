"""What VS Code shows follows edits, commits and agents, whether or not the plan is open."""

import re
import subprocess

from playwright.sync_api import expect

from tests.editor.code_server import CodeServer
from tests.editor.projects import commit_all, read, shell, transcript, write_files

START_AGENT = "Agent", {"prompt": "Look around", "description": "Look", "subagent_type": "Explore"}


def test_the_approval_page_follows_edits_and_commits(show, folder):
    write_files(folder, {"task.plan": "allow write-tree:src  calls 5\n"})
    commit_all(folder)
    window = show({"task.plan": "allow write-tree:src  calls 9\n"})
    window.lens("1 change needs approval").click()
    page = window.webview().locator("body")
    expect(page).to_contain_text("1 change needs approval")

    window.line("write-tree").click()
    window.type_at_end("allow exe")
    expect(page).to_contain_text("line 2 has an error")
    window.keyboard.type("c:make\n")
    expect(page).to_contain_text("2 changes need approval")

    window.save_all()
    window.tab("task.plan").click(button="middle")
    commit_all(folder)
    expect(page).to_contain_text("Nothing needs approval")


def test_a_renamed_plan_and_a_new_one_need_approval(show, folder):
    plan = "plan task\nallow read-tree:.\nallow exec:make\nallow write-tree:src  calls 5\n"
    write_files(folder, {"old.plan": plan})
    commit_all(folder)
    (folder / "old.plan").unlink()
    window = show({"renamed.plan": plan.replace("calls 5", "calls 9")})
    window.lens("1 change needs approval").click()
    expect(window.webview().locator("body")).to_contain_text("old.plan")

    window.close_editors()
    show({"new.plan": "allow net:example.com,GET\n"})
    expect(window.lens("1 change needs approval")).to_be_visible()
    expect(window.status).to_contain_text("needs approval")


def test_a_repository_that_git_cannot_read_is_not_taken_for_no_change(show, folder):
    write_files(folder, {"task.plan": "allow read:a\n"})
    commit_all(folder)
    config = (folder / ".git/config").read_text()
    window = show({"task.plan": "allow read-tree:.\n", ".git/config": "[broken"})
    window.lens("Cannot be compared").click()
    expect(window.webview().locator("body")).to_contain_text("config")
    write_files(folder, {".git/config": config})
    expect(window.webview().locator("body")).to_contain_text("1 change needs approval")


def test_git_missing_from_the_path_is_named(open_window, project, tmp_path):
    write_files(project, {"task.plan": "allow read:a\n"})
    commit_all(project)
    server = CodeServer(tmp_path / "editor")
    (server.programs / "git").unlink()
    with server:
        window = open_window({"task.plan": "allow read-tree:.\n"}, server=server)
        window.lens("Cannot be compared").click()
        expect(window.webview().locator("body")).to_contain_text(re.compile("git.*PATH"))


def test_the_lens_and_the_report_follow_a_sub_agent_also_after_the_tab_is_closed(show, folder):
    window = show({"task.plan": 'trace "s.jsonl"\nallow read-tree:.\n', "s.jsonl": transcript(read("a"), START_AGENT)})
    window.lens("2 calls").click()
    report = window.webview()
    expect(report.locator(".call")).to_have_count(2)

    calls = [read("b"), read("c"), shell("make deploy")]
    for number in (1, 2):
        write_files(folder, {"s/subagents/agent-1.jsonl": transcript(*calls[:number], prompt="Look around", agent="1")})
        expect(window.lens(f"{2 + number} calls")).to_be_visible()
        expect(report.locator(".call")).to_have_count(2 + number)

    window.tab("task.plan").click(button="middle")
    expect(window.tab("task.plan")).to_have_count(0)
    write_files(folder, {"s/subagents/agent-1.jsonl": transcript(*calls, prompt="Look around", agent="1")})
    expect(report.locator(".verdict")).to_have_text("Failed")


def test_closed_plans_have_their_problems_listed(window, folder):
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    files = {".gitignore": "ignored.plan\n", "ignored.plan": "ignoramus\n", "sqitch.plan": "%syntax-version=1.0.0\n"}
    write_files(folder, files | {"closed.plan": "alow read:a\n"})
    window.command("Problems: Focus on Problems View")
    expect(window.problem("did you mean `allow`")).to_be_visible()
    expect(window.problem(re.compile("ignored.plan|sqitch.plan"))).to_have_count(0)
    (folder / "closed.plan").unlink()
    expect(window.problem("closed.plan")).to_have_count(0)
