"""All that one version of a plan loosens against another."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator

from planbound.algebra.diff import (
    Diff,
    DiffVerdict,
    Loosening,
    diff_permits,
    diff_with_programs,
    lost_restrictions,
    pair_agents,
)
from planbound.algebra.effect import Effect
from planbound.algebra.permit import Permit
from planbound.algebra.witness import NO_PROGRAMS, Programs
from planbound.base.credential_names import looks_like_credential
from planbound.plans.contract import Contract
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.run_statements import Gate, Require, TraceLine
from planbound.syntax.statements import Line
from planbound.syntax.values import spell_name


def diff_plans(
    approved: ResolvedPlan, requested: ResolvedPlan, *, moved: bool = False, programs: Programs = NO_PROGRAMS
) -> Diff:
    """`moved` says that the file itself was renamed, so that its relative names may now point elsewhere."""
    diff = diff_with_programs(approved.top.permit, requested.top.permit, programs)
    return diff._replace(loosenings=(*diff.loosenings, *other_loosenings(approved, requested, moved=moved)))


def loosens(before: ResolvedPlan, after: ResolvedPlan) -> bool:
    """Whether `diff_plans` would ask for approval, without the cost of explaining why."""
    pairings = pair_agents(before.top.permit, after.top.permit)
    return (
        any(pairing.fitted.misfits for pairing in pairings)
        or any(entry.verdict is DiffVerdict.NEEDS_APPROVAL for pairing in pairings for entry in pairing.asks())
        or any(lost_restrictions(pairings))
        or any(other_loosenings(before, after))
    )


def other_loosenings(approved: ResolvedPlan, requested: ResolvedPlan, *, moved: bool = False) -> Iterator[Loosening]:
    """Those that permits do not show. Each subject starts with its statement's keyword, or is a comment."""
    yield from contract_loosenings(approved.contract, requested.contract)
    yield from _traces(approved, requested, moved)
    yield from _ceiling(approved, requested)
    yield from files_without_history(approved, requested)
    yield from freed_secrets(approved.named_secrets - requested.named_secrets, requested.top.permit)
    if any("ignore[" in document.text.lower() for document in requested.documents.values()):
        before, after = (Counter(key for _, key in ignores(plan)) for plan in (approved, requested))
        for rule, subject in after - before:
            yield Loosening(f"# planbound: ignore[{rule}]", f"new, on `{subject}`")


def files_without_history(approved: ResolvedPlan, requested: ResolvedPlan) -> Iterator[Loosening]:
    """Whatever such a file says now, or no longer says, nobody has reviewed it."""
    if approved.lacks_history is not None:
        used = {file.path for plan in (*approved.chain, *requested.chain) for file in plan.used_files}
        for path in sorted(filter(approved.lacks_history, used)):
            subject = f'use "{os.path.basename(path)}"'
            yield Loosening(
                subject, "git ignores this file, or it lies outside the repository, so it is never approved"
            )


def ignores(plan: ResolvedPlan) -> list[tuple[int, tuple[str, str]]]:
    """Each silenced rule with what it is silenced for, and its line."""
    lines = [*enumerate(plan.document.lines)]
    lines += [(number, used.line) for number, each in plan.uses.items() for used in each.lines if not used.file.is_set]
    return [(number, (rule, _subject(line))) for number, line in lines if line.words for rule in line.ignores]


def _subject(line: Line) -> str:
    kind, colon, scope = line.subject_text.partition(":")
    return f"{line.keyword} {kind.lower() if colon else kind}{colon}{scope}"


def contract_loosenings(old: Contract, new: Contract) -> Iterator[Loosening]:
    for name in sorted(old.once - new.once):
        yield Loosening(f"once {spell_name(name)}", "removed")
    keys = {(each.tool, frozenset(each.arguments)) for each in new.once_by}
    for keyed in old.once_by:
        # Comparing fewer arguments finds more repeats, but no longer doubts a call that lacks one of the others.
        if (keyed.tool, frozenset(keyed.arguments)) not in keys:
            yield Loosening(f"once {keyed}", "removed")
    requires: dict[tuple[str, str], list[Require]] = {}
    for line in new.requires:
        requires.setdefault((line.first.tool, line.then.tool), []).append(line)
    for line in old.requires:
        if not any(_requires_as_much(each, line) for each in requires.get((line.first.tool, line.then.tool), ())):
            yield Loosening(str(line), "removed or weakened")
    if old.only_tools is not None and new.only_tools is None:
        yield Loosening("only-tools", "removed")
    elif old.only_tools is not None and (added := [t for t in new.only_tools or () if t not in old.only_tools]):
        yield Loosening("only-tools", "now also lists " + ", ".join(f"`{name}`" for name in added))
    if old.attempts is not None and (new.attempts is None or new.attempts > old.attempts):
        change = "removed" if new.attempts is None else f"raised to {new.attempts}"
        yield Loosening(f"attempts {old.attempts}", change)
    for count, before, after in zip(Gate._fields, old.gate, new.gate, strict=True):
        # The default is 0 errors and 0 unproven. For the other two it is 0 in some formats and no limit in the rest.
        if after != before and (after > (before or 0) if after is not None else count not in ("errors", "unproven")):
            yield Loosening(f"gate {count}", "removed" if after is None else f"raised to {after}")
    for name in sorted({*old.defines, *new.defines}):
        before_set, after_set = (set(each[name]) if name in each else None for each in (old.defines, new.defines))
        if before_set != after_set:
            change = "added" if before_set is None else "removed" if after_set is None else "changed"
            yield Loosening(f"define {spell_name(name)}", change)
    for glob in sorted({*old.fails_when} ^ {*new.fails_when}):
        yield Loosening(f'fails-when "{glob}"', "removed" if glob in old.fails_when else "added")


def _requires_as_much(new: Require, old: Require) -> bool:
    pairs = [set(zip(line.first.arguments, line.then.arguments, strict=True)) for line in (new, old)]
    return pairs[0] >= pairs[1]


def _traces(approved: ResolvedPlan, requested: ResolvedPlan, moved: bool) -> Iterator[Loosening]:
    def files(line: TraceLine, plan: ResolvedPlan) -> str:
        folder = os.path.dirname(plan.path) if moved and not line.pattern.startswith("~/") else ""
        return os.path.normpath(os.path.join(folder, line.pattern))

    def as_strict(new: TraceLine, old: TraceLine) -> bool:
        same = (new.root, new.expect_fail) == (old.root, old.expect_fail)
        return same and new.required >= old.required and set(new.tags) >= set(old.tags)

    by_files: dict[str, list[TraceLine]] = {}
    for _, new in requested.scenarios:
        by_files.setdefault(files(new, requested), []).append(new)
    for _, old in approved.scenarios:
        if not any(as_strict(new, old) for new in by_files.get(files(old, approved), ())):
            yield Loosening(f'trace "{old.pattern}"', "removed or weakened")


def _ceiling(approved: ResolvedPlan, requested: ResolvedPlan) -> Iterator[Loosening]:
    if approved.ceiling is None:
        return
    if requested.ceiling is None:
        yield Loosening(f'within "{approved.ceiling.name}"', "cannot be used" if requested.ceiling_error else "removed")
    for old, new in zip(approved.chain[1:], requested.chain[1:], strict=False):
        subject = f'within "{new.name}"'
        if old.ceiling and not new.ceiling:
            yield Loosening(subject, f"no longer stands under `{old.ceiling.name}`")
        if [each.text for each in old.documents.values()] == [each.text for each in new.documents.values()]:
            continue
        diff = diff_permits(old.as_ceiling, new.as_ceiling)
        for entry in diff.entries:
            if entry.verdict is DiffVerdict.NEEDS_APPROVAL:
                yield Loosening(subject, f"the ceiling now allows `{entry}`", entry.witness)
        if lost := [
            loosening.subject for loosening in (*diff.loosenings, *contract_loosenings(old.contract, new.contract))
        ]:
            # What the plan loses along with its ceiling is reported as its own.
            pairings = pair_agents(approved.top.permit, requested.top.permit)
            own = {
                loosening.subject
                for loosening in (
                    *lost_restrictions(pairings),
                    *contract_loosenings(approved.contract, requested.contract),
                )
            }
            yield from (Loosening(subject, f"the ceiling loosens `{line}`") for line in lost if line not in own)


def freed_secrets(dropped: Iterable[Effect], requested: Permit) -> Iterator[Loosening]:
    """`$NAME` is a secret only while the plan names it, so dropping the name frees the variable."""
    for scope in sorted(dropped, key=str):
        name = scope.text.removeprefix("secret:")
        is_freed = not requested.restrictions.names(scope) and not looks_like_credential(name)
        if name.isidentifier() and is_freed:
            yield Loosening(f"allow {scope}", f"removed, so `${name}` no longer counts as a secret")
