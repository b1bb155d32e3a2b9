import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planbound.base.errors import InputError
from planbound.checks.check import check_loaded
from planbound.checks.store import TraceStore
from planbound.checks.suite import check_plan
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.document import Document
from tests.checks.checking import REFUSAL, called, plan_of, shell
from tests.runs.recordings import save


def test_a_file_is_read_again_only_when_it_changes(tmp_path):
    store, path = TraceStore(), save(tmp_path / "run.jsonl", shell("ls"))
    first = store.load(path)
    save(tmp_path / "other.jsonl", shell("ls"))
    assert store.load(path) is first
    assert store.load(path, root="/home/dev") is not first
    save(tmp_path / "run.jsonl", shell("ls", "pwd"))
    assert len(store.load(path).runs[0].calls) == 2


@pytest.mark.parametrize("folder", ["run/subagents", "run/subagents/flow/one", "s1/subagents", "."])
def test_a_sub_agent_file_counts_when_it_appears_grows_and_goes(tmp_path, folder):
    store, path = TraceStore(), save(tmp_path / "run.jsonl", called("t", "Task", {"prompt": "p"}))
    child = tmp_path / folder / "agent-1.jsonl"
    child.parent.mkdir(parents=True, exist_ok=True)
    for each in (tmp_path, *tmp_path.rglob("*")):
        os.utime(each, (1, 1))  # A folder's time is too coarse to tell two changes in one instant apart.
    assert len(store.load(path).runs[0].calls) == 1
    for commands in (["ls"], ["ls", "pwd"]):
        save(child, shell(*commands, isSidechain=True, agentId="1"))
        assert len(store.load(path).runs[0].calls) == 1 + len(commands)
    assert store.files_behind(path) == [path, str(child)]
    child.unlink()
    assert len(store.load(path).runs[0].calls) == 1


def test_an_error_is_remembered_until_the_file_changes(tmp_path):
    store, path, reads = TraceStore(), save(tmp_path / "run.jsonl", ["not a trace"]), []
    for _ in range(2):
        reads.clear()
        with pytest.raises(InputError, match="not a JSON trace"):
            store.load(path, progress=reads.append)
    assert reads == []
    save(tmp_path / "run.jsonl", shell("ls"))
    assert store.load(path).runs


def test_a_cancelled_load_and_a_dropped_file_leave_nothing_behind(tmp_path):
    def cancel(_):
        raise TimeoutError

    store, path = TraceStore(), save(tmp_path / "run.jsonl", shell("ls"))
    with pytest.raises(TimeoutError):
        store.load(path, progress=cancel)
    first = store.load(path)
    store.keep_only([path])
    assert store.load(path) is first
    store.keep_only([])
    assert store.load(path) is not first


def test_an_effect_file_comes_from_the_buffer_each_time():
    texts = iter(["read:a", "read:b"])
    store = TraceStore(lambda path: next(texts))
    assert [store.load("/x.effects").document.text for _ in range(2)] == ["read:a", "read:b"]


LINES = [
    *(f"allow read-tree:. {limit}" for limit in ("", "calls 3", "bytes 12", "expires 5")),
    *("allow read-tree:src", "allow read:src/a calls 1", "allow read:*.md", "allow write-tree:src bytes 3"),
    *("allow write-tree:.", "allow exec-prefix:make", "allow exec-prefix:make calls 2", "allow exec:make,test"),
    *("allow net:x.org,GET", "allow secret:HOME", "allow tool:book calls 1", "allow tool:*"),
    *("deny read:**/A", "deny read:~/app/src/b", "deny exec-prefix:cat", "deny tool:Read", "ask exec-prefix:make"),
    *("ask write-tree:src", "classify read:src/a secret", "once book", "define book as write:src/{name}", "attempts 1"),
    *("allow exec-prefix:git", "deny net:*", "deny read:**/.env*", "deny read:**/b", "classify read:**/c confidential"),
    *("delegate scout {\nallow read:src/a calls 1\n}", "delegate scout {\nask exec-prefix:make\n}", "only-tools Bash"),
]


@pytest.fixture(scope="module")
def busy_run(tmp_path_factory):
    commands = ["cat src/a", "cat src/a src/b", "make test", "make $X", "while true; do make; done", "echo hi > src/c"]
    commands += ["make > src/log", "cat *.md", "curl https://x.org", "cat $HOME/a", 'cat "$F"', "pwd", "grep -rn x src"]
    commands += ["git fetch", "rg -n y src", "rg y docs", "grep -n x src/a.py", "git diff", "grep -rc x src"]
    records = called("t", "Task", {"subagent_type": "scout", "prompt": "p"})
    for at, command in enumerate(commands * 2):
        records += called(f"c{at}", "Bash", {"command": command}, "src/b:1:x", second=at)
    for at, text in enumerate((REFUSAL, "failed", "", "")):
        records += called(f"r{at}", "Read", {"file_path": "src/a"}, text, error=bool(text), second=30)
        records += called(f"b{at}", "book", {"name": "d"}, text, error=bool(text), second=30)
    folder = tmp_path_factory.mktemp("busy")
    save(folder / "run/subagents/agent-1.jsonl", shell("cat src/a", "make", "cat src/a", isSidechain=True, agentId="1"))
    (folder / "run/subagents/agent-1.meta.json").write_text('{"agentType": "scout", "toolUseId": "t"}')
    return save(folder / "run.jsonl", records)


@settings(max_examples=60)
@given(st.sets(st.sampled_from(LINES)), st.lists(st.sampled_from(LINES), max_size=12))
def test_what_is_remembered_between_edits_never_changes_an_answer(busy_run, start, edits):
    store, resolved = TraceStore(), None
    lines = {line for line in start if line.startswith("allow")}
    for edit in ["", *edits]:
        lines ^= {edit}
        resolved = ResolvedPlan("/a.plan", "/", Document("\n".join(sorted(lines)), "plan"), None, None, resolved)
        if resolved.first_error is None:
            quick, fresh = (
                check_plan(resolved.plan, each, paths=[busy_run]) for each in (store, TraceStore(remembers=False))
            )
            assert quick.to_json() == fresh.to_json()
            assert [(run.usage, run.maybe_used) for run in quick.traces] == [
                (run.usage, run.maybe_used) for run in fresh.traces
            ]


@pytest.mark.parametrize(("line", "made"), [("gofmt -l src", "src/.env.go"), ("grep -c x site.py", "site.py/.env")])
def test_a_search_that_the_disk_settled_is_looked_at_again(tmp_path, line, made):
    loaded = TraceStore().load(save(tmp_path / "run.jsonl", shell(line)))
    plan = plan_of(tmp_path, "allow read-tree:.\nallow command:read\ndeny read:**/.env*")
    before = [check_loaded(plan, loaded)[0].status for _ in range(2)]
    (tmp_path / made).parent.mkdir()
    (tmp_path / made).touch()
    assert [*before, check_loaded(plan, loaded)[0].status] == ["passed", "passed", "unproven"]


def test_a_folder_that_is_too_large_to_look_through_clears_no_search(tmp_path, monkeypatch):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.go").touch()
    loaded = TraceStore().load(save(tmp_path / "run.jsonl", shell("gofmt -l src")))
    plan = plan_of(tmp_path, "allow read-tree:.\nallow command:read\ndeny read:**/.env*")
    assert check_loaded(plan, loaded)[0].status == "passed"
    monkeypatch.setattr("planbound.base.limits.SEARCH_ENTRIES", 0)
    assert check_loaded(plan, loaded)[0].status == "unproven"


@pytest.mark.parametrize(
    ("line", "before", "after"),
    [
        ("./show .env", "allow exec-prefix:./show", "allow exec-prefix:./show\ndeny read:.env"),
        ("git checkout -q docs", "allow exec-prefix:git\nallow write-tree:.", "allow exec-prefix:git"),
    ],
)
def test_an_edit_reaches_the_paths_that_a_command_may_have_been_given(tmp_path, line, before, after):
    loaded = TraceStore().load(save(tmp_path / "run.jsonl", shell(line)))
    statuses = [check_loaded(plan_of(tmp_path, text), loaded)[0].status for text in (before, before, after)]
    assert statuses == ["passed", "passed", "unproven"]


def test_a_limit_that_an_edit_adds_leaves_a_write_of_unknown_size_unproven(tmp_path):
    loaded = TraceStore().load(save(tmp_path / "run.jsonl", shell("cat a > b")))
    plans = [plan_of(tmp_path, f"allow read:a\nallow write:b {limit}") for limit in ("", "", "bytes 10", "")]
    assert [check_loaded(plan, loaded)[0].status for plan in plans] == ["passed", "passed", "unproven", "passed"]


def test_a_run_that_two_projects_share_is_settled_by_the_disk_of_each(tmp_path):
    loaded = TraceStore().load(save(tmp_path / "run.jsonl", shell("grep -c x site.py")))
    for folder in ("one", "other/site.py"):
        (tmp_path / folder).mkdir(parents=True)
    text = "allow read-tree:.\ndeny read:**/.env*"
    statuses = [check_loaded(plan_of(tmp_path / project, text), loaded)[0].status for project in ("one", "other")]
    assert statuses == ["passed", "unproven"]
