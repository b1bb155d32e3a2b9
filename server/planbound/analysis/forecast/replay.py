"""Recorded runs through the monitor and the hook's last step.

After an edit, a call keeps its answer if no changed line reaches it, and if nothing that is spent bears on it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

from planbound.algebra.effect import Effect
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason
from planbound.algebra.view import View
from planbound.analysis.forecast.answers import Answer, Replay, RunAnswers
from planbound.analysis.forecast.plan_changes import CallIndex, PlanChange, searched_by
from planbound.analysis.forecast.recorded_runs import Progress, RecordedRun
from planbound.analysis.forecast.todays_disk import TodaysDisk
from planbound.checks.judging import LoggedCall
from planbound.monitor.answers import answer_to, refuse_own_command
from planbound.monitor.disk_listing import DiskListing
from planbound.monitor.monitor import Decision, Monitor
from planbound.monitor.result_evidence import Endings
from planbound.monitor.ruling import Ruling, Status
from planbound.plans.plan import Plan
from planbound.runs.run import Call, Outcome

_CALLS_BETWEEN_LOOKS = 64


class Replayer:
    """It remembers what it has seen of the disk and of each run. Not safe across threads."""

    def __init__(self, log_folder: str | None = None, outside: str = "ask") -> None:
        self._log_folder, self._outside = log_folder, outside
        self._replayers: dict[int, _RunReplayer] = {}
        self.runs: list[RecordedRun] = []

    def hold(self, runs: Sequence[RecordedRun]) -> None:
        """The runs to replay from now on. Those that are new get a new look at the disk."""
        listing, known = DiskListing(is_replay=True), self._replayers
        self.runs = list(runs)
        self._replayers = {
            id(each.run): known.get(id(each.run)) or _RunReplayer(each, self._log_folder, self._outside, listing)
            for each in runs
        }

    def replay(self, plan: Plan, earlier: Replay | None = None, progress: Progress | None = None) -> Replay:
        """An `earlier` result of this replayer, under any version of the plan, makes it quicker."""
        change = earlier and PlanChange(earlier.plan, plan)
        known = earlier.by_run if earlier and change and not change.is_total else {}
        runs = []
        for done, recorded in enumerate(self.runs):

            def look(done: int = done) -> None:
                if progress:
                    progress(done, len(self.runs))

            look()
            replayer, before = self._replayers[id(recorded.run)], known.get(id(recorded.run))
            reached = replayer.reached_by(change, before) if before and change else None
            if before and reached is not None and not reached and before.recorded == recorded:
                runs.append(before)
            else:
                kept = before.answers if before and reached is not None else None
                answers = replayer.mended(change, kept, reached) if change and kept and reached else None
                runs.append(RunAnswers(recorded, answers or replayer.answers(plan, kept, reached or set(), look)))
        return Replay(plan, runs)


class _RunReplayer:
    def __init__(self, recorded: RecordedRun, log_folder: str | None, outside: str, listing: DiskListing) -> None:
        self._run, self._log_folder, self._outside, self._listing = recorded.run, log_folder, outside, listing
        self._clock = list(accumulate((call.time or 0 for call in self._run.calls), max))
        self._index = CallIndex()
        self._indexed: dict[int, object] = {}
        self._grant_sets: dict[frozenset[tuple[str, str]], frozenset[tuple[str, str]]] = {}  # Shared, to count quickly.
        self._disk: tuple[object, TodaysDisk] | None = None

    def reached_by(self, change: PlanChange, kept: RunAnswers) -> set[int] | None:
        """None for every call."""
        before, after = change.plans
        if change.path_needles:
            links = self._disk_for(after).restricted_links
            old, new = (
                [links(each.restrictions) for each in plan.permit.family().values()] for plan in (before, after)
            )
            if old != new:
                return None
        reached = self._index.reached_by(change)
        for needle in change.path_needles:
            has_seen = partial(self._listing.has_seen, needle)
            reached.update(at for at, searched in kept.searches if searched is None or any(map(has_seen, searched)))
        return reached

    def answers(
        self, plan: Plan, kept: list[Answer] | None, reached: set[int], look: Callable[[], None]
    ) -> list[Answer]:
        monitor, disk = Monitor(plan, self._run.places, holds_ceilings=True), self._disk_for(plan)
        contract, endings = monitor.contract, Endings(monitor.contract)
        counts, answers = _has_counts(plan), []
        for position, call in enumerate(self._run.calls):
            if not contract.is_empty:
                endings.pass_on(call)
            answer = kept[position] if kept and position not in reached else None
            monitor.time = max(monitor.time, call.time or 0)
            if answer and _still_holds(answer, monitor) and _is_paid_again(answer, monitor):
                if answer.happens:
                    monitor.classes = answer.decision.classes
                    if not contract.is_empty:
                        contract.start(contract.track(answer.decision.call), answer.decision.evidence)
            else:
                if not position % _CALLS_BETWEEN_LOOKS:
                    look()
                answer = self._answer(monitor, disk, position, call, counts)
                if answer.happens:
                    monitor.admit(answer.decision)
            if not contract.is_empty and answer.happens:
                endings.expect(call, answer.decision.call)
            answers.append(answer)
        return answers

    def mended(self, change: PlanChange, kept: list[Answer], reached: set[int]) -> list[Answer] | None:
        """The answers with only the reached calls judged again, if each of those spends and reads what it did."""
        plan = change.plans[1]
        monitor, disk = Monitor(plan, self._run.places, holds_ceilings=True), self._disk_for(plan)
        if not monitor.contract.is_empty or change.changes_counts:
            return None
        if any(kept[at].counted_draws is None for at in reached):
            return None
        counts = _has_counts(plan)
        answers = list(kept)
        for position in sorted(reached):
            old = kept[position]
            monitor.time, monitor.classes = self._clock[position], old.classes_before
            new = answers[position] = self._answer(monitor, disk, position, old.call, counts)
            was, now = (each.decision.classes if each.happens else each.classes_before for each in (old, new))
            # Here every budget is whole. That decides alike only for draws which the real one is known to afford.
            if new.counted_draws != old.counted_draws or (new.counted_draws and new.happens != old.happens):
                return None
            if was != now:
                return None
        return answers

    def _answer(self, monitor: Monitor, disk: TodaysDisk, position: int, call: Call, counts: bool) -> Answer:
        decision = monitor.decide(*disk.meet(call, monitor))
        refuse_own_command(decision, monitor)
        permit, action = monitor.permit(decision.call.agent), decision.call.action
        if isinstance(call, LoggedCall):
            decision = _with_what_was_logged(decision, call, permit)
        if self._indexed.get(position) != action:
            self._indexed[position] = action
            self._index.add(position, decision)
        spends = _counted_draws(decision, permit, monitor.plan.ceiling_permits) if counts else []
        used = frozenset((permit.id, permit.grants[at].text) for at, _, _ in decision.draws)
        used = self._grant_sets.setdefault(used, used)
        word = answer_to(decision, self._outside)
        happens = word != "deny" and call.outcome is not Outcome.REFUSED
        return Answer(call, word, decision, monitor.classes, spends, used, searched_by(decision), happens)

    def _disk_for(self, plan: Plan) -> TodaysDisk:
        key = plan.project, plan.path, plan.ceilings, plan.used_files
        if self._disk is None or self._disk[0] != key:
            self._disk = key, TodaysDisk(self._run, plan, self._log_folder, self._listing)
        return self._disk[1]


def _has_counts(plan: Plan) -> bool:
    permits = (*plan.permit.family().values(), *plan.ceiling_permits)
    return any(grant.counted for permit in permits for grant in permit.grants)


def _still_holds(answer: Answer, monitor: Monitor) -> bool:
    if answer.counted_draws is None or answer.classes_before != monitor.classes:
        return False
    decision = answer.decision
    return monitor.contract.is_empty or not (
        any(ruling.breach for ruling in decision.rulings)
        or monitor.contract.objections(decision.call, decision.evidence)
    )


def _is_paid_again(answer: Answer, monitor: Monitor) -> bool:
    """Whether its grants with counts can still pay. If so, and if the call happens, they do."""
    if not answer.counted_draws:
        return True
    agent = answer.decision.call.agent
    positions = monitor.ledger_at(agent, monitor.time).permit.index.positions
    draws = [(positions[text], size, effect) for text, size, effect in answer.counted_draws]
    if not monitor.affordable(agent, draws, 1):
        return False
    if answer.happens:
        monitor.charge(agent, draws)
    return True


def _counted_draws(
    decision: Decision, permit: Permit, ceilings: Sequence[Permit]
) -> list[tuple[str, int, Effect | None]] | None:
    """None unless each effect that a grant with a count could pay for was paid by it, as the only one that could."""
    draws: list[tuple[str, int, Effect | None]] = []
    for ruling in decision.rulings:
        if (effect := ruling.effect) is None or ruling.view.observed:
            continue
        payers = _possible_payers(permit, effect, ruling.view)
        if any(permit.grants[at].counted for at in payers):
            if not ruling.paid or payers != [ruling.position] or ruling.reason is Reason.AMOUNT_UNKNOWN:
                return None
            draws.append((permit.grants[payers[0]].text, ruling.byte_cost, effect))
    action = decision.call.action
    for ceiling in ceilings:
        payers = [at for need in action.needs for at in _possible_payers(ceiling, need.effect, need.view)]
        payers += ceiling.index.of_family("secret") if action.variables else ()
        if any(ceiling.grants[at].counted for at in payers):
            return None
    return draws


def _possible_payers(permit: Permit, effect: Effect, view: View) -> list[int]:
    if effect.family == "net":  # It is also decided as it would be with other data, or on its port.
        return permit.index.nearby(effect)
    return permit.index.paying(effect, view)


def _with_what_was_logged(decision: Decision, call: LoggedCall, permit: Permit) -> Decision:
    """A log has no values to check keyed lines by, and no effects of a call that no plan could grant."""
    rulings = [each for each in decision.rulings if not (each.breach and each.breach.line in call.enforced)]
    if call.denial and not call.action.needs and not call.action.doubts:
        rulings.append(Ruling(Status.REFUSED, permit, note=call.denial, is_final=True))
    return decision._replace(rulings=rulings)
