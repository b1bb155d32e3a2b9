"""One VS Code window, used as a person would use it. Every step waits for a condition."""

import json
import re
import time
from urllib.parse import urlencode

from playwright.sync_api import Error, expect

from tests.editor.code_server import PATIENCE_SECONDS

# How long to wait for a gesture to work before making it again.
ATTEMPT_MS = 4000

expect.set_options(timeout=PATIENCE_SECONDS * 1000)

_POINT_OF_TEXT = """(lines, text) => {
    for (const line of [...lines.children].sort((a, b) => a.offsetTop - b.offsetTop)) {
        let offset = line.textContent.replaceAll("\\u00a0", " ").indexOf(text);
        const nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
        while (offset >= 0 && nodes.nextNode()) {
            if (offset < nodes.currentNode.length) {
                const range = new Range();
                range.setStart(nodes.currentNode, offset);
                range.setEnd(nodes.currentNode, offset + 1);
                const box = range.getBoundingClientRect();
                return [box.x + box.width * 0.4, box.y + box.height / 2];
            }
            offset -= nodes.currentNode.length;
        }
    }
}"""


class Workbench:
    def __init__(self, browser, code_server, place, file=None):
        """Opens a folder, a .code-workspace file or (for None) nothing, and perhaps a file."""
        self.page = browser.new_page()
        self.page.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.keyboard = self.page.keyboard
        self.editor = self.page.locator(".editor-group-container.active .editor-instance > .monaco-editor")
        self.active_tab = self.page.locator(".editor-group-container.active .tab.active")
        self.status = self.page.locator('[id="planbound.planbound.status"]')
        self.position = self.page.locator('[id="status.editor.selection"]')
        self.picker = self.page.locator(".quick-input-widget")
        query = {"ew": "true"} if place is None else {"folder" if place.is_dir() else "workspace": place}
        if file:
            query["payload"] = json.dumps([["openFile", f"vscode-remote://{code_server.address}{file}"]])
        self.suggestions = self.page.locator(".suggest-widget.visible .monaco-list-row")
        self.page.goto(f"http://{code_server.address}/?{urlencode(query)}")
        expect(self.editor.locator(".view-line").first if file else self.page.locator(".statusbar")).to_be_visible()

    def close(self):
        # Leaving the page tells code-server to end this window's extension host.
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto("about:blank")
        self.page.close()

    def wait_for_server(self):
        expect(self.status.locator(".codicon-shield")).to_be_visible()

    def until(self, attempt):
        """Repeats a gesture that VS Code drops when it comes too early, until its own check holds."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return attempt()
            except (AssertionError, Error):
                if time.monotonic() > deadline:
                    raise

    def command(self, title):
        row = self.picker.locator(".monaco-list-row .label-name").get_by_text(title, exact=True).first

        def find():
            if self.picker.is_visible():
                self.keyboard.press("Escape")  # An open palette does not learn of commands that came since.
            self.keyboard.press("F1")
            self.picker.locator("input").fill(f">{title}", timeout=ATTEMPT_MS)
            row.click(timeout=ATTEMPT_MS, trial=True)  # An editor that opens meanwhile closes the palette.
            row.click(timeout=5 * ATTEMPT_MS)

        self.until(find)

    def open_file(self, path):
        def attempt():
            self.keyboard.press("Escape")
            self.keyboard.press("F1")
            self.picker.locator("input").fill(str(path), timeout=ATTEMPT_MS)
            self.picker.locator(".monaco-list-row", has_text=path.name).first.click(timeout=ATTEMPT_MS)
            expect(self.editor).to_have_attribute("data-uri", re.compile(re.escape(str(path))), timeout=ATTEMPT_MS)

        self.until(attempt)
        expect(self.editor).to_have_class(re.compile(r"\bfocused\b"))

    def close_editors(self):
        """Saves them first, so that nothing asks."""
        self.keyboard.press("Escape")
        if self.page.locator(".tab.dirty").count():
            self.save_all()
        if self.page.locator(".tab").count():
            self.command("View: Close All Editor Groups")
        expect(self.page.locator(".tab")).to_have_count(0)

    def close_panel(self):
        if self.page.locator(".part.panel").is_visible():
            self.command("View: Toggle Panel Visibility")

    def save_all(self):
        def save():  # A file that an edit reached gets its tab a moment later.
            self.command("File: Save All Files")
            expect(self.page.locator(".tab.dirty")).to_have_count(0, timeout=ATTEMPT_MS)

        self.until(save)

    def tab(self, name):
        return self.page.locator(".tab", has=self.page.locator(".label-name").get_by_text(name, exact=True))

    def problem(self, text):
        """A row of the Problems view."""
        return self.page.locator(".markers-panel .monaco-list-row", has_text=text)

    def pick(self, text):
        self.picker.locator(".monaco-list-row", has_text=text).first.click()

    def line(self, text):
        words = r"\s+".join(map(re.escape, text.split()))
        return self.page.locator(".editor-instance .view-line", has_text=re.compile(words))

    def lens(self, text):
        return self.page.locator(".codelens-decoration a:visible", has_text=text).first

    def squiggles(self, severity="error"):
        return self.editor.locator(f".squiggly-{severity}")

    def notification(self, text):
        return self.page.locator(".notification-toast", has_text=text)

    def type_at_end(self, text):
        self.editor.locator(".view-lines").first.wait_for()
        self.command("View: Focus Active Editor Group")
        expect(self.editor).to_have_class(re.compile(r"\bfocused\b"))
        # A key that comes while the palette is closing can be lost. In an empty file the cursor never moves.
        for _ in range(10):
            self.keyboard.press("Control+End")
            self.page.wait_for_timeout(150)
            if not self.page.get_by_role("button", name="Ln 1, Col 1", exact=True).count():
                break
        self.keyboard.type(text)

    def click_text(self, text):
        self.page.mouse.click(*self._point_of(text))

    def hover(self, text, showing):
        """Rests the mouse on the start of `text` until a hover says `showing`."""
        hover = self.page.locator(".monaco-hover:visible", has_text=showing)

        def rest():
            x, y = self._point_of(text)
            self.page.mouse.move(0, 0)
            self.keyboard.press("Escape")
            self.page.mouse.move(x, y, steps=3)
            expect(hover).to_be_visible(timeout=ATTEMPT_MS)

        self.until(rest)
        return hover

    def quick_fix(self, text, title):
        """Applies the fix with this title that is offered at the start of `text`."""
        fix = self.offered_fix(title)

        def offer():
            self.keyboard.press("Escape")
            self.click_text(text)
            self.keyboard.press("Control+.")
            expect(fix).to_be_visible(timeout=ATTEMPT_MS)

        self.until(offer)
        self.choose_fix(title)

    def offered_fix(self, title):
        return self.page.locator(".action-widget .monaco-list-row.action", has_text=title).first

    def choose_fix(self, title):
        fix = self.offered_fix(title)
        # The menu ignores the mouse until it has moved.
        box = fix.bounding_box()
        self.page.mouse.move(box["x"] + 40, box["y"] + box["height"] / 2, steps=3)
        fix.click()

    def webview(self):
        return self.page.frame_locator("iframe.webview.ready").frame_locator("#active-frame")

    def _point_of(self, text):
        expect(self.line(text).first).to_be_visible()
        point = self.editor.locator(".view-lines").first.evaluate(_POINT_OF_TEXT, text)
        assert point, f"the active editor does not show {text!r}"
        return point
