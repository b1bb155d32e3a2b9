"""`install` and `uninstall`. Each file is replaced whole, in an order that leaves a working hook at every moment."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from filelock import FileLock

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.text import listing
from planbound.guard.installing.commands import InstalledHook, denies_outside, installed_hook_in, is_only_our_hook
from planbound.guard.installing.files import Originals, replace_file, settings_bytes
from planbound.guard.installing.placement import Placement, placements_in, project_of, read_settings
from planbound.guard.installing.program import copy_program, lasting_python, launcher_path, program_folder
from planbound.guard.installing.status import PlanStatus, files_with_pasted_hooks, status_of
from planbound.guard.log_names import real_plan_path
from planbound.guard.run_log import default_folder
from planbound.guard.versions import read_saved
from planbound.hosts.hook_settings import (
    Project,
    Settings,
    bytes_if_there,
    commands_in,
    parse_settings,
    with_hooks,
    without_hooks,
)
from planbound.hosts.registry import HOSTS
from planbound.plans.plan import Plan
from planbound.plans.source import is_under

_EXCLUSION_HEADING = b"# Planbound: these settings name this machine's paths\n"


class Changes(NamedTuple):
    changed: list[str]  # The files that were written or removed.
    notes: list[str]
    errors: list[str]  # Why an agent's settings were left alone. The other agents' were still changed.
    status: PlanStatus  # Afterwards. Its problems are what is left for the person to do, such as a trust step.


def install(
    plan_path: str, hosts: Sequence[str] = (), *, observes: bool = False, outside: str | None = None
) -> Changes:
    """Put the plan in force for its project, in these agents or else in all that are set up.

    `outside` is `ask` or `deny`; None keeps what an earlier hook had. Raises `InputError` if nothing can be done.
    """
    plan, project = real_plan_path(plan_path), project_of(plan_path)
    if not os.path.lexists(plan):
        raise InputError(f"there is no plan at {plan}; `planbound init` writes one")
    if not isinstance(saved := read_saved(plan).plan, Plan):
        raise saved
    if is_under(os.path.realpath(os.path.expanduser("~")), project.top):
        raise InputError(f"the plan's project is {project.top}, which holds all of yours; put the plan in one project")
    if not (placements := placements_in(project, hosts)):
        titles = listing([host.title for host in HOSTS])
        raise InputError(f"found no sign of {titles} here; start your agent once, or name it with `--host`")
    hook = InstalledHook(lasting_python(), launcher_path(), plan, default_folder(), "ask", observes, None)
    with _editing() as editor:
        if copy_program():
            editor.changed.append(launcher_path())
        for each in placements:
            with editor.noting_errors(each):
                editor.add(each, hook._replace(outside=outside or _earlier_outside(each)))
    return Changes(editor.changed, editor.notes, editor.errors, status_of(plan, hosts))


def uninstall(plan_path: str, hosts: Sequence[str] = ()) -> Changes:
    """Take the hook out of the plan's project, whichever plan it names. The plan need not exist, and logs stay."""
    placements = placements_in(project_of(plan_path), hosts, all_known=True)
    with _editing() as editor:
        for each in placements:
            with editor.noting_errors(each):
                editor.remove(each)
    return Changes(editor.changed, editor.notes, editor.errors, status_of(plan_path, hosts))


@contextmanager
def _editing() -> Iterator["_SettingsEditor"]:
    folder = program_folder()
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        with FileLock(os.path.join(folder, "lock"), timeout=2 * limits.HOOK_SECONDS):
            yield _SettingsEditor(Originals(os.path.join(folder, "originals")))
    except OSError as error:
        raise InputError(f"cannot use {folder}: {str(error.strerror or error).lower()}") from None


def _earlier_outside(placement: Placement) -> str:
    if hook := placement.installed_hook():
        return hook.outside
    commands = (each for path in files_with_pasted_hooks(placement) for _, _, each in commands_in(read_settings(path)))
    return "deny" if any(is_only_our_hook(each) and denies_outside(each) for each in commands) else "ask"


class _SettingsEditor:
    def __init__(self, originals: Originals) -> None:
        self._originals = originals
        self.changed: list[str] = []
        self.notes: list[str] = []
        self.errors: list[str] = []

    @contextmanager
    def noting_errors(self, placement: Placement) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors.append(f"{placement.host.title}: {error}, so it was left alone")

    def add(self, placement: Placement, hook: InstalledHook) -> None:
        protocol, project, path = placement.protocol, placement.project, placement.path
        if protocol.IS_FOR_ALL_PROJECTS:
            if sys.platform == "win32":
                raise InputError(f"the entry for {path} needs a POSIX shell")
            hook = hook._replace(top=project.top)
        elif os.path.realpath(path) in map(os.path.realpath, protocol.files_read(project)):
            raise InputError(f"{path} is a link to the settings of all your projects")
        data = bytes_if_there(path)
        settings = parse_settings(data, path)
        entries = placement.entries_for(hook)
        merged = with_hooks(settings, entries, placement.is_replaced, keeps_positions=protocol.KEEPS_POSITIONS)
        merged |= {key: value for key, value in protocol.defaults(project).items() if key not in merged}
        if not _has_installed_hook(settings):
            self._originals.remember(path, data)
        self._exclude(placement)
        if merged != settings:
            self._replace(path, settings_bytes(merged, data), data)
        for other in files_with_pasted_hooks(placement):
            self._remove_pasted(other, placement)

    def remove(self, placement: Placement) -> None:
        protocol, path = placement.protocol, placement.path
        for other in protocol.pasted_paths(placement.project):  # First, so that no moment is without either hook.
            with suppress(InputError):
                self._restore(other, read_settings(other), bytes_if_there(other), is_only_our_hook)
            self._originals.forget(other)
        data = bytes_if_there(path)
        settings = parse_settings(data, path)
        rest = without_hooks(settings, placement.is_installed_here, keeps_positions=protocol.KEEPS_POSITIONS)
        if rest != settings:
            if not _has_installed_hook(rest):
                original = self._originals.get(path)
                had = parse_settings(original and original.data, path)
                added = protocol.defaults(placement.project).items()
                rest = {key: value for key, value in rest.items() if key in had or (key, value) not in added}
            if not self._restore(path, rest, data, placement.is_replaced):
                self._replace(path, settings_bytes(rest, data), data)
        if not _has_installed_hook(rest):
            self._originals.forget(path)
        self._include(placement)
        for other in files_with_pasted_hooks(placement):
            self.notes.append(f"{other} has a hook of Planbound's that was added by hand, and that still runs")

    def _remove_pasted(self, path: str, placement: Placement) -> None:
        data = bytes_if_there(path)
        settings = parse_settings(data, path)
        rest = without_hooks(settings, is_only_our_hook, keeps_positions=placement.protocol.KEEPS_POSITIONS)
        if path == placement.path or rest == settings:
            self.notes.append(f"{path} also runs a hook of Planbound's; take that out, or calls may be judged twice")
            return
        self._originals.remember(path, data)
        self._replace(path, settings_bytes(rest, data), data)
        self.notes.append(f"took the older hook out of {path}; whoever shares that file needs `planbound install` too")

    def _restore(self, path: str, rest: Settings, data: bytes | None, went: Callable[[str], bool]) -> bool:
        """Bring back the very bytes, unless the person has changed the settings since."""
        if (original := self._originals.get(path)) is None:
            return False
        if _essence(without_hooks(parse_settings(original.data, path), went)) != _essence(rest):
            return False
        self._replace(path, original.data, data)
        return True

    def _exclude(self, placement: Placement) -> None:
        """Keep a project's own settings out of `git status`, as the agent does when it writes them itself."""
        if found := _exclusion_of(placement.project, placement.path):
            path, lines = found
            with suppress(InputError):
                data = bytes_if_there(path)
                if lines.splitlines()[-1] not in (data or b"").splitlines():
                    self._originals.remember(path, data)
                    self._replace(path, _ended(data or b"") + lines, data)

    def _include(self, placement: Placement) -> None:
        if found := _exclusion_of(placement.project, placement.path):
            path, lines = found
            with suppress(InputError):
                if (data := bytes_if_there(path)) and lines in data:
                    rest, original = data.replace(lines, b""), self._originals.get(path)
                    is_as_it_was = original and _ended(original.data or b"") == rest
                    self._replace(path, original.data if original and is_as_it_was else rest, data)
            self._originals.forget(path)

    def _replace(self, path: str, data: bytes | None, before: bytes | None) -> None:
        replace_file(path, data, before)
        self.changed += [path] * (data != before)


def _has_installed_hook(settings: Settings) -> bool:
    return any(installed_hook_in(command) for _, _, command in commands_in(settings))


def _essence(settings: Settings) -> Settings:
    """Without the empty lists and groups, which mean nothing."""
    hooks = settings.get("hooks", {})
    hooks = {event: [entry for entry in listed if entry != {"hooks": []}] for event, listed in hooks.items()}
    return {**settings, "hooks": {event: listed for event, listed in hooks.items() if listed}}


def _exclusion_of(project: Project, path: str) -> tuple[str, bytes] | None:
    if project.repository is None or not is_under(path, project.top):
        return None
    pattern = os.fsencode(os.path.relpath(path, project.top).replace(os.sep, "/"))
    return os.path.join(project.repository, "info", "exclude"), b"%b/%b\n" % (_EXCLUSION_HEADING, pattern)


def _ended(data: bytes) -> bytes:
    return data if data.endswith(b"\n") or not data else data + b"\n"
