"""A recorded run, call by call, through the monitor. The check and the timeline both read this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from planbound.actions.action import Action
from planbound.base.text import shown
from planbound.checks.memo import Memo
from planbound.monitor.monitor import Monitor
from planbound.monitor.recorded_searches import RecordedSearches
from planbound.monitor.result_evidence import NEVER_RAN, Endings, ResultEvidence, monitored
from planbound.monitor.ruling import Ruling, Status, describe
from planbound.plans.plan import Plan
from planbound.runs.run import Call, Outcome, Run


class Recording:
    """The runs of one file."""

    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        self.memos: list[Memo | None] = [None] * len(runs)

    def expect_more_checks(self) -> None:
        self.memos = [Memo() for _ in self.runs]


@dataclass(slots=True)
class LoggedCall(Call):
    """A call in a receipt log, which alone records what a guard made of it."""

    left_open: bool = False  # It was put to a person, and the log does not have the answer.
    denial: str = ""  # Why it was denied, if it was.
    # The `once TOOL(...)` and `require` lines that the guard held it to. A log has no values to check them by.
    enforced: frozenset[str] = frozenset()
    broken: frozenset[str] = frozenset()  # Those that the guard saw it break. A yes does not put it inside the plan.


class Judged(NamedTuple):
    call: Call
    action: Action
    rulings: list[Ruling]
    charged: bool


class Judge:
    """Give it the calls of one run in order."""

    def __init__(self, plan: Plan, run: Run) -> None:
        self.monitor = Monitor(plan, run.places)
        # Annotated events name their own operations, which the contract rules go by.
        self._under_contract = not run.annotated
        self.searches = RecordedSearches(run.places, plan.project)
        self._endings = Endings(self.monitor.contract)

    def __call__(self, call: Call) -> Judged:
        self._endings.pass_on(call)
        decision = self.monitor.decide(monitored(call), ResultEvidence(call, self.searches))
        if has_run := call.outcome not in NEVER_RAN:
            self.monitor.admit(decision)
        self._endings.expect(call, decision.call)
        rulings = decision.rulings
        if not self._under_contract or call.event_index < 0:  # A logged receipt need not be a tool's call.
            rulings = [each for each in rulings if not each.breach or (call.event_index >= 0 and each.breach.is_keyed)]
        if isinstance(call, LoggedCall):
            rulings = [each for each in rulings if not (each.breach and each.breach.line in call.enforced)]
            rulings = [_as_logged(call, each) for each in rulings]
        return Judged(call, decision.call.action, rulings, has_run)

    def may_skip(self, call: Call) -> bool:
        """Whether the contract has nothing against a call. If so, the caller may charge it in place of judging it."""
        contract = self.monitor.contract
        if contract.is_empty:
            return True
        self._endings.pass_on(call)
        return not contract.objections(monitored(call), ResultEvidence(call))

    def skipped(self, call: Call) -> None:
        if not self.monitor.contract.is_empty:
            self._endings.expect(call, monitored(call))


def _as_logged(call: LoggedCall, ruling: Ruling) -> Ruling:
    if ruling.breach is None or ruling.breach.line not in call.broken or ruling.status is Status.REFUSED:
        return ruling
    return ruling._replace(
        status=Status.REFUSED, note=f"the hook saw this call break `{shown(ruling.breach.line, 200)}`"
    )


def judge_calls(plan: Plan, run: Run) -> Iterator[Judged]:
    return map(Judge(plan, run), run.calls)


def status_of(call: Call, ruling: Ruling) -> str:
    """allowed, unproven, blocked-attempt or not-permitted."""
    if ruling.status is Status.ASK and call.approved:
        return "allowed"
    if ruling.breach and ruling.breach.attempt:
        return "not-permitted"  # Trying is what `attempts` limits, whatever came of it.
    outside = ruling.status is Status.REFUSED or (ruling.status is Status.ASK and call.prompts_bypassed)
    if isinstance(call, LoggedCall):
        if call.approved and ruling.effect and not outside:
            return "allowed"
        if call.left_open:
            return "unproven" if ruling.status else "allowed"
    if call.outcome in NEVER_RAN:
        return "blocked-attempt" if outside else "allowed"  # What never ran needs no proof.
    return "not-permitted" if outside else "unproven" if ruling.status else "allowed"


def explain(call: Call, ruling: Ruling) -> str:
    """The ruling as a sentence, with what the trace adds to it."""
    sentence = describe(ruling)
    if ruling.status is Status.ALLOWED:
        return sentence
    if isinstance(call, LoggedCall) and (call.approved or call.left_open):
        return sentence + ("; a person was asked, and the log does not have the answer" if call.left_open else "")
    if ruling.status is Status.ASK and call.approved:
        return sentence + ", and a person said yes"
    if call.outcome in NEVER_RAN:
        return sentence + ("; the call was refused" if call.outcome is Outcome.REFUSED else "; there was no such file")
    if ruling.status is Status.ASK:
        return sentence + (", but the run bypassed prompts" if call.prompts_bypassed else ", and none is recorded")
    if ruling.view.observed and any(need.effect == ruling.effect for need in call.named_files):
        return sentence + ", and the search's output names it"
    return f"{sentence}: {ruling.advice}" if ruling.advice else sentence
