from hypothesis import given
from hypothesis import strategies as st

from planbound.analysis.inference.missing import missing_lines, over_ceiling
from planbound.analysis.inference.writing import least_plan, plan_of_text
from planbound.checks.check import check_run
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.document import Document
from tests.analysis.inference.runs import SOME_RUNS, by, run_with


def lacking(text, *runs, **options):
    plan = plan_of_text(text)
    return missing_lines(plan, [check_run(plan, run) for run in runs], **options)


def spelled(lines):
    return [("/".join(line.agent), str(line.grant), line.replaces and str(line.replaces)) for line in lines]


def applied(text, lines):
    agents = {agent.chain: agent for agent in ResolvedPlan("p", "", Document(text, "plan"), None, None).agents}
    rows = text.split("\n")
    for line in lines:
        if line.replaces:
            rows[agents[line.agent].line_of[line.replaces.text]] = f"allow {line.grant}"
    for line in lines:
        if not line.replaces:
            rows[agents[line.agent].block.start] += f"\nallow {line.grant}"
    return "\n".join(rows)


def test_only_what_is_lacking_and_not_what_is_denied():
    (line,) = lacking("allow read-tree:.\ndeny exec-prefix:git,push", run_with("cat a; git push; git add a; git add b"))
    assert spelled([line]) == [("", "command:write,git,add", None)]
    assert list(map(str, line.effects)) == ["exec:git,add,a", "exec:git,add,b"]


def test_every_limit_in_the_way_is_raised_at_once():
    run = run_with(*["echo hello > a"] * 7, ("echo hello > a", {"time": 130}))
    assert spelled(lacking("allow write:a calls 2 bytes 8 expires 1m", run)) == [
        ("", "write:a calls 10 bytes 1kB expires 3m", "write:a calls 2 bytes 8 expires 1m")
    ]


def test_a_new_line_does_not_lift_a_limit():
    assert spelled(lacking("allow write-tree:src/a calls 9", run_with("touch src/b"))) == [("", "write:src/b", None)]


def test_a_delegate_comes_with_what_its_parents_need():
    text = "allow exec:make calls 2\ndelegate a {\ndelegate b {\n}\n}"
    assert spelled(lacking(text, run_with("make", "make", ("make; git log", by("a", "b"))))) == [
        ("", "command:read,git", None),
        ("", "exec:make calls 3", "exec:make calls 2"),
        ("a", "command:read,git", None),
        ("a", "exec:make calls 1", None),
        ("a/b", "command:read,git", None),
        ("a/b", "exec:make calls 1", None),
    ]


def test_lines_fit_the_ceiling_where_they_can():
    ceiling = plan_of_text("allow write:src/*.py calls 7").permit
    lines = lacking("", run_with(*["touch src/a.py"] * 6, "git push"), ceiling=ceiling)
    assert spelled(lines) == [("", "command:publish,git,push", None), ("", "write:src/*.py calls 6", None)]
    assert over_ceiling(plan_of_text(""), lines, ceiling) == lines[:1]


_OVERLAPPING = """\
allow read-tree:src  calls 4  bytes 1kB
allow read:**/*.py  calls 2
allow write-tree:src  bytes 8  expires 5
allow exec-prefix:git  calls 3
allow exec-prefix:git,status  calls 1
allow net:a.example,GET  calls 1
deny  delete-tree:build
delegate a {
  allow read-tree:src/x  calls 2  bytes 500
  allow exec-prefix:git  calls 2
  delegate b {
    allow exec:git,status  calls 1
  }
}
"""


@given(SOME_RUNS, SOME_RUNS, st.booleans(), st.booleans())
def test_applying_them_all_ends_every_refusal_that_a_grant_can(earlier, runs, by_hand, budgets):
    text = _OVERLAPPING if by_hand else least_plan("p", earlier, budgets=True)
    amended = plan_of_text(applied(text, lacking(text, *runs, budgets=budgets)))
    assert all(refusal.ruling.restriction for run in runs for refusal in check_run(amended, run).refusals)
