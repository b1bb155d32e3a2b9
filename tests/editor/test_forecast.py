"""The forecast: its lens and its page."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.forecast.project import Project
from tests.support import commit_all, write_files

PLAN = "allow read-tree:.\nask command:publish,git\ndeny read:.env\n"


@pytest.fixture
def runs(code_server, folder):
    """Nine questions and a denial."""
    write_files(folder, {"agent.plan": PLAN})
    commit_all(folder)
    project = Project(folder, code_server.home)
    project.record("cat a", "make test", "git add -A && git commit -m x", "git push", title="First run")
    project.record("make test", "make test", "git add -u", "cat .env", "rm -rf build", title="Second run")
    project.record("cat b", "git push", "odd '<img src=x onerror=alert(1)>'", title="A <b>third</b> run")
    yield project
    shutil.rmtree(project.runs[0].parent)


def open_forecast(window):
    window.lens("3 recent runs: 9 questions").click()
    page = window.webview()
    expect(page.locator(".action.primary")).to_have_attribute("aria-disabled", "false")
    return page


def test_the_best_fixes_lower_the_figure_by_what_they_promise_with_the_plan_unsaved(runs, show):
    window = show({"agent.plan": PLAN})
    expect(window.line("ask command:publish,git")).to_contain_text(re.compile(r"2\squestions"))
    page = open_forecast(window)
    figure = page.locator(".questions .number")
    expect(figure).to_have_text("9")
    promised = int(re.match(r"\d+", page.locator(".promise b").inner_text())[0])
    assert promised == 5

    page.get_by_role("button", name="Add these 2 lines").click()
    expect(figure).to_have_text(str(9 - promised))
    expect(window.lens(f"3 recent runs: {9 - promised} questions")).to_be_visible()
    expect(window.line("allow command:run,make,test")).to_be_visible()
    expect(window.tab("agent.plan")).to_have_class(re.compile(r"\bdirty\b"))
    assert (runs.folder / "agent.plan").read_text() == PLAN
    expect(page.locator(".questions .change")).to_contain_text("5 fewer")
    expect(page.locator(".risky")).to_contain_text("git push")

    page.get_by_role("button", name="Undo").click()
    expect(figure).to_have_text("9")

    window.line("deny read").click(position={"x": 10, "y": 5})
    window.keyboard.press("Home")
    window.keyboard.type("x")
    expect(page.get_by_role("status")).to_contain_text("has an error")
    window.keyboard.press("Backspace")
    window.keyboard.type("#")
    expect(page.locator(".stopped .number")).to_have_text("0")


def test_the_keyboard_reaches_examples_fixes_and_each_runs_report(runs, show):
    window = show({"agent.plan": PLAN})
    page = open_forecast(window)
    page.locator(".summary").first.press("ArrowDown")
    window.keyboard.press("Enter")
    expect(page.locator(".example:visible", has_text="git add -u")).to_be_visible()
    window.keyboard.press("Tab")
    window.keyboard.press("Enter")
    expect(page.locator(".questions .number")).to_have_text("7")
    expect(page.locator(".cause:focus-within")).to_contain_text("odd")

    window.keyboard.press("Enter")
    expect(page.locator(".example", has_text="<img src=x")).to_be_visible()
    expect(page.locator(".caption")).to_contain_text("A <b>third</b> run")
    expect(page.locator("img")).to_have_count(0)

    chart = page.get_by_role("listbox")
    chart.press("ArrowLeft")
    expect(page.locator(".caption")).to_contain_text("Second run")
    chart.press("Enter")
    expect(window.active_tab).to_contain_text("Report")
    report = window.page.frame_locator("iframe.webview.ready:visible").frame_locator("#active-frame")
    expect(report.locator(".call")).to_have_count(5)
