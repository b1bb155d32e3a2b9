"""A forecast in full: the figures, the causes, and what each remedy is measured to save."""

from collections.abc import Sequence
from typing import NamedTuple

from planbound.analysis.diagnostic import Edit
from planbound.analysis.forecast.answers import Replay
from planbound.analysis.forecast.causes import Cause, causes_of
from planbound.analysis.forecast.recorded_runs import Progress, UnreadableRun
from planbound.analysis.forecast.remedies import NewLine, edited, is_routine, lines_for
from planbound.analysis.forecast.replay import Replayer
from planbound.analysis.snapshot import PlanSnapshot

MOST_REMEDIES = 30  # Each costs a replay.
_MOST_AT_ONCE = 8
_RUNS_TO_TELL_A_HABIT = 5


class Remedy(NamedTuple):
    lines: list[NewLine]
    edits: list[Edit]
    after: Replay  # Under the plan with these lines.
    saves: int  # Questions, and denials too where what is outside the plan is denied.


class Overview(NamedTuple):
    replay: Replay
    unreadable: list[UnreadableRun]
    causes: list[Cause]
    remedies: dict[str, Remedy]  # By the key of a cause.
    best: Remedy | None  # The routine lines that save most, together.


def overview_of(
    snapshot: PlanSnapshot,
    replayer: Replayer,
    replay: Replay,
    unreadable: list[UnreadableRun],
    progress: Progress | None = None,
) -> Overview:
    causes, remedies = causes_of(replay), {}
    curable = [cause for cause in causes if cause.kind in ("not-granted", "limit")][:MOST_REMEDIES]
    for done, cause in enumerate(curable):
        if progress:
            progress(done, len(curable))
        remedy = _measured(snapshot, replayer, replay, lines_for(cause, snapshot))
        if remedy and (remedy.saves > 0 or not cause.risk):
            remedies[cause.key] = remedy
    routine = [
        remedy
        for cause in curable
        if _is_needless(cause, replay) and (remedy := remedies.get(cause.key)) and all(map(is_routine, remedy.lines))
    ]
    best = _measured(snapshot, replayer, replay, _without_repeats(routine[:_MOST_AT_ONCE]))
    return Overview(replay, unreadable, causes, remedies, best if best and best.saves > 0 else None)


def _is_needless(cause: Cause, replay: Replay) -> bool:
    """It does no known harm, people seldom refuse it, and it is no quirk of one run among many."""
    recurs = len({each.run for each in cause.instances}) > 1 or len(replay.runs) < _RUNS_TO_TELL_A_HABIT
    return not cause.risk and recurs and cause.refused * 4 < len(cause.instances)


def _measured(snapshot: PlanSnapshot, replayer: Replayer, replay: Replay, lines: list[NewLine]) -> Remedy | None:
    if not lines or (found := edited(snapshot, lines)) is None:
        return None
    after = replayer.replay(found[1].plan.plan, replay)
    return Remedy(lines, found[0], after, replay.asked + replay.denied - after.asked - after.denied)


def _without_repeats(remedies: Sequence[Remedy]) -> list[NewLine]:
    lines = list(dict.fromkeys(line for remedy in remedies for line in remedy.lines))
    return [
        line
        for line in lines
        if not any(
            other.agent == line.agent
            and other.grant.effect != line.grant.effect
            and other.grant.effect.contains(line.grant.effect)
            for other in lines
        )
    ]
