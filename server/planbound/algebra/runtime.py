"""A permit in use: each check gives a receipt, and spends only when it allows."""

from collections.abc import Iterable, Sequence

from planbound.algebra.abilities import unexamined
from planbound.algebra.budget import UNBOUNDED, Budget, Grant, require_whole
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.errors import PermitError
from planbound.algebra.ledger import Decision, Ledger
from planbound.algebra.permit import Permit, compile_plan, name_grant, require_permit
from planbound.algebra.records import MESSAGES, Delegation, Proof, Reason, Receipt, Request, Verdict
from planbound.algebra.restrictions import Restrictions
from planbound.algebra.view import PLAIN, View
from planbound.base.limits import NUMBER

_ALLOW = Verdict.ALLOW
_DUPLICATE = Decision(Verdict.DENY, Reason.DUPLICATE_INVOCATION)


class Runtime:
    """Deterministic: time is a whole number that the caller supplies. Not safe across threads; `Guard` is."""

    def __init__(self, permit: Permit) -> None:
        require_permit(permit)
        self.permit = permit
        self.ledger = Ledger(permit)
        self.sequence = 0
        self.used_ids: set[str] = set()
        self.records: list[Receipt | Delegation] = []
        self._delegations = 0

    @property
    def receipts(self) -> tuple[Receipt, ...]:
        return tuple(record for record in self.records if isinstance(record, Receipt))

    @property
    def log(self) -> tuple[Receipt | Delegation, ...]:
        """Receipts and delegations in order, as an audit needs them."""
        return tuple(self.records)

    def remaining_budget(self, grant_id: str) -> Budget:
        return self.ledger.remaining(self.permit.position(grant_id))

    def check(self, invocation_id: str, effect: Effect, now: int, byte_cost: int = 0) -> Receipt:
        """Decide one effect. Raises `PermitError`, and changes nothing, for a blank id or a bad number."""
        _validate(invocation_id, effect, now, byte_cost)
        receipt = self._transition(invocation_id, effect, byte_cost, self._bare_view(effect), False, now, 1)
        self.records.append(receipt)
        return receipt

    def check_with_proof(
        self, invocation_id: str, effect: Effect, now: int, byte_cost: int = 0
    ) -> tuple[Receipt, Proof]:
        """`check`, with the proof of that same decision."""
        return self.prove(Request(invocation_id, effect, byte_cost, self._bare_view(effect)), now)

    def delegate(self, child_id: str, grants: Iterable[Grant], now: int) -> Permit:
        """Reserve all these grants from what is left and give the child's permit, or raise `PermitError`."""
        from planbound.algebra.fitting import fit  # The hook neither delegates nor proves.
        from planbound.algebra.misfit import explain_misfit

        require_whole(now, 0, "InvalidLogicalTime", "the time")
        child = compile_plan(child_id, grants)
        ledger = self.ledger
        ledger.time = max(ledger.time, now)
        expired = {at for at in range(len(self.permit.grants)) if ledger.obstacle(at, 0) is Reason.PERMIT_EXPIRED}
        fitted = fit(child.grants, self.permit.index, ledger.left, expired)
        misfits = fitted.misfits
        self._delegations += 1
        self.records.append(
            Delegation(self._delegations, self.sequence, self.permit.id, child_id, child.grants, now, not misfits)
        )
        if misfits:
            misfit = explain_misfit(fitted, misfits[0])
            why = "; ".join(filter(None, (misfit.explanation, misfit.caveat)))
            raise PermitError("ChildAuthorityExceeded", f"`{child.grants[misfits[0]]}` exceeds its parent: {why}")
        ledger.left = fitted.left
        inherited = Restrictions(inherited=self.permit.restrictions.lines)
        return Permit(child_id, child.index, inherited, issued_at=ledger.time)

    def prove(self, request: Request, now: int) -> tuple[Receipt, Proof]:
        from planbound.algebra.proofs import list_checks

        _validate(request.invocation_id, request.effect, now, request.byte_cost)
        self.ledger.time = max(self.ledger.time, now)
        checks = list_checks(self.ledger, request, unique=request.invocation_id not in self.used_ids)
        [receipt] = self.check_all([request], now)
        identity = receipt.sequence, receipt.invocation_id, receipt.permit_id, receipt.effect
        return receipt, Proof(*identity, receipt.verdict, receipt.grant_id, receipt.reason, checks)

    def check_all(self, requests: Sequence[Request], now: int) -> list[Receipt]:
        """Decide the effects of one call. Unless all are allowed, none is, and nothing is spent."""
        for request in requests:
            _validate(request.invocation_id, request.effect, now, request.byte_cost)
        receipts = [self._transition(*request, now, len(requests)) for request in requests]
        verdicts = {receipt.verdict for receipt in receipts}
        if len(verdicts) > 1 and _ALLOW in verdicts:
            receipts = self._take_back(receipts, Verdict.DENY if Verdict.DENY in verdicts else Verdict.NEEDS_APPROVAL)
        self.records += receipts
        return receipts

    def _bare_view(self, effect: Effect) -> View:
        """Nobody has looked this command up, so it may meet any restriction on what its program can do."""
        if type(effect) is CommandScope and self.permit.restrictions.name_abilities:
            return View(command=unexamined(effect.argv))
        return PLAIN

    def _transition(
        self, invocation_id: str, effect: Effect, byte_cost: int, view: View, approved: bool, now: int, batch: int
    ) -> Receipt:
        ledger = self.ledger
        if now > ledger.time:
            ledger.time = now
        if invocation_id in self.used_ids:
            verdict, reason, position, line = _DUPLICATE
        else:
            self.used_ids.add(invocation_id)
            verdict, reason, position, line = ledger.decide(effect, byte_cost, view, approved)
        grant_id, left = None, UNBOUNDED
        if position is not None:
            grant_id = name_grant(position)
            left = ledger.spend(position, byte_cost, effect) if verdict is _ALLOW else ledger.remaining(position)
        self.sequence += 1
        fields = (
            self.sequence, invocation_id, self.permit.id, verdict, grant_id, effect, now, byte_cost,
            reason, MESSAGES[reason], left[0], left[1], line.text if line else None, approved, batch, view, left[3],
        )  # fmt: skip
        return tuple.__new__(Receipt, fields)  # Skips a Python call with seventeen arguments.

    def _take_back(self, receipts: list[Receipt], verdict: Verdict) -> list[Receipt]:
        for receipt in receipts:
            if receipt.verdict is _ALLOW and receipt.grant_id is not None:
                self.ledger.refund(self.permit.position(receipt.grant_id), receipt.byte_cost, receipt.effect)
        reason, final = Reason.OTHER_EFFECT_REFUSED, []
        for receipt in receipts:
            if receipt.verdict is _ALLOW:
                receipt = receipt._replace(verdict=verdict, reason=reason, message=MESSAGES[reason])
            left = UNBOUNDED if receipt.grant_id is None else self.remaining_budget(receipt.grant_id)
            final.append(
                receipt._replace(remaining_calls=left.calls, remaining_bytes=left.bytes, remaining_totals=left.totals)
            )
        return final


def _validate(invocation_id: str, effect: Effect, now: int, byte_cost: int) -> None:
    if not isinstance(invocation_id, str) or not invocation_id.strip():
        raise PermitError("EmptyInvocationId", "a check needs an invocation id, as text")
    if not isinstance(effect, Effect):
        raise TypeError("a check takes an effect; make one with `parse_effect`")
    if type(now) is not int or type(byte_cost) is not int or not (0 <= now <= NUMBER and 0 <= byte_cost <= NUMBER):
        require_whole(now, 0, "InvalidLogicalTime", "the time")
        require_whole(byte_cost, 0, "InvalidByteCost", "the byte cost")
