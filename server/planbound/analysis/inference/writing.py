"""A least plan, as text, for recorded runs and for effect files."""

from collections.abc import Sequence

from planbound.actions.places import Places
from planbound.analysis.inference.commands import least_scope
from planbound.analysis.inference.credentials import credentials_to_ask_for
from planbound.analysis.inference.draft import draft_of, no_limits, roomy_limits
from planbound.analysis.inference.expectations import Repairs, repairs_for
from planbound.analysis.inference.layout import plan_text
from planbound.analysis.inference.scripts import commands_to_ask_for
from planbound.analysis.inference.uses import NO_PLAN, Use, uses_of_run, uses_of_steps
from planbound.base.errors import PlanboundError
from planbound.monitor.effect_steps import agent_of_step, steps_of
from planbound.plans.plan import Plan
from planbound.plans.resolved import ResolvedPlan
from planbound.runs.run import Run
from planbound.syntax.document import Document


def plan_for_steps(document: Document, places: Places, name: str) -> str:
    """The least plan for an effect file, under which its expectations hold where that is possible."""
    return least_plan(name, effect_files=[(document, places)])


def least_plan(
    name: str,
    runs: Sequence[Run] = (),
    effect_files: Sequence[tuple[Document, Places]] = (),
    *,
    budgets: bool = False,
    heading: Sequence[str] = (),
) -> str:
    """`heading` is comment text."""
    uses = [use for number, run in enumerate(runs) for use in uses_of_run(run, number)]
    unwanted: list[Use] = []
    agents = set()
    for number, (document, places) in enumerate(effect_files, len(runs)):
        steps = [step for _, step in steps_of(document)]
        uses += uses_of_steps(NO_PLAN, (step for step in steps if step.expect in (None, "allow")), places, number)
        unwanted += uses_of_steps(NO_PLAN, (step for step in steps if step.expect in ("ask", "deny")), places, number)
        agents |= set(map(agent_of_step, steps))
    asks = [*commands_to_ask_for(uses), *credentials_to_ask_for(uses)]
    avoided = {scope for use in unwanted for scope in (use.effect, least_scope(use.effect, use.view))}
    avoided -= {scope for use in uses for scope in (use.effect, use.least)}

    def text_with(repairs: Repairs) -> str:
        limiter = repairs.limiter(roomy_limits if budgets else no_limits)
        draft = draft_of(uses, limiter, asks=asks, avoided=avoided, agents=agents)
        return plan_text(draft, name, heading, repairs.restrictions)

    if not unwanted:
        return text_with(Repairs())
    return text_with(repairs_for(effect_files, lambda repairs: _valid_plan(text_with(repairs), "")))


def plan_of_text(text: str, project: str = "") -> Plan:
    """An inferred plan, ready to check runs with."""
    if (plan := _valid_plan(text, project)) is None:
        raise PlanboundError("the inferred plan has errors; this is a bug in Planbound")
    return plan


def _valid_plan(text: str, project: str) -> Plan | None:
    resolved = ResolvedPlan("inferred.plan", project, Document(text, "plan"), None, None)
    return resolved.plan if resolved.first_error is None else None
