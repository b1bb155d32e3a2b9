"""Why a live call is or is not allowed, in words for the model and the person."""

import os
from collections.abc import Sequence

from planbound.algebra.ledger import Ledger
from planbound.algebra.records import Verdict
from planbound.base.text import shown
from planbound.monitor.ruling import Ruling, Status, deciding_line, describe, is_forbidden, worst
from planbound.plans.plan import Plan

_REASONS_SHOWN = 5


def reasons_for(plan: Plan, rulings: Sequence[Ruling], now: int, saved: Plan | None = None) -> list[str]:
    """Worst first, with credentials masked. `saved` is the version on disk, if that is not the one in force."""
    doubted = worst(rulings) is not Status.ALLOWED
    telling = [ruling for ruling in rulings if (ruling.status if doubted else not ruling.view.observed)]
    # Beside a `deny`, advice on what would permit the rest only misleads.
    telling = list(filter(is_forbidden, telling)) or telling
    telling.sort(key=lambda ruling: -ruling.status)
    sentences = list(dict.fromkeys(_sentence(plan, ruling, now, saved) for ruling in telling[:_REASONS_SHOWN]))
    if len(telling) > _REASONS_SHOWN:
        sentences.append(f"and {len(telling) - _REASONS_SHOWN:,} more")
    return sentences or ["it has no effect that needs a grant"]


def _sentence(plan: Plan, ruling: Ruling, now: int, saved: Plan | None) -> str:
    origin = deciding_line(plan, ruling)
    sentence = describe(ruling) + (f" ({_name(plan, origin.path)}:{origin.line})" if origin else "")
    if ruling.advice:
        return f"{sentence}; {shown(ruling.advice, 400)}"
    if ruling.status is not Status.REFUSED or ruling.restriction is not None or ruling.effect is None:
        return sentence
    agent = next((chain for chain, permit in plan.permit.family().items() if permit is ruling.permit), ())
    if saved and _has_a_new_line_for(saved, agent, ruling):
        return f"{sentence}; the saved {_name(plan, plan.path)} has a line for it"
    from planbound.analysis.inference.suggest import line_within_ceiling  # Allowed calls do not pay for the import.

    line = line_within_ceiling(saved or plan, agent, ruling, now)
    if line is None:
        return sentence
    block = f" under `delegate {shown('/'.join(agent))}`" if agent else ""
    return f"{sentence}; `{shown(line, 300)}`{block} in {_name(plan, plan.path)} would permit it"


def _has_a_new_line_for(saved: Plan, agent: tuple[str, ...], ruling: Ruling) -> bool:
    assert ruling.effect is not None
    permit = saved.permit.acting(agent)
    if Ledger(permit).decide(ruling.effect, ruling.byte_cost, ruling.view, False).verdict is Verdict.DENY:
        return False
    in_force = {grant.text for grant in ruling.permit.grants}
    payers = permit.index.paying(ruling.effect, ruling.view)
    return not payers or any(permit.grants[position].text not in in_force for position in payers)


def _name(plan: Plan, path: str) -> str:
    return shown(path.removeprefix(os.path.join(plan.project, "")))
