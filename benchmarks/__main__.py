import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import conditions, decisions, editing, forecast, growth, hook, masking, traces

GROUPS = {
    "editing": editing,
    "decisions": decisions,
    "conditions": conditions,
    "growth": growth,
    "traces": traces,
    "hook": hook,
    "masking": masking,
    "forecast": forecast,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure Planbound beside its peers.")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; the default is all")
    chosen = parser.parse_args().groups or list(GROUPS)
    if unknown := set(chosen) - set(GROUPS):
        parser.error(f"unknown group: {', '.join(sorted(unknown))}")
    # An installed package has its bytecode, so each child process is run once before it is timed.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores\n")
    print("| Work | Planbound | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    for name in chosen:
        # No command finds the user's own runs, logs or settings.
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
            os.environ.update(HOME=home, XDG_DATA_HOME=f"{home}/data", XDG_STATE_HOME=f"{home}/state")
            for row in GROUPS[name].measure(Path(folder)):
                print(row, flush=True)


if __name__ == "__main__":
    main()
