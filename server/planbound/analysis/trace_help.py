"""The lines that would let a group of findings through, as a report offers them."""

from collections.abc import Iterator

from planbound.algebra.budget import Grant
from planbound.algebra.effect import Effect
from planbound.algebra.expressions import parse_effect
from planbound.algebra.fitting import fit
from planbound.algebra.permit import Permit, index_grants
from planbound.analysis.inference.headroom import round_bytes, round_calls, round_seconds
from planbound.analysis.inference.tool_limits import totals_with_room
from planbound.base.text import shown
from planbound.checks.evidence import Evidence
from planbound.checks.report import RunReport, Usage

_EXAMPLES = 8
_MEMBERS_SEARCHED = 100


def suggestions(members: list[Evidence], report: RunReport) -> Iterator[str]:
    from planbound.analysis.inference.suggest import line_for  # A run that passes does not pay for it.

    offered: list[Effect] = []
    for each in _examples(members):
        call, ruling = each.call, each.ruling
        if not call or not ruling or not (effect := ruling.effect) or each.rule == "expectation-failed":
            continue
        line = None if any(ruling.view.is_in(scope, effect) for scope in offered) else line_for(ruling)
        if line is None or shown(line) != line:  # A line that is masked or cut short would permit nothing.
            continue
        if ruling.position is not None:
            raised = _enough(ruling.permit, ruling.position, report)
            yield f"change that line to `allow {raised}`" + _caveat(ruling.permit, raised, call.agent)
            return
        block = ruling.permit.id.rpartition("/")[2]
        offered.append(parse_effect(line.removeprefix("allow ")))
        where = f" to `delegate {shown(block)}`" if block in call.agent else ""
        grant = Grant(offered[-1]) if where else _within_ceiling(ruling.permit, offered[-1])
        yield f"add `allow {grant}`{where}" + _caveat(ruling.permit, grant, call.agent)


def _within_ceiling(permit: Permit, scope: Effect) -> Grant:
    """A grant of `scope`, with the limits of the ceiling's line if it fits only so."""
    outer = permit.outer
    budgets = [outer.grants[position].budget for position in outer.containing(scope)] if outer else []
    grants = [Grant(scope), *(Grant(scope, budget) for budget in budgets)]
    return next((grant for grant in grants if not _caveat(permit, grant, ())), grants[0])


def _caveat(permit: Permit, grant: Grant, agent: tuple[str, ...]) -> str:
    if permit.outer is None or not fit(index_grants((*permit.grants, grant)).grants, permit.outer).misfits:
        return ""
    is_delegate = permit.id.rpartition("/")[2] in agent
    return f", which the {'parent' if is_delegate else 'ceiling'} has no room for as it stands"


def _enough(permit: Permit, position: int, report: RunReport) -> Grant:
    """The grant with room for the whole run, and not only for the first call that it refused."""
    grant = permit.grants[position]
    used, (calls, size, time) = (
        report.usage.get((permit.id, grant.text), Usage()),
        report.shortfalls[permit.id, grant.text],
    )
    needed = used.calls + calls, used.bytes + size, time + 1
    kept, rounders = permit.kept.get(position, grant.budget), (round_calls, round_bytes, round_seconds)
    limits = (
        limit if limit is None or left is None or need <= left else rounded(need + limit - left)
        for limit, left, need, rounded in zip(grant.budget.numbers, kept.numbers, needed, rounders, strict=True)
    )
    refused = report.refused_totals.get((permit.id, grant.text), {})
    totals = totals_with_room(grant.budget.totals, kept.totals, used.totals, refused)
    return Grant(grant.effect, grant.budget.with_numbers(limits)._replace(totals=totals))


def _examples(members: list[Evidence]) -> list[Evidence]:
    """The first finding about each of a group's first few effects."""
    examples: dict[str | None, Evidence] = {}
    for each in members[:_MEMBERS_SEARCHED]:
        examples.setdefault(each.finding.effect, each)
        if len(examples) == _EXAMPLES:
            break
    return list(examples.values())
