"""What a plan's traces drew on, summed over their runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from planbound.algebra.budget import Grant
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.effect import Effect
from planbound.analysis.hazards import risks_of
from planbound.analysis.inference.headroom import round_calls
from planbound.analysis.inference.scopes import can_be_written, generalize
from planbound.analysis.seen_tools import SeenTools, tools_seen_in
from planbound.checks.report import RunReport, ScenarioReport, SuiteReport
from planbound.plans.agents import Agent
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.run_statements import TraceLine

_MUCH_MORE = 4
_MOST_PIECES = 3


@dataclass
class GrantUse:
    runs: int = 0
    most_calls: int = 0  # In one run.
    most_bytes: int = 0
    effects: dict[Effect, tuple[str, int]] = field(default_factory=dict)  # Each with its first trace file and line.
    most_totals: dict[str, Decimal] = field(default_factory=dict)
    in_doubt: bool = False  # Some call may have needed more of it than this shows.


class Checked:
    """The results of one version of a plan. Lines are found by their text, so these outlast an edit elsewhere."""

    def __init__(self, resolved: ResolvedPlan, report: SuiteReport, earlier: "Checked | None" = None) -> None:
        self.resolved = resolved
        self.report = report
        self.uses: dict[tuple[str, str], GrantUse] = {}
        self._scopes: dict[object, tuple[list[Effect], list[Effect]]] = {}
        self._earlier_scopes: dict[object, tuple[list[Effect], list[Effect]]] = earlier._scopes if earlier else {}
        self._tighter: dict[tuple[object, ...], list[Grant]] = {}
        self._runs = [run.recorded for run in report.traces if run.recorded]
        is_same = earlier and list(map(id, earlier._runs)) == list(map(id, self._runs))
        self._seen_tools: SeenTools | None = earlier._seen_tools if earlier and is_same else None
        by_line = {scenario.line: scenario for scenario in report.scenarios}
        self.scenarios: dict[TraceLine, ScenarioReport] = {
            said: by_line[number + 1] for number, said in resolved.scenarios if number + 1 in by_line
        }
        for run in report.traces:
            for key, usage in run.usage.items():
                use = self.uses.setdefault(key, GrantUse())
                use.runs += 1
                use.most_calls, use.most_bytes = max(use.most_calls, usage.calls), max(use.most_bytes, usage.bytes)
                use.most_totals = dict(sorted((*use.most_totals.items(), *usage.totals.items())))
                use.effects = usage.effects | use.effects
            for key in run.maybe_used:
                self.uses.setdefault(key, GrantUse()).in_doubt = True
        # What a file that is missing, or a record that could not be read, would have used is not known.
        unread = any(scenario.errors or not scenario.reports for scenario in report.scenarios) or any(
            map(_has_gaps, report.traces)
        )
        # A test of what must not happen says nothing of what is needed.
        tasks = (
            run
            for run in report.traces
            if not run.expect_fail and (run.usage or run.refusals or run.format != "effects")
        )
        self.shows_need = not unread and any(True for _ in tasks)

    @property
    def seen_tools(self) -> SeenTools:
        if self._seen_tools is None:
            self._seen_tools = tools_seen_in(self._runs)
        return self._seen_tools

    def use_of(self, agent: Agent, text: str) -> GrantUse | None:
        """None when the line was not in the version that was checked."""
        if text not in self.resolved.plan.origins.get(agent.permit.id, ()):
            return None
        return self.uses.get((agent.permit.id, text)) or GrantUse()

    def tighter(self, agent: Agent, grant: Grant, loans: Sequence[Grant]) -> list[Grant]:
        """What would do in this grant's place, if that is much less. `loans` are what delegates draw from it."""
        key = agent.permit.id, grant.text
        use = self.uses.get(key)
        if use is None or not use.runs or use.in_doubt:
            return []
        if (key, *loans) not in self._tighter:
            self._tighter[key, *loans] = _tighten(grant, use, loans, self.scopes_used(agent, grant, loans))
        return self._tighter[key, *loans]

    def scopes_used(self, agent: Agent, grant: Grant, loans: Sequence[Grant] = ()) -> list[Effect]:
        """What the grant paid for, as a person would write it. Slow, and most edits leave it as it was."""
        use = self.uses.get((agent.permit.id, grant.text)) or GrantUse()
        key, effects = (agent.permit.id, grant.effect, len(loans)), [*use.effects, *(loan.effect for loan in loans)]
        known = self._scopes.get(key) or self._earlier_scopes.get(key)
        if known is None or known[0] != effects:
            known = effects, generalize(effects, within=grant.effect)
        self._scopes[key] = known
        return known[1]


def _has_gaps(run: RunReport) -> bool:
    """Whether the run may have made calls that were not read. A call that is unproven marks only what it may need."""
    return run.malformed or any(
        each.rule in ("unreadable-record", "audit")
        or (each.rule == "unproven" and (each.call is None or bool(each.call.action.doubts)))
        for each in run.evidence
    )


def _tighten(grant: Grant, use: GrantUse, loans: Sequence[Grant], scopes: list[Effect]) -> list[Grant]:
    if not scopes or not all(map(can_be_written, scopes)):
        scopes = [grant.effect]
    # Each piece would have the whole budget, so a counted grant is never split.
    if len(scopes) > (1 if grant.counted else _MOST_PIECES) or any(scope.contains(grant.effect) for scope in scopes):
        scopes = [grant.effect]
    if _says_the_same(scopes, grant.effect):
        scopes = [grant.effect]
    budget = grant.budget
    own = (budget.calls or 0) - sum(loan.budget.calls or 0 for loan in loans)
    enough = round_calls(2 * use.most_calls)
    if budget.calls and own >= _MUCH_MORE * use.most_calls and own >= 2 * enough:
        budget = budget._replace(calls=budget.calls - own + enough)
    tighter = [Grant(scope, budget) for scope in scopes]
    return [] if tighter == [grant] else tighter


def _says_the_same(scopes: list[Effect], granted: Effect) -> bool:
    """`command:run,pytest` is hardly less than `exec-prefix:pytest`."""
    if not isinstance(granted, CommandScope) or risks_of(granted):
        return False
    return any(isinstance(scope, AbilityScope) and scope.argv == granted.argv for scope in scopes)
