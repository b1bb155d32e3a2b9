"""The clients from npm, each version in a folder of its own that all checkouts share.

`AGENT_VERSIONS=newest` takes the registry's latest versions in place of the pinned ones.
"""

import os
import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock

PINNED = {
    "claude-code": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.3"),
    "copilot": ("@github/copilot", "1.0.102"),
}
# Found at import, since a test may change HOME.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "planbound-ci", "agents")
_ENVIRONMENT = dict(os.environ)


@cache
def installed(client):
    """The client's `node_modules`. The first use installs it."""
    package, version = PINNED[client]
    wanted = _ENVIRONMENT.get("AGENT_VERSIONS") or "pinned"
    if wanted not in ("pinned", "newest"):
        raise ValueError(f"AGENT_VERSIONS is `pinned` or `newest`, not `{wanted}`")
    if wanted == "newest":
        version = _npm("view", package, "version").strip()
    folder = _CACHE / f"{client}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "install.lock"):
        # npm writes this file last.
        if not (folder / "node_modules" / ".package-lock.json").exists():
            _npm("install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder, f"{package}@{version}")
    return folder / "node_modules"


def _npm(*arguments):
    return subprocess.run(["npm", *arguments], env=_ENVIRONMENT, check=True, stdout=subprocess.PIPE, text=True).stdout
