"""What a project's runs do again and again beyond the usual lines, and whether to allow it or to ask."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from planbound.actions.programs.launches import launch_of
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.expressions import parse_effect
from planbound.algebra.network import DataClass, NetworkScope
from planbound.algebra.paths import PathScope
from planbound.analysis.hazards import risks_of, runs_arbitrary_code, too_broad
from planbound.analysis.inference.commands import ability_scope, command_scope, script_kind
from planbound.analysis.inference.scopes import can_be_written
from planbound.analysis.inference.uses import Use
from planbound.hosts.own_files import MEMORY

_RISKY = frozenset(("publish", "destroy"))
_LONGEST = 100
_AS_ANOTHER_USER = ("doas", "pkexec", "sudo")
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_BUILD_OUTPUT = ("build", "coverage", "dist", "node_modules", "out", "target", ".next", ".pytest_cache")
# A path outside the project, an address, a hash, or a number such as that of a process or a pull request.
_PARTICULAR = re.compile(r"(?:^|=)[/~]|\.\./|^[A-Za-z]:[/\\]|\w@\w|\b(?=[a-f]*[0-9])[0-9a-f]{7,}\b|^[0-9]+$")
# All that is known of a script, of another program or of a tool is its name.
_SOUNDS_RISKY = re.compile(
    r"(?<![a-z])(?:apply|delete|deploy|destroy|drop|login|migrate|prune|publish|purge|push|release|remove|reset|rm"
    r"|secrets?|send|token|upload|wipe)(?![a-z])"
)
_SOUNDS_LIKE_A_LOOK = re.compile(r"(?:web_)?(?:describe|find|get|list|read|resolve|search|show|view)(?![a-z])")
_OWN_SCRIPT = "the project's own script, which can do anything"


class Habit(NamedTuple):
    verb: Literal["allow", "ask"]
    scope: Effect
    remark: str = ""


def habits_in(uses: Sequence[Use], gone: frozenset[str]) -> list[Habit]:
    """The commonest first. `gone` are the paths that runs deleted, which were no lasting scripts."""
    found: defaultdict[Habit, list[int]] = defaultdict(list)
    for use in uses:
        for habit in () if use.stand_in else _habits_of(use, gone):
            if can_be_written(habit.scope) and len(habit.scope.text) <= _LONGEST and not too_broad(habit.scope):
                found[habit].append(use.run)
    ranked = sorted(found, key=lambda habit: (-len({*found[habit]}), -len(found[habit]), habit.scope.text))
    kept = [habit for habit in ranked if len({*found[habit]}) > 1 or habit.remark == _OWN_SCRIPT]
    return [habit for habit in kept if not any(_says_more(other, habit) for other in kept)]


def _says_more(one: Habit, other: Habit) -> bool:
    return one.scope != other.scope and one.verb == other.verb and one.scope.contains(other.scope)


def _habits_of(use: Use, gone: frozenset[str]) -> Iterator[Habit]:
    effect = use.least
    if isinstance(effect, AbilityScope | CommandScope):
        yield from _of_command(use, effect, gone)
    elif isinstance(effect, NetworkScope) and effect.port != "*":
        scope = effect.carrying(DataClass.PUBLIC)
        if scope.host in _LOCAL_HOSTS or scope.methods <= {"GET", "HEAD"}:
            yield Habit("allow", scope)
    elif effect == MEMORY:
        yield Habit("allow", MEMORY, "what the agent remembers steers its later runs")
    elif isinstance(effect, PathScope):
        is_output = effect.anchor == "." and effect.segments and effect.segments[0] in _BUILD_OUTPUT
        if effect.family == "delete" and is_output:
            yield Habit("allow", PathScope("delete", ".", effect.segments[:1], deep=True), "built again when needed")
    elif effect.family == "tool":
        yield from _of_tool(effect)


def _of_tool(effect: Effect) -> Iterator[Habit]:
    name = effect.text.removeprefix("tool:").partition(",")[0]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.rpartition("__")[2]).lower()
    if _SOUNDS_LIKE_A_LOOK.match(words) and not _SOUNDS_RISKY.search(words):
        yield Habit("allow", parse_effect(f"tool:{name}"))


def _of_command(use: Use, least: AbilityScope | CommandScope, gone: frozenset[str]) -> Iterator[Habit]:
    facts = use.view.command
    if facts and not facts.altered and facts.abilities & _RISKY:
        yield Habit("ask", AbilityScope(_RISKY, facts.words[:1]))
        return
    scope = ability_scope(least) if isinstance(least, AbilityScope) else command_scope(least)
    if (facts and "reveal" in facts.abilities) or any(map(_PARTICULAR.search, scope.argv)):
        return
    if facts and facts.words[0] in _AS_ANOTHER_USER:
        return
    script = None
    if isinstance(scope, CommandScope):
        kind, _, target = launch_of(scope.argv)
        is_doubtful = facts and not facts.known and kind != "file" and facts.possible & {*_RISKY, "reveal"}
        if script_kind(use.effect) or runs_arbitrary_code(scope) or risks_of(scope) or is_doubtful:
            return
        if kind == "file" or (kind == "program" and "/" in scope.argv[target]):
            script = scope.argv[target].removeprefix("./")
    if script in gone:
        return
    if _SOUNDS_RISKY.search(" ".join(scope.argv).lower()):
        yield Habit("ask", scope, "by its name, this changes something for good")
    else:
        yield Habit("allow", scope, _OWN_SCRIPT if script else "")
