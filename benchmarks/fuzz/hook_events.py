"""Fuzz the hook with each agent's events, outside CI.

    pip install atheris
    python benchmarks/fuzz/hook_events.py -max_total_time=600 -timeout=60

The input is a list of edits to a session. Each event must get an answer or an `InputError`, must leave the run able to
go on, and the log that the session leaves must pass its audit.
"""

import json
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
from hook_seeds import sessions, write_project
from mutation import OPTIONS, check_command, damaged, edited, members

with atheris.instrument_imports(include=["planbound"]):
    from planbound.base.errors import InputError
    from planbound.guard.hook import answer_event
    from planbound.hosts.registry import HOSTS, hook_protocol_of

    PROTOCOLS = {host.name: hook_protocol_of(host.name) for host in HOSTS}


def fuzz(folder):
    os.environ.update(HOME=str(folder / "home"), COPILOT_HOME=str(folder / "home"))
    plan, logs, seeds = write_project(folder / "app"), folder / "logs", sessions(folder / "app")
    donors = list(members(seeds))

    def one_input(content):
        data = atheris.FuzzedDataProvider(content)
        host = data.PickValueInList(list(seeds))
        start = data.ConsumeIntInRange(0, len(seeds[host]) - 1)
        shutil.rmtree(logs, ignore_errors=True)
        for event in edited(data, seeds[host][start : start + 4], donors):
            with suppress(InputError):
                answer = answer_event(damaged(data, json.dumps(event)), str(plan), "ask", str(logs), host)
                assert answer.reason.isprintable()
                json.dumps(PROTOCOLS[host].answer_json(answer))
        answer_event(json.dumps(seeds[host][0]).encode(), str(plan), "ask", str(logs), host)
        for log in logs.glob("*.jsonl"):
            assert check_command("audit", log) == 0

    atheris.Setup([sys.argv[0], *OPTIONS, *sys.argv[1:]], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fuzz(Path(scratch))
