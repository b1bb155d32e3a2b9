import os
from collections.abc import Iterator

from planbound.algebra.diff import DiffVerdict, Loosening, lost_restrictions
from planbound.algebra.misfit import explain_misfit
from planbound.analysis.diagnostic import Diagnostic, Example, Rule
from planbound.analysis.narrowing import span_at_fault
from planbound.analysis.snapshot import NEW_PLAN, Approved, PlanSnapshot, first_statement
from planbound.base.text import shown
from planbound.plans.agents import Agent
from planbound.plans.changes import ignores, loosens, other_loosenings
from planbound.plans.used_files import UsedFile
from planbound.syntax.statements import Span


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    approved, plan = snapshot.approved, snapshot.plan
    if approved is None or not snapshot.differs_from_baseline:
        return
    lead, lines = f"needs approval against `{shown(approved.label)}`", snapshot.document.lines
    if approved.problem or approved.lack:
        yield from _whole_plan(snapshot, approved, lead)
        return
    agents = {agent.permit.id: agent for agent in plan.agents}
    for pairing in snapshot.pairings:
        for index in pairing.fitted.misfits:
            (name, grant), entry = pairing.holder(index), pairing.entry(index)
            agent = agents[pairing.requested[name].id]
            number = agent.line_of[grant.text]
            held = f"`{shown(name)}` now holds this, and " if name != agent.name else ""
            span = span_at_fault(lines[number], explain_misfit(pairing.fitted, index))
            example = entry.witness and f"newly allowed, for example: {shown(entry.witness, 300)}"
            yield RULE.at(number, span, f"{lead}: {held}{shown(entry.explanation, 400)}", notes=(example,))
        for entry in pairing.asks():
            if entry.verdict is DiffVerdict.NEEDS_APPROVAL:
                agent = agents[pairing.requested[entry.agent].id]
                asks = (line for line, scope in agent.permit.restrictions.permitting if scope == entry.effect)
                number = agent.line_of[next(asks).text]
                yield RULE.at(number, lines[number].subject, f"{lead}: {entry.explanation}")
    # A line that is being typed is not yet a line that was removed.
    if not plan.is_understood:
        return
    for loosening in (
        *lost_restrictions(snapshot.pairings),
        *other_loosenings(approved.plan, plan, moved=approved.moved),
    ):
        agent = agents[plan.top.permit.acting(loosening.agent.split("/")).id]
        example = loosening.witness and f"newly allowed, for example: {shown(loosening.witness, 300)}"
        message = f"{lead}: `{shown(loosening.subject)}`: {shown(loosening.explanation, 400)}"
        yield RULE.at(*_place(snapshot, agent, loosening), message, notes=(example,))


def _whole_plan(snapshot: PlanSnapshot, approved: Approved, lead: str) -> Iterator[Diagnostic]:
    """One diagnostic says it all, where each line would say the same."""
    number, line = first_statement(snapshot.document)
    if approved.problem:
        message = f"cannot be compared with `{shown(approved.label)}`: {shown(approved.problem, 500)}"
        yield RULE.at(number, line.span, message)._replace(severity="warning")
    elif approved.lack != NEW_PLAN or loosens(approved.plan, snapshot.plan):
        yield RULE.at(number, line.span, f"{lead}: {approved.lack}")


def _place(snapshot: PlanSnapshot, agent: Agent, loosening: Loosening) -> tuple[int, Span]:
    """The line that took the old one's place, if one can be told; else the head of the block."""
    document = snapshot.document
    if loosening.subject.startswith("#"):
        for number, (rule, about) in ignores(snapshot.plan):
            if loosening.subject.endswith(f"[{rule}]") and loosening.explanation.endswith(f"`{about}`"):
                return number, document.lines[number].comment or document.lines[number].span
    keyword, *named = loosening.subject.split()[:2]
    for number in [number for number, _ in (*agent.block.restrictions, *document.statements)]:
        line = document.lines[number]
        same_subject = named == [line.subject_text]
        if line.keyword == keyword and (same_subject or keyword in ("within", "attempts", "gate", "only-tools")):
            return number, line.span
    for number, used in snapshot.plan.uses.items():
        files = [*used.files, *_used_before(snapshot)]
        if any(_is_about(loosening, file) and file.path in {each.path for each in used.files} for file in files):
            return number, document.lines[number].span
    number = agent.block.start if agent.chain else first_statement(document)[0]
    return number, document.lines[number].span


def _used_before(snapshot: PlanSnapshot) -> list[UsedFile]:
    return snapshot.approved.plan.used_files if snapshot.approved else []


def _is_about(loosening: Loosening, file: UsedFile) -> bool:
    if loosening.subject == f'use "{os.path.basename(file.path)}"':
        return True
    return any(line.text == loosening.subject for _, line in file.document.root.restrictions)


RULE = Rule(
    "needs-approval",
    "Over-authority",
    "info",
    "The plan lets more through than its baseline in git does: a wider grant, a restriction or rule that is gone or "
    "weaker, a new ignore comment, a looser ceiling, or a used file that git does not keep. "
    "A new plan needs approval as a whole, and a renamed one is "
    "compared with its earlier self. When git cannot tell what was approved, this is a warning that names the cause. "
    "It cannot be silenced, and ends when the change is merged.",
    Example("allow write-tree:src\n", baseline="allow write-tree:src/parser\n"),
    "allow write-tree:src/parser\n",
    _check,
)
