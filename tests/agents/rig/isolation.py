"""Starts a client in a network namespace of its own, and tells what happened."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[3]
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin")


@dataclass
class PlayedCall:
    id: str
    script: str
    output: str | None  # As the model was told it; None if it never was.
    is_error: bool | None  # Only the Messages API says.
    name: str = ""
    namespace: str = ""
    arguments: dict | None = None
    text: str | None = None
    raw: dict | None = None


@dataclass
class Session:
    status: int
    calls: list[PlayedCall]
    requests: list[dict]  # All that the client sent to the model.
    stdout: str = ""
    stderr: str = ""
    screens: list[str] = field(default_factory=list)  # One for each step of `keys`, before its keys were sent.
    id: str | None = None
    recording: Path | None = None  # The main agent's file.

    @property
    def stream(self):
        """The JSON records that the client printed."""
        return [json.loads(line) for line in self.stdout.split("\n") if line.startswith("{")]


def launch(command, cwd, home, variables, calls, *, scripts=None, env=None, path=(), keys=None, uid=None, timeout=180):
    """Every client's `run` takes these options too.

    scripts  More lists of calls, by the name that `mark` puts in a prompt.
    env      More environment variables.
    path     Folders to put first on the client's PATH.
    keys     Run in a terminal: a list of (a pattern to wait for on the screen, texts to type ..., a last key).
    uid      When started as root, run as this user. The caller hands it the project and the home folder.
    """
    temporary = Path(home, "tmp")
    temporary.mkdir(parents=True, exist_ok=True)
    if uid is not None:
        subprocess.run(["chown", "-hR", f"{uid}:{uid}", home], check=True)
    environment = {
        "HOME": str(home),
        "TMPDIR": str(temporary),
        "PATH": os.pathsep.join([*map(str, path), os.path.dirname(shutil.which("node")), *_SYSTEM_PATH]),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "dumb" if keys is None else "xterm-256color",
        **variables,
        **(env or {}),
    }
    job = {"command": command, "cwd": cwd, "env": environment, "scripts": {"main": calls, **(scripts or {})}}
    job |= {"keys": keys, "uid": uid, "timeout": timeout}
    unshare = ["unshare", "--net", *(() if os.geteuid() == 0 else ("--map-current-user", "--keep-caps"))]
    done = subprocess.run(
        [*unshare, sys.executable, "-m", "tests.agents.rig.inside"],
        input=json.dumps(job, default=str),
        env={"PATH": os.pathsep.join(_SYSTEM_PATH)},
        cwd=_CHECKOUT,
        capture_output=True,
        text=True,
    )
    result = {"failure": done.stderr} if done.returncode else json.loads(done.stdout)
    if "failure" in result:
        raise RuntimeError(result["failure"])
    return Session(**result | {"calls": [PlayedCall(**played) for played in result["calls"]]})


def save(path, value):
    """Write a client's settings: text as it is, anything else as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value, indent=1), encoding="utf-8")


def newest(files):
    return max(files, key=os.path.getmtime, default=None)
