from collections.abc import Iterator
from functools import partial

from planbound.analysis.diagnostic import Diagnostic, Example, Related, Rule
from planbound.analysis.grant_facts import lent_from, notable_grants
from planbound.analysis.narrowing import removals
from planbound.analysis.snapshot import PlanSnapshot, origin_in
from planbound.base.text import shown


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for agent, number, grant, facts in notable_grants(snapshot.plan):
        line, over = snapshot.document.lines[number], facts.overruled_by
        fixes = partial(removals, snapshot.document, number)
        if grant.budget.expires == 0:
            message = "this grant never applies: it has expired when the run starts"
            yield RULE.at(number, line.clause("EXPIRES") or line.subject, message, fixes=fixes)
        elif over is not None and (over.verb == "deny" or grant.text not in lent_from(agent)):
            origin = snapshot.plan.plan.origin(agent.permit, over.text)
            related = [Related(origin_in(snapshot.plan, *origin), f"`{over.verb}` wins")] if origin else []
            message = f"this grant never applies: all of it is inside `{shown(over)}`"
            yield RULE.at(number, line.subject, message, related=related, fixes=fixes)


RULE = Rule(
    "grant-never-applies",
    "Containment",
    "warning",
    "A grant lies wholly inside a `deny`, or inside an `ask` of its own block, and these win wherever they stand. To "
    "cut a hole in a `deny`, use `except`.",
    Example("deny  read:**/.env*\nallow read:.env.example\n"),
    "deny  read:**/.env*  except read:.env.example\nallow read:.env.example\n",
    _check,
    fades=True,
)
