import os
from collections.abc import Iterator
from functools import partial
from operator import attrgetter

from planbound.actions.action import Need
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Rule
from planbound.analysis.edits import insert_into
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import listing, shown
from planbound.hosts.host import SettingsFile
from planbound.hosts.registry import HOSTS
from planbound.monitor.local_places import local_places
from planbound.syntax.document import Document

_CONTROLS = (
    SettingsFile("git hooks", ".git/hooks/pre-commit", "write-tree:.git"),
    *sorted((file for host in HOSTS for file in host.settings_files), key=attrgetter("is_rare")),
)


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    plan = snapshot.plan
    places = local_places(plan.project)
    files = [("this plan" if each is plan else f"the ceiling `{shown(each.name)}`", each.path) for each in plan.chain]
    files += [(f"`{shown(os.path.basename(path))}`, which it uses", path) for path in plan.used_paths]
    reached: dict[str, list[tuple[str, str]]] = {}
    plans = (SettingsFile(label, path, "") for label, path in files if os.path.isabs(path))
    for label, path, denial, is_rare in (*plans, *_CONTROLS):
        need = places.need("write", path)
        grants = plan.top.revision.containing(need.effect) if isinstance(need, Need) else []
        if grants and is_rare:  # It counts only where it exists, or the grant names it.
            top = path.partition("/")[0]
            exists = not {top, top + "/"}.isdisjoint(snapshot.source.entries(plan.project))
            grants = [grant for grant in grants if exists or top in grant.effect.text]
        if not grants or not isinstance(need, Need):
            continue
        judgement = plan.top.permit.restrictions.judge(need.effect, need.view)
        for grant in grants if judgement.denied_by is None and judgement.asked_by is None else ():
            reached.setdefault(grant.text, []).append((label, denial or need.effect.text))
    for text, targets in reached.items():
        number = plan.top.line_of[text]
        labels, denials = (list(dict.fromkeys(column)) for column in zip(*targets, strict=True))
        message = f"this grant lets the agent write {listing(labels, 'and')}"
        fixes = partial(_fixes, snapshot.document, denials)
        yield RULE.at(number, snapshot.document.lines[number].subject, message, fixes=fixes)


def _fixes(document: Document, denials: list[str]) -> list[Fix]:
    edit = insert_into(document, document.root, [f"deny  {denial}" for denial in denials])
    return [Fix("Deny " + listing([f"`{shown(denial)}`" for denial in denials], "and"), (edit,), narrows=True)]


RULE = Rule(
    "can-edit-own-plan",
    "Over-authority",
    "warning",
    "A grant lets the agent write this plan, a ceiling, a used file, git hooks or its own settings, and so widen what "
    "it may do next time. Narrow the grant, deny those files, or add `use protected`, which asks first.",
    Example("allow write-tree:.\n"),
    "allow write-tree:src\n",
    _check,
)
