"""A recorded run, call by call, through the monitor. The check and the timeline both read this."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap
from typing import Any, NamedTuple

from planbound.actions.action import Action
from planbound.algebra.restrictions import UNRESTRICTED
from planbound.checks.contracts import call_failed
from planbound.monitor.monitor import Monitor
from planbound.monitor.ruling import Ruling, Status, describe
from planbound.plans.contract import Contract
from planbound.plans.plan import Plan
from planbound.runs.run import Call, Outcome, Run

# What follows from one run and a small part of a plan, kept from one edit of the plan to the next.
Memo = dict[str, tuple[object, Any]]
_NEVER_RAN = (Outcome.REFUSED, Outcome.NOT_FOUND)


class Recording:
    """The runs of one file."""

    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        self.memos: list[Memo | None] = [None] * len(runs)

    def expect_more_checks(self) -> None:
        self.memos = [{} for _ in self.runs]


@dataclass(slots=True)
class LoggedCall(Call):
    """A call in a receipt log, which alone records what a guard made of it."""

    left_open: bool = False  # It was put to a person, and the log does not have the answer.
    denial: str = ""  # Why it was denied, if it was.


class Judged(NamedTuple):
    call: Call
    action: Action
    rulings: list[Ruling]
    charged: bool


class Judge:
    """Give it the calls of one run in order."""

    def __init__(self, plan: Plan, run: Run, memo: Memo | None = None) -> None:
        self.monitor = Monitor(plan, run.places)
        self._defined = _defined_actions(self.monitor, run, {} if memo is None else memo)

    def __call__(self, index: int, call: Call) -> Judged:
        monitor, action = self.monitor, self._defined.get(index) or call.action
        if call.outcome in _NEVER_RAN:
            return Judged(call, action, monitor.preview(action, call.agent, call.time or 0), False)
        if call.named_files:
            action = _with_named_files(monitor, call, action)
        charge = call.tool not in monitor.plan.contract.once or not _failed(call, monitor.plan.contract)
        rulings = monitor.record(action, call.agent, call.time or 0, call.result_size, charge=charge)
        return Judged(call, action, _without_settled_doubts(rulings) if call.named_files else rulings, charge)


def judge_calls(plan: Plan, run: Run, memo: Memo | None = None) -> Iterator[Judged]:
    return starmap(Judge(plan, run, memo), enumerate(run.calls))


def status_of(call: Call, ruling: Ruling) -> str:
    """allowed, unproven, blocked-attempt or not-permitted."""
    outside = ruling.status is Status.REFUSED or (ruling.status is Status.ASK and call.prompts_bypassed)
    if isinstance(call, LoggedCall):
        if call.approved and ruling.effect and not outside:
            return "allowed"
        if call.left_open:
            return "unproven" if ruling.status else "allowed"
    if call.outcome in _NEVER_RAN:
        return "blocked-attempt" if outside else "allowed"  # What never ran needs no proof.
    return "not-permitted" if outside else "unproven" if ruling.status else "allowed"


def explain(call: Call, ruling: Ruling) -> str:
    """The ruling as a sentence, with what the trace adds to it."""
    sentence = describe(ruling)
    if ruling.status is Status.ALLOWED:
        return sentence
    if isinstance(call, LoggedCall) and (call.approved or call.left_open):
        return sentence + ("; a person was asked, and the log does not have the answer" if call.left_open else "")
    if call.outcome in _NEVER_RAN:
        return sentence + ("; the call was refused" if call.outcome is Outcome.REFUSED else "; there was no such file")
    if ruling.status is Status.ASK:
        return sentence + (", but the run bypassed prompts" if call.prompts_bypassed else ", and none is recorded")
    if ruling.view.observed and any(need.effect == ruling.effect for need in call.named_files):
        return sentence + ", and the search's output names it"
    return sentence


def _defined_actions(monitor: Monitor, run: Run, memo: Memo) -> dict[int, Action]:
    defines = monitor.plan.contract.defines
    if not defines:
        return {}
    actions: dict[int, Action]
    key, actions = memo.get("defines", (None, {}))
    if key != defines:
        actions = {
            index: monitor.as_defined(call.tool, call.action, call.arguments, call.folder)
            for index, call in enumerate(run.calls)
            if call.tool in defines and call.arguments is not None
        }
        memo["defines"] = defines, actions
    return actions


def _with_named_files(monitor: Monitor, call: Call, action: Action) -> Action:
    """The search has paid for what it met, so only restrictions look at the files that its output names."""
    restrictions = monitor.runtime(call.agent).ledger.permit.restrictions
    if not restrictions.about("read"):
        return action
    met = (need for need in call.named_files if restrictions.judge(need.effect, need.view) is not UNRESTRICTED)
    seen = [need._replace(view=need.view._replace(observed=True)) for need in met]
    needed = {need.effect for need in action.needs}
    return action._replace(needs=(*action.needs, *(need for need in seen if need.effect not in needed)))


def _without_settled_doubts(rulings: list[Ruling]) -> list[Ruling]:
    """A search that is seen to meet a line is reported once: the doubt whether it might is gone."""
    met = {ruling.restriction for ruling in rulings if ruling.view.observed and ruling.status > Status.UNPROVEN}
    if not met:
        return rulings
    return [
        ruling._replace(status=Status.ALLOWED, restriction=None, note="is paid for, but met a restricted file")
        if ruling.status is Status.UNPROVEN and ruling.restriction in met
        else ruling
        for ruling in rulings
    ]


def _failed(call: Call, contract: Contract) -> bool:
    """A wider `fails-when` cannot excuse what a ceiling's own `once` counts."""
    ceiling = contract.ceiling
    if ceiling and call.tool in ceiling.once:
        return _failed(call, ceiling)
    return call_failed(call, contract.fails_when)
