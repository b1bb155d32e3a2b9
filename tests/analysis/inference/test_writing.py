import pytest
from hypothesis import given
from hypothesis import strategies as st

from planbound.actions.places import places_for
from planbound.analysis.hazards import runs_arbitrary_code
from planbound.analysis.inference.caveats import causes_of_failure, wide_grants
from planbound.analysis.inference.commands import script_kind
from planbound.analysis.inference.writing import least_plan, plan_for_steps, plan_of_text
from planbound.checks.check import check_run
from planbound.checks.effect_files import EffectFile, check_effect_file
from planbound.runs.run import Outcome
from planbound.syntax.document import Document
from planbound.syntax.formatter import format_text
from tests.analysis.inference.runs import SOME_RUNS, by, run_with, statements, status


def inferred(*calls, budgets=False, **fields):
    run = run_with(*calls, **fields)
    text = least_plan("p", [run], budgets=budgets)
    assert status(text, run) != "failed"
    return statements(text)


def test_the_layout():
    run = run_with("git commit -m x", "cat ~/notes.md src/a.py > out/b", ("git log", by("code reviewer")))
    assert least_plan("my app", [run], heading=["Why."]) == (
        '# Why.\nplan "my app"\n\n'
        "# Reads\nallow read-tree:src\nallow read:~/notes.md\n\n"
        "# Changes\nallow write-tree:out\n\n"
        '# Commands\nallow command:read,git  # for "code reviewer"\nallow command:write,git,commit\n\n'
        'delegate "code reviewer" {\n  allow command:read,git\n}\n'
    )


@given(SOME_RUNS, st.booleans())
def test_no_run_fails_its_own_plan(runs, budgets):
    text = least_plan("p", runs, budgets=budgets)
    plan = plan_of_text(text)
    assert format_text(text, "plan") == text
    # An inline script is only ever asked for, which fails a run in which nobody could be asked.
    refusals = (refusal for run in runs for refusal in check_run(plan, run).refusals)
    assert all(call.prompts_bypassed and script_kind(ruling.effect) and ruling.restriction for call, ruling in refusals)
    assert not any(runs_arbitrary_code(grant.effect) for each in plan.permit.family().values() for grant in each.grants)


@pytest.mark.parametrize("outcome", [Outcome.REFUSED, Outcome.NOT_FOUND])
def test_a_call_that_never_ran_teaches_nothing(outcome):
    calls = (("echo $API_TOKEN; git push", {"outcome": outcome}), "curl https://a.example")
    assert inferred(*calls) == ["allow net:a.example,GET,public"]


def test_the_class_rises_with_a_secret():
    assert inferred("curl https://a.example", 'curl -H "X: $API_TOKEN" https://b.example') == [
        "allow net:a.example,GET,public",
        "allow net:b.example,GET,secret",
        "allow secret:API_TOKEN",
    ]


def test_what_the_trace_hides_gets_a_stand_in_only_when_nothing_else_could_be_it():
    assert inferred('curl "$URL"', 'touch "$F"', "python $SCRIPT") == [
        "allow write:not-recorded",
        "allow exec:python,not-recorded",
        "allow net:not-recorded.invalid,GET,public",
    ]
    assert inferred('touch "$F" src/a', "python $SCRIPT; python a.py") == [
        "allow write-tree:src",
        "allow exec-prefix:python,a.py",
    ]


def test_budgets_fund_nested_delegates_and_leave_the_parent_its_own():
    calls = [*["make test"] * 2, ("make test", by("a")), *[("make test", by("a", "b"))] * 3, "echo hello > out/a"]
    assert inferred(*calls, budgets=True) == [
        "allow write-tree:out calls 2 bytes 1kB",
        "allow command:run,make,test calls 10",
        "delegate a {",
        "allow command:run,make,test calls 7",
        "delegate b {",
        "allow command:run,make,test calls 5",
        *"}}",
    ]


def test_a_budget_is_for_one_run_and_only_for_what_can_be_counted():
    runs = [run_with(*["make a"] * 2, "while true; do make b; done") for _ in range(3)]
    assert statements(least_plan("p", runs, budgets=True)) == [
        "allow command:run,make,a calls 3",
        "allow command:run,make,b",
    ]


def test_no_inline_script_is_copied():
    assert inferred("python -c 'print(0)'") == ["ask exec-prefix:python,-c"]
    run = run_with("python -c 'print(0)'", prompts_bypassed=True)
    text = least_plan("p", [run])
    assert (statements(text), status(text, run)) == (["ask exec-prefix:python,-c"], "failed")


def test_no_read_of_a_credential_is_granted():
    assert inferred("cat .env.example config/.env ~/.ssh/id_rsa") == [
        "allow read:.env.example",
        "ask read:config/.env",
        "ask read:~/.ssh/id_rsa",
    ]


def test_a_here_document_is_asked_for_or_else_pointed_out():
    script = "python - <<E\nprint(1)\nE"
    assert inferred((script, by("a"))) == ["ask exec:python,-", "delegate a {", "ask exec:python,-", "}"]
    plan = plan_of_text(least_plan("p", [run_with(script, prompts_bypassed=True)]))
    assert [note[:29] for note in wide_grants(plan.permit.grants)] == ["`exec:python,-` runs any code"]


@pytest.mark.parametrize("bypassed", [False, True])
@pytest.mark.parametrize(
    "line",
    [
        "mysql -phunter2 db",
        "deploy --token hunter2",
        "git clone https://dev:hunter2@a.example/r",
        "git -c http.extraHeader='Authorization: Bearer hunter2' fetch",
        "docker run -e API_TOKEN=hunter2 image",
        "sudo API_TOKEN=hunter2 make",
        "python -c 'password=\"hunter2\"'",
        "cat keys/ghp_hunter2aaaaaaaaaaaaaaaaaaaaaaaa",
    ],
)
def test_no_credential_is_written_and_any_failure_is_explained(line, bypassed):
    run = run_with(line, prompts_bypassed=bypassed)
    text = least_plan("p", [run])
    report = check_run(plan_of_text(text), run)
    causes = "".join(causes_of_failure([report]))
    assert "hunter2" not in text + causes
    assert (report.status == "failed") == ("would hold a credential" in causes)
    assert bypassed or report.status != "failed"


def test_windows_paths():
    lines = (r"cat 'C:\Users\dev\app\src\a.py' 'D:\data\x.csv'", r"touch 'c:\users\DEV\notes.md'")
    assert inferred(*lines, root=r"C:\Users\dev\app") == [
        "allow read-tree:src",
        "allow read://d/data/x.csv",
        "allow write:~/notes.md",
    ]


@pytest.mark.parametrize("name", ["a/b", 'x" {', "a\nallow tool:*", "é", "#", "", " "])
def test_any_name_of_a_sub_agent_stays_a_name(name):
    run = run_with(("make test", by(name)))
    plan = plan_of_text(least_plan("p", [run]))
    assert list(map(str, plan.permit.grants)) == ["command:run,make,test"]
    assert list(plan.permit.delegates) == ([name] if name.strip() else [])


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("read:src/a\nread:.env expect deny", ["allow read:src/a"]),
        ("read-tree:src\nwrite-tree:src\nwrite:src/x expect ask", None),
        ('run "git commit -m x"\nrun "git push" expect ask', ["allow command:write,git,commit", "ask exec:git,push"]),
        ('run "cat docs/a"\nread:docs/b expect deny', ["allow read:docs/a"]),
        ("exec:make repeat 5\nexec:make expect deny", ["allow exec:make calls 5"]),
        ("write:a cost 4kB\nwrite:a cost 1 expect deny", ["allow write:a bytes 4kB"]),
        ("read:a at 5m\nread:a at 10m expect deny", ["allow read:a expires 10m"]),
        ("read:a\nread:a as x expect deny", ["allow read:a", "delegate x {", "}"]),
        ("read:a as x\nread:a expect deny", ["allow read:a calls 1", "delegate x {", "allow read:a calls 1", "}"]),
        ("tool:t as x expect ask", ["ask tool:t", "delegate x {", "ask tool:t", "}"]),
        ("secret:K\nnet:a.example,POST", ["allow net:a.example,POST,secret", "allow secret:K"]),
    ],
)
def test_a_plan_for_an_effect_file(steps, expected):
    document = Document(steps, "effects")
    text = plan_for_steps(document, places_for("/app"), "p")
    report = check_effect_file(plan_of_text(text, "/app"), EffectFile("a.effects", document))
    # With None, no plan can hold them all, and the lines that are to be allowed come first.
    assert [finding.line for finding in report.findings] == ([] if expected else [3])
    assert statements(text) == (expected or ["allow read-tree:src", "allow write-tree:src"])
