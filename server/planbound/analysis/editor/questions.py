"""What a running agent had to ask, and the edits after which it would not have to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planbound.actions.action import Action, Need
from planbound.algebra.budget import UNBOUNDED, Grant
from planbound.algebra.ledger import Decision, Ledger
from planbound.algebra.recharge import PastCall, recharged
from planbound.algebra.records import Reason, Receipt, Verdict
from planbound.analysis.diagnostic import Edit, Fix
from planbound.analysis.edits import allow_line, difference, insert_into, rewrite_grant
from planbound.analysis.inference.scopes import can_be_written
from planbound.analysis.inference.suggest import grant_within_ceiling
from planbound.analysis.snapshot import PlanSnapshot, first_statement
from planbound.base.masking import MASK
from planbound.base.text import count, listing, shown
from planbound.monitor.own_commands import own_command_in
from planbound.monitor.ruling import Ruling, Status
from planbound.plans.agents import Agent

ANSWERS = {
    "yes": "you said yes",
    "no": "you said no",
    "open": "no answer yet",
    "denied": "it was denied",
    "observed": "only observed",
}
_MOST_OFFERS = 10
_MOST_TRIES = 40
_MOST_STEPS = 16  # Each adds a line, or doubles a limit.


class Question(NamedTuple):
    call: PastCall
    answer: str  # A key of `ANSWERS`.


class Asking(NamedTuple):
    """One run."""

    questions: Sequence[Question]  # Oldest first.
    history: Sequence[PastCall]  # What it has spent, which a new line does not refill.
    now: int  # Seconds since it began.


class Offer(NamedTuple):
    line: int
    message: str
    fixes: tuple[Fix, ...]


class _Obstacle(NamedTuple):
    receipt: Receipt
    decision: Decision


def offers_for(snapshot: PlanSnapshot, runs: Sequence[Asking]) -> list[Offer]:
    """Newest first. Questions that the same lines would end, and that got the same answer, make one offer."""
    alike: dict[object, list[tuple[Question, Asking]]] = {}
    for run in runs:
        for question in reversed(run.questions):
            record, receipts = question.call
            is_for_people = own_command_in(Action(tuple(Need(each.effect, each.view) for each in receipts)))
            if not (is_for_people or (record.details or {}).get("doubts")):  # No line helps either kind.
                key = record.agent, question.answer, *(receipt.effect for receipt in receipts)
                alike.setdefault(key, []).append((question, run))
    found: dict[tuple[str, str], tuple[Offer, list[str], int]] = {}
    ledgers = _Ledgers()
    unsettled = (each for each in alike.values() if ledgers.refusals(snapshot, *each[0]))
    for _, group in zip(range(_MOST_TRIES), unsettled, strict=False):
        question, run = group[0]
        if offer := _offer(snapshot, question, run, ledgers):
            key = offer.fixes[0].title, question.answer
            if key not in found and len(found) == _MOST_OFFERS:
                break
            first, effects, times = found.get(key, (offer, [], 0))
            effects += (f"`{shown(each.receipt.effect)}`" for each in ledgers.refusals(snapshot, question, run))
            found[key] = first, effects, times + len(group)
    return [
        offer._replace(message=_message(list(dict.fromkeys(effects)), answer, times) + offer.message)
        for (_, answer), (offer, effects, times) in found.items()
    ]


def _message(effects: list[str], answer: str, times: int) -> str:
    what = listing(effects if len(effects) <= 3 else [*effects[:2], f"{len(effects) - 2:,} more"], "and")
    often = f" ({count(times, 'call')})" * (times > 1)
    if answer == "denied":
        return f"the agent was denied {what}{often}"
    if answer == "observed":
        return f"the plan would have stopped the agent at {what}{often}"
    return f"the agent had to ask about {what}{often}: {ANSWERS[answer]}"


class _Ledgers:
    """Charging a run again is slow, so it is done only where a limit is at stake, and once for each version."""

    def __init__(self) -> None:
        # A limit that was found to be high enough, by the grant that it replaces. The next search starts from it.
        self.raised: dict[tuple[tuple[str, ...], Grant], Grant] = {}
        self._known: dict[tuple[PlanSnapshot, int], dict[str, Ledger]] = {}

    def obstacles(self, snapshot: PlanSnapshot, question: Question, run: Asking) -> list[_Obstacle]:
        """What would stop the same call if it came now."""
        record, receipts = question.call
        top = snapshot.plan.top.permit
        permit = top.acting(record.agent)
        payers = (permit.grants[at] for each in receipts for at in permit.index.paying(each.effect, each.view))
        ledger = Ledger(permit)
        if any(grant.budget != UNBOUNDED for grant in payers):
            if (key := (snapshot, id(run))) not in self._known:
                self._known[key] = {name: each.ledger for name, each in recharged(top, run.history, {}).items()}
            ledger = self._known[key][permit.id]
            ledger.time = run.now
        decided = (_Obstacle(each, ledger.decide(each.effect, each.byte_cost, each.view, False)) for each in receipts)
        return [each for each in decided if each.decision.verdict is not Verdict.ALLOW]

    def refusals(self, snapshot: PlanSnapshot, question: Question, run: Asking) -> list[_Obstacle]:
        """The obstacles, unless an `ask` or `deny` line is among them: that is what the plan's author wants."""
        found = self.obstacles(snapshot, question, run)
        is_meant = any(each.decision.restriction or each.decision.verdict is not Verdict.DENY for each in found)
        return [] if is_meant else found


def _offer(snapshot: PlanSnapshot, question: Question, run: Asking, ledgers: _Ledgers) -> Offer | None:
    refusals, agent = ledgers.refusals(snapshot, question, run), _acting(snapshot, question)
    whom = f" for `{shown(agent.name)}`" * bool(agent.chain)
    answer = f" ({ANSWERS[question.answer]})" * (question.answer in ("yes", "no"))
    fixes: dict[tuple[Edit, ...], Fix] = {}
    for is_exact in (False, True):
        if allowed := _allowing(snapshot, question, run, ledgers, is_exact):
            after, grants = allowed
            edits = tuple(difference(snapshot.document.text, after.document.text))
            lines = listing([f"`{shown(grant)}`" for grant in grants], "and")
            fixes.setdefault(edits, Fix(f"Allow {'only ' * bool(fixes)}{lines}{whom}{answer}", edits))
    denials = list(_denying(snapshot, agent, refusals, whom + answer)) if question.answer == "no" else []
    if not (fixes or denials):
        return None
    limited = [each.decision.position for each in refusals if each.decision.position is not None]
    if limited:
        grant = agent.permit.grants[limited[0]]
        return Offer(agent.line_of[grant.text], f"; `{shown(grant)}` has too little left", (*denials, *fixes.values()))
    line = agent.block.start if agent.chain else first_statement(snapshot.document)[0]
    return Offer(line, "", (*denials, *fixes.values()))


def _allowing(
    snapshot: PlanSnapshot, question: Question, run: Asking, ledgers: _Ledgers, is_exact: bool
) -> tuple[PlanSnapshot, list[Grant]] | None:
    """A version that fits its ceiling, and under which the call is seen to be allowed."""
    grants: dict[str, Grant] = {}
    originals: dict[str, Grant] = {}
    for _ in range(_MOST_STEPS):
        if not ledgers.obstacles(snapshot, question, run):
            chain = _acting(snapshot, question).chain
            ledgers.raised |= {(chain, original): grants[scope] for scope, original in originals.items()}
            return snapshot, list(grants.values())
        if not (refusals := ledgers.refusals(snapshot, question, run)):
            return None
        (receipt, decision), agent = refusals[0], _acting(snapshot, question)
        effect, position = receipt.effect, decision.position
        if position is not None and (raised := grants.get(agent.permit.grants[position].effect.text)):
            position = agent.permit.index.positions[raised.text]  # Not the smaller one beside it, from another file.
        ruling = Ruling(Status.REFUSED, agent.permit, effect, decision.reason, position)
        ruling = ruling._replace(byte_cost=receipt.byte_cost, view=receipt.view)
        grant = grant_within_ceiling(snapshot.plan.plan, agent.chain, ruling, run.now)
        if grant and is_exact and position is None and effect.family in ("read", "write") and can_be_written(effect):
            grant = Grant(effect, grant.budget)
        replaced = None if position is None else agent.permit.grants[position]
        if grant and replaced:
            originals.setdefault(grant.effect.text, replaced)
            grant = ledgers.raised.get((agent.chain, replaced), grant)
        if grant is None or MASK in grant.text or (after := _with_grant(snapshot, agent, grant, replaced)) is None:
            return None
        snapshot, grants[grant.effect.text] = after, grant
    return None


def _with_grant(snapshot: PlanSnapshot, agent: Agent, grant: Grant, replaced: Grant | None) -> PlanSnapshot | None:
    document = snapshot.document
    if replaced in agent.block.grants and replaced:
        edits = [rewrite_grant(document, agent.line_of[replaced.text], [grant])]
    else:
        edits = [insert_into(document, agent.block, [allow_line(grant)])]
    parent = snapshot.plan.parent_of(agent)
    while parent and not parent.permit.index.containing(grant.effect):  # A delegate has only what its parent has.
        edits.append(insert_into(document, parent.block, [allow_line(grant)]))
        parent = snapshot.plan.parent_of(parent)
    after = snapshot.with_edits(edits)
    return None if after.has_errors else after


def _denying(snapshot: PlanSnapshot, agent: Agent, refusals: list[_Obstacle], ending: str) -> Iterator[Fix]:
    for receipt, decision in refusals[:3]:
        if (
            decision.reason is Reason.NO_MATCHING_GRANT
            and can_be_written(receipt.effect)
            and MASK not in receipt.effect.text
        ):
            edit = insert_into(snapshot.document, agent.block, [f"deny  {receipt.effect}"])
            if not snapshot.with_edits([edit]).has_errors:
                yield Fix(f"Deny `{shown(receipt.effect)}`{ending}", (edit,))


def _acting(snapshot: PlanSnapshot, question: Question) -> Agent:
    permit = snapshot.plan.top.permit.acting(question.call.record.agent)
    return next(agent for agent in snapshot.plan.agents if agent.permit.id == permit.id)
