"""Drives a client's interactive screen through tmux."""

import re
import subprocess
import tempfile
import time


def drive(command, job, user):
    """Wait for each pattern of `job["keys"]` on the screen, and send the keys that follow it."""
    with tempfile.TemporaryDirectory() as folder:
        if user:
            subprocess.run(["chown", str(user["user"]), folder], check=True)

        def tmux(*words):
            own = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/socket", *words]
            return subprocess.run(own, env=job["env"], cwd=job["cwd"], capture_output=True, text=True, **user)

        tmux("new-session", "-d", "-x", "170", "-y", "70", *command)
        try:
            return _play(tmux, job["keys"], time.monotonic() + job["timeout"])
        except TimeoutError as error:
            return {"failure": str(error)}
        finally:
            tmux("kill-server")  # Only the server on this run's own socket.


def _play(tmux, steps, deadline):
    def wait_for(pattern):
        while not re.search(pattern, screen := tmux("capture-pane", "-p").stdout):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the screen never showed {pattern!r}:\n{screen}")
            time.sleep(0.2)
        return screen

    screens = []
    for pattern, *keys in steps:
        screens.append(wait_for(pattern))
        for number, key in enumerate(keys, 1):
            time.sleep(0.6)  # A new dialog ignores keys.
            tmux("send-keys", key)
            if number < len(keys):
                # A busy client that reads text and the next key at once takes both for a paste.
                wait_for(r"[\s│]*".join(map(re.escape, "".join(key.split()))))
        time.sleep(0.8)
    # A client that was told to exit needs a moment to finish its files.
    deadline = time.monotonic() + 15
    while tmux("has-session").returncode == 0 and time.monotonic() < deadline:
        time.sleep(0.2)
    return {"status": 0, "screens": screens}
