from collections.abc import Iterator
from functools import partial

from planbound.analysis.diagnostic import Diagnostic, Example, Rule
from planbound.analysis.grant_facts import lent_from
from planbound.analysis.narrowing import removals
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import count, shown
from planbound.plans.used_files import UseLineNumber


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    checked = snapshot.checked
    if checked is None or not checked.shows_need:
        return
    runs = len(checked.report.traces)
    nobody = "the trace never uses" if runs == 1 else f"none of the {count(runs, 'trace')} uses"
    for agent in snapshot.plan.agents:
        lent = lent_from(agent)
        unused = set()
        for grant in agent.permit.grants:
            use = checked.use_of(agent, grant.text)
            if use is not None and not use.runs and not use.in_doubt and grant.text not in lent:
                unused.add(grant)
                if isinstance(number := agent.line_of[grant.text], UseLineNumber):
                    continue
                fixes = partial(removals, snapshot.document, number, "Remove this unused grant", unsafe=True)
                yield RULE.at(
                    number, snapshot.document.lines[number].span, f"{nobody} `{shown(grant.effect)}`", fixes=fixes
                )
        for number, said in agent.block.uses:
            lines = snapshot.plan.uses[number].lines
            if lines and all(used.line.statement in unused for used in lines):
                fixes = partial(removals, snapshot.document, number, "Remove this unused line", unsafe=True)
                message = f"{nobody} anything of `{shown(said.name)}`"
                yield RULE.at(number, snapshot.document.lines[number].span, message, fixes=fixes)


RULE = Rule(
    "unused-grant",
    "Over-authority",
    "warning",
    "Traces were checked, and none of them needs this grant. A grant that a delegate draws on, or that an unproven "
    "call may have needed, is not reported; nor is any while a `trace` line has no file, or one that cannot be read "
    "whole. A `use` line is reported only when all that it brings in is an unused grant. "
    "Its fix is unsafe, since a later run may need what these did not.",
    Example(
        'allow read:README.md\nallow net:pypi.org,GET\ntrace "run.effects"\n',
        others=(("run.effects", "read:README.md\n"),),
    ),
    'allow read:README.md\ntrace "run.effects"\n',
    _check,
    fades=True,
)
