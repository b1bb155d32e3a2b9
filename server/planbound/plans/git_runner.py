"""The one place that runs git. `subprocess` is slow to import, so the hook imports this only when it has to."""

import os
import shutil
import subprocess
from collections.abc import Sequence

from planbound.base.errors import PlanboundError
from planbound.base.text import shown

_SECONDS = 20
# Git sets some of these for its hooks. Each would have it answer for another repository, index or history.
_REDIRECTING = (
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_PREFIX", "GIT_INDEX_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE"),
    *("GIT_NAMESPACE", "GIT_CEILING_DIRECTORIES", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
_FIXED = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_LITERAL_PATHSPECS": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}


class GitError(PlanboundError):
    """Git gave no answer. It is no `InputError`, so that nothing takes it for a file that is missing or broken."""


def run_git(
    folder: str,
    *arguments: str,
    given: bytes = b"",
    settings: Sequence[str] = (),
    seconds: float = _SECONDS,
    may_say_no: bool = False,
) -> bytes:
    """What git prints. With `may_say_no`, status 1 and no complaint is an empty answer. Raises `GitError`."""
    git = shutil.which("git")
    if git is None or not os.path.isabs(git):  # A relative one could be the project's own file.
        raise GitError("git is not on the `PATH`")
    # No program that the repository names is run.
    options = [word for setting in ("core.fsmonitor=false", *settings) for word in ("-c", setting)]
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTING} | _FIXED
    command = [git, "-C", folder, *options, *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=seconds, env=environment, check=False)
    except subprocess.TimeoutExpired:
        raise GitError(f"`git {arguments[0]}` took more than {seconds:g} seconds") from None
    except (OSError, ValueError) as error:
        raise GitError(f"git cannot be run: {shown(error)}") from None
    lines = os.fsdecode(done.stderr).splitlines()
    complaint = next((line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))), None)
    if done.returncode == 0 or (may_say_no and done.returncode == 1 and complaint is None):
        return done.stdout
    raise GitError(f"git says: {shown(complaint, 400)}" if complaint else f"`git {arguments[0]}` failed")


def list_files(folder: str, command: str, *arguments: str) -> list[str]:
    """The paths that `ls-files` or `ls-tree` prints."""
    return _paths(folder, run_git(folder, command, "-z", *arguments))


def ignored_under(folder: str) -> frozenset[str]:
    """The untracked files and whole folders that git ignores. A folder that is named outright is not among them."""
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    paths = _paths(folder, run_git(folder, *listing))
    return frozenset(path for path in paths if path.startswith(os.path.join(folder, "")))


def _paths(folder: str, output: bytes) -> list[str]:
    return [os.path.normpath(os.path.join(folder, os.fsdecode(name))) for name in output.split(b"\0") if name]
