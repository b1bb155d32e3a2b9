"""One call of the hook, as `install` has it run."""

import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.measuring import Row, against, in_turns, run, run_for_peak
from benchmarks.transcripts import PLAN, hook_event
from planbound.guard.hook import answer_event
from planbound.guard.installing.commands import InstalledHook
from planbound.guard.installing.program import copy_program, lasting_python, launcher_path
from planbound.hosts.registry import DEFAULT_HOST


def measure(folder: Path) -> Iterator[Row]:
    plan, numbers = folder / "a.plan", count()
    plan.write_text(PLAN)
    copy_program()
    hook = InstalledHook(lasting_python(), launcher_path(), str(plan), "", "ask", False, None)

    def words(logs: str = "logs") -> list[str]:
        return list(hook._replace(log_folder=str(folder / logs)).words(DEFAULT_HOST))

    def event(session: str) -> bytes:
        return hook_event(folder, session, next(numbers))

    def call(session: str, logs: str = "logs") -> float:
        ran = run(words(logs), event(session))
        assert b'"allow"' in ran.output, ran.output
        return ran.processor_seconds

    for session, calls in (("short", 10), ("long", 4999)):
        for _ in range(calls):
            answer_event(event(session), str(plan), log_folder=str(folder / "logs"))
    first, early, late, python = in_turns(
        30,
        lambda: call("first", f"empty-{next(numbers)}"),
        lambda: call("short"),
        lambda: call("long"),
        lambda: run([sys.executable, "-c", "pass"]).processor_seconds,
    )
    yield against("Hook, the 1st call of a run, with an empty state folder", first, "`python -c pass`", python, 16)
    yield against("Hook, a later call", early, "`python -c pass`", python, 5)
    yield against("Hook, after 5,000 calls", late, "after 10", early, 1.1)
    small, large = (run_for_peak(words(), event(session))[1] for session in ("short", "long"))
    yield Row("Its peak memory", f"{large:.1f} MB", f"after 10: {small:.1f} MB", large / small, 1.1)
