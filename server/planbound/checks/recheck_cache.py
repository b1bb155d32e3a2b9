"""Checking a run again after an edit, without judging again the calls that the edit cannot have touched.

A call is *plain* when no restriction concerns it, and each of its effects was allowed by the only grant that contains
it. It stays so until a new line reaches one of its effects, so only its budgets need to be looked at again, and
what the disk showed of its searches.
"""

from typing import NamedTuple

from planbound.actions.action import Action
from planbound.algebra.budget import UNBOUNDED
from planbound.algebra.effect import Effect
from planbound.algebra.names import NameScope
from planbound.algebra.paths import PATH_FAMILIES
from planbound.algebra.permit import Permit
from planbound.algebra.restrictions import UNRESTRICTED, Restrictions
from planbound.algebra.view import PLAIN
from planbound.checks.judging import Judge, Judged
from planbound.checks.memo import Memo, PlainCall, PlainDraw
from planbound.checks.report import LineKey, RunReport, Usage
from planbound.monitor.ruling import Status
from planbound.runs.run import Call, Run

_MOST_NEW_SCOPES = 8  # Past this, judging afresh is quicker than trying each.
_CLASS_BEARING = ("net", "secret")


class _Payer(NamedTuple):
    position: int
    key: LineKey
    limited: bool


class RecheckCache:
    """One check's view of the plain calls. `keep` leaves it in the memo, for the next."""

    def __init__(self, judge: Judge, run: Run, memo: Memo, report: RunReport) -> None:
        monitor = judge.monitor
        self._judge, self._monitor, self._memo, self._report = judge, monitor, memo, report
        self._plain: dict[int, PlainCall] = {}
        self._payers: dict[tuple[str, ...], dict[str, _Payer | None]] = {}  # By agent, then by scope.
        contract = monitor.plan.contract
        self._special_tools = {*contract.once, *contract.defines, *contract.keyed_tools}
        if memo.permit is not None and memo.project == monitor.plan.project:
            self._plain = _still_plain(run, memo.plain, memo.permit, monitor.plan.permit)

    def replay(self, index: int, call: Call) -> bool:
        """Charge a plain call. False, with nothing charged, when the monitor has to judge it."""
        plain = self._plain.get(index)
        if plain is None or call.tool in self._special_tools or not self._judge.may_skip(call):
            return False
        draws, facts, sends = plain
        ledger = self._monitor.ledger_at(call.agent, call.time or 0)
        if sends and self._monitor.classes[1]:
            return False
        if facts and not self._judge.searches.still_hold(facts, ledger.permit.restrictions):
            return False
        if (named := ledger.permit.named_arguments) and any(
            isinstance(effect, NameScope) and named.of(effect)
            for effect in (*call.action.observed, *(draw.effect for draw in draws))
        ):
            return False
        payers = self._payers.get(call.agent)
        if payers is None:
            payers = self._payers[call.agent] = _payers_of(ledger.permit)
        paid: list[tuple[_Payer, PlainDraw]] = []
        limited = []
        for draw in draws:
            payer = payers.get(draw.scope)
            if payer is None or (payer.limited and draw.vague):
                return False
            if payer.limited:
                limited.append((payer.position, draw.cost, draw.effect))
            paid.append((payer, draw))
        if limited:
            if not self._monitor.affordable(call.agent, limited, 1):
                return False
            self._monitor.charge(call.agent, limited)
        self._judge.skipped(call)
        usages = self._report.usage
        for payer, (_, _, _, cost, site, _, _, held) in paid:
            usage = usages.get(payer.key) or usages.setdefault(payer.key, Usage())
            usage.calls += 1
            usage.bytes += cost
            usage.effects.setdefault(held, site)
        return True

    def learn(self, index: int, judged: Judged) -> None:
        call, action, rulings, charged = judged
        self._plain.pop(index, None)
        facts = self._judge.searches.facts if action.searches else ()
        if (
            not charged
            or facts is None
            or action.variables
            or action.unsure_checkouts
            or call.tool in self._special_tools
        ):
            return
        # Evidence may only have settled its searches.
        if len(rulings) != len(action.needs) or (action is not call.action and not _is_same(action, call.action)):
            return
        sends = False
        draws = []
        for need, ruling in zip(action.needs, rulings, strict=True):
            effect, permit = need.effect, ruling.permit
            if ruling.status is not Status.ALLOWED or ruling.position is None or effect.family in _CLASS_BEARING:
                return
            if permit.restrictions.judge(effect, need.view) is not UNRESTRICTED:
                return
            if len(permit.index.paying(effect, need.view)) > 1:
                return
            sends = sends or any("fetch" in reading.possible for reading in need.view.readings(effect))
            scope = permit.grants[ruling.position].effect
            vague = need.repeated or (need.size is None and effect.family != "read")
            site = call.path, call.line
            forms = need.view.granted_as(effect), need.view.as_held_by(scope, effect)
            draws.append(PlainDraw(scope.text, effect.family, effect, ruling.byte_cost, site, vague, *forms))
        if not (sends and self._monitor.classes[1]):
            self._plain[index] = PlainCall(tuple(draws), tuple(facts), sends)

    def keep(self) -> None:
        plan = self._monitor.plan
        self._memo.permit, self._memo.project, self._memo.plain = plan.permit, plan.project, self._plain


def _is_same(action: Action, recorded: Action) -> bool:
    effects, before = ([need.effect for need in each.needs] for each in (action, recorded))
    return effects == before and action.observed is recorded.observed


def _payers_of(permit: Permit) -> dict[str, _Payer | None]:
    """By scope. None where two grants have one scope, since the monitor must choose."""
    payers: dict[str, _Payer | None] = {}
    for position, grant in enumerate(permit.grants):
        is_limited = permit.kept.get(position, grant.budget) != UNBOUNDED
        payer = _Payer(position, (permit.id, grant.text), is_limited)
        payers[grant.effect.text] = None if grant.effect.text in payers else payer
    return payers


def _still_plain(run: Run, plain: dict[int, PlainCall], before: Permit, after: Permit) -> dict[int, PlainCall]:
    old, new = before.family(), after.family()
    if old.keys() != new.keys():
        return {}
    scopes: set[Effect] = set()
    lines = []
    for chain, permit in new.items():
        if permit.index is not old[chain].index:
            scopes |= {grant.effect for grant in permit.grants} - {grant.effect for grant in old[chain].grants}
        known = {line.text for line in old[chain].restrictions.lines}
        lines += [line for line in permit.restrictions.lines if line.text not in known]
        # An inherited line that the block now repeats begins to permit.
        known = {line.text for line in old[chain].restrictions.own}
        lines += [line for line in permit.restrictions.own if line.text not in known]
    if len(scopes) > _MOST_NEW_SCOPES:
        return {}
    touched: set[int] = set()
    for scope in scopes:
        family, text = scope.family, scope.text
        touched.update(
            index
            for index, each in plain.items()
            for draw in each.draws
            if draw.family == family and draw.scope != text and any(map(scope.contains, draw.spellings))
        )
    if lines:
        judge = Restrictions(lines).judge
        is_about_paths = any(line.pattern.family in PATH_FAMILIES for line in lines)
        for index in plain:
            action = run.calls[index].action
            if is_about_paths and (action.searches or action.given_paths):
                touched.add(index)
                continue
            for need in action.needs:
                if judge(need.effect, need.view) is not UNRESTRICTED:
                    touched.add(index)
            views = dict(action.observed_views)
            for effect in action.observed:
                if judge(effect, views.get(effect, PLAIN)) is not UNRESTRICTED:
                    touched.add(index)
    return {index: each for index, each in plain.items() if index not in touched} if touched else dict(plain)
