"""One call of the hook, as `install` has it run."""

import json
import os
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from unittest.mock import patch

from benchmarks.measuring import Row, against, in_turns, run
from benchmarks.transcripts import PLAN
from planbound.guard.hook import answer_event
from planbound.guard.installing.commands import InstalledHook
from planbound.guard.installing.program import copy_program, lasting_python, launcher_path
from planbound.hosts.registry import DEFAULT_HOST


def measure(folder: Path) -> Iterator[Row]:
    plan, numbers = folder / "a.plan", count()
    plan.write_text(PLAN)

    def event(session: str) -> bytes:
        number = next(numbers)
        arguments = {"command": f"go test ./src/... -run Test{number} 2>&1 | tail -20"}
        call = {"tool_name": "Bash", "tool_input": arguments, "tool_use_id": f"toolu_{number}"}
        return json.dumps({"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(folder), **call}).encode()

    def call(session: str, logs: str = "logs") -> float:
        ran = run(hook._replace(log_folder=str(folder / logs)).words(DEFAULT_HOST), event(session))
        assert b'"allow"' in ran.output, ran.output
        return ran.seconds

    with patch.dict(os.environ, HOME=str(folder), XDG_DATA_HOME=str(folder / "data")):
        copy_program()
        hook = InstalledHook(lasting_python(), launcher_path(), str(plan), "", "ask", False, None)
    for _ in range(4999):
        answer_event(event("long"), str(plan), log_folder=str(folder / "logs"))
    first, late, python = in_turns(
        30,
        lambda: call("first", f"empty-{next(numbers)}"),
        lambda: call("long"),
        lambda: run([sys.executable, "-c", "pass"]).seconds,
    )
    yield against("Hook, the 1st call of a run, with an empty state folder", first, "`python -c pass`", python, 16)
    yield against("Hook, the 5,000th call", late, "`python -c pass`", python, 7)
