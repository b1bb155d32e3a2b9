"""The report view."""

import re

import pytest
from playwright.sync_api import expect

from tests.editor.projects import read, shell, transcript, write

PLAN = """\
trace "*.jsonl"

allow read-tree:.
allow write-tree:src  calls 4
"""
RUN = transcript(read("README.md"), write("src/a.py"), shell("make deploy"), write("src/b.py"), write("src/c.py"))
FILES = {"task.plan": PLAN, "run.jsonl": RUN}


def open_report(window):
    window.lens(re.compile(r"^Check\b")).click()
    return window.webview()


def test_a_click_opens_the_line_of_the_trace_or_the_plan(show):
    window = show(FILES)
    report = open_report(window)
    expect(report.locator(".verdict")).to_have_text("Failed")

    report.locator(".call.not-permitted .to-trace").click()
    expect(window.active_tab).to_contain_text("run.jsonl")
    expect(window.position).to_contain_text("Ln 6,")

    report.locator(".call", has_text="src/b.py").locator(".to-plan").click()
    expect(window.active_tab).to_contain_text("task.plan")
    expect(window.position).to_contain_text("Ln 4,")


def test_the_keyboard_steps_through_the_budgets_and_filters(show):
    window = show(FILES)
    report = open_report(window)
    budget = report.locator(".budget", has_text="write-tree:src")
    expect(budget).to_contain_text("3 of 4 calls")

    calls = report.get_by_role("listbox", name="Calls")
    for key, spent in [("Home", 0), ("ArrowDown", 1), ("End", 3), ("ArrowUp", 2), ("n", 1)]:
        calls.press(key)
        expect(budget).to_contain_text(f"{spent} of 4 calls")
    expect(report.locator(".detail")).to_contain_text("exec:make,deploy")

    window.keyboard.press("/")
    window.keyboard.type("src/")
    expect(report.locator(".call")).to_have_count(3)
    report.locator(".finding .message").click()
    expect(report.locator(".call")).to_have_count(5)
    report.get_by_role("button", name="1 not permitted").press("Space")
    expect(report.locator(".call")).to_have_count(1)

    calls.press("Enter")
    expect(window.active_tab).to_contain_text("run.jsonl")
    expect(window.position).to_contain_text("Ln 6,")


def test_the_report_follows_unsaved_edits_and_never_keeps_a_stale_pass(show):
    window = show(FILES)
    window.lens("not permitted").click()
    verdict = window.webview().locator(".verdict")
    expect(verdict).to_have_text("Failed")

    window.webview().get_by_label("Filter calls").fill("deploy")
    window.line("read-tree").click()
    window.keyboard.press("Control+Home")
    window.keyboard.insert_text("allow exec:make,deploy\n")
    expect(verdict).to_have_text("Passed")

    window.keyboard.insert_text("deny nonsense\n")
    expect(verdict).to_have_text("Not checked")
    expect(window.webview().locator(".call:visible")).to_have_count(0)
    window.keyboard.press("ArrowUp")
    window.keyboard.press("Control+/")
    expect(window.webview().locator(".call:visible")).to_have_text([re.compile("make deploy")])


def test_the_failed_run_is_shown_first_and_another_can_be_chosen(show):
    report = open_report(show(FILES | {"a-good.jsonl": transcript(read("README.md"))}))
    expect(report.locator("h1")).to_contain_text("run.jsonl")
    report.get_by_label("Run", exact=True).select_option(index=0)
    expect(report.locator(".verdict")).to_have_text("Passed")
    expect(report.locator(".call")).to_have_count(1)


def test_markup_from_a_plan_or_a_trace_stays_text(show):
    markup = "<img src=x id=made><b id=made>[go](command:workbench.action.showAboutDialog)"
    plan = f'trace "*.jsonl"\nallow exec:note,"{markup}"  calls 2\n'
    run = transcript(shell(f"note '{markup}'"), shell(f"send '{markup}`'"), (markup, {}))
    window = show({"task.plan": plan, "run.jsonl": run})
    expect(window.lens("2 not permitted")).to_be_visible()

    for place, showing in [("exec:note", "this line"), ("*.jsonl", "trace-failed")]:
        hover = window.hover(place, showing)
        expect(hover).to_contain_text(markup)
        expect(hover.locator("img, #made, a[data-href*=showAboutDialog]")).to_have_count(0)

    window.keyboard.press("Escape")
    report = open_report(window)
    report.get_by_role("listbox", name="Calls").press("End")
    for part in (".findings", ".calls", ".detail", ".budgets"):
        expect(report.locator(part)).to_contain_text(markup)
    expect(report.locator("img, #made, a")).to_have_count(0)


CONTRAST = """(text) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    const luminance = (color) => {
        canvas.fillStyle = color;
        canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const style = getComputedStyle(text);
    const [back, front] = [luminance(style.getPropertyValue("--vscode-editor-background")), luminance(style.color)];
    return Math.max(back / front, front / back);
}"""


@pytest.mark.parametrize(
    ("theme", "kind"),
    [("Light Modern", "light"), ("Dark Modern", "dark"), ("Default High Contrast", "high-contrast")],
)
def test_the_report_is_legible_in_each_theme(open_window, theme, kind):
    report = open_report(open_window(FILES | {".vscode/settings.json": {"workbench.colorTheme": theme}}))
    expect(report.locator("body")).to_have_attribute("data-vscode-theme-kind", f"vscode-{kind}")
    expect(report.locator(".call")).to_have_count(5)
    for text in ("h1", ".verdict", ".facts", ".link", ".what", ".effects .not-permitted", ".amount"):
        assert report.locator(text).first.evaluate(CONTRAST) >= 4.5, text


def test_a_run_of_100_000_calls_is_browsed_with_a_screenful_of_rows(show):
    calls = [read(f"src/module{number % 500}.py") for number in range(100_000)]
    calls[76_543] = shell("make deploy")
    plan = 'trace "run.jsonl"\nallow read-tree:src  calls 200000\n'
    window = show({"task.plan": plan, "run.jsonl": transcript(*calls)})
    report = open_report(window)
    expect(report.locator("header")).to_contain_text("100,000 calls")

    rows = report.get_by_role("listbox", name="Calls")
    rows.press("n")
    expect(report.locator(".call[aria-selected=true]")).to_contain_text("make deploy")
    expect(report.locator(".call[aria-selected=true]")).to_be_in_viewport()
    expect(report.locator(".budget")).to_contain_text("76,543 of 200,000 calls")
    rows.press("End")
    expect(report.locator("#call-99999")).to_be_in_viewport()
    assert report.locator(".call").count() < 50

    report.get_by_label("Filter calls").fill("deploy")
    expect(report.locator(".call")).to_have_text([re.compile("make deploy")])


def test_long_commands_stay_readable_also_in_a_narrow_pane(show):
    long = "make " + " ".join(f"TARGET_{number}=build/some/long/folder/name{number}" for number in range(60))
    window = show(
        FILES | {"run.jsonl": transcript(shell(long), shell("x" * 900), write("src/a.py"), shell("make deploy"))}
    )
    report = open_report(window)
    report.get_by_role("listbox", name="Calls").press("n")
    size = window.page.viewport_size
    try:
        for width in (1500, 950):
            window.page.set_viewport_size({"width": width, "height": size["height"]})

            def check(width=width):
                assert report.locator("body").bounding_box()["width"] < width / 2
                assert report.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth")
                pane = report.locator("body").bounding_box()["width"]
                for part in (".finding .message", ".call .what"):
                    assert report.locator(part).first.bounding_box()["width"] > pane * 0.6, part
                assert report.locator(".finding").first.bounding_box()["height"] < 110

            window.until(check)
            expect(report.locator(".finding").first).to_contain_text("is not granted")
            expect(report.locator(".calls")).to_be_in_viewport()
    finally:
        window.page.set_viewport_size(size)
