"""How many of the recorded searches that a release left unproven under `deny read:**/.env*` pass today.

python -m benchmarks.searches FOLDER [--release COMMIT] [--list]

Each side judges every `.jsonl` file under FOLDER with its own code: the release's is taken from git. The plan lies in
an empty folder, so no repository clears anything.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLAN = "allow read-tree:.\nallow read-tree:~\nallow read-tree://\ndeny read:**/.env*\n"

Verdicts = dict[str, tuple[str, bool, str]]  # By call: what the restriction says, whether it searches, its summary.


def judge(folder: Path, plan_file: str) -> Verdicts:
    """With whichever version of Planbound comes first on the path."""
    package = importlib.import_module("planbound")
    is_release = (Path(package.__path__[0]) / "traces/judging.py").exists()
    judging = importlib.import_module(f"planbound.{'traces' if is_release else 'checks'}.judging")
    reading = importlib.import_module(f"planbound.{'traces' if is_release else 'hosts'}.reading")
    plan, verdicts = package.load_plan(plan_file), {}
    for file in sorted(folder.rglob("*.jsonl")):
        for run in reading.read_runs(str(file)):
            for judged in judging.judge_calls(plan, run):
                call = judged.call
                statuses = {judging.status_of(call, ruling) for ruling in judged.rulings if ruling.restriction}
                verdict = next((each for each in ("not-permitted", "unproven") if each in statuses), "passed")
                # A search that has become a read of an unknown path has not passed.
                if verdict == "passed" and any(unknown.family == "read" for unknown in judged.action.unknowns):
                    verdict = "unknown-path"
                verdicts[f"{call.path}:{call.line}:{call.id}"] = (verdict, bool(judged.action.searches), call.summary)
    return verdicts


def judged_by(source: Path, folder: Path, plan_file: Path) -> Verdicts:
    command = [sys.executable, __file__, str(folder), "--judge", str(plan_file)]
    environment = {**os.environ, "PYTHONPATH": str(source), "PYTHONSAFEPATH": "1"}
    verdicts: Verdicts = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.searches", description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="of recorded sessions")
    parser.add_argument("--release", default="133c38f", help="the commit to compare with")
    parser.add_argument("--list", action="store_true", help="print the searches that do not pass")
    parser.add_argument("--judge", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.judge:
        print(json.dumps(judge(options.folder, options.judge)))
        return
    with tempfile.TemporaryDirectory() as name:
        release, plan_file = Path(name, "release"), Path(name, "agent.plan")
        plan_file.write_text(PLAN, encoding="utf-8")
        archive = subprocess.run(["git", "-C", ROOT, "archive", options.release], stdout=subprocess.PIPE, check=True)
        release.mkdir()
        subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
        before, now = (judged_by(root / "server", options.folder.resolve(), plan_file) for root in (release, ROOT))
    unproven = [key for key, (verdict, searches, _) in before.items() if searches and verdict == "unproven"]
    if not unproven:
        parser.error(f"no search under {options.folder} is unproven at {options.release}")
    left = [key for key in unproven if key not in now or now[key][0] != "passed"]
    newly = [
        key for key, (verdict, _, _) in now.items() if verdict == "unproven" and before.get(key, "?")[0] == "passed"
    ]
    for key in (*left, *newly) if options.list else ():
        print(now[key][0] if key in now else "not read", before[key][0], before[key][2], sep="\t")
    passing = len(unproven) - len(left)
    print(f"{len(unproven):,} calls with a search are unproven at {options.release}")
    print(f"{passing:,} of them pass now ({passing / len(unproven):.1%})")
    print(f"{len(newly):,} other calls passed then, and are unproven now")


if __name__ == "__main__":
    main()
