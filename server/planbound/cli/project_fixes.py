"""`lint --fix` over several files, which may rest on each other."""

import os
from collections.abc import Callable, Iterator, Sequence

from planbound.analysis.dependents import Dependents, References
from planbound.analysis.fixing import Recheck, fix_all
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.base.errors import InputError
from planbound.cli.files import is_surely_ours
from planbound.cli.rewriting import rewrite
from planbound.plans.disk import work_tree_of
from planbound.plans.source import is_under

_MOST_PASSES = 12


class ProjectReferences:
    """One search for each project, whatever the number of its plans."""

    def __init__(self, files: Sequence[str]) -> None:
        self._files = files
        self._by_folder: dict[str, References] = {}

    def dependents_of(self, snapshot: PlanSnapshot) -> Dependents:
        # Outside git, a project has no top of its own, and the working folder is the best guess.
        is_here = work_tree_of(snapshot.path) is None and is_under(snapshot.path, os.getcwd())
        folder = os.getcwd() if is_here and os.path.dirname(os.getcwd()) != os.getcwd() else snapshot.plan.project
        if folder not in self._by_folder:
            self._by_folder[folder] = References(snapshot.source, [folder], self._files)
        return Dependents(snapshot, self._by_folder[folder])


def fix_files(
    paths: Sequence[str],
    load: Callable[[str], tuple[FileSnapshot, Recheck]],
    references: ProjectReferences,
    failures: list[str],
    *,
    unsafe: bool,
) -> Iterator[tuple[str, str]]:
    """Each file with each fix that was written to it. A fix in one file can make way for one in another."""
    due = list(paths)
    for _ in range(_MOST_PASSES):
        has_changed = False
        for path in list(due):
            try:
                snapshot, recheck = load(path)
                if not isinstance(snapshot, PlanSnapshot):
                    continue
                text, applied = fix_all(snapshot, recheck, unsafe=unsafe, dependents=references.dependents_of(snapshot))
                if applied and is_surely_ours(path, snapshot.document):
                    rewrite(path, snapshot.document.text, text)
                    has_changed = True
                    yield from ((path, each) for each in applied)
            except InputError as error:
                failures.append(str(error))
                due.remove(path)
        if not has_changed:
            return
