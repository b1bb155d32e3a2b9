"""Enforcing a plan with nothing but the packaged extension, real VS Code and real Claude Code."""

import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.agents.installed import answers_in, logs_in
from tests.agents.rig import call, claude_code, mark
from tests.editor.code_server import CodeServer
from tests.editor.projects import commit_all, write_files
from tests.support import ROOT

PLAN = "plan app\n\nallow read-tree:.  calls 10\n"


def test_asked_once_and_never_again_in_the_same_conversation(open_window, project, tmp_path):
    write_files(project, {"agent.plan": PLAN, "src/app.py": "print('app')\n"})
    commit_all(project)
    applied, touch = tmp_path / "applied", call("Bash", command="touch src/new.py")
    keys = [
        claude_code.START,
        (r"(?s)Planbound.*src/new.py.*Do you want to proceed", "Enter"),
        # The person leaves the terminal for the editor.
        ("Finished main", "!", f"until [ -e {applied} ]; do sleep 0.2; done; echo back-$((1+1))", "Enter"),
        ("back-2", f"Go on. {mark('rest')}", "Enter"),
        ("Finished rest", "/exit", "Enter"),
    ]
    with CodeServer(tmp_path / "editor") as server, ThreadPoolExecutor() as pool:
        (server.home / ".claude").mkdir()
        window = open_window({"agent.plan": PLAN}, server=server)

        def look(name):
            window.page.screenshot(path=ROOT / "build" / f"enforcing-{name}.png")

        window.lens("Not enforced: turn on").click()
        expect(window.lens("Enforced on tool calls in Claude Code")).to_be_visible()
        calls = [call("Read", file_path=f"{project}/src/app.py"), touch]
        options = {"scripts": {"rest": [touch]}, "args": ["--permission-mode", "default"], "keys": keys}
        working = pool.submit(claude_code.run, project, server.home, calls, timeout=240, **options)
        try:
            expect(window.lens("Running: 2 calls, 1 asked")).to_be_visible()
            expect(window.line("9 calls left")).to_be_visible()
            window.hover("plan app", "you said yes")
            window.keyboard.press("Escape")
            window.lens("Stop the asking").click()
            expect(window.offered_fix("you said yes")).to_be_visible()
            look("fixes")
            window.choose_fix("write-tree:src")
            window.lens("Save and apply to the running agent").click()
            dialog = window.page.locator(".monaco-dialog-box")
            expect(dialog).to_contain_text("write-tree:src")
            look("apply")
            dialog.get_by_role("button", name="Apply").click()
            expect(window.notification("is in force in the running agent")).to_be_visible()
            window.lens("Running").click()
            expect(window.webview().locator(".call")).to_have_count(2)
        finally:
            applied.touch()
        working.result()
        expect(window.webview().locator(".call")).to_have_count(3)
        expect(window.lens("3 calls, 1 asked")).to_be_visible()
        look("report")
        [log] = logs_in(server.home)
        assert [answer for answer, _ in answers_in(log)] == ["allow", "ask", "allow"]

        window.command("View: Close Editor")
        window.lens("Enforced on tool calls").click()
        expect(window.webview().locator("body")).to_contain_text("What a granted program can still do")
        look("page")
        window.command("Planbound: Turn the Plan Off")
        expect(window.lens("Not enforced: turn on")).to_be_visible()
        assert not (project / ".claude/settings.local.json").exists()


def test_the_walkthrough_leads_from_a_first_plan_to_turning_it_on(open_window, project):
    write_files(project, {"notes.md": "Some notes.\n", ".claude/settings.json": "{}"})
    commit_all(project)
    window = open_window({"notes.md": "Some notes.\n"})
    window.command("Welcome: Open Walkthrough...")
    window.pick("Get Started with Planbound")
    button = window.page.locator(".getting-started-step .monaco-button", has_text="Write a First Plan")
    expect(button).to_be_visible()
    expect(window.webview().locator("body")).to_contain_text("A plan says what an agent may do")
    window.page.screenshot(path=ROOT / "build" / "enforcing-walkthrough.png")
    button.click()
    window.notification("starter plan").get_by_role("button", name="Turn It On").click()
    expect(window.lens(re.compile("^Enforced on tool calls"))).to_be_visible()

    window.command("Welcome: Open Walkthrough...")
    window.pick("Get Started with Planbound")
    step = window.page.locator(".getting-started-step", has_text="Read the forecast")
    step.get_by_text("Read the forecast").click()
    step.locator(".monaco-button").click()
    expect(window.page.locator(".tab", has_text="Forecast")).to_be_visible()
    window.command("Planbound: Turn the Plan Off")
    expect(window.lens("Not enforced: turn on")).to_be_visible()
