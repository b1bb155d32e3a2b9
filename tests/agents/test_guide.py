"""docs/guide.md from its second step on, with its own commands and lines, in the real Claude Code."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.agents.installed import answers_in, logs_in
from tests.agents.rig import call, claude_code, mark
from tests.support import write_files

GUIDE = Path(__file__).parents[2] / "docs" / "guide.md"


def test_the_guide(project, home):
    _, init, first_lines, lint, install, question, line, apply, doctor = re.findall(
        r"(?s)```(?:sh|text)?\n(.*?)```", GUIDE.read_text(encoding="utf-8")
    )
    path = os.pathsep.join([os.path.dirname(sys.executable), "/usr/bin", "/bin"])

    def type_in(command, answer=""):
        options = {"cwd": project, "env": {"HOME": str(home), "PATH": path}, "capture_output": True, "text": True}
        done = subprocess.run(["bash", "-ec", command], input=answer, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def add(lines):
        with open(project / "agent.plan", "a") as plan:
            plan.write(lines)

    def in_another_terminal():
        deadline = time.monotonic() + 120
        while not (project / "tested").exists() and time.monotonic() < deadline:
            time.sleep(0.2)
        try:
            add(line)
            return type_in(apply, "y\n")
        finally:
            (home / "applied").touch()

    write_files(project, {"check.sh": "echo ran >> tested\n", ".env": "A=1\n"})
    read_notes, check = call("Read", file_path=str(project / "notes.md")), call("Bash", command="sh check.sh")
    claude_code.run(project, home, [read_notes])
    assert "from 1 recorded run" in type_in(init)
    add(first_lines)
    type_in(lint)
    assert "Claude Code: enforced" in type_in(install)

    keys = [
        claude_code.START,
        (r"(?s)" + r"[\s│]+".join(map(re.escape, question.split())) + ".*Do you want to proceed", "Enter"),
        ("Finished main", "!", "until [ -e ~/applied ]; do sleep 0.2; done; echo waited$((1+1))", "Enter"),
        ("waited2", f"Again. {mark('again')}", "Enter"),
        ("Finished again", "/exit", "Enter"),
    ]
    with ThreadPoolExecutor() as pool:
        applied = pool.submit(in_another_terminal)
        calls = [read_notes, call("Bash", command="cat .env"), check]
        claude_code.run(project, home, calls, scripts={"again": [check]}, keys=keys, timeout=120)
    assert line.split()[1] in applied.result()
    [log] = logs_in(home)
    assert [answer for answer, _ in answers_in(log)] == ["allow", "deny", "ask", "allow"]
    assert (project / "tested").read_text() == "ran\nran\n"
    assert "Claude Code: enforced" in type_in(doctor)
