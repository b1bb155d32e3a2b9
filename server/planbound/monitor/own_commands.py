"""Planbound's commands that change what is enforced are for people, and never for the agent that is held."""

import os
from itertools import pairwise

from planbound.actions.action import Action
from planbound.algebra.commands import CommandScope

_FOR_PEOPLE = ("install", "uninstall", "apply", "hook")  # By `hook`, an agent could report outcomes of its own.
LAUNCHER_NAME = "planbound-launcher.py"
_NAMES = ("planbound", "planbound.exe", "planbound.pyz", "-mplanbound", "planbound.__main__", LAUNCHER_NAME)


def own_command_in(action: Action) -> str | None:
    """The first such command that the call runs, or may run."""
    needed = [need.effect for need in action.needs if not need.view.observed]
    for effect in (*needed, *action.observed):
        if not isinstance(effect, CommandScope):
            continue
        words = [*effect.argv, *(["apply"] if effect.is_set else [])]  # What is not known may be any of them.
        for position, (program, command) in enumerate(pairwise(words)):
            # Only a program that needs a grant can start another by its name: `grep planbound install` does not.
            if command in _FOR_PEOPLE and is_our_program(program) and (position == 0 or effect in needed):
                is_guess = effect.is_set and position == len(effect.argv) - 1
                if not is_guess or position == 0 or words[position - 1] in ("-m", "run", "uvx"):
                    return f"planbound {command}"
    return None


def is_our_program(word: str) -> bool:
    name = os.path.basename(word).lower().partition("@")[0]
    return name in _NAMES or (name in ("launch.py", "__main__.py") and "planbound" in word.lower())
