"""A command that is given as an effect, and not as a shell line: in an effect file, a `define` line or a check."""

from functools import lru_cache

from planbound.actions.action import Need
from planbound.actions.places import places_for
from planbound.actions.programs.launches import launch_of
from planbound.actions.shell.effects import shell_action
from planbound.algebra.commands import CommandScope
from planbound.algebra.view import View


@lru_cache(maxsize=4096)
def declared_need(command: CommandScope) -> Need:
    """The command with what the catalogue knows of it.

    Nothing here pays for the files that it names or the commands that it starts. So where it has any, only a grant
    for its written words holds it.
    """
    words = ("'" + word.replace("'", "'\\''") + "'" for word in command.argv)
    action = shell_action(" ".join(words) + " $(:)" * command.is_set, places_for(None))
    views = [need.view for need in action.needs if need.effect == command]
    views += (view for effect, view in action.observed_views if effect == command)
    if not views or (facts := views[0].command) is None:
        return Need(command)
    others = [need.effect for need in action.needs if need.effect != command]
    others += (effect for effect, _ in action.observed_views if effect.family != "exec")
    does_more = any((others, action.unknowns, action.doubts, action.variables, action.searches))
    if does_more or launch_of(command.argv).target:
        facts = facts._replace(altered=True)
    return Need(command, View(views[0].aliases, command=facts._replace(launches=False, names_host=False)))
