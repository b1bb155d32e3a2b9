"""The docs agree with the code, and their links lead somewhere."""

import re

import pytest

from planbound import check_trace, load_plan
from planbound.base import limits
from planbound.syntax.document import Document
from tests.support import ROOT, write_files

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_limit_is_listed_with_its_value():
    rows = re.findall(r"^\| `(\w+)` \|.*?\| ([\d,]+)( MiB)? \|", (ROOT / "docs/limits.md").read_text("utf-8"), re.M)
    listed = {name: int(number.replace(",", "")) * (limits.MIB if unit else 1) for name, number, unit in rows}
    assert listed == {name: value for name, value in vars(limits).items() if name.isupper() and name != "MIB"}


def test_the_first_example_about_tools_does_what_it_says(tmp_path):
    plan, effects, *_ = re.findall(r"(?ms)^```\n(.*?)^```", (ROOT / "docs/tool-arguments.md").read_text("utf-8"))
    write_files(tmp_path, {"shop.plan": plan, "shop.effects": effects})
    report = check_trace(load_plan(tmp_path / "shop.plan"), tmp_path / "shop.effects")
    assert report.passed and report.traces[0].calls == 7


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


@pytest.mark.parametrize(
    "page", ["README.md", "docs/guide.md", "docs/language.md", "docs/sets.md", "docs/tool-arguments.md"]
)
def test_the_plans_on_a_page_parse(page):
    fenced = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"))
    blocks = [text for language, text in fenced if not language]
    assert blocks
    for text in blocks:
        assert Document(text, "effects" if text.startswith("against") else "plan").problems == []
