"""What the server keeps about one plan or effect file, open or closed."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from planbound.analysis.diagnostic import Diagnostic
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.lsp.addresses import uri_of
from planbound.lsp.buffers import Buffer
from planbound.lsp.checks import TraceChecks
from planbound.lsp.connection import Json
from planbound.lsp.forecasts import PlanForecast
from planbound.syntax.document import language_of
from planbound.syntax.statements import Language

if TYPE_CHECKING:
    from planbound.lsp.live_plan import LivePlan, LiveState


class LiveView:
    """What is known of an open plan's enforcement and runs. `live_watching.py` keeps it current."""

    def __init__(self) -> None:
        self.plan: LivePlan | None = None
        self.state: LiveState | None = None
        self.has_failed = False
        self.diagnostics: list[Json] = []  # One for each of the state's offers.
        self.turn = asyncio.Lock()
        self.looking: asyncio.Future[None] | None = None


class TrackedFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.buffer: Buffer | None = None  # None while it is closed.
        self.snapshot: FileSnapshot | None = None  # None when the file is gone or cannot be analysed.
        self.last_valid: FileSnapshot | None = None  # What hints fall back on while a line is half typed.
        self.diagnostics: list[Diagnostic] = []
        self.encoded: list[Json] = []
        self.findings: dict[str, list[Json]] = {}  # By trace file.
        self.findings_of: object = None  # The results that `findings` came from.
        self.trace_stamps: dict[str, object] = {}  # As they were when a check was last begun for a change on disk.
        self.checks = TraceChecks()
        self.live = LiveView()
        self.forecast = PlanForecast()
        self.inputs: tuple[object, ...] = ()

    @property
    def uri(self) -> str:
        return self.buffer.uri if self.buffer else uri_of(self.path)

    @property
    def version(self) -> int | None:
        return self.buffer.version if self.buffer else None

    @property
    def language(self) -> Language:
        return self.buffer.language if self.buffer else language_of(self.path)

    @property
    def traces(self) -> list[str]:
        checked = self.checks.checked
        return [path for scenario in checked.report.scenarios for path in scenario.files] if checked else []

    @property
    def before_errors(self) -> FileSnapshot | None:
        """The last version that had no errors, with the newest results of its traces."""
        valid = self.last_valid
        return valid.with_checked(self.checks.checked) if isinstance(valid, PlanSnapshot) else valid


async def settled(file: TrackedFile | None, seconds: float = 2.0) -> FileSnapshot | None:
    """The file's snapshot, once the trace results have caught up with it or that has taken too long."""
    if file is None:
        return None
    await file.checks.settled(seconds)
    return file.snapshot
