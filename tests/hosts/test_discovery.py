import os

import pytest

from planbound.hosts.discovery import recent_runs
from tests.runs.recordings import claude, save
from tests.support import own_home


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    own_home(tmp_path, monkeypatch)


def recorded(path, modified, records):
    os.utime(save(path, records), (modified, modified))
    return str(path)


def rollout(folder, **meta):
    texts = ("<environment_context>x", "Tidy\nup")
    messages = [{"role": "user", "content": [{"type": "input_text", "text": text}]} for text in texts]
    items = [{"type": "response_item", "payload": message} for message in messages]
    return [{"type": "session_meta", "payload": {"cwd": folder, **meta}}, *items]


def test_this_projects_runs_newest_first(tmp_path):
    project, sessions, days = str(tmp_path / "app"), tmp_path / ".claude/projects/p", tmp_path / ".codex/sessions/1/2/3"
    old = recorded(
        sessions / "old.jsonl", 10, [{"type": "mode"}, claude("user", "Use API_TOKEN=abc \x1b", cwd=project)]
    )
    new = recorded(days / "rollout-a.jsonl", 20, rollout(os.path.join(project, "src")))
    recorded(sessions / "other.jsonl", 30, [claude("user", "x", cwd=project + "-old")])
    recorded(sessions / "agent-1.jsonl", 30, [claude("user", "x", cwd=project, isSidechain=True)])
    recorded(sessions / "broken.jsonl", 30, ["{", "[1]"])
    recorded(days / "rollout-b.jsonl", 30, rollout(project, source={"subagent": {"thread_spawn": {"depth": 1}}}))
    assert recent_runs(project) == [
        (new, "codex", 20, "Tidy up"),
        (old, "claude-code", 10, "Use API_TOKEN=REDACTED \\x1b"),
    ]
    assert [run.path for run in recent_runs(project, limit=1)] == [new]


def test_the_hosts_variables_move_their_folders(tmp_path, monkeypatch):
    project = str(tmp_path / "app")
    recorded(tmp_path / "c/projects/p/a.jsonl", 1, [claude("user", "x", cwd=project)])
    recorded(tmp_path / "x/sessions/rollout-a.jsonl", 2, rollout(project))
    assert recent_runs(project) == []
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "c"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "x"))
    assert [run.format for run in recent_runs(project)] == ["codex", "claude-code"]
