import pytest

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.hazards import runs_arbitrary_code
from planbound.analysis.lint import lint
from planbound.analysis.loading import load_plan
from planbound.checks.check import check_trace
from planbound.cli.main import main
from planbound.plans.disk import DiskSource
from planbound.syntax.formatter import format_text
from tests.runs.recordings import answer, reading, save, use
from tests.support import shared, shared_traces

CODING_AGENTS = ("claude-code", "claude-stream-json", "codex-rollout", "codex-exec-json")


@pytest.fixture
def infer(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(["infer", *map(str, words)]), *capsys.readouterr())


def shell(call_id, line):
    return [use(call_id, "Bash", {"command": line}), answer(call_id)]


def kept(folder, text):
    """The plan, once it is known to be formatted and free of lint errors."""
    path = folder / "inferred.plan"
    path.write_text(text, encoding="utf-8")
    assert format_text(text, "plan") == text
    found = lint(Analyzer(DiskSource()).snapshot(str(path), "plan"))
    assert {each.rule.name for each in found} <= {"broad-grant"}
    return load_plan(path)


@pytest.mark.parametrize("flags", [(), ("--budgets",)], ids=["plain", "budgets"])
@pytest.mark.parametrize("trace", shared_traces())
def test_each_public_trace_gets_a_short_plan_that_it_does_not_fail(trace, flags, infer, tmp_path):
    status, text, notes = infer(trace, *flags)
    plan = kept(tmp_path, text)
    grants = [grant for permit in plan.permit.family().values() for grant in permit.grants]
    assert status == 0 and len(grants) <= 35
    assert not any(runs_arbitrary_code(grant.effect) for grant in grants)
    assert check_trace(plan, trace).status in ("passed", "unproven") and "fails" not in notes


@pytest.mark.parametrize("flags", [(), ("--budgets",)], ids=["plain", "budgets"])
def test_all_the_coding_agents_at_once(flags, infer, tmp_path):
    traces = [trace for name in CODING_AGENTS for trace in sorted(shared(f"traces/{name}").glob("*.jsonl"))]
    plan = kept(tmp_path, infer(*traces, *flags)[1])
    assert all(check_trace(plan, trace).status in ("passed", "unproven") for trace in traces)


def test_a_sub_agents_file_counts_once_with_its_parent(infer):
    parent = shared("traces/claude-code/29ccd257-68b1-427f-ae5f-6524b7cb6f20.jsonl")
    assert infer(parent.with_suffix(""), parent, "--budgets") == infer(parent, "--budgets")


def test_an_unreadable_record_is_named_and_the_rest_is_used(infer, tmp_path):
    save(tmp_path / "run.jsonl", [*reading("a", "src/a.py"), '{"type": "assistant", "mess', *shell("b", "make test")])
    status, text, notes = infer("run.jsonl")
    assert status == 0 and "allow read-tree:src\n" in text and "allow command:run,make,test\n" in text
    assert notes.startswith("note: run.jsonl:3 still fails, and no grant can cure it") and "unreadable-record" in notes


def test_a_search_of_the_whole_machine_is_pointed_out(infer, tmp_path):
    _, text, notes = infer(save(tmp_path / "run.jsonl", shell("a", "grep -r x /")))
    assert "allow read-tree://  # all of the machine: narrow this\n" in text and "all of the machine" in notes


def test_against_prints_only_what_is_missing(infer, tmp_path):
    (tmp_path / "team.plan").write_text("allow read-tree:.\nallow exec-prefix:make\ndeny exec-prefix:rm\n")
    (tmp_path / "a.plan").write_text('within "team.plan"\nallow exec-prefix:make calls 1\n')
    save(tmp_path / "run.jsonl", shell("a", "make a; make b; cat src/a; git push; rm src/b"))
    status, text, notes = infer("run.jsonl", "--against", "a.plan")
    assert (status, text.splitlines()) == (
        0,
        [
            "allow read-tree:src",
            "allow delete:src/b  # exceeds the ceiling",
            "allow command:publish,git,push  # exceeds the ceiling",
            "allow exec-prefix:make  calls 2  # replaces line 2",
        ],
    )
    assert "`allow command:publish,git,push` would exceed the ceiling, team.plan" in notes
    assert "is forbidden by `deny exec-prefix:rm`" in notes


def test_against_a_plan_that_lacks_nothing(infer, tmp_path):
    save(tmp_path / "run.jsonl", shell("a", "make test"))
    kept(tmp_path, infer("run.jsonl")[1])
    assert infer("run.jsonl", "--against", "inferred.plan") == (
        0,
        "",
        "note: inferred.plan needs no new grant for 1 run\n",
    )


def test_an_effect_file_alone_and_against_a_plan(infer, tmp_path):
    (tmp_path / "a.effects").write_bytes(
        b'\xef\xbb\xbfexec:make repeat 30\r\nrun "git add a; ls"\r\nread:.env expect deny\r\n'
    )
    assert check_trace(kept(tmp_path, infer("a.effects")[1]), tmp_path / "a.effects").passed
    (tmp_path / "a.plan").write_text("allow exec:make calls 2\n")
    assert infer("a.effects", "--against", "a.plan")[1:] == (
        "allow read:.\nallow command:write,git,add\nallow exec:make  calls 30  # replaces line 1\n",
        "",
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.jsonl"], "cannot read absent.jsonl"),
        (["empty.jsonl"], "is empty"),
        (["broken.effects"], "broken.effects:2: "),
        (["good.effects", "--against", "broken.plan"], "has errors"),
        (["broken.plan"], "is a plan"),
    ],
)
def test_unusable_input(infer, tmp_path, words, cause):
    files = {"empty.jsonl": "", "broken.effects": "read:a\nread:..", "good.effects": "read:a", "broken.plan": "alow x"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    status, text, error = infer(*words)
    assert (status, text) == (2, "") and cause in error
