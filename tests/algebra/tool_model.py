"""Conditions and totals by brute force. It imports nothing from the product, and shares no idea of how to do it."""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

MISSING = type("Missing", (), {"__repr__": lambda _: "MISSING"})()
# Each item that a line may have, with a value on every side of it among `SINGLES`.
NUMBER_ITEMS = ("1", "2", "1.5", "1..2", "2..3", "..1", "2..", "1.5..3", "..")
TEXT_ITEMS = ("a", "A", '"1"', "a@b", "*", "a*", "*a", "*@b", "a*b", "a@*", "*b")
ITEMS = (*NUMBER_ITEMS, *TEXT_ITEMS, "true", "false", "none")
RESTRICTING_ITEMS = (*ITEMS, "*@*", "*A*")
TEXTS = ["".join(letters) for size in range(5) for letters in product("abz@", repeat=size)]
SINGLES = [*(Fraction(n, 4) for n in range(2, 15)), Fraction(-1), *TEXTS, "A", "A@B", "1", True, False, None]
ODD = [MISSING, [], {"x": 1}]


def kind(value):
    return "none" if value is None or value is MISSING else type(value).__name__


def item_kind(item):
    if item in ("true", "false", "none"):
        return "none" if item == "none" else "bool"
    return "Fraction" if re.fullmatch(r"[-\d.]+", item) else "str"


@lru_cache(maxsize=None, typed=True)
def _item_has(item, value, restricts=False):
    if item_kind(item) != kind(value):
        return False
    if kind(value) == "Fraction":
        low, dots, high = item.partition("..")
        high = high if dots else low
        return (not low or Fraction(low) <= value) and (not high or value <= Fraction(high))
    if kind(value) == "str":
        star = ".*" if restricts else "[A-Za-z0-9_.+-]*"
        return bool(
            re.fullmatch(star.join(map(re.escape, item.strip('"').split("*"))), value, re.IGNORECASE * restricts)
        )
    return item == "none" or (item == "true") == value


def item_has(item, value, restricts=False):
    return not isinstance(value, dict) and _item_has(item, value, restricts)


def members(value):
    return value if isinstance(value, list) else [value]


def meets(items, value):
    return value != [] and all(any(item_has(item, each) for item in items) for each in members(value))


def reach(items, value):
    """True, False, or None where it cannot be told."""
    if any(item_has(item, each, restricts=True) for item in items for each in members(value)):
        return True
    kinds = {item_kind(item) for item in items} - {"none"}
    comparable = (kind(each) in kinds if kinds else kind(each) != "none" for each in members(value))
    return False if value != [] and all(comparable) else None


class Line(NamedTuple):
    verb: str
    conditions: dict
    calls: int | None = None
    total: Fraction | None = None  # Of `n`.
    exception: dict | None = None

    def __str__(self):
        words = [self.verb, spell(self.conditions)]
        words += [f"calls {self.calls}"] * (self.calls is not None)
        words += [f"total n {float(self.total or 0):g}"] * (self.total is not None)
        return " ".join([*words, f"except {spell(self.exception)}"] if self.exception else words)


def spell(conditions):
    return ",".join(["tool:t", *(f"{name}={'+'.join(items)}" for name, items in conditions.items())])


def allows(conditions, call):
    return all(meets(items, call.get(name, MISSING)) for name, items in conditions.items())


def reaches(line, call):
    if line.exception and allows(line.exception, call):
        return False
    answers = [reach(items, call.get(name, MISSING)) for name, items in line.conditions.items()]
    return False if False in answers else None if None in answers else True


def amount(call):
    """What can be counted, and whether that is all."""
    values = members(call.get("n", MISSING))
    numbers = [each for each in values if kind(each) == "Fraction" and each >= 0]
    return sum(numbers), bool(values) and len(numbers) == len(values)


def verdict(lines, call, spent=(0, 0)):
    """Under lines in which each `allow` has paid for `spent` calls and amount."""
    answers = {verb: [reaches(line, call) for line in lines if line.verb == verb] for verb in ("deny", "ask")}
    if True in answers["deny"]:
        return "deny"
    asks = [
        line
        for line in lines
        if line.verb == "ask" and not any(i.count("*") > 1 for c in line.conditions.values() for i in c)
    ]
    if any(allows(line.conditions, call) for line in asks):
        return "ask"
    counted, is_known = amount(call)
    for grant in (line for line in lines if line.verb == "allow" and allows(line.conditions, call)):
        if spent[0] == grant.calls or (grant.total is not None and spent[1] + counted > grant.total):
            continue
        is_doubted = any(answer is not False for each in answers.values() for answer in each)
        return "ask" if is_doubted or (grant.total is not None and not is_known) else "allow"
    return "deny"


def times_allowed(lines, call, most):
    """How many times in a row, up to `most`, if each call goes to whichever grant can still pay."""
    if any(reaches(line, call) is not False for line in lines if line.verb != "allow"):
        return 0
    counted, is_known = amount(call)
    times = 0
    for grant in (line for line in lines if line.verb == "allow" and allows(line.conditions, call)):
        calls = most if grant.calls is None else grant.calls
        if grant.total is not None:
            calls = 0 if not is_known else min(calls, grant.total // counted) if counted else calls
        times += calls
    return min(times, most)


def values_for(*conditions):
    """One value for each way of standing to these items, each pair of those as a list, and the odd ones."""
    items = [item for each in conditions for item in each]
    stand = {(kind(v), *(item_has(i, v, r) for i in items for r in (False, True))): v for v in SINGLES}
    return [*stand.values(), *map(list, combinations(stand.values(), 2)), *ODD]
