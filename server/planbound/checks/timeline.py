"""One run, call by call, as the editor's report view shows it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from planbound.algebra.amounts import store_totals
from planbound.algebra.tool_scopes import amounts_of
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.masking import mask_credentials
from planbound.base.text import shown
from planbound.checks.contracts import event_findings_under
from planbound.checks.effect_files import EffectFile, decided_steps, surprise
from planbound.checks.judging import explain, judge_calls, status_of
from planbound.checks.store import TraceStore
from planbound.checks.suite import roots_of_files
from planbound.monitor.ruling import Ruling, deciding_line
from planbound.plans.plan import Plan
from planbound.runs.run import Call, Run

_STATUSES = ("allowed", "unproven", "blocked-attempt", "not-permitted")
_Row = dict[str, Any]
_NO_EFFECT: _Row = {"effect": None, "status": "not-permitted", "path": None, "line": None, "budget": None, "bytes": 0}


def timeline(plan: Plan, store: TraceStore, path: str, run: int = 0) -> dict[str, Any]:
    """The `budgets` and `calls` of docs/protocol.md. Raises `InputError`."""
    loaded, rows = store.load_for(plan.project, path, roots_of_files(plan).get(path)), _Rows(plan)
    if isinstance(loaded, EffectFile):
        calls = list(_effect_file_rows(plan, loaded, rows))
    elif 0 <= run < len(loaded.runs):
        calls = list(_recorded_rows(plan, loaded.runs[run], rows))
    else:
        raise InputError(f"{path} has no run {run}")
    return {"budgets": rows.budgets, "calls": calls}


def _recorded_rows(plan: Plan, run: Run, rows: "_Rows") -> Iterator[_Row]:
    errors: dict[int, list[_Row]] = {}
    for finding, call in event_findings_under(run, plan.contract) if run.annotated else ():
        if call and finding.severity == "error":
            errors.setdefault(call.event_index, []).append(_NO_EFFECT | {"message": finding.message})
    tops = sorted(filter(None, (run.places.root, *run.places.layout.work_trees)), key=len, reverse=True)
    prefix = re.compile(rf"(?<![^\s\"'=])(?:{'|'.join(map(re.escape, tops))})[/\\](?=[^\s\"'/\\])") if tops else None
    for call, _, rulings, paid in judge_calls(plan, run):
        effects = [*(rows.effect(call, each, paid) for each in rulings), *errors.get(call.event_index, ())]
        row = rows.call(call, effects)
        if prefix:  # A row has little room, and the end of a path says most.
            row["summary"] = prefix.sub("", row["summary"])
        yield row


def _effect_file_rows(plan: Plan, file: EffectFile, rows: "_Rows") -> Iterator[_Row]:
    file.require_well_formed()
    repeats = 0
    for call, result in decided_steps(plan, file):
        if (repeats := repeats + max(0, result.allowed - 1)) > limits.EFFECT_REPEATS:
            raise InputError(
                f"{file.path} repeats its lines more than {limits.EFFECT_REPEATS:,} times: too many to show"
            )
        shown_rows = []
        for rulings, times in result.spent:
            shown_rows += [rows.call(call, [rows.effect(call, ruling, True) for ruling in rulings])] * times
        if result.verdict != "allow":
            effects = [rows.effect(call, ruling, False) for ruling in result.rulings]
            shown_rows.append(rows.call(call, [_stopped(effect) for effect in effects]))
        if not result.as_expected:
            effects = [
                effect | {"status": "not-permitted", "message": surprise(result)}
                if ruling is result.deciding
                else effect
                for effect, ruling in zip(shown_rows[-1]["effects"], result.rulings, strict=True)
            ]
            shown_rows[-1] = shown_rows[-1] | {"status": "not-permitted", "effects": effects}
        yield from shown_rows


def _stopped(effect: _Row) -> _Row:
    return effect if effect["status"] == "allowed" else effect | {"status": "blocked-attempt"}


class _Rows:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.budgets: list[_Row] = []
        self._budget_at: dict[tuple[str, int], int] = {}
        self._shown = cache(shown)
        grants = [
            (plan.origins[permit.id][grant.text], "/".join(chain), permit, position, grant)
            for chain, permit in plan.permit.family().items()
            for position, grant in enumerate(permit.grants)
        ]
        for origin, agent, permit, position, grant in sorted(grants, key=lambda each: each[0]):
            self._budget_at[permit.id, position] = len(self.budgets)
            budget = permit.kept.get(position, grant.budget)  # What the delegates reserve is shown with them.
            effect = mask_credentials(grant.effect.text)
            self.budgets.append({"agent": agent, "effect": effect, **origin._asdict(), **budget.to_json()})

    def call(self, call: Call, effects: list[_Row]) -> _Row:
        status = "allowed"
        for effect in effects:
            if effect["status"] != status:
                status = max(status, effect["status"], key=_STATUSES.index)
        return {
            "tool": self._shown(call.tool),
            "summary": call.summary,
            "agent": self._shown("/".join(call.agent)),
            "path": call.path,
            "line": call.line,
            "time": call.time,
            "status": status,
            "effects": effects,
        }

    def effect(self, call: Call, ruling: Ruling, charged: bool) -> _Row:
        path, line = deciding_line(self.plan, ruling) or (None, None)
        position = ruling.position if charged and ruling.paid else None
        totals = () if position is None else ruling.permit.grants[position].budget.totals
        amounts = {"totals": store_totals(tuple(amounts_of(ruling.effect, totals).items()))} if totals else {}
        return amounts | {
            "effect": ruling.effect and self._shown(ruling.effect.text, 400),
            "status": status_of(call, ruling),
            "message": explain(call, ruling),
            "path": path,
            "line": line,
            "budget": None if position is None else self._budget_at[ruling.permit.id, position],
            "bytes": ruling.byte_cost,
        }
