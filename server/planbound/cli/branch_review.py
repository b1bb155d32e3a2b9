"""Reviewing a branch: each plan that it changes, and the settings that put plans in force."""

import os
import re
from collections.abc import Iterator, Sequence

from planbound.algebra.diff import Diff, DiffVerdict, Loosening
from planbound.analysis.approval import LINK_OUT, approved_version, empty_plan
from planbound.analysis.lint import error_lines, errors_of
from planbound.analysis.programs import CATALOGUE
from planbound.base.errors import InputError
from planbound.cli.output import progress
from planbound.cli.review import Review
from planbound.hosts import settings_changes as hook_settings_changes
from planbound.plans.branch import Branch, ChangedPlan, branch_from, work_tree_around
from planbound.plans.changes import diff_plans
from planbound.plans.git_runner import GitError
from planbound.plans.resolver import Resolver
from planbound.plans.source import Source, is_under
from planbound.plans.sparse_checkout import WholeWorkTree


def review_branch(base: str, paths: Sequence[str], *, from_top: bool) -> list[Review]:
    """Files are named from the working folder, or with `from_top` from that of their repository."""
    reviews = []
    with progress() as line:
        for work_tree in dict.fromkeys(map(work_tree_around, paths or [os.getcwd()])):
            line.show(f"looking for changed plans in {work_tree}")
            own = [path for path in paths if work_tree_around(path) == work_tree]
            try:
                found = _review_work_tree(work_tree, base, own)
            except GitError as error:
                raise InputError(f"cannot compare {work_tree} with `{base}`: {error}") from None
            reviews += [_relative(each, work_tree, work_tree if from_top else os.getcwd()) for each in found]
    return reviews


def _review_work_tree(work_tree: str, base: str, paths: Sequence[str]) -> list[Review]:
    branch = branch_from(work_tree, base, Resolver(WholeWorkTree(work_tree)))
    changes = branch.changed_plans(paths, is_other=hook_settings_changes.is_settings_file)
    reviews = _each_edit_once(branch, [_review(branch, change) for change in changes])
    return [*reviews, *_review_settings(branch, paths)]


def _each_edit_once(branch: Branch, reviews: Sequence[Review]) -> Iterator[Review]:
    """A used file names the plans that it reaches. One of those is listed only for what the edit does to it besides."""
    used = {each.path: branch.used_by(each.path) for each in reviews if each.path and each.status != "deleted"}
    by_path = {review.path: review for review in reviews}
    for review in reviews:
        files = [by_path[path] for path in used.get(review.path or "", ()) if path in by_path]
        is_told = files and _wider(review) <= set().union(*map(_wider, files))
        if review.status != "use-changed" or review.error or not is_told:
            yield review._replace(reaches=tuple(plan for plan, paths in used.items() if review.path in paths))


def _wider(review: Review) -> set[str]:
    entries = (entry for entry in review.diff.entries if entry.verdict is DiffVerdict.NEEDS_APPROVAL)
    return {*map(str, entries), *map(str, review.diff.loosenings)}


def _review(branch: Branch, change: ChangedPlan) -> Review:
    def review(diff: Diff, doubts: Sequence[str], error: str | None = None) -> Review:
        diff = diff._replace(loosenings=(*(Loosening("plan", doubt) for doubt in doubts), *diff.loosenings))
        return Review(diff, change.path, change.status, change.previous_path if approved.moved else None, error)

    approved = approved_version(branch, change.path, None if change.status == "not-compared" else change.previous_path)
    nothing = Diff(approved.plan.id, approved.plan.id, ())
    if change.status == "not-compared":
        return review(nothing, ["it cannot be compared"], f"{change.path}: {LINK_OUT}")
    doubts = [approved.lack] if approved.lack and change.previous_path else []
    if change.status == "deleted":
        doubts.append("deleted, so it no longer holds its agent to anything")
        return review(diff_plans(approved.plan, empty_plan(change.path)), doubts)
    try:
        requested = branch.after.resolve(change.path)
    except InputError as refusal:
        return review(nothing, [*doubts, "it cannot be read, so it cannot be reviewed"], str(refusal))
    if requested.first_error is None:
        return review(diff_plans(approved.plan, requested, moved=approved.moved, programs=CATALOGUE), doubts)
    errors = errors_of(requested)
    listed = error_lines(change.path, errors)
    if not requested.is_understood:
        return review(nothing, [*doubts, "it has errors, so it cannot be reviewed"], "\n".join(listed))
    # Every line is understood, so what it asks for can be shown. Nothing in it is covered.
    diff = diff_plans(approved.plan, requested, moved=approved.moved, programs=CATALOGUE)
    diff = diff._replace(entries=tuple(each for each in diff.entries if each.verdict is DiffVerdict.NEEDS_APPROVAL))
    return review(diff, [*doubts, f"line {errors[0].line + 1}: {errors[0].message}"], "\n".join(listed))


def _review_settings(branch: Branch, paths: Sequence[str]) -> Iterator[Review]:
    files = sorted(filter(hook_settings_changes.is_settings_file, {*branch.files(), *paths}))
    versions = {path: (_text(branch.before.source, path), _text(branch.after.source, path)) for path in files}
    if not any(hook_settings_changes.has_hook(before) for before, _ in versions.values()):
        return
    for path, (before, after) in versions.items():
        lost = tuple(Loosening(subject, why) for subject, why in hook_settings_changes.weakenings(before, after))
        if lost and (not paths or any(is_under(path, given) for given in paths)):
            status = "added" if before is None else "modified" if os.path.lexists(path) or after else "deleted"
            yield Review(Diff("settings", "settings", (), lost), path, status, kind="settings")


def _text(source: Source, path: str) -> str | None:
    try:
        return source.read(path)
    except InputError:
        return None


def _relative(review: Review, work_tree: str, start: str) -> Review:
    def name(path: str | None) -> str | None:
        return path and os.path.relpath(path, start)

    def within_text(text: str) -> str:
        return re.sub(rf"(?<!\S){re.escape(work_tree)}(?=/)\S*", lambda path: os.path.relpath(path[0], start), text)

    error = review.error and within_text(review.error)
    reaches = tuple(os.path.relpath(path, start) for path in review.reaches)
    path, previous = name(review.path), name(review.previous_path)
    return review._replace(path=path, previous_path=previous, error=error, reaches=reaches)
