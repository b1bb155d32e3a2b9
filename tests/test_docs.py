"""The docs agree with the code, and their links lead somewhere."""

import re

from planbound.base import limits
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_limit_is_listed_with_its_value():
    rows = re.findall(r"^\| `(\w+)` \|.*?\| ([\d,]+)( MiB)? \|", (ROOT / "docs/limits.md").read_text("utf-8"), re.M)
    listed = {name: int(number.replace(",", "")) * (limits.MIB if unit else 1) for name, number, unit in rows}
    assert listed == {name: value for name, value in vars(limits).items() if name.isupper() and name != "MIB"}


def test_links():
    for page in PAGES:
        text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                    page.name
                )
