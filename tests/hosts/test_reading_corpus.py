import csv
import json
import pickle

import pytest

from planbound.hosts.reading import read_runs
from tests.runs.recordings import codes, effects, outcomes
from tests.support import shared, shared_traces

FORMAT_OF_FOLDER = {"claude-stream-json": "claude-code", "codex-rollout": "codex", "codex-exec-json": "codex"}
# Calls beyond the independent count, which takes each file as stored.
EXTRA_CALLS = {
    "29ccd257-68b1-427f-ae5f-6524b7cb6f20.jsonl": 24,  # Its sub-agent's file is taken in.
    "v0.146-schema-sample.jsonl": 2,  # A patch and an MCP call that only their `*_end` events tell of.
}
MISSING_AGENTS = {"v2.1.178-web-agents.jsonl": 5, "v0.123-parent.jsonl": 2}  # Their files were not published.
EXTRA_FAILURES = {
    "v0.118-forked-subagent.jsonl": 2,  # A patch and a `spawn_agent` call that are turned down in prose.
    "v0.123-parent.jsonl": 2,  # Two `spawn_agent` calls that are turned down in prose.
    "v0.146-schema-sample.jsonl": 1,  # The patch above.
}


@pytest.mark.parametrize("path", shared_traces())
def test_every_file_is_recognised_and_agrees_with_an_independent_count(path):
    name = path.relative_to(shared("traces"))
    with open(shared("traces/counts.tsv"), encoding="utf-8") as table:
        (row,) = (row for row in csv.DictReader(table, delimiter="\t") if row["file"] == name.as_posix())
    runs = read_runs(str(path))
    seen = [outcome for run in runs for outcome in outcomes(run)]
    assert {run.format for run in runs} == {FORMAT_OF_FOLDER.get(name.parts[0], name.parts[0])}
    assert len(seen) == int(row["calls"]) + int(row["nested_calls"]) + EXTRA_CALLS.get(path.name, 0)
    failures = sum(map(seen.count, ("failed", "refused", "not-found")))
    assert failures == int(row["error_results"]) + EXTRA_FAILURES.get(path.name, 0)
    assert seen.count("pending") == int(row["calls_without_result"])
    assert sum(code == "AGC001" for run in runs for code, _ in codes(run)) == int(row["results_without_call"])
    assert [problem.rule for run in runs for problem in run.problems] == ["unproven"] * MISSING_AGENTS.get(path.name, 0)
    assert pickle.loads(pickle.dumps(runs)) == runs


@pytest.mark.parametrize("path", shared_traces("claude-stream-json", "codex-exec-json", "codex-rollout"))
def test_lines_saved_as_one_document_give_the_same_calls(path, tmp_path):
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    (tmp_path / "run.json").write_text(json.dumps(records, indent=1))
    (lines,), (document,) = read_runs(str(path)), read_runs(str(tmp_path / "run.json"))
    assert (effects(document), outcomes(document)) == (effects(lines), outcomes(lines))


def test_denied_calls_are_refused():
    (run,) = read_runs(str(shared("traces/claude-code/v2.1.17-headless-denied.jsonl")))
    assert outcomes(run).count("refused") == 6


def test_retry_loops_are_found_and_a_clean_run_has_no_finding():
    policy = {"attempts": 2, "once": ("book_reservation", "cancel_reservation"), "fails_when": ("Error*",)}
    (looping,) = read_runs(str(shared("traces/openai-chat/tau-retries-reused-ids.json")))
    (clean,) = read_runs(str(shared("traces/openai-chat/tau-clean.json")))
    loops = [index for code, index in codes(looping, **policy) if code == "AGC003"]
    assert [looping.events[index].tool for index in loops] == ["book_reservation"] * 2
    assert {code for code, _ in codes(looping, **policy)} == {"AGC003", "AGC009"}
    assert codes(clean, **policy) == []
