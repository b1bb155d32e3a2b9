"""Inferred lines as the text of a plan: grouped, with short comments, and formatted."""

from collections import defaultdict
from collections.abc import Sequence

from planbound.algebra.commands import AbilityScope
from planbound.algebra.effect import Effect
from planbound.analysis.hazards import too_broad
from planbound.analysis.inference.amendment import Missing
from planbound.analysis.inference.commands import script_kind
from planbound.analysis.inference.draft import Chain, Draft
from planbound.analysis.inference.uses import NOT_RECORDED
from planbound.base.text import listing, printable, shorten
from planbound.plans.agents import Agent
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.formatter import format_text
from planbound.syntax.values import spell_name

_FAMILIES = {
    "read": "Reads",
    "write": "Changes",
    "delete": "Changes",
    "exec": "Commands",
    "net": "Network",
    "secret": "Secrets",
    "tool": "Tools",
}
_INLINE = "Inline scripts, word for word. A script in a file makes a shorter grant."
_INPUT = "These run any script that is fed to them. Prefer `ask`, or a script in a file."
_ASKED = "These can run any code, so a person says yes each time."
_CREDENTIALS = "These hold credentials, so a person says yes each time."
_STAND_INS = "The trace does not show what these were about. Put the real thing in place of `not-recorded`."
_EXPECTED = "Expected to be asked for or denied"
_ORDER = (*dict.fromkeys(_FAMILIES.values()), _ASKED, _CREDENTIALS, _EXPECTED, _STAND_INS, _INPUT, _INLINE)

_BlockLines = Sequence[tuple[Chain, str]]  # Further lines, each with the chain of its block.


def plan_text(draft: Draft, name: str, heading: Sequence[str], restrictions: _BlockLines) -> str:
    lines = [*(f"# {printable(line)}" for line in heading), f"plan {spell_name(name.strip() or 'inferred')}", ""]
    lines += _block(draft, restrictions) or ["# Nothing was done that needs a grant."]
    return format_text("\n".join((*lines, "")), "plan")


def missing_text(
    plan: ResolvedPlan,
    lines: Sequence[Missing],
    over_ceiling: Sequence[Missing],
    asks: Sequence[tuple[Chain, Effect]] = (),
) -> str:
    """Each line in the block that lacks it. A delegate's `ask` stands in its parents too."""

    def block(agent: Agent) -> list[str]:
        written = []
        own = (line for line in lines if line.agent == agent.chain)
        for line in sorted(own, key=lambda line: _place_in_group(line.grant.effect)):
            number = agent.line_of[line.replaces.text] if line.replaces else None
            remarks = [] if number is None or number in plan.uses else [f"replaces line {number + 1}"]
            remarks += ["exceeds the ceiling"] * (line in over_ceiling)
            remarks += ["the trace does not show the real thing"] * (NOT_RECORDED in line.grant.effect.text)
            written.append(f"allow {line.grant}" + (f"  # {'; '.join(remarks)}" if remarks else ""))
        below = (scope for chain, scope in asks if chain[: len(agent.chain)] == agent.chain)
        written += [f"ask {scope}" for scope in dict.fromkeys(below)]
        for child in agent.children:
            if inner := block(child):
                written += ["", f"delegate {spell_name(child.chain[-1])} {{", *inner, "}"]
        return written

    return format_text("".join(f"{line}\n" for line in block(plan.top)), "plan")


def _block(draft: Draft, restrictions: _BlockLines) -> list[str]:
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for grant in sorted(draft.grants, key=lambda grant: _place_in_group(grant.effect)):
        groups[_group_of(grant.effect, draft)].append(f"allow {grant}{_remark(grant.effect, draft)}")
    for scope in draft.asks:
        groups[_CREDENTIALS if scope.family == "read" else _ASKED].append(f"ask {scope}")
    groups[_EXPECTED] = [line for chain, line in restrictions if chain == draft.chain]
    lines = []
    for title in filter(groups.get, _ORDER):
        # A delegate repeats lines that its parent has explained.
        lines += groups[title] if draft.chain else ["", f"# {title}", *groups[title]]
    for delegate in draft.delegates:
        lines += [""] if lines else []
        lines += [f"delegate {spell_name(delegate.chain[-1])} {{", *_block(delegate, restrictions), "}"]
    return lines


def _group_of(scope: Effect, draft: Draft) -> str:
    if scope in draft.stand_ins:
        return _STAND_INS
    return {"inline": _INLINE, "input": _INPUT}.get(script_kind(scope) or "", _FAMILIES[scope.family])


def _place_in_group(scope: Effect) -> tuple[int, int, str]:
    """By what the scope names, whether it is a tree or not: the project, then the home folder, then the machine."""
    subject = scope.text.partition(":")[2].lstrip('"')
    if isinstance(scope, AbilityScope):
        subject = subject.partition(",")[2]
    return list(_FAMILIES).index(scope.family), subject.startswith("~") + 2 * subject.startswith("//"), subject


def _remark(scope: Effect, draft: Draft) -> str:
    if phrase := too_broad(scope):
        return f"  # {phrase}: narrow this"
    if names := draft.lent_to.get(scope):
        return f"  # for {shorten(listing([spell_name(name) for name in names], 'and'), 60)}"
    return ""
