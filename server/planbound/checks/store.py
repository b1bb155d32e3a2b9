"""Trace files, read once and kept until they change."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from planbound.base.errors import InputError
from planbound.base.text import listing, near_miss
from planbound.checks import effect_files, receipt_logs
from planbound.checks.effect_files import EffectFile, read_effect_file
from planbound.checks.judging import Recording
from planbound.hosts.discovery import companions_of
from planbound.hosts.projects import top_around
from planbound.hosts.reading import FORMATS, read_runs
from planbound.plans.disk import DiskSource, stamp_of
from planbound.runs.run import Run
from planbound.syntax.document import language_of

INPUT_FORMATS = (*FORMATS, effect_files.NAME, receipt_logs.NAME)
_Stamps = dict[str, tuple[int, ...] | None]
Loaded = Recording | EffectFile


class TraceStore:
    def __init__(self, read_text: Callable[[str], str] | None = None, *, remembers: bool = True) -> None:
        """`read_text` gives an effect file, which may be an unsaved buffer. A single check need not remember."""
        self._read_text = read_text or DiskSource().read
        self._remembers = remembers
        self._entries: dict[str, dict[tuple[str | None, str | None], _Entry]] = {}
        self._effect_files: dict[str, EffectFile] = {}

    def load(
        self,
        path: str,
        root: str | None = None,
        input_format: str | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Loaded:
        """The same object for as long as nothing changes. Raises `InputError`.

        `progress` gets the bytes read so far, and may raise to cancel.
        """
        if input_format is not None and input_format not in INPUT_FORMATS:
            guess = near_miss(input_format, INPUT_FORMATS)
            hint = f"did you mean `{guess}`?" if guess else f"use {listing(list(INPUT_FORMATS))}"
            raise InputError(f"`{input_format}` is not a trace format; {hint}")
        if input_format == effect_files.NAME or (input_format is None and language_of(path) == "effects"):
            file = read_effect_file(path, self._read_text(path), self._effect_files.get(path))
            if self._remembers:
                self._effect_files[path] = file
            return file
        if not self._remembers:
            return _read(path, root, input_format, progress)
        readings = self._entries.setdefault(path, {})
        entry = readings.get((root, input_format))
        if entry is None or not entry.is_current():
            # Typing a `root` makes one reading a keystroke, and each may be large.
            for key in [(root, input_format), *list(readings)[:-3]]:
                readings.pop(key, None)
            entry = readings[root, input_format] = _Entry(path, partial(_read, path, root, input_format, progress))
        if isinstance(entry.result, str):
            raise InputError(entry.result)
        return entry.result

    def load_for(
        self,
        project: str,
        path: str,
        root: str | None = None,
        input_format: str | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Loaded:
        """As `load`, for a plan in `project`. A repository that is nested in it is only one of its folders."""
        loaded = self.load(path, root, input_format, progress)
        if root is None and isinstance(loaded, Recording):
            for run in loaded.runs:
                if top := top_around(run.places, project):
                    return self.load(path, top, input_format, progress)
        return loaded

    def files_behind(self, path: str) -> list[str]:
        """The file and those of its sub-agents, with any that have appeared since the last load."""
        entries = list(self._entries.get(path, {}).values())
        return list(dict.fromkeys((path, *(file for each in entries for file in (*each.files, *each.new_files())))))

    def keep_only(self, paths: Iterable[str]) -> None:
        wanted = set(paths)
        for kept in (self._entries, self._effect_files):
            for path in kept.keys() - wanted:
                kept.pop(path, None)


def _read(path: str, root: str | None, input_format: str | None, progress: Callable[[int], None] | None) -> Loaded:
    with suppress(MemoryError):
        if input_format == receipt_logs.NAME or (input_format is None and receipt_logs.is_receipt_log(path)):
            return receipt_logs.read_receipt_log(path, progress)
        return Recording(read_runs(path, input_format=input_format, root=root, progress=progress))
    raise InputError(f"there is not enough memory to read {path}")


class _Entry:
    """One reading of a file, and the state of the disk that it came from."""

    def __init__(self, path: str, read: Callable[[], Loaded]) -> None:
        self.path = path
        self.result: Loaded | str
        # Stamps are taken first, so that a file that grows while it is read is read again.
        self.files = _stamps([path])
        self._runs: list[Run] = []
        self._folders: _Stamps = {}  # Where a new sub-agent's file would appear.
        self._new_files: set[str] = set()
        self.files |= _stamps(self._agent_files())
        try:
            self.result = read()
        except InputError as error:
            self.result = str(error)
        if not isinstance(self.result, Recording):
            return
        self.result.expect_more_checks()
        self._runs = self.result.runs
        self.files |= _stamps(file for run in self._runs for file in run.files if file not in self.files)
        # Some files are looked for only once the run is known to have started sub-agents.
        self._folders = _stamps(companions_of(path, self._runs).folders) | self._folders

    def is_current(self) -> bool:
        return not self.new_files() and _stamps(self.files) == self.files

    def new_files(self) -> set[str]:
        if not self._new_files and _stamps(self._folders) != self._folders:
            self._new_files = set(self._agent_files()) - self.files.keys()
        return self._new_files

    def _agent_files(self) -> list[str]:
        companions = companions_of(self.path, self._runs)
        self._folders = _stamps(companions.folders)
        return list(companions.files)


def _stamps(paths: Iterable[str]) -> _Stamps:
    return {path: stamp_of(path) for path in paths}
