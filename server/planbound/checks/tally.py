"""Gathers rulings and findings into the report of one run."""

import re
from decimal import Decimal

from planbound.actions.action import Action
from planbound.algebra.amounts import EXACT, ZERO
from planbound.algebra.tool_scopes import amounts_of
from planbound.base.text import shown
from planbound.checks.call_rules import breach_finding
from planbound.checks.evidence import Evidence, RulingEvidence
from planbound.checks.gate import gate_failures, gate_for, unproven_failures
from planbound.checks.judging import status_of
from planbound.checks.report import LineKey, RunReport, Usage
from planbound.monitor.ruling import Ruling, Status, deciding_line
from planbound.plans.plan import Plan
from planbound.runs.run import Call, Finding, Run

_POSITION = re.compile(r"(?<=column )\d+|(?<=line )\d+")


def _add_amounts(sums: dict[str, Decimal], ruling: Ruling, times: int) -> None:
    if ruling.position is not None and (totals := ruling.permit.grants[ruling.position].budget.totals):
        for argument, amount in amounts_of(ruling.effect, totals).items():
            sums[argument] = EXACT.fma(amount, times, sums.get(argument, ZERO))


class Tally:
    def __init__(self, plan: Plan, report: RunReport) -> None:
        self.plan = plan
        self.report = report

    def add_call(self, run: Run, call: Call, action: Action, rulings: list[Ruling], charged: bool) -> None:
        for ruling in rulings:
            self.use(call, ruling, charged)
            if ruling.status and (status := status_of(call, ruling)) != "allowed":
                if ruling.breach and status == "not-permitted" and not ruling.breach.line.startswith("require "):
                    finding, origin = breach_finding(run, call, ruling.breach), deciding_line(self.plan, ruling)
                    self.report.evidence.append(Evidence(finding, origin, call, None, call.tool))
                else:
                    severity = "error" if status == "not-permitted" else "warning"
                    self.report.evidence.append(RulingEvidence(status, severity, self.plan, call, ruling))
        if action.unknowns:
            self.use_unknowns(call, action)

    def use(self, call: Call, ruling: Ruling, charged: bool, times: int = 1) -> None:
        """Count the effect against the line that pays for it, or note the lines that it may have needed."""
        permit, effect = ruling.permit, ruling.effect
        key: LineKey | None = None
        drawn = ruling.paid
        if ruling.position is not None:
            key = permit.id, permit.grants[ruling.position].text
        elif ruling.status is Status.ASK and (line := ruling.restriction) and line.permits:
            key, drawn = ((permit.id, line.text) if line in permit.restrictions.own else None), True
        if key and drawn and charged and effect:
            usage = self.report.usage.get(key) or self.report.usage.setdefault(key, Usage())
            usage.calls += times
            usage.bytes += times * ruling.byte_cost
            if ruling.position is not None:
                effect = ruling.view.as_held_by(permit.grants[ruling.position].effect, effect)
            usage.effects.setdefault(effect, (call.path, call.line))
            _add_amounts(usage.totals, ruling, times)
        elif key:
            self.report.maybe_used.add(key)
            if ruling.status is Status.REFUSED:
                calls, size, time = self.report.shortfalls.get(key, (0, 0, 0))
                self.report.shortfalls[key] = calls + times, size + times * ruling.byte_cost, max(time, call.time or 0)
                _add_amounts(self.report.refused_totals.setdefault(key, {}), ruling, times)
        if ruling.maybe:
            self.report.maybe_used.update((permit.id, permit.grants[at].text) for at in ruling.maybe)
        if ruling.status is Status.UNPROVEN and effect and not drawn:
            asks = permit.restrictions.permitting
            met = (line for line, scope in asks if ruling.view.may_be_in(scope, effect))
            self.report.maybe_used.update((permit.id, line.text) for line in met)

    def use_unknowns(self, call: Call, action: Action) -> None:
        permit, families = self.plan.permit.acting(call.agent), {unknown.family for unknown in action.unknowns}
        asks = permit.restrictions.permitting
        self.report.maybe_used.update((permit.id, line.text) for line, scope in asks if scope.family in families)

    def add_problem(self, finding: Finding, likeness: object = None) -> None:
        """A finding about the file, and not about the plan."""
        message = shown(finding.message, None)
        likeness = likeness or _POSITION.sub("", message)
        self.report.evidence.append(Evidence(finding._replace(message=message), likeness=likeness))

    def finish(self, *, annotated: bool = False, strict: bool = False) -> RunReport:
        report = self.report
        report.gate = gate_for(self.plan.contract.gate, annotated=annotated, strict=strict)
        report.gate_failures = gate_failures(report.gate, [each.severity for each in report.evidence])
        # A result that answers no call, and a last line that is cut off, show that some call may be missing.
        gaps = ("unproven", "unreadable-record") if annotated else ("unproven", "unreadable-record", "orphan-result")
        unproven = sum(each.rule in gaps and each.severity == "warning" for each in report.evidence)
        if report.gate_failures or report.malformed:
            report.status = "failed"
        elif unproven:
            report.status = "unproven"
            report.gate_failures = unproven_failures(report.gate, unproven)
        return report
