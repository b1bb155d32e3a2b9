"""`planbound trace` on large and on many files."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import PLANBOUND, Row, against, in_turns, run, run_for_peak, spell
from benchmarks.transcripts import PLAN, write_transcript

_CALLS = 10_000
_LOADS = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"


def measure(folder: Path) -> Iterator[Row]:
    plan, trace = folder / "a.plan", folder / "run.jsonl"
    plan.write_text(PLAN)
    write_transcript(trace, _CALLS)
    check = [PLANBOUND, "trace", str(plan), str(trace)]
    ours, peer = in_turns(
        3,
        lambda: run(check).processor_seconds,
        lambda: run([sys.executable, "-c", _LOADS, str(trace)]).processor_seconds,
    )
    size, once = f"{trace.stat().st_size / 1e6:,.0f} MB", run(check)
    assert f"Passed ({_CALLS:,} calls)".encode() in once.output, once.output
    yield against(f"`trace` on {size}, {_CALLS:,} calls", ours, "`json.loads` of each line", peer, 3)
    _, peak = run_for_peak(check)
    yield Row("Its peak memory", f"{peak:.0f} MB", "the goal: 150 MB", peak / 150, 1)

    longer = folder / "long.jsonl"
    write_transcript(longer, 10 * _CALLS)
    check_longer = [PLANBOUND, "trace", str(plan), str(longer)]
    tenfold, large = run_for_peak(check_longer)
    yield against("`trace` on ten times that", tenfold, size, ours, 12)
    yield Row("Its peak memory", f"{large:.0f} MB", f"{size}: {peak:.0f} MB", large / peak, 10)
    trace.unlink()
    longer.unlink()

    many = [PLANBOUND, "trace", str(plan), str(folder), "--jobs"]
    for calls, rounds in ((150, 5), (1000, 1)):
        for number in range(40):
            write_transcript(folder / f"{number}.jsonl", calls, calls * number)
        two, one = in_turns(rounds, lambda: run([*many, "2"]).seconds, lambda: run([*many, "1"]).seconds, warm=False)
        work = f"40 traces of {calls / 100:g} MB, `--jobs 2` (speed-up)"
        yield Row(work, spell(two), f"`--jobs 1`: {spell(one)}", one / two, None, 1.6)
