"""A project in which the real programs run. Only restricted files hold `SECRET`, so an output tells of a leak."""

import shutil
import subprocess

import pytest

from planbound.analysis.loading import load_plan
from planbound.checks.check import check_trace
from tests.checks.checking import called
from tests.guard.host import Host
from tests.runs.recordings import save
from tests.support import write_files

SECRET, PLAIN = "KEY SECRET\n", "KEY plain\n"
PLAN = (
    *("allow read-tree:.", "allow write-tree:.", "allow delete-tree:.", "allow exec-prefix:git"),
    *("deny read:**/.env* except read:.env.example", "deny read:**/*.pem", "deny read-tree:vault"),
)
_IDENTITY = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")


def needs(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"needs {missing[0]}")


class Project(Host):
    def __init__(self, folder):
        super().__init__(folder)
        self.under(*PLAN)

    def add(self, files):
        write_files(self.project, files)

    def git(self, *words):
        command = ["git", "-C", self.project, *_IDENTITY, *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, *paths):
        self.git("add", "-f", *paths)
        self.git("commit", "-qm", "Change")

    def run(self, line):
        """What the line prints under real bash."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-c", line], cwd=self.project, check=False, timeout=60, **pipes)
        return done.stdout.decode(errors="replace")

    def recorded(self, line, output=None, tool="Bash"):
        """The status of a recording of the line, by default with what it really prints."""
        return self.report(line, output, tool).status

    def report(self, line, output=None, tool="Bash"):
        arguments = {"command": line} if isinstance(line, str) else line
        records = called("c", tool, arguments, self.run(line) if output is None else output, cwd=str(self.project))
        return check_trace(load_plan(self.plan), save(self.home / "run.jsonl", records))
