"""Fixes for a failed trace: allow, or ask for, what it did. Each is offered only if the plan stays valid."""

from collections.abc import Iterator, Sequence

from planbound.algebra.abilities import ONLY_READ
from planbound.algebra.commands import AbilityScope
from planbound.algebra.effect import Effect
from planbound.analysis.diagnostic import Edit, Fix
from planbound.analysis.edits import allow_line, insert_into, rewrite_grant
from planbound.analysis.inference.amendment import Missing
from planbound.analysis.inference.missing import missing_lines
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import count, shown
from planbound.checks import effect_files
from planbound.checks.report import RunReport
from planbound.plans.resolved import ResolvedPlan

_MOST_CHOICES = 8


def trace_fixes(snapshot: PlanSnapshot, failed: Sequence[RunReport]) -> Iterator[Fix]:
    if snapshot.checked is None or snapshot.checked.resolved is not snapshot.plan:
        return
    ceiling = snapshot.plan.ceiling.top.permit if snapshot.plan.ceiling else None
    paths = (run.path for run in failed if run.format == effect_files.NAME and not run.malformed)
    tests = [effect_files.read_effect_file(path, snapshot.source.read(path)) for path in paths]
    missing = missing_lines(snapshot.plan.plan, failed, ceiling=ceiling, effect_files=tests)
    # A delegate's line comes with those that its parents need for it.
    groups = [
        [other for other in missing if other is line or _funds(other, line)]
        for line in missing
        if not any(_funds(line, other) for other in missing)
    ]
    if len(groups) > 1 and (edits := _valid(snapshot, _allowing(snapshot.plan, missing))):
        yield Fix(f"Allow all that the trace did ({count(len(missing), 'line')})", edits)
    for group in groups[:_MOST_CHOICES]:
        line = max(group, key=lambda each: len(each.agent))
        whom = f" for `{shown('/'.join(line.agent))}`" if line.agent else ""
        if edits := _valid(snapshot, _allowing(snapshot.plan, group)):
            yield Fix(f"Allow `{shown(line.grant)}`{whom}", edits, resolves=len(groups) == 1)
    for group in groups[:_MOST_CHOICES]:
        line = max(group, key=lambda each: len(each.agent))
        if line.replaces is None and _asking_helps(line.grant.effect, failed):
            yield from _asking(snapshot, line, group, alone=len(groups) == 1)


def _funds(parent: Missing, child: Missing) -> bool:
    above = len(parent.agent) < len(child.agent) and child.agent[: len(parent.agent)] == parent.agent
    return above and parent.grant.effect.contains(child.grant.effect)


def _allowing(plan: ResolvedPlan, lines: Sequence[Missing]) -> list[Edit]:
    edits = []
    for agent in plan.agents:
        own = [line for line in lines if line.agent == agent.chain]
        # A used line cannot be raised from here, but a line beside it with a larger budget takes its place.
        added = [each for each in own if not each.replaces or agent.line_of[each.replaces.text] in plan.uses]
        for line in own:
            if line.replaces is not None and line not in added:
                edits.append(rewrite_grant(plan.document, agent.line_of[line.replaces.text], [line.grant]))
        if added:
            edits.append(insert_into(plan.document, agent.block, [allow_line(line.grant) for line in added]))
    return edits


def _asking_helps(scope: Effect, failed: Sequence[RunReport]) -> bool:
    """Under an `ask`, a call with no recorded yes is unproven, which only a gate can let pass."""
    for run in failed:
        calls = [call for call, ruling in run.refusals if ruling.effect and ruling.view.is_in(scope, ruling.effect)]
        unasked = [call for call in calls if not call.approved]
        room = (run.gate.unproven or 0) - sum(each.rule == "unproven" for each in run.evidence)
        if unasked and (len(unasked) > room or any(call.prompts_bypassed for call in unasked)):
            return False
    return True


def _asking(snapshot: PlanSnapshot, line: Missing, group: Sequence[Missing], *, alone: bool) -> Iterator[Fix]:
    blocks = {agent.chain: agent.block for agent in snapshot.plan.agents}
    scope, document = line.grant.effect, snapshot.document
    if isinstance(scope, AbilityScope) and scope.allowed == ONLY_READ:
        return  # Every command can read, so that `ask` would reach all of the program.
    asking = [insert_into(document, blocks[each.agent], [f"ask   {each.grant.effect}"]) for each in group]
    if edits := _valid(snapshot, asking):
        yield Fix(f"Ask for `{shown(scope)}`", edits, resolves=alone)


def _valid(snapshot: PlanSnapshot, edits: Sequence[Edit]) -> tuple[Edit, ...]:
    after = snapshot.with_edits(edits)
    return tuple(edits) if after.plan.first_error is None else ()
