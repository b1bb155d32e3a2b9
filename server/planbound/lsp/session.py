"""The server's state: the files that it tracks, their snapshots, and keeping what the client shows true."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Iterable

from lsprotocol import types

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.editor.half_typed import with_earlier_verdicts
from planbound.analysis.lint import lint
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.lsp.addresses import Mapper, path_of, uri_of
from planbound.lsp.buffers import Buffer, BufferSource, key_of
from planbound.lsp.checks import Worker
from planbound.lsp.client import Client
from planbound.lsp.connection import Json
from planbound.lsp.publishing import Encoder, capped, merged, notice
from planbound.lsp.tracked_file import LiveView, TrackedFile
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.source import MissingFile

_LOG = logging.getLogger(__name__)
_MOST_FOLLOWED = 16


class Session:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.mapper = Mapper()
        self.source = BufferSource()
        self.analyzer = Analyzer(self.source)
        self.worker = Worker(self.source)
        # All by `key_of` their path.
        self.files: dict[str, TrackedFile] = {}  # The open ones.
        self.closed: dict[str, TrackedFile] = {}  # Those of `listed` and `_followed` that are not open.
        self.listed: dict[str, str] = {}  # The paths of the workspace's plans and effect files.
        self._followed: deque[str] = deque(maxlen=_MOST_FOLLOWED)  # Others, which a view may be showing.
        self._published: dict[str, tuple[str, int | None, list[Json]]] = {}

    def file(self, uri: str) -> TrackedFile | None:
        """The open file."""
        return self.files.get(key_of(path_of(uri)))

    def tracks(self, file: TrackedFile) -> bool:
        key = key_of(file.path)
        return file is (self.files.get(key) or self.closed.get(key))

    def open(self, params: types.DidOpenTextDocumentParams) -> None:
        buffer = Buffer(params.text_document)
        key = key_of(buffer.path)
        file = self.files[key] = self.files.get(key) or self.closed.pop(key, None) or TrackedFile(buffer.path)
        file.path, file.buffer = buffer.path, buffer
        self.source.buffers[key] = buffer
        if key in self._published and self._published[key][0] == buffer.uri:
            del self._published[key]
        self._edited(file, recheck=file.checks.checked is None)
        if isinstance(file.snapshot, PlanSnapshot):  # It may have been analysed while it was closed.
            file.forecast.follow(file.snapshot, file.uri, self.client)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if (file := self.file(params.text_document.uri)) and file.buffer:
            file.buffer.change(params, self.mapper)
            self._edited(file)

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        key = key_of(path_of(params.text_document.uri))
        if file := self.files.pop(key, None):
            del self.source.buffers[key]
            file.buffer, file.live = None, LiveView()
            file.forecast.stop()
            if key in self.listed or key in self._followed:
                self.closed[key] = file
                self._update(file, recheck=False)
            else:
                self._drop(file)
            self.refresh(lambda other: file.path in other.traces)
            self.release_traces()

    def follow(self, uri: str) -> TrackedFile:
        """Keep telling the client when this file's results change, even if it is closed."""
        path = path_of(uri)
        key = key_of(path)
        if key not in self.listed and key not in self._followed:
            self._followed.append(key)
        return self.files.get(key) or self.closed.setdefault(key, TrackedFile(path))

    def set_listed(self, paths: Iterable[str]) -> None:
        before, listed = self.listed, {key_of(path): path for path in paths}
        self.listed = before if listed == before else listed
        for key in self.listed.keys() - self.files.keys() - self.closed.keys():
            self.closed[key] = TrackedFile(self.listed[key])
        for key in self.closed.keys() - self.listed.keys() - set(self._followed):
            self._drop(self.closed.pop(key))
        if self.listed is not before:
            self.refresh()
            self.release_traces()
            self.client.files_changed()

    def set_baseline(self, ref: object) -> None:
        base = ref.strip() if isinstance(ref, str) and ref.strip() else None
        if base != self.source.base:
            self.source.base = base
            self.source.baselines.clear()
            self.refresh()

    def refresh(self, recheck: Callable[[TrackedFile], bool] = lambda file: False) -> None:
        """Bring every open file up to date. `recheck` picks the plans whose traces may have changed."""
        changed = [self._update(file, recheck(file)) for file in self.files.values()]
        self.publish()
        if any(changed):
            self.client.refresh_annotations()

    def refresh_one(self, file: TrackedFile, *, recheck: bool = False) -> None:
        if self._update(file, recheck):
            self.publish()
            if file.buffer:
                self.client.refresh_annotations()

    def release_traces(self) -> None:
        files = [*self.files.values(), *self.closed.values()]
        if not any(file.checks.running for file in files):
            self.worker.keep_only([path for file in files for path in file.traces])

    def encoder(self, *snapshots: FileSnapshot) -> Encoder:
        documents = dict(file for each in snapshots for plan in plans_behind(each) for file in plan.documents.items())
        documents |= {snapshot.path: snapshot.document for snapshot in snapshots}
        return Encoder(self.mapper, documents, {file.path: file.uri for file in self.files.values()})

    def _drop(self, file: TrackedFile) -> None:
        file.checks.task.cancelled = True
        file.checks.stop()
        self.analyzer.forget(file.path)
        self.client.results_changed(file.uri)

    def _edited(self, file: TrackedFile, *, recheck: bool = False) -> None:
        # The file under the user's hands comes first, and alone: the others may take longer.
        self._update(file, recheck)
        self.publish()
        changed = [self._update(other, file.path in other.traces) for other in self.files.values() if other is not file]
        if any(changed):
            self.publish()
            self.client.refresh_annotations()

    def _update(self, file: TrackedFile, recheck: bool) -> bool:
        """Whether anything that the file shows may have changed."""
        try:
            return self._analyse(file, recheck)
        except MissingFile:
            problem = []
        except InputError as error:
            problem = [notice(str(error), "error")]
        except Exception as error:
            _LOG.exception("cannot analyse %s", file.path)
            problem = [notice(f"Planbound failed on this file ({type(error).__name__}); see its log", "error")]
        file.checks.stop()
        file.findings_of, file.live = None, LiveView()
        changed = file.snapshot is not None or problem != file.encoded
        file.snapshot, file.diagnostics, file.encoded, file.findings, file.inputs = None, [], problem, {}, ()
        if changed:
            self.client.results_changed(file.uri)
            self.client.approval_changed(file.uri)
        return changed

    def _analyse(self, file: TrackedFile, recheck: bool) -> bool:
        checks = file.checks
        snapshot = self.analyzer.snapshot(file.path, file.language, checks.checked)
        while self.source.baseline_errors:
            self.client.tell(self.source.baseline_errors.pop(), types.MessageType.Warning)
        inputs: tuple[object, ...]
        if isinstance(snapshot, PlanSnapshot):
            if snapshot.has_errors:
                checks.pause()
            elif not snapshot.plan.scenarios:
                checks.stop()
                snapshot = snapshot.with_checked(None)
            elif recheck or checks.plan is not snapshot.plan:
                self._check(file, snapshot)
            inputs = snapshot.plan, snapshot.approved, snapshot.checked, checks.unchecked
        else:
            checks.stop()
            inputs = snapshot.document, snapshot.against, snapshot.against_error
        is_new = inputs != file.inputs
        self._update_findings(file, snapshot)
        if checks.plan is None and (is_new or recheck):
            self.client.results_changed(file.uri)  # No check is coming that would say so.
        if not is_new:
            return False
        if isinstance(snapshot, PlanSnapshot) and inputs[:2] != file.inputs[:2]:
            self.client.approval_changed(file.uri)
        encoder = self.encoder(snapshot)
        file.snapshot, file.inputs = snapshot, inputs
        if file.buffer and isinstance(snapshot, PlanSnapshot):
            file.forecast.follow(snapshot, file.uri, self.client)
        file.last_valid = file.last_valid if snapshot.has_errors else snapshot
        file.diagnostics = lint(snapshot, limits.DIAGNOSTICS_PER_FILE + 1)
        if isinstance(snapshot, EffectsSnapshot) and isinstance(file.last_valid, EffectsSnapshot):
            file.diagnostics = with_earlier_verdicts(file.diagnostics, snapshot, file.last_valid)
        file.encoded = [encoder.diagnostic(snapshot.path, diagnostic) for diagnostic in file.diagnostics]
        return True

    def _update_findings(self, file: TrackedFile, snapshot: FileSnapshot) -> None:
        """Only an open plan marks the lines of its traces, or old runs would crowd the list of problems."""
        checked = snapshot.checked if file.buffer and isinstance(snapshot, PlanSnapshot) else None
        if checked is not file.findings_of:
            file.findings, file.findings_of = {}, checked
            for path, finding in self.encoder(snapshot).findings(checked.report) if checked else ():
                file.findings.setdefault(path, []).append(finding)

    def _check(self, file: TrackedFile, snapshot: PlanSnapshot) -> None:
        def done() -> None:
            self.refresh_one(file)
            self.client.results_changed(file.uri)
            self.release_traces()

        if file.buffer:
            file.checks.start(self.worker, snapshot, limits.BACKGROUND_TRACE_BYTES, done, self.client.with_progress)
        else:
            file.checks.start(self.worker, snapshot, limits.CLOSED_PLAN_TRACE_BYTES, done, lambda _, work: work)

    def publish(self) -> None:
        shown = {key: file for key, file in self.closed.items() if file.encoded and key in self.listed} | self.files
        wanted = {key: (file.uri, file.version, file.encoded + file.live.diagnostics) for key, file in shown.items()}
        for file in self.files.values():
            for path, findings in file.findings.items():
                uri, version, own = wanted.get(key_of(path)) or (uri_of(path), None, [])
                wanted[key_of(path)] = uri, version, merged(own, findings)
        for key, (uri, *_) in self._published.items():
            if key not in wanted or wanted[key][0] != uri:
                self.client.publish(uri, None, [])
        for key, state in wanted.items():
            if self._published.get(key) != state:
                self.client.publish(state[0], state[1], capped(state[2]))
        self._published = wanted


def plans_behind(snapshot: FileSnapshot) -> list[ResolvedPlan]:
    plan = snapshot.plan if isinstance(snapshot, PlanSnapshot) else snapshot.against
    return plan.chain if plan else []
