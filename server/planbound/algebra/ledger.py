"""What is left of a permit, and the decision on one effect."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from planbound.algebra.amounts import ZERO, subtract
from planbound.algebra.budget import Budget
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason, Verdict
from planbound.algebra.restrictions import UNRESTRICTED, Restriction
from planbound.algebra.tool_scopes import amounts_of, unknown_amount
from planbound.algebra.view import PLAIN, View


class Decision(NamedTuple):
    verdict: Verdict
    reason: Reason
    position: int | None = None  # The grant that pays, or whose limit is in the way.
    restriction: Restriction | None = None


_ALLOW, _GRANTED = Verdict.ALLOW, Reason.GRANTED
_FREE = Decision(_ALLOW, _GRANTED)
_NO_GRANT = Decision(Verdict.DENY, Reason.NO_MATCHING_GRANT)


class Ledger:
    def __init__(self, permit: Permit) -> None:
        self.permit = permit
        self.time = permit.issued_at  # The latest time seen, so that it cannot be wound back.
        self.left: dict[int, Budget] = dict(permit.kept)

    def remaining(self, position: int) -> Budget:
        return self.left.get(position) or self.permit.grants[position].budget

    def decide(self, effect: Effect, byte_cost: int, view: View, approved: bool) -> Decision:
        """Changes nothing."""
        restrictions = self.permit.restrictions
        judgement = restrictions.judge(effect, view) if restrictions.lines else UNRESTRICTED
        if judgement is UNRESTRICTED:
            return _FREE if view.observed else self._find_payer(effect, byte_cost, view, approved)
        if judgement.denied_by:
            return Decision(Verdict.DENY, Reason.DENIED_BY_RULE, None, judgement.denied_by)
        paid = _FREE if view.observed else self._find_payer(effect, byte_cost, view, approved)
        asking = judgement.permitted_by
        # `ask net:HOST,POST,secret` permits the lower classes too, but leaves them to a grant if there is one.
        if asking and (paid.verdict is Verdict.DENY or asking.holds(view.granted_as(effect))):
            paid, line, reason = _FREE, asking, Reason.APPROVAL_REQUIRED
        elif paid.verdict is not _ALLOW:
            return paid
        elif judgement.asked_by:
            line, reason = judgement.asked_by, Reason.APPROVAL_REQUIRED
        elif judgement.met_by:
            line, reason = judgement.met_by, Reason.MAY_MEET_RESTRICTION
        else:
            return paid
        if approved:
            return Decision(_ALLOW, _GRANTED, paid.position, line)
        return Decision(Verdict.NEEDS_APPROVAL, reason, paid.position, line)

    def covers_started(self, launcher: Effect, view: View) -> bool:
        """Whether an `exec` or `exec-prefix` line answers for the launcher, and so for what it starts.

        Ask before the launcher is charged. A grant that is used up answers too, where the launcher has nothing else.
        """
        permitting = self.permit.restrictions.permitters(launcher, view)
        if any(isinstance(line.permits, CommandScope) for line in permitting):
            return True
        verdict, _, position, _ = self._find_payer(launcher, 0, view, False)
        if verdict is _ALLOW:
            return position is not None and bool(self._by_words([position]))
        return position is not None and not permitting

    def spend(self, position: int, byte_cost: int, effect: Effect | None, times: int = 1) -> Budget:
        """Charge calls that `decide` allowed, with their bytes in all and the effect of each, and give what is left."""
        calls, size, expires, totals = before = self.left.get(position) or self.permit.grants[position].budget
        if totals:
            totals = subtract(totals, amounts_of(effect, totals), times)
        elif calls is None and size is None:
            return before
        numbers = None if calls is None else calls - times, None if size is None else size - byte_cost, expires, totals
        left = self.left[position] = tuple.__new__(Budget, numbers)
        return left

    def spend_totals(self, position: int, amounts: Mapping[str, Decimal], times: int = 1) -> None:
        """For a call of which only the amounts are at hand."""
        left = self.remaining(position)
        self.left[position] = left._replace(totals=subtract(left.totals, amounts, times))

    def refund(self, position: int, byte_cost: int, effect: Effect | None) -> None:
        self.spend(position, -byte_cost, effect, -1)

    def obstacle(self, position: int, byte_cost: int, effect: Effect | None = None) -> Reason | None:
        calls, size, expires, totals = self.left.get(position) or self.permit.grants[position].budget
        if expires is not None and self.time >= expires:
            return Reason.PERMIT_EXPIRED
        if calls == 0:
            return Reason.CALL_BUDGET_EXHAUSTED
        if size is not None and size < byte_cost:
            return Reason.BYTE_BUDGET_EXHAUSTED
        return Reason.TOTAL_EXHAUSTED if totals and self.exceeded_total(position, effect) else None

    def exceeded_total(self, position: int, effect: Effect | None) -> str | None:
        """The first argument of which the call has more than is left."""
        totals = self.remaining(position).totals
        amounts = amounts_of(effect, totals)
        return next((argument for argument, left in totals if amounts.get(argument, ZERO) > left), None)

    def _can_count(self, position: int, effect: Effect) -> bool:
        return unknown_amount(effect, self.permit.grants[position].budget.totals) is None

    def _by_words(self, positions: list[int]) -> list[int]:
        return [position for position in positions if isinstance(self.permit.grants[position].effect, CommandScope)]

    def _find_payer(self, effect: Effect, byte_cost: int, view: View, approved: bool) -> Decision:
        index = self.permit.index
        scoped = index.containing(effect) if view is PLAIN else index.paying(effect, view)
        if not scoped:
            return _NO_GRANT
        if len(scoped) == 1:
            position = scoped[0]
        else:
            able = [position for position in scoped if self.obstacle(position, byte_cost, effect) is None]
            if effect.family == "tool":
                able = [position for position in able if self._can_count(position, effect)] or able
            if view.command and view.command.launches:
                able = self._by_words(able) or able  # These pay for what it starts too.
            position = index.payer(able) if able else index.tightest(scoped)
        if obstacle := self.obstacle(position, byte_cost, effect):
            return Decision(Verdict.DENY, obstacle, position)
        if index.grants[position].budget.totals and not approved and not self._can_count(position, effect):
            return Decision(Verdict.NEEDS_APPROVAL, Reason.AMOUNT_UNKNOWN, position)
        return tuple.__new__(Decision, (_ALLOW, _GRANTED, position, None))  # The hot path; twice as fast as a call.
