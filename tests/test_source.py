"""Rules about the source that no linter has."""

import re

from tests.support import ROOT

PACKAGE = ROOT / "server" / "planbound"


def lines_matching(pattern, files):
    return [
        f"{file.relative_to(ROOT)}:{number}"
        for file in files
        for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1)
        if re.search(pattern, line)
    ]


def test_no_pattern_has_a_possessive_group():
    """Before Python 3.11.5 they match wrongly. An atomic group says the same, and is right everywhere."""
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.toml"), ROOT / "grammar" / "plan.lark"]
    assert lines_matching(r"(?<!\\)\)(?:[*+?]|\{+[0-9,]+\}+)\+", files) == []
