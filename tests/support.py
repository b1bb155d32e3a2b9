"""Helpers that tests of several layers share."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
_ABSENT = "the corpus of cases and public traces is not in ../shared"


def shared(relative):
    """A path in the outside corpus. Skips the test when the corpus is absent."""
    if not SHARED.is_dir():
        pytest.skip(_ABSENT)
    return SHARED / relative


def shared_cases(name):
    """The cases of one JSON Lines file, as parameters."""
    if not SHARED.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason=_ABSENT))]
    with open(SHARED / "cases" / name, encoding="utf-8") as lines:
        return [pytest.param(case, id=case["name"]) for case in map(json.loads, lines)]


def shared_traces(*folders):
    """The trace files in these folders of the corpus, or in all of them, as parameters."""
    if not SHARED.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason=_ABSENT))]
    files = sorted((SHARED / "traces").glob("*/**/*.json*"))
    named = ((path, path.relative_to(SHARED / "traces")) for path in files)
    return [pytest.param(path, id=name.as_posix()) for path, name in named if not folders or name.parts[0] in folders]


def own_home(folder, monkeypatch):
    """Make `folder` the home folder, where recorded runs and the hook's logs are looked for."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


def write_files(folder, files):
    """Write text exactly as given, line ends included."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode("utf-8", "surrogatepass") if isinstance(text, str) else text)


def commit_all(folder):
    """Make `folder` a repository if it is none, and commit all that is in it."""
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q", "-b", "main"], ["add", "-A"], [*identity, "commit", "-qm", "Approve"]):
        subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


def copy_checkout(folder):
    """What an install needs of this checkout, with the changes that are not committed yet."""
    listing = ["git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, text=True).split("\0"):
        if not name.startswith(("tests/", "vscode-client/")) and (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def shell_transcript(*commands, first=0):
    """A Claude Code transcript in which each shell line ran successfully."""
    records = []
    for number, command in enumerate(commands, first):
        call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "done"}
        for role, block in (("assistant", call), ("user", result)):
            common = {"parentUuid": None, "sessionId": "s", "cwd": "/home/dev/app", "uuid": f"{role}{number}"}
            message = {"role": role, "content": [block]}
            records.append({**common, "type": role, "timestamp": "2026-03-02T09:00:00Z", "message": message})
    return "".join(json.dumps(record) + "\n" for record in records)


def add_work_tree(project, folder):
    subprocess.run(["git", "-C", project, "worktree", "add", "-q", "--detach", folder], check=True, capture_output=True)
    return folder
