"""Permits and views as JSON data and back, with all that a decision depends on."""

from typing import Any

from planbound.algebra.abilities import CommandFacts, in_order, read_abilities
from planbound.algebra.amounts import restore_totals
from planbound.algebra.budget import Budget, Grant
from planbound.algebra.effect import Effect
from planbound.algebra.expressions import read_data_class, read_effect, split_expression
from planbound.algebra.permit import Permit, grant_to_json, index_grants, name_grant
from planbound.algebra.restrictions import Restriction, Restrictions
from planbound.algebra.view import View

Json = dict[str, Any]
_VIEW_FLAGS = ("skips_hidden", "settled", "observed")


def store_permit(permit: Permit, from_parent: tuple[Restriction, ...] = ()) -> Json:
    lines = permit.restrictions
    passed_down = {line.text for line in (*lines.own, *from_parent)}
    return {
        "id": permit.id,
        "grants": [grant_to_json(grant) for grant in permit.grants],
        "kept": store_budgets(dict(permit.kept)),
        "restrictions": [_store_restriction(line) for line in lines.own],
        "inherited": [_store_restriction(line) for line in lines.lines if line.text not in passed_down],
        "delegates": {name: store_permit(child, lines.lines) for name, child in sorted(permit.delegates.items())},
        "issued_at": permit.issued_at,
    }


def restore_permit(data: Json, from_parent: tuple[Restriction, ...] = ()) -> Permit:
    """Raises `ValueError`, `LookupError`, `TypeError` or `AttributeError` for data of another shape."""
    inherited = (*from_parent, *map(_restore_restriction, data["inherited"]))
    restrictions = Restrictions(map(_restore_restriction, data["restrictions"]), inherited)
    permit = Permit(
        typed(data, "id", str),
        index_grants(map(restore_grant, data["grants"])),
        restrictions,
        delegates={name: restore_permit(child, restrictions.lines) for name, child in data["delegates"].items()},
        issued_at=typed(data, "issued_at", int),
    )
    permit.kept = restore_budgets(data["kept"], permit)
    return permit


def store_budgets(left: dict[int, Budget]) -> Json:
    stored = {name_grant(position): budget.to_json() for position, budget in left.items()}
    return {name: {key: limit for key, limit in each.items() if key != "expires"} for name, each in stored.items()}


def restore_budgets(data: Json, permit: Permit) -> dict[int, Budget]:
    return {
        permit.position(name): permit.grant(name).budget._replace(
            calls=typed(left, "calls", int, None),
            bytes=typed(left, "bytes", int, None),
            totals=restore_totals(left.get("totals", {})),
        )
        for name, left in data.items()
    }


def restore_grant(data: Json) -> Grant:
    budget = Budget(data["calls"], data["bytes"], data["expires"], restore_totals(data.get("totals", {})))
    return Grant(restore_effect(typed(data, "effect", str)), budget)


def restore_effect(text: str) -> Effect:
    """A call can have a name with several stars, which a grant cannot."""
    return read_effect(*split_expression(text), many_stars=True)


def store_view(view: View) -> Json:
    data: Json = {"aliases": list(map(str, view.aliases)), "parts": list(map(str, view.parts))}
    data |= {flag: getattr(view, flag) for flag in _VIEW_FLAGS}
    if facts := view.command:
        data["command"] = facts._asdict() | {
            "words": list(facts.words),
            "abilities": in_order(facts.abilities),
            "possible": in_order(facts.possible),
            "data_class": str(facts.data_class),
        }
    if view.trusts_extensions:
        data["trusts_extensions"] = True
    if view.name_only:
        data["name_only"] = True
    if view.passed_by:
        data["passed_by"] = list(map(str, view.passed_by))
    return data


def restore_view(data: Json) -> View:
    data = {"command": None, "passed_by": [], "name_only": False, "trusts_extensions": False, **data}
    aliases, parts, passed_by = (
        tuple(map(restore_effect, typed(data, key, list))) for key in ("aliases", "parts", "passed_by")
    )
    facts = typed(data, "command", dict, None)
    flags = {flag: typed(data, flag, bool) for flag in (*_VIEW_FLAGS, "trusts_extensions", "name_only")}
    return View(aliases, parts, command=None if facts is None else _restore_facts(facts), passed_by=passed_by, **flags)


def _restore_facts(data: Json) -> CommandFacts:
    words = tuple(typed(data, "words", list))
    if not words or not all(isinstance(word, str) for word in words) or not words[0].strip():
        raise ValueError("`words` is not a command")
    return CommandFacts(
        words,
        read_abilities(typed(data, "abilities", list)),
        possible=read_abilities(typed(data, "possible", list)),
        understood=typed(data, "understood", int),
        data_class=read_data_class(typed(data, "data_class", str)),
        **{flag: typed(data, flag, bool) for flag in ("known", "altered", "launches", "names_host")},
    )


def typed(data: Json, key: str, *kinds: type | None) -> Any:
    """The value of `key`, which must have exactly one of these types: `true` is no number."""
    value = data[key]
    if (None if value is None else type(value)) not in kinds:
        raise ValueError(f"`{key}` has the wrong type")
    return value


def _store_restriction(line: Restriction) -> Json:
    verb, expression, argument, exceptions, data_class = line.spelled
    return {
        "verb": verb,
        "effect": expression,
        "with": argument and list(argument),
        "except": list(exceptions),
        "class": str(data_class),
    }


def _restore_restriction(data: Json) -> Restriction:
    if data["verb"] not in ("deny", "ask", "classify"):
        raise ValueError("a restriction has an unknown `verb`")
    argument = None if data["with"] is None else tuple(data["with"])
    return Restriction(data["verb"], data["effect"], argument, data["except"], read_data_class(data["class"]))
