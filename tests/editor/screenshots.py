"""Retakes the pictures in the docs from the example project: `make screenshots`."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.editor.code_server import CodeServer, chromium
from tests.editor.projects import commit_all, write_files
from tests.editor.workbench import Workbench
from tests.forecast.month import STANDING_PLAN, record_a_month
from tests.forecast.project import Project
from tests.support import ROOT

SETTINGS = {
    "breadcrumbs.enabled": False,
    "editor.fontSize": 15,
    "editor.hover.above": False,
    "editor.lightbulb.enabled": "off",
    "editor.occurrencesHighlight": "off",
    "editor.scrollBeyondLastLine": False,
    "window.commandCenter": False,
    "workbench.activityBar.location": "hidden",
    "workbench.colorTheme": "Dark Modern",
    "workbench.layoutControl.enabled": False,
}
LOOP_PLAN = """\
plan shop

deny  read:**/.env*
deny  write-tree:.github

allow read-tree:.
allow write-tree:src  calls 40
allow command:write,git  calls 20
"""


def main(images):
    with tempfile.TemporaryDirectory() as scratch:
        project = shutil.copytree(ROOT / "examples", Path(scratch, "calculator"))
        commit_all(project)
        with (
            chromium(width=1100, height=720, scale=1.5) as browser,
            CodeServer(Path(scratch, "editor"), settings=SETTINGS) as server,
        ):
            window = Workbench(browser, server, project, project / "fix-parser.plan")
            window.wait_for_server()
            window.command("View: Close Primary Side Bar")
            take_report(window, images / "report.png")
            take_editor(window, images / "editor.png")
            take_forecast(window, Project(project, server.home), images / "forecast.png")
            window.close()
            take_loop(browser, server, Path(scratch, "shop").resolve(), images / "asked.png")


def take_report(window, image):
    window.lens("Failed as expected").click()
    report = window.webview()
    expect(report.locator(".call").first).to_be_visible()
    window.command("View: Toggle Maximize Editor Group")
    report.get_by_role("listbox", name="Calls").press("n")
    expect(report.locator(".detail h2")).to_be_visible()
    take(window, image, height=665)
    window.command("View: Close Editor")


def take_editor(window, image):
    window.click_text("6  bytes")
    window.keyboard.type("12")
    expect(window.squiggles()).to_have_count(1)
    expect(window.lens("approval")).to_be_visible()
    window.page.set_viewport_size({"width": 830, "height": 720})
    window.hover("write-tree:src/parser", "ceiling")
    take(window, image, height=490)


def take_loop(browser, server, project, image):
    write_files(project, {"agent.plan": LOOP_PLAN, "src/cart.py": "", "docs/cart.md": ""})
    commit_all(project)
    (server.home / ".claude").mkdir(exist_ok=True)
    window = Workbench(browser, server, project, project / "agent.plan")
    window.page.set_viewport_size({"width": 1000, "height": 720})
    window.lens("Not enforced: turn on").click()
    expect(window.lens("Enforced on tool calls")).to_be_visible()
    hooks = json.loads((project / ".claude/settings.local.json").read_text())["hooks"]
    calls = [*[("Read", "src/cart.py")] * 5, *[("Write", "src/cart.py")] * 6, ("Write", "docs/cart.md")]
    for number, (tool, name) in enumerate(calls):
        arguments = {"file_path": str(project / name), **({"content": "x"} if tool == "Write" else {})}
        event = {"session_id": "one", "cwd": str(project), "tool_name": tool, "tool_input": arguments}
        for kind in ("PreToolUse", "PostToolUse"):
            data = json.dumps(event | {"hook_event_name": kind, "tool_use_id": f"call-{number}"}).encode()
            command, environment = hooks[kind][0]["hooks"][0]["command"], {"HOME": str(server.home)}
            subprocess.run(
                command, shell=True, input=data, cwd=project, env=environment, capture_output=True, check=True
            )
    expect(window.lens("Running: 12 calls, 1 asked")).to_be_visible()
    expect(window.lens("1 recent run: 1 question")).to_be_visible()
    expect(window.line("34 calls left")).to_be_visible()
    if window.page.locator(".part.sidebar").is_visible():
        window.command("View: Close Primary Side Bar")
    window.lens("Stop the asking").click()
    expect(window.offered_fix("you said yes")).to_be_visible()
    take(window, image, height=250)


def take_forecast(window, project, image):
    record_a_month(project)
    write_files(project.folder, {"agent.plan": STANDING_PLAN})
    window.command("File: Revert File")
    window.close_editors()
    window.page.set_viewport_size({"width": 1280, "height": 1000})
    window.open_file(project.folder / "agent.plan")
    window.lens("questions").click()
    page = window.webview()
    expect(page.locator(".action.primary")).to_have_attribute("aria-disabled", "false")
    page.locator(".card").hover()
    take(window, image, height=930)


def take(window, image, height):
    area = window.page.locator(".part.editor").bounding_box() | {"height": height}
    window.page.screenshot(path=image, clip=area, animations="disabled")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
