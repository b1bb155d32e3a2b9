"""A shop's plan, and calls with what it should say to each if only the allowed ones run."""

PLAN = """\
allow tool:find_order
allow tool:refund,amount=0..100,currency=EUR+USD   calls 5  total amount 300
ask   tool:refund,amount=100.01..
allow tool:send_mail,to=*@example.com
once    refund(order)
require find_order(order) before refund(order)
"""


def _refund(order, amount, verdict, currency="EUR"):
    return "refund", {"order": order, "amount": amount, "currency": currency}, verdict


CALLS = [
    _refund("A-17", 40, "deny"),
    *(("find_order", {"order": order}, "allow") for order in ("A-17", "B-2", "C-3", "D-4")),
    _refund("A-17", 40, "allow"),
    _refund("A-17", 39990, "deny"),
    _refund("B-2", 150, "ask"),
    _refund("B-2", 50, "deny", "GBP"),
    _refund("B-2", 100, "allow", "USD"),
    _refund("C-3", 99.5, "allow"),
    _refund("D-4", 60.51, "deny"),
    _refund("D-4", 60.5, "allow"),
    ("send_mail", {"to": "ana@example.com", "body": "Hello"}, "allow"),
    ("send_mail", {"to": "ana@example.com.example.net", "body": "Hello"}, "deny"),
]
