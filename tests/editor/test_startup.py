"""Finding Python, trust, restarts, and windows of every kind."""

import os
import re
import signal

from playwright.sync_api import expect

from tests.editor.code_server import CodeServer
from tests.editor.projects import CEILING, read, transcript, write_files
from tests.editor.workbench import ATTEMPT_MS

OVER_CEILING = {"task.plan": 'within "team.plan"\nallow write-tree:docs\n', "team.plan": CEILING}
PASSING = {"task.plan": 'trace "run.jsonl"\nallow read:README.md\n', "run.jsonl": transcript(read("README.md"))}


def write_script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_missing_python_is_explained_and_recovered_from_without_a_reload(open_window, tmp_path):
    with CodeServer(tmp_path / "editor", python=False) as server:
        window = open_window(OVER_CEILING, server=server)
        expect(window.status).to_contain_text("needs Python")
        expect(window.notification("needs Python 3.11 or newer. There is none on PATH")).to_be_visible()

        write_script(server.programs / "python3", """echo '["/old/python3", 3, 9]'""")
        window.notification("none on PATH").get_by_role("button", name="Try Again").click()
        expect(window.notification("/old/python3 is Python 3.9")).to_be_visible()

        server.install_python()
        window.notification("Python 3.9").get_by_role("button", name="Try Again").click()
        expect(window.squiggles()).to_have_count(1)


def test_correcting_the_python_setting_starts_the_server(open_window, code_server, project):
    window = open_window(OVER_CEILING | {".vscode/settings.json": {"planbound.pythonPath": "tools/python"}})
    expect(window.notification("Check planbound.pythonPath: tools/python")).to_be_visible()
    write_files(project, {".vscode/settings.json": {"planbound.pythonPath": str(code_server.programs / "python3")}})
    expect(window.squiggles()).to_have_count(1)


def test_a_server_that_cannot_start_is_reported(open_window, project):
    # It answers the question about its version, and fails at anything else.
    answer = f"""echo '["{project}/python", 3, 12]'"""
    write_script(project / "python", f'[ "$3" = -c ] || exit 1\n{answer}')
    window = open_window(OVER_CEILING | {".vscode/settings.json": {"planbound.pythonPath": "./python"}})
    expect(window.status).to_contain_text("stopped")
    expect(window.notification("server did not start")).to_be_visible()
    write_files(project, {".vscode/settings.json": {}})
    expect(window.squiggles()).to_have_count(1)


def test_an_untrusted_workspace_is_only_highlighted_and_cannot_choose_the_python(open_window, project, tmp_path):
    with CodeServer(tmp_path / "editor", asks_for_trust=True) as server:
        mark = tmp_path / "ran"
        write_script(project / "python", f'echo > "{mark}"\nexec python3 "$@"')
        settings = {".vscode/settings.json": {"planbound.pythonPath": "${workspaceFolder}/python"}}
        window = open_window(OVER_CEILING | settings, server=server)
        expect(window.status).to_contain_text("restricted")
        expect(window.line("allow").get_by_text("write-tree", exact=True)).to_be_visible()
        assert not mark.exists()
        assert not server.language_servers()
        window.keyboard.press("F1")
        window.picker.locator("input").fill(">Planbound: ")
        expect(window.picker).to_contain_text("Check Traces")
        expect(window.picker).not_to_contain_text("Turn the Plan")
        window.keyboard.press("Escape")

        window.status.click()
        window.page.locator(".workspace-trust-editor").get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
        expect(window.page.locator('[id="status.workspaceTrust"]')).to_have_count(0)
        expect(window.page.locator('[id="status.problems"]')).to_have_attribute("aria-label", re.compile("Errors: 1"))
        assert mark.exists()


def test_a_restart_and_a_crash_each_leave_one_working_server(open_window, tmp_path):
    with CodeServer(tmp_path / "editor") as server:
        window = open_window(PASSING, server=server)
        expect(window.lens("1 passed")).to_be_visible()

        def replaced(old):
            running = server.language_servers()
            assert len(running) == 1
            assert old not in running
            return running.pop()

        (first,) = server.language_servers()
        window.command("Planbound: Restart the Server")
        second = window.until(lambda: replaced(first))
        # The status bar lags, so only an answer shows that the start is over. Dying before then is no crash.
        window.type_at_end("allow read:a  calls 0")
        expect(window.squiggles()).to_have_count(1)
        os.kill(second, signal.SIGKILL)
        window.until(lambda: replaced(second))

        window.keyboard.press("Backspace")
        window.keyboard.type("1 ")
        window.lens("1 passed").click()
        expect(window.webview().locator(".verdict")).to_have_text("Passed")
        expect(window.page.locator(".notification-toast .codicon-error")).to_have_count(0)


def test_an_untitled_buffer_is_checked_with_no_folder_open(open_window):
    window = open_window({}, place=None, show=False)
    window.command("File: New Untitled Text File")

    def list_languages():
        window.command("Change Language Mode")
        window.picker.locator("input").fill("Planbound")
        expect(window.picker).to_contain_text("(planbound)", timeout=ATTEMPT_MS)

    window.until(list_languages)
    window.pick("(planbound)")
    window.wait_for_server()
    window.type_at_end("allow read:a  calls 0 ")
    expect(window.squiggles()).to_have_count(1)
    window.hover("0", "invalid-budget")


def test_several_folders_share_one_server(open_window, project, tmp_path):
    write_files(tmp_path / "other", {"other.plan": PASSING["task.plan"], "run.jsonl": PASSING["run.jsonl"]})
    write_files(tmp_path, {"both.code-workspace": {"folders": [{"path": "app"}, {"path": "other"}]}})
    with CodeServer(tmp_path / "editor") as server:
        window = open_window(OVER_CEILING, server=server, place=tmp_path / "both.code-workspace")
        expect(window.squiggles()).to_have_count(1)
        window.page.get_by_role("treeitem", name="other.plan").click()
        window.lens("1 passed").click()
        expect(window.webview().locator(".verdict")).to_have_text("Passed")
        assert len(server.language_servers()) == 1
