"""A plan that changes while a run is held to it."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from planbound.algebra.budget import UNBOUNDED
from planbound.algebra.diff import Diff, DiffVerdict, Loosening, diff_permits
from planbound.algebra.expressions import parse_effect
from planbound.algebra.permit import Permit, index_grants
from planbound.algebra.restrictions import Restriction, Restrictions
from planbound.analysis.loading import usable
from planbound.base.errors import InputError
from planbound.guard.plan_files import checksum_of
from planbound.plans.changes import contract_loosenings, freed_secrets
from planbound.plans.contract_building import with_restrictions_of
from planbound.plans.disk import DiskSource
from planbound.plans.plan import Origin, Plan
from planbound.plans.resolver import Resolver


class SavedPlan(NamedTuple):
    plan: Plan | InputError
    checksums: dict[str, int | None]  # Of each file that was looked at, from before it was read.


class _NotingSource(DiskSource):
    def __init__(self) -> None:
        super().__init__()
        self.checksums: dict[str, int | None] = {}

    def read(self, path: str) -> str:
        self.checksums.setdefault(path, checksum_of(path))
        return super().read(path)


def read_saved(path: str) -> SavedPlan:
    source = _NotingSource()
    try:
        return SavedPlan(usable(Resolver(source).resolve(path)).plan, source.checksums)
    except InputError as error:
        return SavedPlan(error, source.checksums)


def diff_in_force(in_force: Plan, saved: Plan) -> Diff:
    """What `saved` would let a run do that it may not now. Lines that only concern checks of traces are left out."""
    diff = diff_permits(in_force.permit, saved.permit)
    loosenings = (
        *diff.loosenings,
        *contract_loosenings(in_force.contract._replace(gate=saved.contract.gate), saved.contract),
        *freed_secrets(map(parse_effect, in_force.named_secrets - saved.named_secrets), saved.permit),
        *_ceiling_loosenings(in_force, saved),
    )
    return diff._replace(loosenings=loosenings)


def restricted_by(in_force: Plan, saved: Plan) -> Plan:
    """The version in force, with the restrictions of `saved` added and nothing else."""
    permit = _restricted(in_force.permit, saved.permit, ())
    origins: dict[str, dict[str, Origin]] = {}
    for chain, member in permit.family().items():
        before, after = (plan.origins[plan.permit.acting(chain).id] for plan in (in_force, saved))
        origins[member.id] = {**before, **after}
    return Plan(
        **{key: getattr(in_force, key) for key in ("path", "project", "ceilings", "ceiling_permits")},
        permit=permit,
        contract=with_restrictions_of(in_force.contract, saved.contract),
        origins=origins,
        used_files=tuple(dict.fromkeys((*in_force.used_files, *saved.used_files))),
        named_secrets=in_force.named_secrets | saved.named_secrets,
    )


def _restricted(permit: Permit, saved: Permit, from_parent: tuple[Restriction, ...]) -> Permit:
    # A new `ask` is added as if inherited, in which form it restricts and does not permit.
    lines = {line.text: line for line in (*from_parent, *saved.restrictions.lines, *permit.restrictions.lines)}
    own = permit.restrictions.own
    restrictions = Restrictions(own, [line for line in lines.values() if line not in own])
    delegates = dict(permit.delegates)
    for name, new in saved.delegates.items():
        restricts = new.restrictions.own or len(new.restrictions.lines) > len(saved.restrictions.lines)
        if name not in permit.nearest_delegates and restricts:
            # Its type spends this permit so far. It keeps what needs no budget set aside.
            unlimited = index_grants(grant for grant in permit.grants if grant.budget == UNBOUNDED)
            delegates[name] = Permit(permit.id + new.id.removeprefix(saved.id), unlimited, Restrictions(own))
    children = {
        name: _restricted(child, saved.acting((name,)), restrictions.lines) for name, child in delegates.items()
    }
    return Permit(permit.id, permit.index, restrictions, delegates=children, kept=permit.kept)


def _ceiling_loosenings(in_force: Plan, saved: Plan) -> Iterator[Loosening]:
    for level, path in enumerate(in_force.ceilings):
        subject = f'within "{os.path.basename(path)}"'
        if level >= len(saved.ceilings):
            yield Loosening(subject, "removed")
        elif level < len(in_force.ceiling_permits):
            for entry in diff_permits(in_force.ceiling_permits[level], saved.ceiling_permits[level]).entries:
                if entry.verdict is DiffVerdict.NEEDS_APPROVAL:
                    yield Loosening(subject, f"the ceiling now allows `{entry}`", entry.witness)
