"""Fuzz one trace reader, outside CI.

    pip install atheris
    PYTHONPATH=server python benchmarks/fuzz/readers.py claude-code -max_total_time=600 -timeout=5

The input is a list of edits to a seed of `reader_seeds.py`, so that most files stay close to the format. Any file must
give runs or an `InputError`, and the runs must survive the contract rules, a diff, `show` and pickling.
"""

import contextlib
import copy
import io
import json
import os
import pickle
import sys
import tempfile

import atheris
from reader_seeds import SEEDS

with atheris.instrument_imports(include=["planbound.runs", "planbound.hosts", "planbound.checks"]):
    from planbound.base.errors import InputError
    from planbound.checks.contracts import contract_findings
    from planbound.cli.main import main
    from planbound.hosts.reading import read_runs
    from planbound.runs.comparison import diff_of

ODD_VALUES = (
    *(None, True, False, 0, -1, 1.5, 10**400, float("nan"), float("inf"), [], {}, [[]], [None], {"": {}}),
    *("", " ", "\0", "\ud800", "\x1b[2J", "*", "..", "C:", "file://", "{", "{'a': ...}", "9" * 5000, "é" * 5000),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "DEEP"),
)


def members(container):
    """Every (container, key) below this one."""
    for key in container if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from members(container[key])


def mutated(data, seeds, donors):
    records = json.loads(json.dumps(data.PickValueInList(seeds)))
    for _ in range(data.ConsumeIntInRange(0, 8)):
        places = list(members(records))
        if not places:
            break
        container, key = data.PickValueInList(places)
        donor, donor_key = data.PickValueInList(donors)
        edit = data.ConsumeIntInRange(0, 6)
        if edit == 0:
            del container[key]
        elif edit == 1:
            container[key] = copy.deepcopy(donor[donor_key])
        elif edit == 2 and isinstance(container, list):
            container.insert(data.ConsumeIntInRange(0, len(container)), copy.deepcopy(container[key]))
        elif edit == 3 and isinstance(container, dict):
            container[str(donor_key)] = copy.deepcopy(donor[donor_key])
        elif edit == 4:
            container[key] = data.PickValueInList(
                [[container[key]], json.dumps(container[key]), data.ConsumeUnicode(12)]
            )
        else:
            container[key] = copy.deepcopy(data.PickValueInList(list(ODD_VALUES)))
    layout = data.ConsumeIntInRange(0, 3)
    indent = 1 if layout % 2 else None
    text = "\n".join(json.dumps(record, indent=indent) for record in (records if layout < 2 else [records]))
    depth = data.PickValueInList([150, 450, 950, 5000])
    content = text.replace('"DEEP"', "[" * depth + "]" * depth).encode()
    if data.ConsumeIntInRange(0, 5) == 5:
        start = data.ConsumeIntInRange(0, len(content))
        content = content[:start] + data.ConsumeBytes(2) + content[data.ConsumeIntInRange(start, len(content)) :]
    return content


def check(path, input_format):
    try:
        runs = read_runs(path, input_format=input_format)
    except InputError:
        return
    for run in runs:
        tools = [call.tool for call in run.calls]
        findings = contract_findings(run, attempts=1, only_tools=[], once=tools, fails_when=["Err*"])
        assert all(finding.message.isprintable() for finding in (*findings, *run.problems))
        assert all(run.events[call.event_index].kind == "call" for call in run.calls)
    assert diff_of(runs, pickle.loads(pickle.dumps(runs))).distance == 0


def check_show(path):
    with contextlib.redirect_stdout(io.StringIO()) as shown, contextlib.redirect_stderr(shown):
        main(["show", path])
    assert shown.getvalue().replace("\n", "").isprintable()


def fuzz(name, folder):
    path = os.path.join(folder, "run.jsonl")
    donors = list(members(SEEDS[name]))

    def one_input(content):
        data = atheris.FuzzedDataProvider(content)
        mode = data.ConsumeIntInRange(0, 7)
        with open(path, "wb") as file:
            file.write(mutated(data, SEEDS[name], donors))
        if mode == 7:
            check_show(path)
        else:
            check(path, name if mode % 2 else None)

    atheris.Setup([sys.argv[0], "-len_control=0", "-max_len=128", *sys.argv[2:]], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in SEEDS:
        sys.exit(f"usage: readers.py FORMAT [libFuzzer options]; FORMAT is one of: {', '.join(SEEDS)}")
    with tempfile.TemporaryDirectory() as scratch:
        fuzz(sys.argv[1], scratch)
