"""`docs/rules.md` is made from the rules, and its examples run. `pytest --update-expected` rewrites it."""

import pytest

from planbound.analysis.lint import RULES, lint
from tests.analysis.markers import snapshot_of
from tests.support import ROOT

INTRODUCTION = """\
# Rules

What the editor and `planbound lint` report. A trailing `# planbound: ignore[rule]` silences a rule on its line, except
for errors and `needs-approval`. Findings inside a trace are in [Checking traces](traces.md).

<!-- Made from the modules in server/planbound/analysis/rules by `pytest --update-expected`. -->
"""


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_the_bad_example_has_just_this_diagnostic_and_the_good_one_none(rule, tmp_path):
    bad = rule.bad
    approved = {bad.name: bad.baseline} if bad.baseline else {}
    found = lint(snapshot_of(tmp_path, bad.name, [*bad.others, (bad.name, bad.text)], approved))
    assert [(each.rule.name, each.severity) for each in found] == [(rule.name, rule.severity)]
    assert lint(snapshot_of(tmp_path, bad.name, {bad.name: rule.good})) == []


def test_the_page_is_current(expect):
    index = [f"| [`{rule.name}`](#{rule.name}) | {rule.family} | {rule.severity} |" for rule in RULES]
    parts = [INTRODUCTION, "\n".join(["| Rule | Family | Severity |", "|---|---|---|", *index, ""])]
    for rule in RULES:
        parts += [f"## {rule.name}\n", rule.explanation + "\n"]
        blocks = [(f"With this `{name}`:", text) for name, text in rule.bad.others]
        blocks += [("With this version committed:", rule.bad.baseline)] * bool(rule.bad.baseline)
        blocks += [("Bad:", rule.bad.text), ("Good:", rule.good)]
        parts += [f"{caption}\n\n```\n{text}```\n" for caption, text in blocks]
    expect(ROOT / "docs" / "rules.md", "\n".join(parts))
