"""From a plan's blocks to permits: each delegate is fitted into its parent, which keeps the remainder."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from planbound.algebra.budget import Grant
from planbound.algebra.fitting import Fit, ask_cover
from planbound.algebra.index import GrantIndex
from planbound.algebra.items import quote
from planbound.algebra.permit import Permit
from planbound.algebra.restrictions import Restriction, Restrictions
from planbound.algebra.revision import Revision
from planbound.plans.line_numbers import LineNumbers
from planbound.plans.used_files import UseLineNumber, Uses
from planbound.syntax.document import Block

_NEEDS_QUOTES = frozenset('/"')  # Or two delegates could have one id.


class Agent:
    """One block with its permit."""

    def __init__(
        self,
        block: Block,
        permit_id: str,
        inherited: Restrictions | None,
        earlier: Mapping[tuple[str, ...], Agent],
        outer: GrantIndex | None,
        uses: Uses,
        chain: tuple[str, ...] = (),
    ) -> None:
        """What has not changed since the `earlier` version is shared with it, along with all that it remembers."""
        self.block = block
        self.chain = chain
        before = earlier.get(chain)
        # The block's own, and then those of its `use` lines.
        self.grants: list[Grant] = block.grants
        self.grant_lines: list[int] = block.grant_lines
        self.restrictions: list[tuple[int, Restriction]] = block.restrictions
        if block.uses:
            self._add_used(uses)
        # An `ask` of a set is taken as if inherited, in which form it restricts and does not permit.
        own = tuple(line for number, line in self.restrictions if not _only_restricts(number, line))
        self._lines = own, tuple(line for number, line in self.restrictions if _only_restricts(number, line)), inherited
        unchanged = before and before.grants == self.grants
        self.revision: Revision = (
            before.revision if before and unchanged else Revision(self.grants, before.revision if before else None)
        )
        index = self.revision.index
        same_lines = before and before._lines == self._lines
        restrictions: Restrictions = before.permit.restrictions if before and same_lines else Restrictions(*self._lines)
        self.children: list[Agent] = []
        for name, child in sorted(block.children.items()):
            child_id = f"{permit_id}/{quote(name) if _NEEDS_QUOTES.intersection(name) else name}"
            self.children.append(Agent(child, child_id, restrictions, earlier, index, uses, (*chain, name)))
        # Each delegate's grants, in the order in which they are fitted.
        self.lent: list[tuple[Grant, Agent]] = [(grant, kid) for kid in self.children for grant in kid.permit.grants]
        if len(self.children) > 1:
            self.lent.sort(key=lambda pair: pair[0].order)
        self.lending: Fit | None = self.revision.lend([grant for grant, _ in self.lent]) if self.lent else None
        delegates = {child.block.name: child.permit for child in self.children}
        kept = self.lending.left if self.lending else None
        self.permit: Permit = Permit(permit_id, index, restrictions, delegates=delegates, kept=kept, outer=outer)

    @property
    def name(self) -> str:
        return "/".join(self.chain)

    @cached_property
    def line_of(self) -> Mapping[str, int]:
        lines = {line.text: number for number, line in reversed(self.restrictions)}
        return LineNumbers(self.revision.texts, self.grant_lines, lines)

    def uncovered_asks(self, outer: Permit) -> list[Restriction]:
        return [line for line, scope in self.permit.restrictions.permitting if ask_cover(scope, outer) is None]

    def everyone(self) -> list[Agent]:
        return [self, *(agent for child in self.children for agent in child.everyone())]

    def _add_used(self, uses: Uses) -> None:
        self.grants, self.grant_lines, self.restrictions = [*self.grants], [*self.grant_lines], [*self.restrictions]
        for number, _ in self.block.uses:
            for used in uses[number].lines:
                if isinstance(said := used.line.statement, Grant):
                    self.grants.append(said)
                    self.grant_lines.append(UseLineNumber.of(number, used))
                elif isinstance(said, Restriction):
                    self.restrictions.append((UseLineNumber.of(number, used), said))


def _only_restricts(number: int, line: Restriction) -> bool:
    return line.verb == "ask" and isinstance(number, UseLineNumber) and number.used.file.is_set
