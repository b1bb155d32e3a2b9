"""How often a first plan would ask, in the runs that came after it.

python -m benchmarks.project_plans FOLDER... [--causes N]

Each FOLDER holds one project's recorded runs, whose names sort oldest first. `infer --project` reads the first ten. The
plan lies in an empty folder, so no disk and no repository settles anything.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.forecast.causes import causes_of
from planbound.analysis.forecast.recorded_runs import named_run, read_recorded_runs
from planbound.analysis.forecast.replay import Replayer
from planbound.analysis.lint import lint
from planbound.analysis.loading import load_plan
from planbound.checks.store import TraceStore
from planbound.plans.disk import DiskSource

FIRST = 10


def first_plan(folder: Path) -> str:
    files = sorted(folder.glob("*.jsonl"))[:FIRST]
    command = [sys.executable, "-m", "planbound", "infer", "--project", *map(str, files)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def measure(folder: Path, path: Path, most_causes: int) -> None:
    path.write_text(first_plan(folder), encoding="utf-8")
    snapshot = Analyzer(DiskSource()).snapshot(str(path), "plan")
    statements = sum(bool(line.words) for line in snapshot.document.lines)
    problems = sum(each.severity in ("error", "warning") for each in lint(snapshot))
    later = [named_run(str(file)) for file in sorted(folder.glob("*.jsonl"))[FIRST:]]
    recorded = read_recorded_runs(str(path.parent), later, TraceStore())
    replayer = Replayer()
    replayer.hold(recorded.runs)
    replay = replayer.replay(load_plan(path))
    share = (replay.asked + replay.denied) / max(replay.calls, 1)
    print(f"{folder.name}: {statements} statements, {problems} errors or warnings")
    print(f"{len(recorded.runs)} later runs ({len(recorded.unreadable)} unreadable), {replay.calls:,} calls: ", end="")
    print(f"{replay.asked:,} asked, {replay.denied:,} denied ({share:.1%})")
    for cause in causes_of(replay)[:most_causes]:
        example = " ".join(cause.examples()[0].summary.split())
        print(f"{len(cause.instances):6}  {cause.kind:12} {cause.subject[:60]:60} {example[:110]}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.project_plans", description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--causes", type=int, default=10, metavar="N", help="how many of the largest causes to list")
    options = parser.parse_args()
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as empty:
            measure(folder.resolve(), Path(empty, "agent.plan"), options.causes)


if __name__ == "__main__":
    main()
