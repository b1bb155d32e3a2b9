"""A person's yes can lift a plan's limits for one call, but never those of its ceilings."""

import os
from collections.abc import Iterable

from planbound.algebra.amounts import restore_totals, store_totals
from planbound.algebra.ledger import Ledger
from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason
from planbound.algebra.tool_scopes import amounts_of
from planbound.base.text import shown
from planbound.monitor.call import MonitoredCall
from planbound.monitor.effects import Classes, rule_on_effects
from planbound.monitor.ruling import Ruling, Status, describe
from planbound.plans.plan import Plan

# Which ceiling, the position of its grant, the bytes, and what is added to each total. A log holds it as it is.
CeilingDraw = tuple[int, int, int, dict[str, str]]


class Ceilings:
    """What is left of each ceiling of one run. Every call that runs spends it, whoever allowed the call."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.ledgers = [Ledger(permit) for permit in plan.ceiling_permits]

    def rule_on(
        self, call: MonitoredCall, permit: Permit, now: int, classes: Classes, result_size: int
    ) -> tuple[list[Ruling], list[CeilingDraw]]:
        refusals, draws = [], []
        contract = self._plan.contract.ceiling
        for level, (ledger, path) in enumerate(zip(self.ledgers, self._plan.ceilings, strict=False)):
            ledger.time = now
            sentences = []
            for ruling in rule_on_effects(self._plan, ledger, call.action, classes, result_size)[0]:
                is_outside = ruling.status is Status.REFUSED and ruling.restriction is None
                # A yes to an amount that cannot be counted could exceed any total.
                if is_outside or ruling.reason is Reason.AMOUNT_UNKNOWN:
                    sentences.append(describe(ruling))
                elif ruling.paid and ruling.position is not None and ledger.permit.grants[ruling.position].counted:
                    amounts = amounts_of(ruling.effect, ledger.remaining(ruling.position).totals)
                    draws.append((level, ruling.position, ruling.byte_cost, store_totals(tuple(amounts.items()))))
            if contract and contract.only_tools is not None and call.tool and call.tool not in contract.only_tools:
                sentences.append(f"`{shown(call.tool, 80)}` is not listed in `only-tools`")
            contract = contract and contract.ceiling
            where = f"in the ceiling `{shown(os.path.basename(path))}`, which no yes can exceed"
            refusals += [Ruling(Status.REFUSED, permit, note=f"{each} {where}", is_final=True) for each in sentences]
        return refusals, draws

    def charge(self, draws: Iterable[CeilingDraw], times: int = 1) -> None:
        for level, position, size, amounts in draws:
            self.ledgers[level].spend(position, size * times, None, times)
            if amounts:
                self.ledgers[level].spend_totals(position, dict(restore_totals(amounts)), times)
