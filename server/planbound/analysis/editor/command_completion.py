"""What may follow `command:` and `exec-prefix:`: abilities, then the catalogue's programs and subcommands."""

from collections.abc import Iterator
from typing import NamedTuple

from planbound.actions.programs.catalogue import find_program, program_names
from planbound.algebra.abilities import ABILITIES, ONLY_READ, Abilities, in_order, without_brought
from planbound.analysis.programs import read_prefix

MEANINGS = {
    "read": "Only looks",
    "write": "Changes local state, in a way that can be got back",
    "run": "Runs the project's code",
    "fetch": "Reads from a service",
    "publish": "Changes something on a service",
    "destroy": "Can lose work for good",
    "reveal": "Prints a credential, or the environment",
}


class CommandOffer(NamedTuple):
    text: str  # The whole effect.
    detail: str


def command_offers(typed: str) -> Iterator[CommandOffer]:
    kind, _, scope = typed.partition(":")
    *items, partial = scope.split(",")
    if kind.lower() == "command" and not items:
        chosen = partial.lower().split("+")[:-1]
        lead = typed[: max(typed.find(":"), typed.rfind("+")) + 1]
        names = (name for name in ABILITIES if name not in chosen and not (chosen and name == "read"))
        yield from (CommandOffer(lead + name, MEANINGS[name]) for name in names)
        return
    words = tuple(items[kind.lower() == "command" :])
    lead = typed[: len(typed) - len(partial)]
    if not words and kind.lower() == "command":
        programs = (find_program(name) for name in sorted(program_names()) if name.startswith(partial))
        yield from (CommandOffer(lead + program.name, program.root.summary) for program in programs if program)
    elif (prefix := read_prefix(words)) and prefix.canonical == words:
        below = [command for command in prefix.commands if len(command.words) > len(words)]
        for child in (command for command in below if len(command.words) == len(words) + 1):
            most = frozenset().union(*(each.most for each in below if each.words[: len(child.words)] == child.words))
            yield CommandOffer(lead + child.words[-1], _abilities(child.least, most))


def _abilities(least: Abilities, most: Abilities) -> str:
    further = in_order(most - least - ONLY_READ)
    return ", ".join(in_order(without_brought(least))) + (f"; some forms {', '.join(further)}" if further else "")
