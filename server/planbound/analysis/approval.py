"""What counts as approved for a plan. The editor, `lint` and `diff` all ask here."""

from contextlib import suppress
from functools import lru_cache

from planbound.analysis.snapshot import NEW_PLAN, Approved
from planbound.base.errors import InputError
from planbound.plans.branch import Branch
from planbound.plans.git_runner import GitError
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.document import Document

LINK_OUT = "it is a link out of the repository, so git has no history of its text"


def approved_for(branch: Branch, plan: ResolvedPlan) -> Approved:
    """The plan's earlier version, wherever it was then."""
    try:
        if branch.leaves_repository(plan.path):
            return not_compared(branch.label, plan.path, LINK_OUT)
        return approved_version(branch, plan.path, branch.previous_path_of(plan.path), plan)
    except (GitError, InputError) as error:
        return not_compared(branch.label, plan.path, str(error))


def approved_version(branch: Branch, path: str, previous: str | None, now: ResolvedPlan | None = None) -> Approved:
    """What the plan at `previous` in the baseline approves for the one at `path`. Raises `GitError`."""
    if previous is None:
        return Approved(branch.label, empty_plan(path), lack=NEW_PLAN)
    why = "has errors"
    with suppress(InputError):
        if branch.left_repository(previous):
            why = "is a link out of the repository"
        else:
            earlier = branch.before.resolve(previous, like=now.document if now else None)
            # A broken `deny` would vanish from a version with errors, and its removal go unseen.
            if earlier.first_error is None or (now and previous == path and _texts(now) == _texts(earlier)):
                return Approved(branch.label, earlier, moved=previous != path)
    return Approved(branch.label, empty_plan(path), lack=f"its earlier version {why}, so nothing counts as approved")


def not_compared(label: str, path: str, cause: str) -> Approved:
    return Approved(label, empty_plan(path), problem=cause)


@lru_cache(maxsize=256)  # The editor tells by identity that nothing has changed.
def empty_plan(path: str) -> ResolvedPlan:
    return ResolvedPlan(path, "", Document("", "plan"), None, None)


def _texts(plan: ResolvedPlan) -> list[list[str]]:
    return [[line.text for line in document.lines] for each in plan.chain for document in each.documents.values()]
