"""A plan that has no errors, as plain data: all that a check or a guard needs."""

from collections.abc import Mapping
from typing import NamedTuple

from planbound.algebra.permit import Permit
from planbound.plans.contract import Contract
from planbound.syntax.run_statements import TraceLine


class Origin(NamedTuple):
    path: str
    line: int  # From 1.


class Plan:
    """A loaded plan. `id`, `path` and `permit` are public."""

    def __init__(
        self,
        *,
        path: str,
        project: str,
        permit: Permit,
        contract: Contract,
        origins: Mapping[str, Mapping[str, Origin]],
        scenarios: tuple[tuple[int, TraceLine], ...] = (),
        ceilings: tuple[str, ...] = (),
        named_secrets: frozenset[str] = frozenset(),
        ceiling_permits: tuple[Permit, ...] = (),
        used_files: tuple[str, ...] = (),
    ) -> None:
        self.id = permit.id
        self.path = path
        self.permit = permit
        self.project = project
        self.contract = contract
        # By permit id, then by the text of a grant or restriction. The top level also has the keywords `attempts`,
        # `only-tools` and `gate`, `once TOOL`, `define TOOL`, and each `once TOOL(...)` and `require` line.
        self.origins = origins
        self.scenarios = scenarios  # Each `trace` line, with its number from 1.
        self.ceilings = ceilings  # Paths, nearest first.
        self.ceiling_permits = ceiling_permits  # Their top-level grants, whatever their own delegates reserve.
        self.used_files = used_files  # What `use` lines reach, here or in a ceiling, but for the sets.
        self.named_secrets = named_secrets  # What this plan or a ceiling grants, as effect text.

    def origin(self, permit: Permit, text: str) -> Origin | None:
        return self.origins[permit.id].get(text)

    def __repr__(self) -> str:
        return f"<Plan {self.id} from {self.path}>"
