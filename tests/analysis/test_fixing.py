from hypothesis import given, settings
from hypothesis import strategies as st

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.edits import apply_edits, difference
from planbound.analysis.fixing import fix_all, fixes_for
from planbound.analysis.lint import errors_of, lint
from planbound.analysis.snapshot import Approved
from planbound.plans.changes import diff_plans
from planbound.plans.disk import DiskSource
from tests.analysis.markers import places, recheck, snapshot_of
from tests.support import shell_transcript
from tests.syntax.strategies import any_text, grants, plans, restrictions

ceilings = st.lists(st.one_of(grants, grants, grants, restrictions), min_size=2, max_size=8).map("\n".join)


class Memory(DiskSource):
    def __init__(self, ceiling, text):
        super().__init__()
        self.files = {"/nowhere/team.plan": ceiling, "/nowhere/a.plan": text}

    def read(self, path):
        return self.files[path] if path in self.files else super().read(path)


def under(ceiling, text):
    text = text if ceiling is None else f'within "team.plan"\n{text}'
    return Analyzer(Memory(ceiling, text)).snapshot("/nowhere/a.plan", "plan")


@settings(max_examples=250)
@given(st.none() | ceilings, plans())
def test_each_fix_removes_its_diagnostic_and_a_narrowing_one_gives_a_clean_diff(ceiling, text):
    snapshot = under(ceiling, text)
    found = lint(snapshot)
    assert (snapshot.plan.first_error is None) == (not errors_of(snapshot.plan))

    for diagnostic in found:
        for fix in fixes_for(snapshot, diagnostic):
            after = snapshot.with_text(apply_edits(snapshot.document.text, fix.edits))
            [key] = places(snapshot, [diagnostic])
            remaining = lint(after)
            # A line that is in the file twice is reported once, and its twin then takes its place.
            statements = [line.statement for line in snapshot.document.lines]
            twice = [*map(str, statements)].count(str(statements[diagnostic.line])) > 1
            assert twice or places(after, remaining)[key] < places(snapshot, found)[key], fix.title
            assert not after.plan.form_problems
            assert not fix.narrows or not diff_plans(snapshot.plan, after.plan).requires_approval, fix.title


@given(st.none() | ceilings, plans())
def test_fix_all_gives_a_clean_diff_and_breaks_nothing(ceiling, text):
    snapshot = under(ceiling, text)
    after = snapshot.with_text(fix_all(snapshot, recheck)[0])
    assert not diff_plans(snapshot.plan, after.plan).requires_approval
    assert snapshot.plan.first_error is not None or after.plan.first_error is None


edits = st.tuples(
    st.sampled_from(["a", "a", "a", "team"]),
    st.integers(0, 30),
    st.integers(0, 2),
    st.lists(grants | restrictions, max_size=2),
)


@settings(max_examples=300)
@given(
    ceilings, st.lists(grants, max_size=8, unique_by=lambda line: line.split()[1]), plans(), st.lists(edits, max_size=8)
)
def test_what_is_remembered_between_edits_never_changes_an_answer(ceiling, top, rest, series):
    def seen(analyzer):
        snapshot = analyzer.snapshot("/nowhere/a.plan", "plan")
        snapshot.approved = approved
        fitted = snapshot.plan.ceiling_fit
        budgets = fitted and (fitted.payers, [fitted.remaining(at) for at in range(len(fitted.outer.grants))])
        found = [(each.rule.name, each.line, each.span, each.message, each.notes) for each in lint(snapshot)]
        return snapshot.plan.top.permit, budgets, found

    source = Memory(ceiling, "\n".join(['within "team.plan"', *top, rest if len(top) % 3 == 0 else ""]))
    approved = Approved("main", under(None, "\n".join(top)).plan)
    analyzer = Analyzer(source)
    for name, start, removed, added in [("a", 0, 0, []), *series]:
        lines = source.files[f"/nowhere/{name}.plan"].split("\n")
        start = 1 + start % len(lines)
        lines[start : start + removed] = added
        source.files[f"/nowhere/{name}.plan"] = "\n".join(lines)
        assert seen(analyzer) == seen(Analyzer(source))


@given(any_text, any_text)
def test_a_difference_turns_one_text_into_the_other(old, new):
    assert apply_edits(old, difference(old, new)) == new


def test_fix_all_does_not_remove_both_of_two_grants_that_each_make_the_other_needless(tmp_path):
    text = 'allow read-tree:src\nallow read:src/a.py\ntrace "run.jsonl"\n'
    snapshot = snapshot_of(tmp_path, "a.plan", {"a.plan": text, "run.jsonl": shell_transcript("cat src/a.py")})
    assert [each.rule.name for each in lint(snapshot)] == ["unused-grant", "redundant-grant"]
    after = snapshot.with_text(fix_all(snapshot, recheck)[0])
    assert len(after.plan.top.permit.grants) == 1
    assert recheck(after.plan).report.status == "passed"


def test_a_delegate_s_missing_grant_comes_with_its_parent_s(tmp_path):
    files = {"a.plan": 'delegate d {\n}\ntrace "t.effects"\n', "t.effects": "exec:make  as d\n"}
    snapshot = snapshot_of(tmp_path, "a.plan", files)
    [diagnostic] = lint(snapshot)
    fix = fixes_for(snapshot, diagnostic)[0]
    after = snapshot.with_text(apply_edits(snapshot.document.text, fix.edits))
    assert after.document.text == 'allow exec:make\ndelegate d {\n  allow exec:make\n}\ntrace "t.effects"\n'
