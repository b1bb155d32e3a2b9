"""Marker fixtures. `pytest --update-expected` rewrites their markers; read the diff before you keep it."""

from pathlib import Path

import pytest

from planbound.analysis.edits import apply_edits
from planbound.analysis.fixing import fixes_for
from planbound.analysis.lint import RULES, lint
from planbound.plans.changes import diff_plans
from tests.analysis.markers import is_linted, load, marked, places, snapshot_of, with_results

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("*.txt"))
WITH_FIXES = [fixture for fixture in FIXTURES if "fix: " in fixture.read_text(encoding="utf-8")]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_the_markers_are_exactly_the_diagnostics(fixture, tmp_path, expect):
    expect(fixture, marked(fixture.read_text(encoding="utf-8"), tmp_path))


def test_every_rule_has_a_marker():
    text = "".join(fixture.read_text(encoding="utf-8") for fixture in FIXTURES)
    assert [rule.name for rule in RULES if f"[{rule.name}]: " not in text] == []


@pytest.mark.parametrize("fixture", WITH_FIXES, ids=lambda path: path.stem)
def test_each_fix_removes_its_diagnostic_and_one_that_narrows_needs_no_approval(fixture, tmp_path):
    tried = 0
    for name, _ in load(fixture.read_text(encoding="utf-8"), tmp_path):
        snapshot = snapshot_of(tmp_path, name) if is_linted(name) else None
        found = lint(snapshot) if snapshot else []
        for diagnostic in found:
            for fix in fixes_for(snapshot, diagnostic):
                after = with_results(snapshot.with_text(apply_edits(snapshot.document.text, fix.edits)))
                [key] = places(snapshot, [diagnostic])
                assert not fix.resolves or places(after, lint(after))[key] < places(snapshot, found)[key], fix.title
                assert not fix.narrows or not diff_plans(snapshot.plan, after.plan).requires_approval, (name, fix.title)
                tried += 1
    assert tried
