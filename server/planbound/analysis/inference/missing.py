"""The lines that a plan lacks for some runs."""

from collections.abc import Sequence

from planbound.algebra.effect import Effect
from planbound.algebra.fitting import fit
from planbound.algebra.permit import Permit, index_grants
from planbound.analysis.inference.amendment import Amendment, Demand, Missing
from planbound.analysis.inference.commands import script_kind
from planbound.analysis.inference.credentials import credentials_to_ask_for
from planbound.analysis.inference.draft import Chain
from planbound.analysis.inference.scripts import commands_to_ask_for
from planbound.analysis.inference.uses import refused_uses, uses_of_steps
from planbound.checks.effect_files import EffectFile
from planbound.checks.report import RunReport
from planbound.monitor.effect_steps import steps_of
from planbound.monitor.local_places import local_places
from planbound.plans.plan import Plan


def missing_lines(
    plan: Plan,
    reports: Sequence[RunReport],
    *,
    ceiling: Permit | None = None,
    effect_files: Sequence[EffectFile] = (),
    budgets: bool = False,
) -> list[Missing]:
    """Together they end every refusal that a grant can, and keep each delegate inside its parent.

    With `ceiling`, they are narrowed and limited so as to fit it where that is possible. The report of an effect file
    has only the first refusal of each line, so give the file as well where it is at hand. With `budgets`, new grants
    count their calls even where no grant around them does.
    """
    documents = dict(effect_files)
    demands = []
    for number, report in enumerate(reports):
        if report.findings and report.path in documents:
            steps = (step for _, step in steps_of(documents[report.path]) if step.expect in (None, "allow"))
            demands.append(Demand({}, list(uses_of_steps(plan, steps, local_places(plan.project), number))))
        else:
            demands.append(Demand(report.usage, list(refused_uses(report, number))))
    rounded = Amendment(plan.permit, ceiling, rounds_up=True, budgets=budgets).lines_for(demands)
    if excess := over_ceiling(plan, rounded, ceiling):
        exact = Amendment(plan.permit, ceiling, rounds_up=False, budgets=budgets).lines_for(demands)
        if len(over_ceiling(plan, exact, ceiling)) < len(excess):
            return exact
    return rounded


def missing_asks(plan: Plan, reports: Sequence[RunReport]) -> list[tuple[Chain, Effect]]:
    """For the inline scripts and the credentials that the plan refused, each with the block that lacks it."""
    uses = [use for number, report in enumerate(reports) for use in refused_uses(report, number)]
    scripts = commands_to_ask_for([use for use in uses if script_kind(use.effect) == "inline"])
    chains = {permit.id: chain for chain, permit in plan.permit.family().items()}
    return [
        (chains[plan.permit.acting(use.agent).id], scope)
        for scope in (*scripts, *credentials_to_ask_for(uses))
        for use in uses
        if scope.contains(use.effect)
    ]


def over_ceiling(plan: Plan, lines: Sequence[Missing], ceiling: Permit | None) -> list[Missing]:
    """The top-level lines for which the ceiling has no room, once those before them that fit are added."""
    grants, excess = list(plan.permit.grants), []
    for line in lines:
        if ceiling is not None and not line.agent:
            amended = [*(grant for grant in grants if grant != line.replaces), line.grant]
            if fit(index_grants(amended).grants, ceiling.index).misfits:
                excess.append(line)
            else:
                grants = amended
    return excess
