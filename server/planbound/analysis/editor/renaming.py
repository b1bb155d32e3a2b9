"""Renaming a delegate or a defined name in every file that means the same one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from planbound.algebra.errors import ScopeError
from planbound.analysis.diagnostic import Edit
from planbound.analysis.edits import replace
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.base.errors import InputError
from planbound.base.text import quoted
from planbound.plans.disk import expand
from planbound.syntax.statements import Line, Span, Word
from planbound.syntax.values import read_name, spell_name

Role = Literal["delegate", "tool"]
Changes = list[tuple[FileSnapshot, list[Edit]]]

DECLARING = ("DELEGATE", "DEFINE")
# What the names after each keyword stand for.
_ROLES: dict[str, Role] = {
    "DELEGATE": "delegate",
    "AS": "delegate",
    "DEFINE": "tool",
    "ONCE": "tool",
    "REQUIRE": "tool",
    "BEFORE": "tool",
    "ONLY_TOOLS": "tool",
}


class Name(NamedTuple):
    text: str
    role: Role
    line: int
    span: Span


def names_on(line: Line) -> Iterator[tuple[Word, Role]]:
    role = None
    for word in line.words:
        if word.kind == "KEYED_TOOL":
            name = word.text.rpartition("(")[0]
            yield Word("NAME", name, Span(word.span.start, word.span.start + len(name))), "tool"
        elif word.kind not in ("NAME", "STRING"):
            role = _ROLES.get(word.kind)
        elif role:
            yield word, role


def name_at(snapshot: FileSnapshot, number: int, column: int) -> Name | None:
    return next((name for name in _names_at(snapshot, number) if name.span.start <= column <= name.span.end), None)


def renamed(snapshot: FileSnapshot, name: Name, new: str, known: Sequence[FileSnapshot]) -> Changes:
    """`known` holds `snapshot` and all that may use the name. Raises `InputError` if a meaning would change."""
    new = new.strip()
    if not new or not new.isprintable():
        raise InputError("A name is one or more printable characters.")
    if new == name.text:
        return []
    rename = _delegate_uses if name.role == "delegate" else _tool_uses
    changes: Changes = []
    for file, uses in rename(snapshot, name, known):
        # Also where the name is only used: that use would start to mean what is being renamed.
        if clash := _uses(file, name.role, new):
            raise InputError(f"{quoted(new)} is already used on line {clash[0].line + 1} of {quoted(file.path)}.")
        edits = [replace(use.line, use.span, spell_name(new)) for use in uses]
        if edits:
            _refuse_new_problems(file, edits)
            changes.append((file, edits))
    return changes


def _delegate_uses(
    snapshot: FileSnapshot, name: Name, known: Sequence[FileSnapshot]
) -> Iterator[tuple[FileSnapshot, list[Name]]]:
    plans = [each for each in known if isinstance(each, PlanSnapshot)]
    declaring = [each for each in plans if _uses(each, "delegate", name.text)]
    effect_files = {each.path: each for each in known if isinstance(each, EffectsSnapshot)}
    tests = {plan.path: _effect_files_of(plan, effect_files) for plan in declaring}
    # A name is an agent's type, so it means the same throughout a plan, and in each plan that decides one effect file.
    reached = {snapshot.path}
    using = {path for path, file in effect_files.items() if _uses(file, "delegate", name.text)}
    while more := [plan for plan, files in tests.items() if plan in reached or files & using & reached]:
        for plan in more:
            reached |= {plan, *tests.pop(plan)}
    if not any(plan.path in reached for plan in declaring):
        raise InputError(f"No plan of this file has a delegate {quoted(name.text)}.")
    return ((file, _uses(file, "delegate", name.text)) for file in known if file.path in reached)


def _effect_files_of(plan: PlanSnapshot, effect_files: dict[str, EffectsSnapshot]) -> set[str]:
    paths = {path for path in effect_files if plan.resolver.files_behind([path])[:1] == [plan.path]}
    for _, said in plan.plan.scenarios:
        with suppress(InputError):
            paths |= effect_files.keys() & set(expand(said.pattern, plan.path))
    return paths


def _tool_uses(
    snapshot: FileSnapshot, name: Name, known: Sequence[FileSnapshot]
) -> Iterator[tuple[FileSnapshot, list[Name]]]:
    plans = {each.path: each for each in known if isinstance(each, PlanSnapshot)}
    # By the `within` lines, which still hold while a ceiling has an error.
    chains = {path: [path, *snapshot.resolver.files_behind([path])] for path in plans}
    top = [path for path in chains[snapshot.path] if path in plans and _uses(plans[path], "tool", name.text)][-1]
    family = [plan for path, plan in plans.items() if top in chains[path]]
    lines = (plan.document.lines[use.line] for plan in family for use in _uses(plan, "tool", name.text))
    if not any(line.keyword == "define" for line in lines):
        raise InputError(f"No `define` line names {quoted(name.text)}, so the name is the agent's own.")
    above = [plans[path] for path in chains[top][1:] if path in plans]
    return ((plan, _uses(plan, "tool", name.text)) for plan in dict.fromkeys((*family, *above)))


def _refuse_new_problems(file: FileSnapshot, edits: list[Edit]) -> None:
    after = file.with_edits(edits)
    before, now = (
        dict(each.plan.form_problems if isinstance(each, PlanSnapshot) else each.document.problems)
        for each in (file, after)
    )
    for number in now.keys() - before.keys():
        raise InputError(f"That name would break line {number + 1} of {quoted(file.path)}: {now[number].message}.")


def _uses(snapshot: FileSnapshot, role: Role, text: str) -> list[Name]:
    names = (name for number in range(len(snapshot.document.lines)) for name in _names_at(snapshot, number))
    return [name for name in names if (name.role, name.text) == (role, text)]


def _names_at(snapshot: FileSnapshot, number: int) -> Iterator[Name]:
    for word, role in names_on(snapshot.document.lines[number]):
        with suppress(InputError, ScopeError):
            yield Name(read_name(word.text), role, number, word.span)
