"""The forecast in the language server, with 50 recent runs of 200 calls each."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.editing import Editor, python_editor
from benchmarks.measuring import PLANBOUND, Row, against, spell
from benchmarks.transcripts import PLAN, write_transcript

_TURNS = 16
# Going from either line to the other changes the answers to some hundreds of calls.
_EDITS = {
    "a grant": ("allow exec-prefix:gh,pr", "allow exec-prefix:gh,issue"),
    "an `ask` for a command": ("ask exec-prefix:git,fetch", "ask exec-prefix:git,clone"),
    "a `deny` for every folder": ("deny read:**/types.go", "deny read:**/kinds.go"),
}


def measure(folder: Path) -> Iterator[Row]:
    recordings = folder / "home/.claude/projects/app"
    recordings.mkdir(parents=True)
    for number in range(50):
        path = recordings / f"{number}.jsonl"
        write_transcript(path, 200, 200 * number, brief=True, session=number, root=str(folder))
    lines = [line for line in PLAN.splitlines() if "gh,pr" not in line]
    lines += (f"allow exec:task{number}" for number in range(100 - len(lines)))
    edits = (pair[turn % 2] for pair in _EDITS.values() for turn in range(_TURNS))
    with (
        Editor((PLANBOUND, "serve"), folder / "a.plan", lines, lambda _: next(edits)) as ours,
        python_editor(folder, 100) as ruff,
    ):
        began = time.perf_counter()
        ours.forecast()
        yield Row("Opening a plan to its forecast, 10,000 calls of recent runs", spell(time.perf_counter() - began))
        for number, name in enumerate(_EDITS):
            turns = [_turn(ours, ruff) for _ in range(_TURNS)][2:]
            assert turns[0][0] == turns[2][0] != turns[1][0], "the figure did not follow the edit"
            diagnostics, figure, spent, peer, peer_spent = map(median, zip(*(each for _, each in turns), strict=True))
            if not number:
                yield against("One edit to diagnostics, with those runs loaded", diagnostics, "`ruff server`", peer, 10)
            yield against(f"Editing {name}, to the forecast's figure", figure, "`ruff server`", peer, 200)
            if peer_spent:
                yield against("The same in processor time", spent, "`ruff server`", peer_spent, 200)


def _turn(ours: Editor, ruff: Editor) -> tuple[object, list[float]]:
    began, spent = time.perf_counter(), _processor_seconds(ours)
    diagnostics, figures = ours.edit(is_checked=False), ours.forecast()
    seconds = [diagnostics, time.perf_counter() - began, _processor_seconds(ours) - spent]
    spent = _processor_seconds(ruff)
    return figures, [*seconds, ruff.edit(), _processor_seconds(ruff) - spent]


def _processor_seconds(editor: Editor) -> float:
    """Of all its threads; 0 where the system does not tell."""
    threads = Path(f"/proc/{editor.process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
