"""Gives each `tool:` effect of a call the arguments that the plan names."""

from collections.abc import Sequence

from planbound.actions.action import Action, Need
from planbound.actions.argument_values import Fields, fields_of, value_of
from planbound.algebra.effect import Effect
from planbound.algebra.names import NameScope
from planbound.algebra.permit import Permit
from planbound.algebra.tool_scopes import conditions_of, with_conditions


def with_arguments(action: Action, tool: str | None, fields: Fields | None, permits: Sequence[Permit]) -> Action:
    """`fields` are those of the call of `tool`, or None if they were not recorded."""

    def filled(effect: Effect) -> Effect:
        is_own = isinstance(effect, NameScope) and effect.name == (tool,) and not conditions_of(effect)
        return _filled(effect, fields, permits) if is_own and fields is not None else effect

    def need_of(need: Need) -> Need:
        effect = filled(need.effect)
        is_open = not _named(effect, permits) <= conditions_of(effect).keys()
        return need._replace(effect=effect, uncertain=need.uncertain or is_open)

    needs, observed = tuple(map(need_of, action.needs)), tuple(map(filled, action.observed))
    is_same = (needs, observed) == (action.needs, action.observed)
    return action if is_same else action._replace(needs=needs, observed=observed)


def as_call(written: Effect, permit: Permit) -> Effect:
    """An effect that a person wrote as one call: an argument that it leaves out is missing."""
    fields = fields_of({name: each for name, each in conditions_of(written).items() if each.is_one_value})
    return _filled(written, fields or {}, (permit,))


def _named(effect: Effect, permits: Sequence[Permit]) -> set[str]:
    if effect.family != "tool" or effect.is_set or not isinstance(effect, NameScope):
        return set()
    return {argument for permit in permits for argument in permit.named_arguments.of(effect)}


def _filled(effect: Effect, fields: Fields, permits: Sequence[Permit]) -> Effect:
    values = {argument: value for argument in _named(effect, permits) if (value := value_of(fields, argument))}
    if not values or not isinstance(effect, NameScope):
        return effect
    return with_conditions(effect, {**values, **conditions_of(effect)})
