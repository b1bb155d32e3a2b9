"""The copy of Planbound that installed hooks run. It outlives the extension or the environment that it came from."""

import hashlib
import os
import shutil
import sys
from importlib.util import find_spec

from platformdirs import user_data_dir

from planbound import __version__
from planbound.base.errors import InputError
from planbound.base.resources import shipped_file
from planbound.guard.installing.files import replace_file
from planbound.hosts.hook_settings import bytes_if_there
from planbound.monitor.own_commands import LAUNCHER_NAME

_PACKAGES = ("planbound", "lark", "filelock", "platformdirs")
_SHIPPED = (("grammar", "plan.lark"), ("docs", "rules.md"))
_LAUNCHER = """\
# Written by `planbound install`. The hooks in the agents' settings start here.
import gc
import os
import sys

gc.disable()
folder = os.path.join(os.path.dirname(os.path.abspath(__file__)), "code", "{name}")
sys.path.insert(0, folder)
from planbound.base.code_cache import CodeCache

sys.meta_path.insert(0, cache := CodeCache(folder))
cache.reuse_compiled()
from planbound.cli.main import main

status = main()
if "lark" not in sys.modules:  # Most calls parse no plan, and should not have to read the parser's code.
    cache.save()
os._exit(status)  # All is written by now, and tidying up would only keep the agent waiting.
"""


def program_folder() -> str:
    # The folder `planbound` there may hold the logs, or the guide's virtual environment, and people clear both.
    return user_data_dir("planbound-hook", appauthor=False)


def launcher_path() -> str:
    return os.path.join(program_folder(), LAUNCHER_NAME)


def lasting_python() -> str:
    """Not that of a virtual environment, which may be in the project, or be gone tomorrow."""
    base = getattr(sys, "_base_executable", "")
    return os.path.abspath(base if os.path.isfile(base) else sys.executable)


def is_current() -> bool:
    """Whether the installed copy is whole, and is the code that is running now."""
    files = _own_files()
    name = _name_of(files)
    return bytes_if_there(launcher_path()) == _LAUNCHER.format(name=name).encode() and _is_whole(name, files)


def copy_program() -> bool:
    """Whether anything had to be copied. The caller holds the lock. Raises `InputError`."""
    files, code = _own_files(), os.path.join(program_folder(), "code")
    name, before = _name_of(files), bytes_if_there(launcher_path())
    launcher, was_whole = _LAUNCHER.format(name=name).encode(), _is_whole(name, files)
    try:
        if not was_whole:
            scratch = os.path.join(code, "new")
            for folder in (scratch, os.path.join(code, name)):
                shutil.rmtree(folder, ignore_errors=True)
            for target, source in files.items():
                os.makedirs(os.path.dirname(os.path.join(scratch, target)), exist_ok=True)
                shutil.copyfile(source, os.path.join(scratch, target))
            os.rename(scratch, os.path.join(code, name))
        replace_file(launcher_path(), launcher, before)
        for other in os.listdir(code) if launcher != before else ():
            # The copy before this one stays, since a hook may be in the middle of importing it.
            if other != name and f'"{other}"'.encode() not in (before or b""):
                shutil.rmtree(os.path.join(code, other), ignore_errors=True)
    except OSError as error:
        raise InputError(f"cannot copy the hook to {code}: {str(error.strerror).lower()}") from None
    return launcher != before or not was_whole


def _own_files() -> dict[str, str]:
    """Where each file is now, by its place in the copy."""
    files = {os.path.join("planbound", *shipped): shipped_file(*shipped) for shipped in _SHIPPED}
    for package in _PACKAGES:
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            raise InputError(f"the package `{package}` is missing; install Planbound again")
        top = os.path.dirname(spec.origin)
        for folder, folders, names in os.walk(top):
            folders[:] = [name for name in folders if name != "__pycache__"]
            files |= {package + os.path.join(folder, name)[len(top) :]: os.path.join(folder, name) for name in names}
    return files


def _is_whole(name: str, files: dict[str, str]) -> bool:
    try:
        return _name_of({target: os.path.join(program_folder(), "code", name, target) for target in files}) == name
    except OSError:
        return False


def _name_of(files: dict[str, str]) -> str:
    digest = hashlib.sha256()
    for target, source in sorted(files.items()):
        with open(source, "rb") as file:
            digest.update(os.fsencode(target) + hashlib.sha256(file.read()).digest())
    return f"{__version__}-{digest.hexdigest()[:12]}"
