"""What the catalogue says of the words in a plan: the commands under them, their abilities, and examples."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from planbound.actions.programs.catalogue import Program, find_program
from planbound.actions.programs.entry import Command
from planbound.actions.programs.reading import read_command
from planbound.actions.shell.arguments import literal_start
from planbound.algebra.abilities import Abilities, CommandFacts, with_brought
from planbound.algebra.commands import CommandReading, CommandScope, Words, starts_with
from planbound.algebra.view import View
from planbound.algebra.witness import Programs

_SHELL_SYNTAX = re.compile(r"[$`|&;<>(){}*?~]")


class KnownCommand(NamedTuple):
    """A program or a subcommand."""

    words: Words
    entry: Command

    @property
    def least(self) -> Abilities:
        """With no options."""
        return with_brought(self.entry.abilities)

    @property
    def most(self) -> Abilities:
        return with_brought(self.entry.possible)


class ExampleLine(NamedTuple):
    written: Words
    reading: CommandReading
    command: KnownCommand
    names_more: bool  # It names a file or a host.

    def __str__(self) -> str:
        return shlex.join(self.written)


class Prefix(NamedTuple):
    """The start of a command line."""

    canonical: Words
    abilities: Abilities  # Those that these words have as they stand.
    commands: tuple[KnownCommand, ...]  # The one that the words name, and then each that further words could.


@lru_cache(maxsize=4096)
def read_prefix(words: Words) -> Prefix | None:
    """None when the program has no entry, or the words name no command of it."""
    program = find_program(words[0]) if words else None
    if program is None:
        return None
    reading = read_command(program, words)
    canonical = tuple(literal_start(reading.canonical))
    if reading.is_vague or reading.is_query:
        return None
    # `git stash` alone is `git stash push`, and as a prefix it is also the start of `git stash drop`.
    top = program.root
    for word in reading.command.words[: reading.written_depth]:
        top = program.subcommand(top, word) or top
    is_open = len(canonical) == 1 + reading.written_depth
    commands = program.commands(top) if is_open else [reading.command]
    known = (KnownCommand((canonical[0], *each.words), each) for each in commands)
    return Prefix(canonical, with_brought(reading.abilities), tuple(known))


def examples_under(words: Words) -> list[ExampleLine]:
    """The entry's examples of known lines whose canonical words start with these."""
    program = find_program(words[0]) if words else None
    return [each for each in _examples(program) if starts_with(each.reading.argv, words)] if program else []


def example_with(commands: Sequence[KnownCommand], ability: str) -> str:
    """The plainest line of one of these commands that has the ability."""
    order = {command.words: (*_rarity(command.entry), at) for at, command in enumerate(commands)}
    bare = [(command.least, False, command.words, command.words) for command in commands]
    lines = (each for each in examples_under(commands[0].words[:1]) if each.command.words in order)
    found = [*bare, *((each.reading.abilities, each.names_more, each.command.words, each.written) for each in lines)]
    ranked = [
        (order[command][0], len(abilities), names_more, order[command], len(written), written)
        for abilities, names_more, command, written in found
        if ability in abilities
    ]
    return shlex.join(min(ranked)[-1] if ranked else commands[0].words)


@cache
def _examples(program: Program) -> list[ExampleLine]:
    return [line for command in sorted(program.commands(), key=_rarity) for line in _examples_of(program, command)]


def _rarity(command: Command) -> tuple[bool, int]:
    """An entry gives most examples for the commands that are used most."""
    return command.general, -len(command.examples)


def _examples_of(program: Program, command: Command) -> Iterator[ExampleLine]:
    for example in command.examples:
        if example.abilities is None or _SHELL_SYNTAX.search(re.sub(r"'[^']*'", "", example.line)):
            continue
        first, *rest = shlex.split(example.line)
        if (named := find_program(first)) and named.root is program.root:
            reading = read_command(program, written := (program.name, *rest))
            facts = CommandFacts(tuple(literal_start(reading.canonical)), example.abilities)
            known = KnownCommand((program.name, *reading.command.words), reading.command)
            if not reading.is_query:
                yield ExampleLine(written, CommandReading(facts, open_ended=False), known, bool(example.effects))


class _Catalogue(Programs):
    def view_of(self, command: CommandScope) -> View:
        from planbound.actions.declared_commands import declared_need  # It loads the shell's parser, which is slow.

        return declared_need(command).view

    def commands(self, words: Words) -> list[CommandScope]:
        lines = sorted(examples_under(words), key=lambda each: len(each.written))
        return [CommandScope(each.written) for each in lines if each.command.entry.needs_grant]


CATALOGUE = _Catalogue()
