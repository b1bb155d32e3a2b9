"""What the runtime gives out: receipts, delegations and proofs. Evidence of a decision, not credentials."""

from enum import StrEnum
from typing import NamedTuple

from planbound.algebra.amounts import Totals, store_totals
from planbound.algebra.budget import Grant
from planbound.algebra.effect import Effect
from planbound.algebra.permit import grant_to_json
from planbound.algebra.stored import store_view
from planbound.algebra.view import PLAIN, View

RULES = 2  # The edition of the rules of deciding. An audit replays each receipt under the edition that it names.


class Verdict(StrEnum):
    ALLOW = "Allow"
    DENY = "Deny"
    NEEDS_APPROVAL = "NeedsApproval"


class Reason(StrEnum):
    GRANTED = "Granted"
    NO_MATCHING_GRANT = "NoMatchingGrant"
    PERMIT_EXPIRED = "PermitExpired"
    CALL_BUDGET_EXHAUSTED = "CallBudgetExhausted"
    BYTE_BUDGET_EXHAUSTED = "ByteBudgetExhausted"
    TOTAL_EXHAUSTED = "TotalExhausted"
    AMOUNT_UNKNOWN = "AmountUnknown"
    DUPLICATE_INVOCATION = "DuplicateInvocation"
    DENIED_BY_RULE = "DeniedByRule"
    APPROVAL_REQUIRED = "ApprovalRequired"
    MAY_MEET_RESTRICTION = "MayMeetRestriction"
    OTHER_EFFECT_REFUSED = "OtherEffectRefused"


# An audit compares these, so they are part of the log's format.
MESSAGES = {
    Reason.GRANTED: "granted",
    Reason.NO_MATCHING_GRANT: "no grant contains it",
    Reason.PERMIT_EXPIRED: "the grant has expired",
    Reason.CALL_BUDGET_EXHAUSTED: "the grant has no calls left",
    Reason.BYTE_BUDGET_EXHAUSTED: "the grant has too few bytes left",
    Reason.TOTAL_EXHAUSTED: "the grant has too little of a total left",
    Reason.AMOUNT_UNKNOWN: "the grant sums an argument that is negative or no number",
    Reason.DUPLICATE_INVOCATION: "the invocation id was used before",
    Reason.DENIED_BY_RULE: "a deny line forbids it",
    Reason.APPROVAL_REQUIRED: "an ask line needs a person's yes",
    Reason.MAY_MEET_RESTRICTION: "part of it may be denied or need a yes",
    Reason.OTHER_EFFECT_REFUSED: "another effect of the same call was not allowed",
}


class Request(NamedTuple):
    invocation_id: str
    effect: Effect
    byte_cost: int = 0
    view: View = PLAIN
    approved: bool = False  # A person said yes, or the call is charged as if one had.


class Receipt(NamedTuple):
    sequence: int
    invocation_id: str
    permit_id: str
    verdict: Verdict
    grant_id: str | None
    effect: Effect
    logical_time: int
    byte_cost: int
    reason: Reason
    message: str
    remaining_calls: int | None
    remaining_bytes: int | None
    restriction: str | None = None  # The `deny` or `ask` line that decided.
    approved: bool = False
    batch: int = 1  # How many effects were decided together, all or nothing.
    view: View = PLAIN
    remaining_totals: Totals = ()

    def to_json(self) -> dict[str, object]:
        record = {**self._asdict(), "effect": self.effect.text}
        del record["view"], record["remaining_totals"]
        if self.remaining_totals:
            record["remaining_totals"] = store_totals(self.remaining_totals)
        if not self.view.named_paths_only:
            record["rules"] = RULES
        if self.view._replace(named_paths_only=False) != PLAIN:
            record["view"] = store_view(self.view)
        return record


class Delegation(NamedTuple):
    sequence: int  # Among this permit's delegations, from 1.
    after_receipt: int
    permit_id: str
    child_id: str
    grants: tuple[Grant, ...]
    logical_time: int
    granted: bool

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "grants": [grant_to_json(grant) for grant in self.grants]}


class CheckStatus(StrEnum):
    PASS = "Pass"
    FAIL = "Fail"
    SKIPPED = "Skipped"


class Check(NamedTuple):
    kind: str
    status: CheckStatus
    grant_id: str | None
    explanation: str


class Proof(NamedTuple):
    sequence: int
    invocation_id: str
    permit_id: str
    effect: Effect
    verdict: Verdict
    decision_grant_id: str | None
    reason: Reason
    checks: tuple[Check, ...]

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "effect": self.effect.text, "checks": [check._asdict() for check in self.checks]}
