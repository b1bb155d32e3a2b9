"""A plan as the header of a log, and back. Reading it needs no parser."""

from planbound.algebra.log import Header, VersionRecord
from planbound.algebra.stored import Json, restore_permit, store_permit
from planbound.plans.contract import Contract
from planbound.plans.plan import Origin, Plan
from planbound.syntax.run_statements import Gate, KeyedTool, Require


def pin(plan: Plan, run: Json) -> Header:
    rest = {
        "path": plan.path,
        "project": plan.project,
        "ceilings": list(plan.ceilings),
        "ceiling_permits": [store_permit(permit) for permit in plan.ceiling_permits],
        "used_files": list(plan.used_files),
        "named_secrets": sorted(plan.named_secrets),
        "contract": _store_contract(plan.contract),
        "origins": {permit: dict(origins) for permit, origins in plan.origins.items()},
    }
    return Header(plan.permit, rest, run)


def pinned_plan(header: Header | VersionRecord) -> Plan:
    data = header.plan
    return Plan(
        path=data["path"],
        project=data["project"],
        permit=header.permit,
        contract=_restore_contract(data["contract"]),
        origins={
            permit: {text: Origin(*origin) for text, origin in origins.items()}
            for permit, origins in data["origins"].items()
        },
        ceilings=tuple(data["ceilings"]),
        ceiling_permits=tuple(map(restore_permit, data.get("ceiling_permits", ()))),
        used_files=tuple(data.get("used_files", ())),
        named_secrets=frozenset(data["named_secrets"]),
    )


def _store_contract(contract: Contract) -> Json:
    return {
        **contract._asdict(),
        "defines": dict(contract.defines),
        "once": sorted(contract.once),
        "gate": contract.gate._asdict(),
        "ceiling": contract.ceiling and _store_contract(contract.ceiling),
    }


def _restore_keyed_tool(data: tuple[str, list[str]]) -> KeyedTool:
    return KeyedTool(data[0], tuple(data[1]))


def _restore_contract(data: Json) -> Contract:
    return Contract(
        {tool: tuple(templates) for tool, templates in data["defines"].items()},
        frozenset(data["once"]),
        tuple(data["fails_when"]),
        None if data["only_tools"] is None else tuple(data["only_tools"]),
        data["attempts"],
        Gate(**data["gate"]),
        data["ceiling"] and _restore_contract(data["ceiling"]),
        tuple(map(_restore_keyed_tool, data.get("once_by", ()))),
        tuple(Require(*map(_restore_keyed_tool, line)) for line in data.get("requires", ())),
    )
