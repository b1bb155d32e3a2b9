"""Fuzz the reading and auditing of receipt logs, outside CI.

    pip install atheris
    python benchmarks/fuzz/receipts.py -max_total_time=600 -timeout=60

The input is a list of edits to a log that the hook wrote. `audit`, `trace` and `show` must answer, in printable text.
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris
from hook_seeds import PLAN, sessions, write_project
from mutation import OPTIONS, check_command, members, mutated_file

with atheris.instrument_imports(include=["planbound"]):
    from planbound.algebra import log
    from planbound.cli.commands import audit, show, trace  # noqa: F401  (instrumented here, called through `main`)
    from planbound.guard.hook import answer_event


def written_records(folder, plan):
    events = sessions(plan.parent)["claude-code"]
    for event in events:
        if event is events[-3]:  # So that the log has a `version` too.
            plan.write_text(PLAN + "deny read:b\n")
        answer_event(json.dumps(event).encode(), str(plan), log_folder=str(folder / "logs"))
    [written] = (folder / "logs").glob("*.jsonl")
    records = map(json.loads, written.read_text().splitlines())
    return [{key: value for key, value in record.items() if key != "checksum"} for record in records]


def fuzz(folder):
    plan, path = write_project(folder / "app"), folder / "log.jsonl"
    seeds = [written_records(folder, plan)]
    donors = list(members(seeds))
    # A wrong checksum would stop nearly every edited record at the door.
    log._checksum = lambda _: None

    def one_input(content):
        data = atheris.FuzzedDataProvider(content)
        command = data.PickValueInList([("audit",), ("audit", plan), ("trace", plan), ("show",)])
        path.write_bytes(mutated_file(data, seeds, donors))
        check_command(*command, path)

    atheris.Setup([sys.argv[0], *OPTIONS, *sys.argv[1:]], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fuzz(Path(scratch))
