"""What the hook would have answered to each recorded call, under one version of a plan."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from planbound.algebra.effect import Effect
from planbound.analysis.forecast.recorded_runs import RecordedRun
from planbound.monitor.effects import Classes
from planbound.monitor.monitor import Decision
from planbound.monitor.ruling import Ruling, deciding_text, is_forbidden
from planbound.monitor.tracked_files import Listed
from planbound.plans.plan import Plan
from planbound.runs.run import Call


class Answer(NamedTuple):
    call: Call
    word: str  # allow, ask or deny
    decision: Decision  # Its permits may be those of an earlier version of the plan, in which its lines were the same.
    classes_before: Classes
    # What it draws on grants with counts, each by its text. None if any spending at all could change the answer.
    counted_draws: Sequence[tuple[str, int, Effect | None]] | None
    grants_used: frozenset[tuple[str, str]]  # Each by its permit's id and its text.
    searched: Sequence[str | Listed] | None  # See `searched_by`.
    happens: bool  # A question is taken to get a yes, unless the run shows that the call was refused.

    @property
    def objections(self) -> list[Ruling]:
        """Beside a denial, what would only have been asked about does not matter."""
        rulings = [ruling for ruling in self.decision.rulings if ruling.status]
        return list(filter(is_forbidden, rulings)) or rulings


class RunAnswers:
    def __init__(self, recorded: RecordedRun, answers: list[Answer]) -> None:
        self.recorded = recorded
        self.answers = answers
        self.objected = [answer for answer in answers if answer.word != "allow"]
        self.denied = sum(answer.word == "deny" for answer in self.objected)
        self.asked = len(self.objected) - self.denied

    @cached_property
    def searches(self) -> list[tuple[int, Sequence[str | Listed] | None]]:
        return [(at, each.searched) for at, each in enumerate(self.answers) if each.searched is None or each.searched]

    @cached_property
    def lines_met(self) -> Counter[tuple[str, frozenset[tuple[str, str]]]]:
        """How many calls drew on (`allow`), or were asked about or denied by, just these lines of these permits."""
        met = Counter((each.word, frozenset(_lines_in(each.objections))) for each in self.objected)
        for grants, calls in Counter([each.grants_used for each in self.answers if each.happens]).items():
            met["allow", grants] = calls
        return met


def _lines_in(rulings: Iterable[Ruling]) -> Iterator[tuple[str, str]]:
    return ((ruling.permit.id, text) for ruling in rulings if (text := deciding_text(ruling)))


class Replay:
    """The answers under one version of a plan. It never changes."""

    def __init__(self, plan: Plan, runs: list[RunAnswers]) -> None:
        self.plan = plan
        self.runs = runs
        self.calls = sum(len(run.answers) for run in runs)
        self.asked = sum(run.asked for run in runs)
        self.denied = sum(run.denied for run in runs)

    def differences_from(self, earlier: "Replay") -> Iterator[tuple[Answer, Answer]]:
        """Each call that is answered otherwise, with its earlier answer first. Both are of the same runs."""
        for was, now in zip(earlier.runs, self.runs, strict=True):
            if was.answers is not now.answers:
                yield from (pair for pair in zip(was.answers, now.answers, strict=True) if pair[0].word != pair[1].word)

    @cached_property
    def by_run(self) -> dict[int, RunAnswers]:
        return {id(each.recorded.run): each for each in self.runs}
