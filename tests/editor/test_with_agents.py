"""A new user's first minutes, with the real agents working beside the editor."""

import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.agents.rig import call, claude_code, codex
from tests.editor.projects import commit_all, write_files

FILES = {"notes.md": "Some notes.\n", "src/app.py": "print('app')\n", "secrets/key.txt": "not a real key\n"}
FREELY = ["--allowedTools", "Bash,Write"]


def test_a_first_plan_passes_the_agents_runs_and_follows_one_that_goes_on(open_window, code_server, project):
    home = code_server.home
    write_files(project, FILES)
    commit_all(project)
    first = [
        call("Read", file_path=f"{project}/notes.md"),
        call("Write", file_path=f"{project}/src/new.py", content=""),
    ]
    session = claude_code.run(project, home, first, args=FREELY)
    other = codex.run(project, home, [call("exec_command", cmd="cat src/app.py")])

    window = open_window(
        {"notes.md": FILES["notes.md"], ".vscode/settings.json": {"workbench.colorTheme": "Dark Modern"}}
    )
    window.command("Planbound: Write a First Plan from Recorded Runs")
    expect(window.notification("from 2 recorded runs")).to_be_visible()
    window.type_at_end("")
    window.keyboard.insert_text(f'trace "{session.recording}"\ntrace "{other.recording}"\n')
    expect(window.lens("2 passed")).to_be_visible()
    window.lens("2 passed").click()
    report = window.webview()
    expect(report.locator(".verdict")).to_have_text("Passed")

    later = [call("Bash", command="cat notes.md"), call("Bash", command="cat secrets/key.txt")]
    with ThreadPoolExecutor() as pool:
        working = pool.submit(claude_code.run, project, home, later, args=[*FREELY, "--resume", session.id])
        window.line("allow").first.click()
        window.type_at_end("deny read:secrets\n")
        working.result()
    expect(window.lens("1 passed, 1 failed")).to_be_visible()
    expect(report.locator(".runs")).to_contain_text("1 of 2 runs")
    expect(report.locator(".verdict")).to_have_text("Failed")
    expect(report.locator(".call.not-permitted")).to_have_text([re.compile("secrets/key.txt")])
