"""Limiting a tool by its arguments in VS Code."""

import re

from playwright.sync_api import expect

from tests.editor.projects import transcript

PLAN = """\
trace "run.jsonl"

allow tool:find_order
allow tool:refund,amount=0..100,currency=EUR+USD  calls 5  total amount 300
allow tool:send_mail,to=*@example.com
require find_order(order) before refund(order)
"""
REFUNDS = (("A-17", 40, "EUR"), ("B-2", 100, "USD"), ("C-3", 100, "USD"))
RUN = transcript(
    *(("find_order", {"order": order}) for order, _, _ in REFUNDS),
    *(("refund", dict(zip(("order", "amount", "currency"), refund, strict=True))) for refund in REFUNDS),
    ("send_mail", {"to": "ana@example.com"}),
)


def test_names_and_values_complete_from_a_trace_and_the_hint_shows_the_total(open_window):
    window = open_window({"shop.plan": PLAN, "run.jsonl": RUN})
    expect(window.lens("1 passed")).to_be_visible()
    expect(window.line("tool:refund")).to_contain_text("240/300 amount")
    offers = window.page.locator(".suggest-widget .monaco-list-row")

    def accept(text):
        offers.filter(has_text=text).first.click()

    window.type_at_end("ask   tool:ref")
    accept("tool:refund")
    expect(window.line("ask tool:refund")).to_be_visible()
    window.keyboard.type(",")
    expect(offers.filter(has_text="tool:refund,")).to_have_count(3)
    accept("currency=")
    expect(offers.filter(has_text="currency=EUR")).to_be_visible()
    accept("currency=USD")
    expect(window.line("ask tool:refund,currency=USD")).to_be_visible()

    window.keyboard.type("\nonce refund(or")
    accept("refund(order)")
    expect(window.line("once")).to_have_text(re.compile(r"^once\srefund\(order\)$"))


def test_a_near_miss_gets_a_fix_and_the_report_shows_the_total(open_window):
    window = open_window({"shop.plan": PLAN + "once refund(ordre)\n", "run.jsonl": RUN})
    window.hover("ordre", "did you mean")
    window.quick_fix("ordre", "Change to")
    expect(window.line("once refund(order)")).to_be_visible()
    window.lens("1 passed").click()
    expect(window.webview().locator(".budgets")).to_contain_text("240 of 300 amount")
