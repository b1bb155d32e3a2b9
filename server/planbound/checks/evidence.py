"""Findings with what lies behind them. An edit may refuse thousands of calls, so each is worded only when asked."""

from dataclasses import dataclass

from planbound.algebra.commands import CommandScope
from planbound.algebra.network import NetworkScope
from planbound.algebra.paths import PathScope
from planbound.algebra.records import Reason
from planbound.base.masking import mask_credentials
from planbound.checks.judging import explain
from planbound.monitor.ruling import Ruling, deciding_line
from planbound.plans.plan import Origin, Plan
from planbound.runs.run import Call, Finding


class Evidence:
    """A finding that is worded already. `origin` is the deciding line of the plan or of a ceiling."""

    __slots__ = ("_finding", "_likeness", "_origin", "call", "details", "event_index", "rule", "ruling", "severity")

    def __init__(
        self,
        finding: Finding,
        origin: Origin | None = None,
        call: Call | None = None,
        ruling: Ruling | None = None,
        likeness: object = None,
    ) -> None:
        self.rule, self.severity, self.event_index = finding.rule, finding.severity, finding.event_index or 0
        self.call, self.ruling = call, ruling
        self.details: list[tuple[str, str]] | None = None  # What a report says of its group, if worded ahead.
        self._finding, self._origin, self._likeness = finding, origin, likeness

    @property
    def finding(self) -> Finding:
        return self._finding

    @property
    def origin(self) -> Origin | None:
        return self._origin

    @property
    def likeness(self) -> object:
        """Findings of one rule that share this are one group."""
        return self._likeness

    def settled(self) -> "Evidence":
        """The same without the plan, the call and the ruling."""
        return Evidence(self.finding, self.origin, likeness=self.likeness)


class RulingEvidence(Evidence):
    __slots__ = ("_plan",)
    call: Call
    ruling: Ruling

    def __init__(self, rule: str, severity: str, plan: Plan, call: Call, ruling: Ruling) -> None:
        self.rule, self.severity, self.event_index = rule, severity, call.event_index
        self.call, self.ruling, self._plan, self.details = call, ruling, plan, None

    @property
    def finding(self) -> Finding:
        if not hasattr(self, "_finding"):
            call, ruling = self.call, self.ruling
            self._finding = Finding(
                *(self.rule, self.severity, explain(call, ruling), call.path, call.line),
                event_index=None if call.event_index < 0 else call.event_index,
                call_id=call.id,
                effect=mask_credentials(ruling.effect.text) if ruling.effect else None,
                reason=None if ruling.reason in (None, Reason.GRANTED) else str(ruling.reason),
            )
        return self._finding

    @property
    def origin(self) -> Origin | None:
        return deciding_line(self._plan, self.ruling)

    @property
    def likeness(self) -> object:
        """The deciding line if there is one, else the program, the host or the place that no line grants."""
        ruling = self.ruling
        effect = ruling.effect
        if ruling.restriction is not None:
            return ruling.restriction.text
        if ruling.position is not None or effect is None:
            return ruling.permit.id, ruling.position, ruling.reason, ruling.note
        about: object = effect.text
        if type(effect) is PathScope:
            about = effect.anchor, effect.anchor != "." and effect.segments[:1]
        elif type(effect) is CommandScope:
            about = effect.argv[:1]
        elif type(effect) is NetworkScope:
            about = effect.host
        return ruling.permit.id, effect.family, about


@dataclass(slots=True)
class Group:
    """Like findings. `finding` and `origin` are those of the first."""

    members: list[Evidence]

    @property
    def finding(self) -> Finding:
        return self.members[0].finding

    @property
    def origin(self) -> Origin | None:
        return self.members[0].origin

    @property
    def count(self) -> int:
        return len(self.members)
