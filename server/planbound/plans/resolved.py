"""A plan file with its ceiling and delegates worked out, errors and all."""

from __future__ import annotations

import os
from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import cached_property

from planbound.algebra.budget import UNBOUNDED
from planbound.algebra.effect import Effect
from planbound.algebra.fitting import Fit, fit_index
from planbound.algebra.names import tool
from planbound.algebra.permit import Permit
from planbound.plans.agents import Agent
from planbound.plans.contract import Contract
from planbound.plans.contract_building import build_contract
from planbound.plans.plan import Origin, Plan
from planbound.plans.used_files import UsedFile, UseLineNumber, Uses, expand_uses
from planbound.syntax.document import Document
from planbound.syntax.run_statements import Require, TraceLine
from planbound.syntax.statements import Define, Header, Once, Problem, Statement


class ResolvedPlan:
    """Immutable. Line numbers start at 0."""

    def __init__(
        self,
        path: str,
        project: str,
        document: Document,
        ceiling: ResolvedPlan | None,
        ceiling_error: str | None,
        previous: ResolvedPlan | None = None,
        uses: Uses | None = None,
        lacks_history: Callable[[str], bool] | None = None,
    ) -> None:
        """Without `uses`, only the sets can be used. A baseline has `lacks_history`, for files that git cannot show."""
        self.path = path
        self.project = project
        self.document = document
        self.ceiling = ceiling
        self.ceiling_error = ceiling_error
        self.uses = expand_uses(document, path) if uses is None else uses
        self.lacks_history = lacks_history
        self._statements: list[tuple[int, Statement]] = document.statements + [
            (UseLineNumber.of(number, used), used.line.statement)
            for number, each in self.uses.items()
            for used in each.lines
            if isinstance(used.line.statement, Define)
        ]
        statements = [statement for _, statement in self._statements]
        stem = os.path.splitext(os.path.basename(path))[0].strip() or "plan"
        self.id = next((statement.name for statement in statements if isinstance(statement, Header)), stem)
        inherited = ceiling.top.permit.restrictions if ceiling else None
        earlier = {agent.chain: agent for agent in previous.agents} if previous else {}
        self.top: Agent = Agent(
            document.root, self.id, inherited, earlier, ceiling.top.permit.index if ceiling else None, self.uses
        )
        self.agents: list[Agent] = self.top.everyone()
        self.contract: Contract = build_contract(statements, ceiling.contract if ceiling else None)
        self.ceiling_fit: Fit | None = fit_index(self.top.permit.index, ceiling.top.permit.index) if ceiling else None

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    @property
    def chain(self) -> list[ResolvedPlan]:
        """This plan, then its ceilings, nearest first."""
        return [self, *self.ceiling.chain] if self.ceiling else [self]

    @property
    def scenarios(self) -> list[tuple[int, TraceLine]]:
        return [(number, said) for number, said in self.document.statements if isinstance(said, TraceLine)]

    @property
    def used_files(self) -> list[UsedFile]:
        """Those that this file's `use` lines reach, but for the sets."""
        return list({file.path: file for each in self.uses.values() for file in each.files if not file.is_set}.values())

    @property
    def used_paths(self) -> tuple[str, ...]:
        """Of the files that this plan or a ceiling uses."""
        return tuple(dict.fromkeys(file.path for each in self.chain for file in each.used_files))

    @property
    def documents(self) -> dict[str, Document]:
        """By path: this file and those that it uses."""
        return {self.path: self.document} | {file.path: file.document for file in self.used_files}

    @cached_property
    def form_problems(self) -> list[tuple[int, Problem]]:
        """Of its own lines, and of each `use` that cannot be followed."""
        return self.document.problems + [
            (number, Problem("unresolved-reference", each.error, self.document.lines[number].subject))
            for number, each in self.uses.items()
            if each.error
        ]

    @property
    def is_understood(self) -> bool:
        """Whether all that it says is known. It may still exceed its ceiling or a parent."""
        return not (self.form_problems or self.ceiling_error)

    @property
    def named_secrets(self) -> set[Effect]:
        """Those that this plan or a ceiling grants."""
        permits = (each.top.permit for each in self.chain)
        return {permit.grants[at].effect for permit in permits for at in permit.index.of_family("secret")}

    @property
    def as_ceiling(self) -> Permit:
        """Its top-level grants, whatever its own delegates reserve."""
        return Permit(self.id, self.top.permit.index, self.top.permit.restrictions)

    @cached_property
    def unapproved_defines(self) -> list[tuple[int, Define]]:
        """A `define` could hide what the ceiling forbids, unless that has the same or allows the tool outright."""
        if self.ceiling is None:
            return []
        outer, approved = self.ceiling.top.permit, self.ceiling.contract.defines
        return [
            (number, define)
            for number, define in self._defines
            if (define.tool not in approved or set(approved[define.tool]) != set(define.templates))
            and not any(outer.grants[at].budget == UNBOUNDED for at in outer.index.containing(tool(define.tool)))
        ]

    @cached_property
    def first_error(self) -> int | None:
        """The first line with an error of form, ceiling or delegation. Such a plan decides nothing."""
        lines = [number for number, _ in (*self.form_problems, *self.unapproved_defines)]
        if self.ceiling_error:
            lines.append(self.document.first("within") or 0)
        if self.ceiling and self.ceiling_fit:
            lines += [self.top.line_of[self.ceiling_fit.inner[index].text] for index in self.ceiling_fit.misfits]
            lines += [self.top.line_of[ask.text] for ask in self.top.uncovered_asks(self.ceiling.top.permit)]
        for parent in self.agents:
            misfits = (parent.lent[index] for index in (parent.lending.misfits if parent.lending else ()))
            lines += [child.line_of[grant.text] for grant, child in misfits]
            lines += [kid.line_of[ask.text] for kid in parent.children for ask in kid.uncovered_asks(parent.permit)]
        return min(lines, default=None)

    @cached_property
    def plan(self) -> Plan:
        """The plan as plain data. Decide nothing with it unless `first_error` is None."""
        origins: dict[str, Mapping[str, Origin]] = {}
        self._place(self.top, ChainMap(self._inherited_origins()), origins)
        return Plan(
            path=self.path,
            project=self.project,
            permit=self.top.permit,
            contract=self.contract,
            origins=origins,
            scenarios=tuple((number + 1, line) for number, line in self.scenarios),
            ceilings=tuple(each.path for each in self.chain[1:]),
            ceiling_permits=tuple(each.as_ceiling for each in self.chain[1:]),
            used_files=self.used_paths,
            named_secrets=frozenset(secret.text for secret in self.named_secrets),
        )

    def agent_at(self, number: int) -> Agent | None:
        """None inside a block that is itself in error, such as a second one of the same name."""
        block = self.document.block_at(number)
        return next((agent for agent in self.agents if agent.block is block), None)

    def parent_of(self, agent: Agent) -> Agent | None:
        return next((other for other in self.agents if other.block is agent.block.parent), None)

    @property
    def _defines(self) -> list[tuple[int, Define]]:
        return [(number, said) for number, said in self._statements if isinstance(said, Define)]

    def _inherited_origins(self) -> dict[str, Origin]:
        origins = {}
        for each in reversed(self.chain):
            origins.update({line.text: Origin(each.path, at + 1) for at, line in reversed(each.top.restrictions)})
            for number, said in each._statements:
                keyword = "define" if isinstance(said, Define) else each.document.lines[number].keyword
                tools = said.tools if isinstance(said, Once) else (said.tool,) if isinstance(said, Define) else ()
                keys = [f"{keyword} {name}" for name in (*tools, *(said.keyed if isinstance(said, Once) else ()))]
                for key in keys or [str(said) if isinstance(said, Require) else keyword]:
                    origins[key] = Origin(each.path, number + 1)
        return origins

    def _place(self, agent: Agent, inherited: ChainMap[str, Origin], origins: dict[str, Mapping[str, Origin]]) -> None:
        own = {text: Origin(self.path, number + 1) for text, number in agent.line_of.items()}
        origins[agent.permit.id] = inherited.new_child(own)
        passed_on = inherited.new_child({line.text: own[line.text] for _, line in agent.restrictions})
        for child in agent.children:
            self._place(child, passed_on, origins)
