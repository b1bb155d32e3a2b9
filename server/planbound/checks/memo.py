"""What follows from one run and a small part of a plan, kept from one edit of the plan to the next."""

from dataclasses import dataclass, field
from typing import NamedTuple

from planbound.algebra.effect import Effect
from planbound.algebra.permit import Permit
from planbound.monitor.recorded_searches import DiskFact
from planbound.plans.contract import Contract
from planbound.runs.run import Call, Finding


class PlainDraw(NamedTuple):
    scope: str  # Of the grant that pays.
    family: str
    effect: Effect
    cost: int
    site: tuple[str, int]
    vague: bool  # Its size or its number of times is not known, so a limit may leave it unproven.
    spellings: tuple[Effect, ...]  # A grant that contains any of these could pay.
    held: Effect  # The effect as a scope inside that grant's.


class PlainCall(NamedTuple):
    draws: tuple[PlainDraw, ...]
    facts: tuple[DiskFact, ...]  # By which its searches were settled.
    sends: bool  # It is plain only for as long as the run has read nothing that is classified.


@dataclass(slots=True)
class Memo:
    permit: Permit | None = None  # Under which `plain` held.
    project: str = ""  # Whose disk its facts are about.
    plain: dict[int, PlainCall] = field(default_factory=dict)  # By the call's index.
    contract: Contract | None = None  # Under which `findings` held.
    findings: list[tuple[Finding, Call | None]] = field(default_factory=list)  # Of the rules on a run's events.
