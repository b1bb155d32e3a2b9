"""Fuzz one trace reader, outside CI.

    pip install atheris
    python benchmarks/fuzz/readers.py claude-code -max_total_time=600 -timeout=60

The input is a list of edits to a seed. Any file must give runs or an `InputError`, and the runs must survive the
contract rules, a diff, pickling, `show`, `trace` and `infer`.
"""

import pickle
import sys
import tempfile
from pathlib import Path

import agent_seeds
import api_seeds
import atheris
from mutation import OPTIONS, check_command, members, mutated_file

with atheris.instrument_imports(include=["planbound.runs", "planbound.hosts", "planbound.checks"]):
    from planbound.base.errors import InputError
    from planbound.checks.contracts import contract_findings
    from planbound.hosts.reading import read_runs
    from planbound.runs.comparison import diff_of

SEEDS = agent_seeds.SEEDS | api_seeds.SEEDS
PLAN = """\
allow read-tree:.  bytes 1kB
allow command:read
allow tool:pay,n=0..9  total n 5
deny  read:**/.env
define a as shell:{command}
once pay(n)
require Read(file_path) before Edit(file_path)
fails-when "Err*"
delegate reviewer {
  allow read-tree:src  bytes 9
}
"""


def check_runs(path, input_format):
    try:
        runs = read_runs(str(path), input_format=input_format)
    except InputError:
        return
    for run in runs:
        tools = [call.tool for call in run.calls]
        findings = contract_findings(run, attempts=1, only_tools=[], once=tools, fails_when=["Err*"])
        assert all(finding.message.isprintable() for finding in (*findings, *run.problems))
        assert all(run.events[call.event_index].kind == "call" for call in run.calls)
    assert diff_of(runs, pickle.loads(pickle.dumps(runs))).distance == 0


def fuzz(name, folder):
    path, plan = folder / "run.jsonl", folder / "a.plan"
    plan.write_text(PLAN)
    commands = (("show", path), ("trace", plan, path), ("infer", path))
    donors = list(members(SEEDS[name]))

    def one_input(content):
        data = atheris.FuzzedDataProvider(content)
        mode = data.ConsumeIntInRange(0, 9)
        path.write_bytes(mutated_file(data, SEEDS[name], donors))
        if mode < len(commands):
            check_command(*commands[mode])
        else:
            check_runs(path, name if mode % 2 else None)

    atheris.Setup([sys.argv[0], *OPTIONS, *sys.argv[2:]], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in SEEDS:
        sys.exit(f"usage: readers.py FORMAT [libFuzzer options]; FORMAT is one of: {', '.join(SEEDS)}")
    with tempfile.TemporaryDirectory() as scratch:
        fuzz(sys.argv[1], Path(scratch))
