"""What runs in the new network namespace. It takes a job on standard input, and prints what happened."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile

from tests.agents.rig import model_server, terminal
from tests.agents.rig.script import Player


def main():
    job = json.load(sys.stdin)
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this network namespace has more than loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    model_server.serve(player := Player(job["scripts"]))
    command = ["env", "-i", *(f"{name}={value}" for name, value in job["env"].items()), *job["command"]]
    user = {} if job["uid"] is None else {"user": job["uid"], "group": job["uid"], "extra_groups": []}
    result = _unattended(command, job, user) if job["keys"] is None else terminal.drive(command, job, user)
    json.dump({**result, "calls": list(player.played.values()), "requests": player.requests}, sys.stdout)


def _unattended(command, job, user):
    # Files, since a background command that holds a pipe open would keep the run from ending.
    with tempfile.TemporaryFile("w+", errors="replace") as out, tempfile.TemporaryFile("w+", errors="replace") as err:
        streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
        client = subprocess.Popen(command, cwd=job["cwd"], start_new_session=True, **streams, **user)
        try:
            status = client.wait(job["timeout"])
        except subprocess.TimeoutExpired:
            os.killpg(client.pid, signal.SIGKILL)
            status = None
        out.seek(0)
        err.seek(0)
        if status is None:
            return {"failure": f"the client did not end in {job['timeout']} seconds:\n{err.read()}"}
        return {"status": status, "stdout": out.read(), "stderr": err.read()}


if __name__ == "__main__":
    main()
