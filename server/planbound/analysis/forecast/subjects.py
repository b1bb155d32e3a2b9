"""What an objection is about, in the words that a person would use, and whether allowing it could do harm."""

import re

from planbound.actions.programs.catalogue import find_namesake
from planbound.actions.programs.launches import launch_of
from planbound.actions.programs.reading import read_command
from planbound.algebra.abilities import ONLY_READ
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.names import NameScope
from planbound.algebra.network import NetworkScope
from planbound.algebra.paths import PathScope
from planbound.algebra.tool_scopes import with_conditions
from planbound.analysis.inference.commands import ability_scope, job_length, least_scope, script_kind
from planbound.base.masking import MarkedText
from planbound.base.text import shown
from planbound.monitor.ruling import Ruling, Status

RISKS = {"destroy": "destroys", "publish": "publishes", "reveal": "reveals"}
_VERBS = {"read": "reading", "write": "writing", "delete": "deleting"}
_EVERYDAY = frozenset(("read", "write", "fetch"))
_LOOKING_METHODS = frozenset(("GET", "HEAD", "OPTIONS"))
_PROTECTED = re.compile(r"` could change ([^`]*) \(`.*which no plan can grant$")
_QUOTED = re.compile(r"`[^`]*+`")


def subject_of(ruling: Ruling) -> str:
    """Objections with one subject are one cause. What is in backticks is spelled as in a call."""
    effect = ruling.effect
    if effect is None:
        if protected := _PROTECTED.search(ruling.note):
            return f"changing {protected[1]}"
        return shown(_QUOTED.sub("…", ruling.note) if ruling.status is Status.UNPROVEN else ruling.note, 200)
    if isinstance(effect.text, MarkedText):
        return f"`{shown(effect, 80)}`"  # Its parts alone would not show which of them is a credential.
    if isinstance(effect, CommandScope):
        return _of_command(effect, ruling)
    if isinstance(effect, PathScope):
        return f"{_VERBS[effect.family]} {_place_of(effect, is_exact=ruling.restriction is not None)}"
    if isinstance(effect, NetworkScope):
        return f"{'fetching from' if _only_looks(effect) else 'sending to'} `{shown(effect.host, 80)}`"
    if effect.family == "tool" and isinstance(effect, NameScope):
        return f"`{shown(with_conditions(effect, {}).text.removeprefix('tool:'), 80)}`"
    return f"`{shown(effect, 80)}`"


def task_of(ruling: Ruling) -> str | None:
    """More than the subject says, such as `make lint`: the name of a cause whose calls all run this one task."""
    scope = ruling.effect and least_scope(ruling.effect, ruling.view)
    if isinstance(scope, AbilityScope) and "run" in scope.allowed:
        return f"`{shown(' '.join(ability_scope(scope).argv), 80)}`"
    return None


def risk_of(ruling: Ruling) -> str | None:
    """publishes, destroys or reveals, if the effect is known to."""
    effect, facts = ruling.effect, ruling.view.command
    if effect is None:
        return None
    if facts and isinstance(effect, CommandScope):
        return next((risk for ability, risk in RISKS.items() if ability in facts.abilities), None)
    if isinstance(effect, NetworkScope):
        return "reveals" if effect.data_class else None if _only_looks(effect) else "publishes"
    if isinstance(effect, PathScope) and effect.family == "delete" and not is_temporary(effect):
        return "destroys" if effect.is_set or effect.anchor != "." else None
    return "reveals" if effect.family == "secret" else None


def everyday_work_of(ruling: Ruling) -> AbilityScope | None:
    """All of a program's commands that, like this one, only write or fetch. Agents chain them, as in `git add` and
    `git commit`, so a line for one of them alone saves little.
    """
    facts = ruling.view.command
    if facts is None or not facts.known or facts.altered or facts.launches or facts.abilities == ONLY_READ:
        return None
    return AbilityScope(facts.abilities, facts.words[:1]) if facts.abilities <= _EVERYDAY else None


def is_temporary(scope: PathScope) -> bool:
    return scope.anchor == "//" and scope.segments[:1] == ("tmp",)


def task_words(effect: CommandScope, ruling: Ruling) -> tuple[str, ...]:
    """The program and its subcommand."""
    facts = ruling.view.command
    words = facts.words if facts and facts.words else effect.argv
    if program := find_namesake(words[0]):
        return words[: 1 + read_command(program, words).written_depth]
    return words[: job_length(CommandScope(words)) or 1]


def _of_command(effect: CommandScope, ruling: Ruling) -> str:
    launch = launch_of(effect.argv)
    if script_kind(effect):
        return f"inline code for `{shown(effect.argv[launch.start], 60)}`"
    is_launched = launch.kind in ("file", "program") and 0 < launch.target < len(effect.argv)
    words = task_words(effect, ruling)
    if is_launched and effect.argv[launch.target] not in words:
        words = (*words, effect.argv[launch.target])
    return f"`{shown(' '.join(words), 80)}`"


def _only_looks(effect: NetworkScope) -> bool:
    return _LOOKING_METHODS.issuperset(effect.methods)


def _place_of(scope: PathScope, *, is_exact: bool) -> str:
    """A file that a line restricts by its name, and else the folder near the top that holds it."""
    folders = scope.segments if scope.is_set else scope.segments[:-1]
    depth = 1 if scope.anchor == "." or is_temporary(scope) else 3 if scope.anchor == "~" else 2
    start = {".": "", "~": "~/", "//": "/"}[scope.anchor]
    if not scope.is_set and (is_exact or (not folders and (scope.anchor != "." or "".join(scope.segments)[:1] == "."))):
        return f"`{shown(start + '/'.join(scope.segments) or '.', 80)}`"
    if scope.anchor == "." and not folders:
        return "across the project" if scope.is_set else "at the project's top"
    return f"in `{shown(start + '/'.join(folders[:depth]), 80)}`"
