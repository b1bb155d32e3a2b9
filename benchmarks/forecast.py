"""The forecast in the language server, with 50 recent runs of 200 calls each."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.editing import Editor, python_editor
from benchmarks.measuring import PLANBOUND, Row, against, in_turns, run, spell
from benchmarks.transcripts import PLAN, write_transcript

# Each stands for an edit that changes the answers to some hundreds of calls, and what undoes it.
_EDITS = {
    "a grant": ("allow exec-prefix:gh,pr", "allow exec-prefix:gh,issue"),
    "an `ask` line": ("ask exec-prefix:git,fetch", "ask exec-prefix:git,clone"),
    "a `deny` for files": ("deny read:**/types.go", "deny read:**/kinds.go"),
}


def measure(folder: Path) -> Iterator[Row]:
    recordings = folder / "home/.claude/projects/app"
    recordings.mkdir(parents=True)
    for number in range(50):
        write_transcript(recordings / f"{number}.jsonl", 200, 200 * number, brief=True, root=str(folder))
    for name, lines in _EDITS.items():
        yield from _edits(folder, name, lines)


def _edits(folder: Path, name: str, changing: tuple[str, str]) -> Iterator[Row]:
    kept = [line for line in PLAN.splitlines() if line not in changing]
    kept += (f"allow exec:task{number}" for number in range(99 - len(kept)))

    def figures(line: str) -> tuple[int, int]:
        (folder / "a.plan").write_text("\n".join([*kept, line]))
        command = [
            PLANBOUND,
            "runs",
            str(folder / "a.plan"),
            str(folder / "home/.claude/projects/app"),
            "--format=json",
        ]
        found = json.loads(run(command).output)
        return found["asked"], found["denied"]

    expected = list(map(figures, changing))
    assert expected[0] != expected[1]
    turns = {"figure": 0.0, "processor": 0.0, "edits": 0.0}

    def changed(version: int) -> str:
        return changing[(version + 1) % 2]

    with (
        Editor((PLANBOUND, "serve"), folder / "a.plan", [*kept[:50], changing[0], *kept[50:]], changed) as ours,
        python_editor(folder, 100) as ruff,
    ):
        loading = ours.forecast(*expected[0])

        def edit() -> float:
            turns["edits"] += 1
            began, spent = time.perf_counter(), _processor_seconds(ours)
            seconds = ours.edit(is_checked=False)
            ours.forecast(*expected[int(turns["edits"]) % 2])
            turns["figure"], turns["processor"] = time.perf_counter() - began, _processor_seconds(ours) - spent
            return seconds

        def ruff_edit() -> float:
            spent = _processor_seconds(ruff)
            turns["ruff"] = ruff.edit()
            return _processor_seconds(ruff) - spent

        diagnostics, figure, processor, peer_processor, peer = in_turns(
            30, edit, lambda: turns["figure"], lambda: turns["processor"], ruff_edit, lambda: turns["ruff"]
        )
    if name == next(iter(_EDITS)):
        yield Row("Opening a plan to its forecast, 10,000 calls of recent runs", spell(loading))
        yield against("One edit to diagnostics, with those runs loaded", diagnostics, "`ruff server`", peer, 10)
    yield against(f"Editing {name}, to the forecast's figure", figure, "`ruff server`", peer, 200)
    if peer_processor:
        yield against("The same in processor time", processor, "`ruff server`", peer_processor, 200)


def _processor_seconds(editor: Editor) -> float:
    """Of all its threads; 0 where the system does not tell."""
    threads = Path(f"/proc/{editor.process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
