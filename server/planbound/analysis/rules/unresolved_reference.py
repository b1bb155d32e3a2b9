import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from planbound.algebra.items import quote
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Related, Rule
from planbound.analysis.edits import replace
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot, location_of
from planbound.base.errors import InputError
from planbound.base.text import near_miss, printable, shown
from planbound.plans.resolver import referenced_name
from planbound.plans.shipped_sets import set_meant, set_names
from planbound.plans.source import locate
from planbound.syntax.statements import Span, Step, Use
from planbound.syntax.values import spell_name

_MOST_FILES = 5


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    yield from _unusable(snapshot, "within", "ceiling", snapshot.plan.ceiling_error)
    for number, used in snapshot.plan.uses.items():
        if used.error:
            related = [Related(location_of(used.error_at), "the line at fault")] if used.error_at else []
            span, mend = snapshot.document.lines[number].subject, partial(_other_use, snapshot, number)
            yield RULE.at(number, span, printable(used.error), related=related, fixes=mend)
    for number, said in snapshot.plan.scenarios:
        scenario = snapshot.checked.scenarios.get(said) if snapshot.checked else None
        if scenario is None:
            continue
        span = snapshot.document.lines[number].subject
        if scenario.files or scenario.errors:
            yield from (RULE.at(number, span, printable(error)) for error in scenario.errors[:_MOST_FILES])
        elif said.required:
            message = f"no file matches `{shown(said.pattern, None)}`; if that is fine, add `optional`"
            yield RULE.at(number, span, message, fixes=partial(_make_optional, snapshot, number))


def _check_effects(snapshot: EffectsSnapshot) -> Iterator[Diagnostic]:
    yield from _unusable(snapshot, "against", "plan", snapshot.against_error)
    # Any type may act, with its parent's permit. One that is nearly a delegate's name would test the wrong one.
    names = {name.lower(): name for name in snapshot.against.top.permit.nearest_delegates} if snapshot.against else {}
    for number, step in snapshot.document.statements:
        agent, span = step.agent if isinstance(step, Step) else None, snapshot.document.lines[number].clause("AS")
        if span and agent and agent not in names.values() and (meant := near_miss(agent, names)):
            message = f"the plan has no delegate `{printable(agent)}`; did you mean `{printable(names[meant])}`?"
            fixes = partial(_change, number, span, f"as {spell_name(names[meant])}")
            yield RULE.at(number, span, message, fixes=fixes)._replace(severity="warning")


def _unusable(snapshot: FileSnapshot, keyword: str, role: str, error: str | None) -> Iterator[Diagnostic]:
    number = snapshot.document.first(keyword)
    if error and number is not None:
        span, fixes = snapshot.document.lines[number].subject, partial(_other_file, snapshot, number)
        yield RULE.at(number, span, f"the {role} cannot be used: {printable(error)}", fixes=fixes)


def _other_use(snapshot: PlanSnapshot, number: int) -> list[Fix]:
    line = snapshot.document.lines[number]
    use = line.statement
    assert isinstance(use, Use)
    if not use.is_set:
        is_a_set = use.name in set_names()
        return _change(number, line.subject, use.name) if is_a_set else _other_file(snapshot, number, use.name)
    meant = quote(use.name) if use.name.lower().endswith(".plan") else set_meant(use.name)
    return _change(number, line.subject, meant) if meant and meant != use.name else []


def _other_file(snapshot: FileSnapshot, number: int, named: str | None = None) -> list[Fix]:
    folder, slash, name = (named or referenced_name(snapshot.document) or "").rpartition("/")
    with suppress(InputError):
        beside = locate(folder + slash or ".", snapshot.path)
        others = [each for each in snapshot.source.entries(beside) if os.path.join(beside, each) != snapshot.path]
        plans = {each.lower().removesuffix(".plan"): each for each in others if each.lower().endswith(".plan")}
        meant = near_miss(name.removesuffix(".plan"), plans)
        if meant and name not in snapshot.source.entries(beside):
            return _change(number, snapshot.document.lines[number].subject, quote(folder + slash + plans[meant]))
    return []


def _make_optional(snapshot: PlanSnapshot, number: int) -> list[Fix]:
    line = snapshot.document.lines[number]
    required = next((word.span for word in line.words if word.kind == "REQUIRED"), None)
    edit = replace(number, required or Span(line.span.end, line.span.end), "optional" if required else "  optional")
    return [Fix("Let this line match no file", (edit,))]


def _change(number: int, span: Span, text: str) -> list[Fix]:
    return [Fix(f"Change to `{printable(text)}`", (replace(number, span, text),))]


RULE = Rule(
    "unresolved-reference",
    "Form",
    "error",
    "A ceiling, a used file or set, a trace or an effect file's plan is missing, unreadable or broken, or ceilings or "
    "`use` lines form a cycle. A `trace` "
    "line that matches no file is an error too, unless it says `optional`. An `as` that nearly names a delegate "
    "is a warning.",
    Example('within "tem.plan"\nallow read-tree:src\n', others=(("team.plan", "allow read-tree:.\n"),)),
    'within "team.plan"\nallow read-tree:src\n',
    _check,
    _check_effects,
)
