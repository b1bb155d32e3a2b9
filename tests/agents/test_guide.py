"""docs/guide.md with its own commands and lines, from a new install outside the checkout, in the real Claude Code."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from planbound import __version__
from tests.agents.installed import answers_in, logs_in
from tests.agents.rig import call, claude_code, mark
from tests.support import ROOT, commit_all, copy_checkout, write_files

GET, INIT, FIRST_LINES, LINT, INSTALL, QUESTION, LINE, APPLY, DOCTOR = re.findall(
    r"(?s)```(?:sh|text)?\n(.*?)```", (ROOT / "docs/guide.md").read_text(encoding="utf-8")
)
# Taken before a test changes HOME, since pip needs this machine's own settings to reach its index.
PIP_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
PIP_ENVIRONMENT["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), "/usr/bin", "/bin"])


def bash(script, folder, environment, answer=""):
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, input=answer, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel_of(source):
    bash("python3 -m pip wheel --no-deps --wheel-dir dist .", source, PIP_ENVIRONMENT)
    return str(next(source.glob("dist/*.whl")))


def git_url_of(source):
    commit_all(source)
    bash(f"git -c tag.gpgSign=false tag v{__version__}", source, PIP_ENVIRONMENT)
    return f"git+{source.as_uri()}@v{__version__}"


@pytest.fixture(params=[wheel_of, git_url_of], ids=["wheel", "git-url"])
def type_in(request, tmp_path, project, home):
    """A terminal in the project, after the guide's first step. What was installed from is gone by then."""
    source = copy_checkout(tmp_path / "source")
    script, found = re.subn(r"(?m)(?<=pip install )\.$", shlex.quote(request.param(source)), GET)
    assert found == 1
    script = re.sub(r"~|\$HOME", str(home), script)
    path = bash(f'{script}echo "$PATH"', home, PIP_ENVIRONMENT).splitlines()[-1]
    shutil.rmtree(source)
    environment = {"HOME": str(home), "PATH": os.pathsep.join([path.split(os.pathsep)[0], "/usr/bin", "/bin"])}
    return lambda command, answer="": bash(command, project, environment, answer)


def test_the_guide(type_in, project, home):
    def add(lines):
        with open(project / "agent.plan", "a") as plan:
            plan.write(lines)

    def in_another_terminal():
        while not (home / "waiting").exists():
            if client_ended.wait(0.2):
                return None
        try:
            add(LINE)
            return type_in(APPLY, "y\n")
        finally:
            (home / "applied").touch()

    assert Path(type_in("python3 -c 'import planbound; print(planbound.__file__)'")).is_relative_to(home)
    assert type_in("planbound --version") == f"planbound {__version__}\n"

    write_files(project, {"check.sh": "echo ran >> tested\n", ".env": "A=1\n"})
    read_notes, check = call("Read", file_path=str(project / "notes.md")), call("Bash", command="sh check.sh")
    claude_code.run(project, home, [read_notes])
    assert "from 1 recorded run" in type_in(INIT)
    add(FIRST_LINES)
    type_in(LINT)
    assert "Claude Code: enforced" in type_in(INSTALL)

    wait = "touch ~/waiting; until [ -e ~/applied ]; do sleep 0.2; done; echo waited$((1+1))"
    keys = [
        claude_code.START,
        (r"(?s)" + r"[\s│]+".join(map(re.escape, QUESTION.split())) + ".*Do you want to proceed", "Enter"),
        ("Finished main", "!", wait, "Enter"),
        ("waited2", f"Again. {mark('again')}", "Enter"),
        ("Finished again", "/exit", "Enter"),
    ]
    client_ended = threading.Event()
    with ThreadPoolExecutor() as pool:
        applied = pool.submit(in_another_terminal)
        calls = [read_notes, call("Bash", command="cat .env"), check]
        try:
            claude_code.run(project, home, calls, scripts={"again": [check]}, keys=keys, timeout=300)
        finally:
            client_ended.set()
    assert LINE.split()[1] in applied.result()
    [log] = logs_in(home)
    assert [answer for answer, _ in answers_in(log)] == ["allow", "deny", "ask", "allow"]
    assert (project / "tested").read_text() == "ran\nran\n"
    assert "Claude Code: enforced" in type_in(DOCTOR)
