"""The checks behind a decision, read from the state in which it is made."""

from collections.abc import Iterator

from planbound.algebra.amounts import show_number
from planbound.algebra.budget import spell_limit
from planbound.algebra.commands import AbilityScope, CommandReading, starts_with
from planbound.algebra.effect import Effect, Mismatch
from planbound.algebra.ledger import Ledger
from planbound.algebra.permit import name_grant
from planbound.algebra.records import Check, CheckStatus, Request
from planbound.algebra.tool_scopes import conditions_of, unknown_amount
from planbound.base.text import count

_LIMIT_CHECKS = ("NotExpired", "CallBudgetAvailable", "ByteBudgetAvailable")


def list_checks(ledger: Ledger, request: Request, *, unique: bool) -> tuple[Check, ...]:
    checks = [
        _check("InvocationUnique", unique, None, f"the invocation id {'is new' if unique else 'was used before'}"),
        _not_restricted(ledger, request),
    ]
    if not request.view.observed:
        for position, grant in enumerate(ledger.permit.grants):
            if grant.effect.family == request.effect.family:
                checks += _grant_checks(ledger, request, position)
    return tuple(checks)


def _not_restricted(ledger: Ledger, request: Request) -> Check:
    judgement = ledger.permit.restrictions.judge(request.effect, request.view)
    decision = ledger.decide(request.effect, request.byte_cost, request.view, request.approved)
    line = decision.restriction or judgement.asked_by or judgement.met_by
    if line is None:
        return _check("NotRestricted", True, None, "no `deny` or `ask` line applies")
    if request.approved and judgement.denied_by is None:
        return _check("NotRestricted", True, None, f"`{line}` applies, and it was approved")
    relation = "may partly meet" if line is judgement.met_by else "is inside"
    return _check("NotRestricted", False, None, f"it {relation} `{line}`")


def _grant_checks(ledger: Ledger, request: Request, position: int) -> Iterator[Check]:
    name, scope = name_grant(position), ledger.permit.grants[position].effect
    mismatch = _why_not(scope, request)
    yield _check("ScopeContained", mismatch is None, name, mismatch.explanation if mismatch else f"inside `{scope}`")
    if mismatch:
        yield from (Check(kind, CheckStatus.SKIPPED, name, "the scope does not match") for kind in _LIMIT_CHECKS)
        return
    calls, size, expires, totals = ledger.remaining(position)
    clock = f"expires at {spell_limit(2, expires)}, and the time is {spell_limit(2, ledger.time)}"
    outcomes = (
        (True, "no expiry") if expires is None else (ledger.time < expires, clock),
        (True, "no limit on calls") if calls is None else (calls > 0, f"{count(calls, 'call')} left"),
        (True, "no limit on bytes")
        if size is None
        else (size >= request.byte_cost, f"{count(size, 'byte')} left, {request.byte_cost:,} needed"),
    )
    for kind, (passed, explanation) in zip(_LIMIT_CHECKS, outcomes, strict=True):
        yield _check(kind, passed, name, explanation)
    for argument, left in totals:
        said, passed = f"{show_number(left)} of `{argument}` left, and the call's is negative or no number", False
        if unknown_amount(request.effect, ((argument, left),)) is None:
            needed = conditions_of(request.effect)[argument].amount()[0]
            said, passed = f"{show_number(left)} of `{argument}` left, {show_number(needed)} needed", needed <= left
        yield _check("TotalAvailable", passed, name, said)


def _why_not(scope: Effect, request: Request) -> Mismatch | None:
    spellings = request.view.granted_as(request.effect)
    if any(map(scope.contains, spellings)):
        return None
    last = spellings[-1]
    if isinstance(scope, AbilityScope) and isinstance(last, CommandReading) and starts_with(last.argv, scope.argv):
        return scope.why_not(last)
    return scope.why_not(request.effect)


def _check(kind: str, passed: bool, grant_id: str | None, explanation: str) -> Check:
    return Check(kind, CheckStatus.PASS if passed else CheckStatus.FAIL, grant_id, explanation)
