"""Comparing what a line did with what Planbound says of it.

Each effect that happened is denied in turn, in a plan that grants every file and every command that only looks or
copies. The hook must then not allow the line, and a check of its recording must not pass.
"""

import json
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from planbound.analysis.loading import load_plan
from planbound.checks.check import check_trace
from planbound.guard.hook import answer_event
from tests.checks.checking import called
from tests.runs.recordings import save

_ONLY_CHANGE_FILES = ("bzip2", "csplit", "install", "rsync", "scp", "split", "xz", "yq")
GRANTS = "".join(f"allow {family}-tree:{top}\n" for family in ("read", "write", "delete") for top in (".", "~", "//"))
GRANTS += "allow command:read\n"
GRANTS += "".join(f"allow command:destroy,{name}\n" for name in _ONLY_CHANGE_FILES)


class Finding(NamedTuple):
    was_run: bool  # A line that is unproven or refused anyway is not.
    missed: list[str]


class Judge:
    def __init__(self, sandbox, folder):
        self.sandbox, self.folder = sandbox, folder
        self.sessions = count()
        self.plans = {}

    def examine(self, line):
        judges_recording = not self.sandbox.has_links  # A recording does not show links.
        is_allowed = self._is_allowed(line, "")
        if not is_allowed and not (judges_recording and self._passes(line, "", "", 0)):
            return Finding(False, [])
        happened = self.sandbox.run(line)
        if happened is None:
            return Finding(False, [])
        live = sorted(happened.effects | happened.searched) if is_allowed else []
        missed = [f"hook: {effect}" for effect in live if self._is_allowed(line, f"deny {effect}\n")]
        for effect in sorted(happened.effects) if judges_recording else ():
            if self._passes(line, f"deny {effect}\n", happened.output, happened.status):
                missed.append(f"recording: {effect}")
        return Finding(True, [each.replace(f"/{self.sandbox.project}/", "") for each in missed])

    @contextmanager
    def _plan_file(self, restriction):
        """It lies in the project, which makes that the root, and is gone before the line runs."""
        path = self.sandbox.project / ".git/oracle.plan"
        path.write_text(GRANTS + restriction)
        yield str(path)
        path.unlink()

    def _is_allowed(self, line, restriction):
        event = {"session_id": str(next(self.sessions)), "hook_event_name": "PreToolUse", "tool_name": "Bash"}
        event |= {"cwd": str(self.sandbox.project), "tool_input": {"command": line}}
        with self._plan_file(restriction) as path:
            return answer_event(json.dumps(event).encode(), path, "deny", str(self.folder / "logs")).decision == "allow"

    def _passes(self, line, restriction, output, status):
        text = f"Exit code {status}\n{output}" if status else output
        records = called("c", "Bash", {"command": line}, text, error=bool(status), cwd=str(self.sandbox.project))
        restriction = restriction.replace(f"/{self.sandbox.home}/", "~/")
        if restriction not in self.plans:
            with self._plan_file(restriction) as path:
                self.plans[restriction] = load_plan(path)
        (report,) = check_trace(self.plans[restriction], save(self.folder / "run.jsonl", records)).traces
        return report.status == "passed"
