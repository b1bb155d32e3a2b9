"""Building the run of an agent that works in a project."""

import os
from collections.abc import Sequence

from planbound.actions.tools import ToolTable
from planbound.hosts.projects import recorded_places
from planbound.runs.recorder import Recorder
from planbound.runs.run import Call


class AgentRecorder(Recorder):
    """A recorder whose root is the project, wherever in it the agent started."""

    def __init__(self, path: str, format_name: str, root: str | None, tools: ToolTable, own_folder: str) -> None:
        """`own_folder` is where this machine's copy of the agent keeps its recordings."""
        super().__init__(path, format_name, root, tools)
        self._is_root_given = root is not None
        self._is_local = os.path.abspath(path).startswith(os.path.join(own_folder, ""))
        self._find_project()

    def enter(self, folder: object) -> None:
        before = self.run.places
        super().enter(folder)
        if self.run.places is not before:
            self._find_project()

    def missing_agents(self, starts: Sequence[Call], hint: str = "") -> None:
        """These calls started sub-agents whose own calls were not found."""
        path = self.path
        for call in starts:
            self.path = call.path
            self.missing(call.line, f"a sub-agent ran here, and not all its calls are in this file or beside it{hint}")
        self.path = path

    def _find_project(self) -> None:
        start, home = self.run.places.root, self.run.places.home
        if start is None:
            return
        if self._is_local and os.path.isdir(start):
            home = os.path.realpath(os.path.expanduser("~"))
        self.run.places = recorded_places(start, home, is_top=self._is_root_given)
