"""From effects to the few scopes that a person would write for them."""

from collections import defaultdict
from collections.abc import Iterable

from planbound.algebra.budget import Grant
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.network import DataClass, NetworkScope, Port
from planbound.algebra.paths import PathScope
from planbound.algebra.permit import index_grants
from planbound.algebra.tool_scopes import ToolScope
from planbound.analysis.inference.commands import ability_scope, command_scope
from planbound.analysis.inference.folders import folder_scopes
from planbound.analysis.inference.tool_limits import as_granted, is_grantable, tightened
from planbound.base import limits
from planbound.base.masking import MarkedText, mask_credentials


def generalize(effects: Iterable[Effect], *, within: Effect | None = None) -> list[Effect]:
    """Scopes that together contain `effects`, sorted, with none inside another.

    With `within`, each scope is inside it, and what lies outside it is left out. Without it, a scope may still be one
    that `can_be_written` refuses.
    """
    if within is None:
        return outermost(_widened(set(effects)))
    if within.family == "tool":
        scopes = tightened(within, effects)
        return outermost(scopes) if all(map(can_be_written, scopes)) else [within]
    inside = {piece for effect in set(effects) for piece in within.intersect(effect)}
    pieces = index_grants(Grant(piece) for scope in _widened(inside) for piece in within.intersect(scope))
    scopes = outermost(pieces.grants[position].effect for effect in inside for position in pieces.containing(effect))
    return scopes if all(map(can_be_written, scopes)) else [within]


def can_be_written(scope: Effect) -> bool:
    """Whether the scope holds no credential or object, and fits on a line with its limits."""
    if isinstance(scope, ToolScope) and not is_grantable(scope):
        return False
    if isinstance(scope, CommandScope | AbilityScope) and any(isinstance(word, MarkedText) for word in scope.argv):
        return False
    return len(scope.text) < limits.PLAN_LINE_CHARACTERS - 1024 and mask_credentials(scope.text) == scope.text


def outermost(scopes: Iterable[Effect]) -> list[Effect]:
    index = index_grants(map(Grant, set(scopes)))
    return [grant.effect for grant in index.grants if len(index.containing(grant.effect)) == 1]


def _widened(effects: set[Effect]) -> list[Effect]:
    scopes: list[Effect] = []
    paths: defaultdict[tuple[str, str], list[PathScope]] = defaultdict(list)
    hosts: defaultdict[tuple[str, bool, Port], dict[str, DataClass]] = defaultdict(dict)
    for effect in effects:
        if isinstance(effect.text, MarkedText) and not isinstance(effect, CommandScope):
            scopes.append(effect)  # A scope that is made from it would not know that it holds a credential.
        elif isinstance(effect, PathScope):
            paths[effect.family, effect.anchor].append(effect)
        elif isinstance(effect, NetworkScope):
            classes = hosts[effect.host, effect.tree, effect.port]
            for method in effect.methods:
                classes[method] = max(effect.data_class, classes.get(method, DataClass.PUBLIC))
        elif isinstance(effect, AbilityScope):
            scopes.append(ability_scope(effect))
        else:
            scopes.append(command_scope(effect) if isinstance(effect, CommandScope) else as_granted(effect))
    for group in paths.values():
        scopes += folder_scopes(group)
    for (host, tree, port), classes in hosts.items():
        # A method gets no higher class than it carried.
        for level in set(classes.values()):
            methods = (method for method, carried in classes.items() if carried == level)
            scopes.append(NetworkScope(host, methods, level, tree=tree, port=port))
    return scopes
