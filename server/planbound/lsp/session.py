"""The server's state: open documents, their snapshots, and keeping what the client shows true."""

from __future__ import annotations

import logging
from collections.abc import Callable

from lsprotocol import types

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.diagnostic import Diagnostic
from planbound.analysis.lint import lint
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.lsp.addresses import Mapper, path_of, uri_of
from planbound.lsp.buffers import Buffer, BufferSource, key_of
from planbound.lsp.checks import TraceChecks, Worker
from planbound.lsp.client import Client
from planbound.lsp.publishing import Encoder, Json, capped, merged, notice
from planbound.plans.resolved import ResolvedPlan

_LOG = logging.getLogger(__name__)


class OpenFile:
    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer
        self.snapshot: FileSnapshot | None = None  # None when the file is gone or cannot be analysed.
        self.diagnostics: list[Diagnostic] = []
        self.encoded: list[Json] = []
        self.findings: dict[str, list[Json]] = {}  # By trace file.
        self.checks = TraceChecks()
        self.inputs: tuple[object, ...] = ()


class Session:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.mapper = Mapper()
        self.source = BufferSource()
        self.analyzer = Analyzer(self.source)
        self.worker = Worker(self.source)
        self.files: dict[str, OpenFile] = {}  # By `key_of` their path.
        self._published: dict[str, tuple[str, int | None, list[Json]]] = {}

    def file(self, uri: str) -> OpenFile | None:
        return self.files.get(key_of(path_of(uri)))

    def open(self, item: types.TextDocumentItem) -> None:
        buffer = Buffer(item)
        key = key_of(buffer.path)
        if known := self.files.get(key):
            known.checks.stop()
        self.source.buffers[key] = buffer
        self.files[key] = OpenFile(buffer)
        self._published.pop(key, None)
        self._edited(self.files[key])

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if file := self.file(params.text_document.uri):
            file.buffer.change(params, self.mapper)
            self._edited(file)

    def close(self, uri: str) -> None:
        key = key_of(path_of(uri))
        if file := self.files.pop(key, None):
            del self.source.buffers[key]
            file.checks.task.cancelled = True
            file.checks.stop()
            self.analyzer.forget(file.buffer.path)
            self.refresh(lambda other: file.buffer.path in self.traces_of(other))
            self.release_traces()

    def set_baseline(self, ref: object) -> None:
        base = ref.strip() if isinstance(ref, str) and ref.strip() else None
        if base != self.source.base:
            self.source.base = base
            self.source.baselines.clear()
            self.refresh()

    def refresh(self, recheck: Callable[[OpenFile], bool] = lambda file: False) -> None:
        """Bring every open file up to date. `recheck` picks the plans whose traces may have changed."""
        changed = [self._update(file, recheck(file)) for file in self.files.values()]
        self._publish()
        if any(changed):
            self.client.refresh_annotations()

    def traces_of(self, file: OpenFile) -> list[str]:
        checked = file.checks.checked
        return [path for scenario in checked.report.scenarios for path in scenario.files] if checked else []

    def release_traces(self) -> None:
        if not any(file.checks.running for file in self.files.values()):
            self.worker.keep_only([path for file in self.files.values() for path in self.traces_of(file)])

    def encoder(self, *snapshots: FileSnapshot) -> Encoder:
        documents = {plan.path: plan.document for snapshot in snapshots for plan in plans_behind(snapshot)}
        documents |= {snapshot.path: snapshot.document for snapshot in snapshots}
        return Encoder(self.mapper, documents, {file.buffer.path: file.buffer.uri for file in self.files.values()})

    def _edited(self, file: OpenFile) -> None:
        # The file under the user's hands comes first, and alone: the others may take longer.
        self._update(file, recheck=False)
        self._publish()
        others = [other for other in self.files.values() if other is not file]
        changed = [self._update(other, file.buffer.path in self.traces_of(other)) for other in others]
        if any(changed):
            self._publish()
            self.client.refresh_annotations()

    def _update(self, file: OpenFile, recheck: bool) -> bool:
        """Whether anything that the file shows may have changed."""
        try:
            return self._analyse(file, recheck)
        except InputError as error:
            problem = [] if file.buffer.gone else [notice(str(error), "error")]
        except Exception as error:
            _LOG.exception("cannot analyse %s", file.buffer.path)
            problem = [notice(f"Planbound failed on this file ({type(error).__name__}); see its log", "error")]
        file.checks.stop()
        changed = file.snapshot is not None
        self.client.results_changed(file.buffer.uri)
        file.snapshot, file.diagnostics, file.encoded, file.findings, file.inputs = None, [], problem, {}, ()
        return changed

    def _analyse(self, file: OpenFile, recheck: bool) -> bool:
        buffer, checks = file.buffer, file.checks
        snapshot = self.analyzer.snapshot(buffer.path, buffer.language, checks.checked)
        while self.source.baseline_errors:
            self.client.tell(self.source.baseline_errors.pop(), types.MessageType.Warning)
        inputs: tuple[object, ...]
        if isinstance(snapshot, PlanSnapshot):
            if snapshot.plan.first_error is not None or not snapshot.plan.scenarios:
                if checks.plan is not None:
                    self.client.results_changed(buffer.uri)
                checks.stop()
                snapshot = snapshot.with_checked(None)
            elif recheck or checks.plan is not snapshot.plan:
                self._check(file, snapshot)
            inputs = snapshot.plan, snapshot.approved, snapshot.checked, checks.unchecked
        else:
            inputs = snapshot.document, snapshot.against, snapshot.against_error
        if inputs == file.inputs:
            return False
        encoder, earlier = self.encoder(snapshot), file.snapshot
        file.snapshot, file.inputs = snapshot, inputs
        if not isinstance(snapshot, PlanSnapshot):
            self.client.results_changed(buffer.uri)
        file.diagnostics = lint(snapshot, limits.DIAGNOSTICS_PER_FILE + 1)
        file.encoded = [encoder.diagnostic(snapshot.path, diagnostic) for diagnostic in file.diagnostics]
        if isinstance(snapshot, PlanSnapshot) and snapshot.checked is not getattr(earlier, "checked", None):
            file.findings = {}
            for path, finding in encoder.findings(snapshot.checked.report) if snapshot.checked else ():
                file.findings.setdefault(path, []).append(finding)
        return True

    def _check(self, file: OpenFile, snapshot: PlanSnapshot) -> None:
        def done() -> None:
            self.refresh()
            self.client.results_changed(file.buffer.uri)
            self.release_traces()

        file.checks.start(self.worker, snapshot, self.client.with_progress, done)

    def _publish(self) -> None:
        wanted: dict[str, tuple[str, int | None, list[Json]]] = {}
        for key, file in self.files.items():
            wanted[key] = file.buffer.uri, file.buffer.version, file.encoded
        for file in self.files.values():
            for path, findings in file.findings.items():
                uri, version, own = wanted.get(key_of(path)) or (uri_of(path), None, [])
                wanted[key_of(path)] = uri, version, merged(own, findings)
        for key, (uri, *_) in self._published.items():
            if key not in wanted:
                self.client.publish(uri, None, [])
        for key, state in wanted.items():
            if self._published.get(key) != state:
                self.client.publish(state[0], state[1], capped(state[2]))
        self._published = wanted


def plans_behind(snapshot: FileSnapshot) -> list[ResolvedPlan]:
    plan = snapshot.plan if isinstance(snapshot, PlanSnapshot) else snapshot.against
    return plan.chain if plan else []


async def settled(file: OpenFile | None, seconds: float = 2.0) -> FileSnapshot | None:
    """The file's snapshot, once the trace results have caught up with it or that has taken too long."""
    if file is None:
        return None
    await file.checks.settled(seconds)
    return file.snapshot
