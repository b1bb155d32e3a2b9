"""Compressed traces, and the cost of finding the files that belong to a run."""

import os
import time

import pytest

from planbound.base.errors import InputError
from planbound.checks.store import TraceStore
from planbound.guard.first_plan import initialize
from planbound.hosts.reading import read_runs
from planbound.runs import compressed, records
from tests.checks.checking import called, shell
from tests.hosts.rollouts import call, meta, output, ran
from tests.runs.recordings import effects, save
from tests.support import shared


@pytest.fixture
def packed(tmp_path):
    plain = save(tmp_path / "codex/sessions/rollout-1.jsonl", [meta(), *ran("a", "cat a")])
    with open(plain, "rb") as source, compressed._zstd().open(plain + ".zst", "wb") as target:
        target.write(source.read())
    os.remove(plain)
    return plain + ".zst"


def test_a_compressed_trace_is_read_unless_it_is_damaged(packed):
    assert effects(read_runs(packed)[0]) == ["read:a"]
    os.truncate(packed, os.path.getsize(packed) - 8)
    with pytest.raises(InputError, match=r"rollout-1\.jsonl\.zst: it is damaged"):
        read_runs(packed)


def test_without_zstd_a_compressed_trace_is_refused_by_name(packed, tmp_path, monkeypatch):
    monkeypatch.setattr(compressed, "_zstd", lambda: None)
    with pytest.raises(InputError, match=r"rollout-1\.jsonl\.zst: .*planbound\[zstd\]"):
        read_runs(packed)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "none"))
    (note,) = initialize(str(tmp_path)).notes
    assert packed in note


def claude_code_pair(folder, name):
    save(folder / f"agent-{name}.jsonl", shell("ls", sessionId=name, isSidechain=True, agentId=name))
    return save(folder / f"{name}.jsonl", called("t", "Task", {"prompt": "p"}, sessionId=name))


def codex_pair(folder, name):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": name}}}
    save(folder / f"rollout-child-{name}.jsonl", [meta(f"child-{name}", source=source), *ran("a", "ls")])
    return save(folder / f"rollout-{name}.jsonl", [meta(name), call("s", "spawn_agent"), output("s", "{}")])


@pytest.mark.parametrize("make", [claude_code_pair, codex_pair])
def test_the_files_that_are_opened_grow_with_the_traces_in_a_folder(tmp_path, monkeypatch, make):
    opened, open_trace = [], records.open_trace
    monkeypatch.setattr(records, "open_trace", lambda path: opened.append(path) or open_trace(path))
    counts = []
    for number in (10, 40):
        paths = [make(tmp_path / str(number), f"s{each}") for each in range(number)]
        time.sleep(0.05)  # A listing of a folder that has only just changed is not kept.
        opened.clear()
        assert {len(TraceStore().load(path).runs[0].calls) for path in paths} == {2}
        counts.append(len(opened))
    assert counts[1] <= 4 * counts[0]


@pytest.mark.parametrize("project", ["git-sync", "context-evaluator"])
def test_every_session_of_a_real_history_is_read(project):
    files = sorted(shared(f"histories/{project}").glob("*.jsonl"))
    problems = {problem.rule for file in files for run in read_runs(str(file)) for problem in run.problems}
    assert len(files) > 90 and problems <= {"unproven"}
