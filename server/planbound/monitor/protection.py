"""The files that keep a plan in force. No plan can grant a change to them."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from planbound.actions.action import Action, Need
from planbound.algebra.effect import Effect
from planbound.algebra.paths import CHANGING_FAMILIES, PathScope
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason
from planbound.base.resources import shipped_file
from planbound.base.text import shown
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.ruling import Ruling, Status
from planbound.plans.plan import Plan

_OWN_CODE = "Planbound's own code"


class Protected(NamedTuple):
    path: str
    role: str
    is_folder: bool = False
    work_tree: str = ""  # Another one, which it lies in. That may be removed, so only a write counts.


def plan_files(plan: Plan) -> list[Protected]:
    """What decides a run, whatever enforces it."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    return [
        Protected(plan.path, "the plan in force"),
        *(Protected(ceiling, "a ceiling of the plan in force") for ceiling in plan.ceilings),
        *(Protected(file, "a file that the plan in force uses") for file in plan.used_files),
        Protected(package, _OWN_CODE, is_folder=True),
        Protected(shipped_file("grammar", "plan.lark"), _OWN_CODE),
    ]


def interpreter_files() -> list[Protected]:
    """What a new process of this program loads. A `.pth` file or a dependency could change any answer."""
    libraries = [path for path in sys.path if os.path.basename(path) in ("site-packages", "dist-packages")]
    files = (sys.executable, os.path.abspath(sys.argv[0]), os.path.join(sys.prefix, "pyvenv.cfg"))
    return [
        *(Protected(folder, _OWN_CODE, is_folder=True) for folder in (*libraries, os.path.dirname(os.__file__))),
        *(Protected(file, _OWN_CODE) for file in files if os.path.isfile(file)),
    ]


def objections(
    action: Action, places: RealPlaces, permit: Permit, protected: Callable[[], Sequence[Protected]]
) -> Iterator[Ruling]:
    for family in CHANGING_FAMILIES:
        changes = (need for need in action.needs if need.effect.family == family)
        if of_family := [need for need in changes if need not in places.unprotected]:
            files = protected()
            trees = {each.work_tree for each in files if each.work_tree and family == "write"}
            touched = {tree for tree in trees if _first_to_hit(Protected(tree, "", True), of_family, places)}
            for each in (each for each in files if not each.work_tree or each.work_tree in touched):
                if effect := _first_to_hit(each, of_family, places):
                    note = f"`{shown(effect)}` could change {each.role} (`{each.path}`), which no plan can grant"
                    yield Ruling(Status.REFUSED, permit, reason=Reason.DENIED_BY_RULE, note=note)
                    return
            places.unprotected.update(of_family)
    for unknown in action.unknowns:
        if unknown.family in CHANGING_FAMILIES:
            note = f"{unknown.explanation}, so it could change the plan or what keeps it in force"
            yield Ruling(Status.UNPROVEN, permit, note=note)
            return


def _first_to_hit(protected: Protected, needs: list[Need], places: RealPlaces) -> Effect | None:
    """The needs are of one family."""
    family = needs[0].effect.family
    if (protected, family) not in places.protected_scopes:
        places.protected_scopes[protected, family] = _scopes_of(protected, family, places)
    scopes, folders = places.protected_scopes[protected, family]
    return next((need.effect for need in needs if _hits(need, scopes, folders)), None)


def _scopes_of(protected: Protected, family: str, places: RealPlaces) -> tuple[list[PathScope], list[PathScope]]:
    """Its spellings from the machine's root, and for a delete those of the folders above it, which may be links."""
    paths = dict.fromkeys((protected.path, os.path.realpath(protected.path)))
    needs = [need for path in paths if isinstance(need := places.need(family, path, tree=protected.is_folder), Need)]
    needs += places.other_names([need.effect for need in needs])
    scopes = [scope for need in needs for scope in _rooted(need)]
    if family != "delete":
        return scopes, []
    above = {scope.segments[:depth] for scope in scopes for depth in range(len(scope.segments))}
    return scopes, [PathScope(family, "//", segments) for segments in above]


def _hits(need: Need, scopes: list[PathScope], folders: list[PathScope]) -> bool:
    for mine in _rooted(need):
        depth = len(mine.segments)
        met = [*filter(mine.intersect, scopes), *filter(mine.contains, folders)]
        # A pattern's own folder stays, and so does whatever is in it under another name.
        if need.narrowing.first_name is not None:
            names = (scope.segments[depth:] for scope in met if scope.is_tree or len(scope.segments) > depth)
            if any(not below or need.narrowing.admits_first(below[0]) for below in names):
                return True
        elif met:
            return True
    return False


def _rooted(need: Need) -> list[PathScope]:
    # Without letter case, since the disk may ignore it.
    spellings = (need.effect, *need.view.aliases)
    return [each.folded() for each in spellings if isinstance(each, PathScope) and each.anchor == "//"]
