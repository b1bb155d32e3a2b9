"""A project with recorded runs in its home folder."""

import json
import os

from planbound.analysis.forecast.overview import overview_of
from planbound.analysis.forecast.recorded_runs import named_run, read_recorded_runs
from planbound.analysis.forecast.replay import Replayer
from planbound.analysis.loading import usable
from planbound.analysis.snapshot import PlanSnapshot
from planbound.checks.store import TraceStore
from planbound.plans.disk import DiskSource
from planbound.plans.resolver import Resolver
from tests.runs.recordings import answer, claude, use
from tests.support import write_files

_NO = "The user doesn't want to proceed with this tool use."


def refused(call):
    return {"refused": call}


def tool_and_arguments(call):
    call = call["refused"] if isinstance(call, dict) else call
    return ("Bash", {"command": call}) if isinstance(call, str) else call


class Project:
    def __init__(self, folder, home):
        self.folder, self.home, self.runs = folder, home, []

    def record(self, *calls, title="Fix the parser", modified=None, **fields):
        """Each call is a shell line, a tool with its arguments, or either of these `refused`."""
        session = f"session-{len(self.runs):04}"
        fields = {"cwd": str(self.folder), "sessionId": session, **fields}
        records = [claude("user", title, **fields)]
        for number, call in enumerate(calls):
            is_refused = isinstance(call, dict)
            records.append(use(f"t{number}", *tool_and_arguments(call), number, **fields))
            records.append(answer(f"t{number}", _NO if is_refused else "ok", is_refused, number, **fields))
        path = self.home / f".claude/projects/app/{session}.jsonl"
        write_files(path.parent, {path.name: "".join(json.dumps(record) + "\n" for record in records)})
        os.utime(path, (modified or 1_780_000_000 + len(self.runs),) * 2)
        self.runs.append(path)
        return path

    def snapshot(self, plan):
        write_files(self.folder, {"agent.plan": plan})
        resolver = Resolver(DiskSource())
        return PlanSnapshot(resolver, usable(resolver.resolve(str(self.folder / "agent.plan"))))

    def recorded(self):
        return read_recorded_runs(str(self.folder), [named_run(str(path)) for path in self.runs], TraceStore())

    def forecast(self, plan):
        snapshot, recorded, replayer = self.snapshot(plan), self.recorded(), Replayer()
        replayer.hold(recorded.runs)
        return overview_of(snapshot, replayer, replayer.replay(snapshot.plan.plan), recorded.unreadable)

    def answers(self, plan):
        return [each.word for run in self.forecast(plan).replay.runs for each in run.answers]
