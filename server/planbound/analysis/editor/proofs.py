"""The proof behind a line of an effect file."""

import os

from planbound.algebra.records import Check, CheckStatus
from planbound.analysis.editor.markdown import code, paragraphs, prose, table
from planbound.analysis.snapshot import EffectsSnapshot
from planbound.monitor.effect_steps import decide_once, decide_step, steps_of
from planbound.monitor.monitor import Monitor
from planbound.monitor.proofs import checks_behind
from planbound.monitor.ruling import Ruling, deciding_line, describe, verdict_word, worst

_MOST_EFFECTS = 8
_MOST_CHECKS = 14


def proof_markdown(snapshot: EffectsSnapshot, number: int) -> str | None:
    if snapshot.against is None:
        return None
    plan = snapshot.against.plan
    monitor = Monitor(plan, snapshot.places)
    for line, step in steps_of(snapshot.document):
        decide_step(monitor, line, step, stop_before_last=line == number)
        if line == number:
            break
    decision = decide_once(monitor, step)
    rulings = decision.rulings
    parts = [f"**{verdict_word(worst(rulings)).capitalize()}**" + ("" if rulings else ": nothing here needs a grant")]
    for ruling, checks in zip(rulings[:_MOST_EFFECTS], checks_behind(monitor, decision), strict=False):
        origin = deciding_line(plan, ruling)
        where = f" ({code(f'{os.path.basename(origin.path)}:{origin.line}')})" if origin else ""
        parts.append(prose(describe(ruling)) + where)
        if checks:
            parts.append(_checks(ruling, checks))
    return paragraphs(*parts)


def _checks(ruling: Ruling, every: tuple[Check, ...]) -> str:
    checks = [check for check in every if check.status is not CheckStatus.SKIPPED]
    # Grants whose scope does not match are of interest only when none matches.
    matching = {each.grant_id for each in checks if each.kind == "ScopeContained" and each.status is CheckStatus.PASS}
    shown = [check for check in checks if check.grant_id is None or check.grant_id in matching or not matching]
    rows = [
        [
            check.kind,
            code(ruling.permit.grant(check.grant_id).effect) if check.grant_id else "",
            check.status if check.status is CheckStatus.PASS else f"**{check.status}**",
            prose(check.explanation),
        ]
        for check in shown[:_MOST_CHECKS]
    ]
    return table(["check", "grant", "", ""], rows)
