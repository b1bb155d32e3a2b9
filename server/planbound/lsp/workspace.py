"""The plans and effect files of the workspace's folders, and keeping those that are closed up to date."""

import asyncio
import os
import time
from collections.abc import Iterable

from lsprotocol import types

from planbound.analysis.file_search import FoundFiles, find_plan_files
from planbound.base import limits
from planbound.lsp.addresses import path_of
from planbound.lsp.buffers import key_of
from planbound.lsp.session import Session
from planbound.lsp.tracked_file import TrackedFile
from planbound.lsp.watching import Poller, Stamps, stamps_of_traces

_SEARCH_SECONDS = 10.0  # Editors report most new files at once. This finds the rest, such as a moved folder's.
_CHECK_SECONDS = 30.0


class Workspace(Poller):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._folders: set[str] = set()
        self._is_started = False
        self._next_search = 0.0
        self._searching = asyncio.Lock()
        self._told: set[str] = set()
        self._seen: dict[TrackedFile, object] = {}

    def start(self) -> None:
        self._is_started = True
        self.wake()

    def change_folders(self, added: Iterable[str], removed: Iterable[str] = ()) -> None:
        self._folders = (self._folders - set(map(path_of, removed))) | set(filter(os.path.isabs, map(path_of, added)))
        self.search_soon()

    def search_soon(self) -> None:
        self._next_search = 0.0
        self.wake()

    async def search(self) -> list[str]:
        """The workspace's files as they are now, with those that git ignores, which are not listed."""
        async with self._searching:
            began = time.monotonic()
            self._next_search = began + _SEARCH_SECONDS
            paths, problems, ignored = await asyncio.to_thread(_files_under, sorted(self._folders))
            if self._next_search:
                self._next_search += 50 * (time.monotonic() - began)
            if len(paths) > (most := limits.WORKSPACE_FILES):
                problems.append(f"The workspace has over {most:,} plans and effect files. The rest are read when open.")
            if news := [problem for problem in problems if problem not in self._told]:
                self._told.update(news)
                more = f" (and {len(news) - 1:,} more like it)" * (len(news) > 1)
                self._session.client.tell(news[0] + more, types.MessageType.Warning)
            self._session.set_listed(paths[:most])
            return [*paths, *ignored]

    async def look(self) -> None:
        if not self._is_started:
            return
        if time.monotonic() >= self._next_search:
            await self.search()
        session = self._session
        files = list(session.closed.values())
        behind = {file: [file.path, *session.analyzer.resolver.files_behind([file.path])] for file in files}
        # Whether a plan is new or was renamed depends on the other files too.
        baselines = session.source.base, dict(session.source.baselines), session.listed

        def gather() -> dict[TrackedFile, tuple[object, Stamps]]:
            stamp = session.source.stamp
            return {
                file: ((baselines, [stamp(path) for path in paths]), stamps_of_traces(session, file))
                for file, paths in behind.items()
            }

        now = await asyncio.to_thread(gather) if files else {}
        seen, self._seen = self._seen, {file: plans for file, (plans, _) in now.items()}
        began = time.monotonic()
        for file, (plans, traces) in now.items():
            # A check under way is left to finish, or a trace that keeps growing would never be shown.
            recheck = traces != file.trace_stamps and not file.checks.running
            if (recheck or plans != seen.get(file)) and session.closed.get(key_of(file.path)) is file:
                file.trace_stamps = traces if recheck else file.trace_stamps
                session.refresh_one(file, recheck=recheck)
                # One at a time, so that neither typing nor the check of an open plan waits for them all.
                await asyncio.sleep(0)
                await file.checks.settled(_CHECK_SECONDS)
        self.worked = time.monotonic() - began


def _files_under(folders: list[str]) -> FoundFiles:
    found = FoundFiles([], [], [])
    for folder in folders:
        for everything, more in zip(found, find_plan_files(folder), strict=True):
            everything += more
    return found
