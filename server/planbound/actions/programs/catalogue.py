"""Finding and loading the entries. A line costs only the file that it names, and only the tables that it reaches."""

import os
import re
from functools import cache, partial
from typing import Any

from planbound.actions.programs.entry import Command
from planbound.base.code_cache import stored
from planbound.base.errors import PlanboundError

ENTRIES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "entries")
# Under any other folder, a program is not the one that the catalogue describes.
SYSTEM_FOLDERS = frozenset(("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"))

_HEADER = re.compile(r'^\[commands\."?([^"\]\n]++)"?\]\r?$', re.MULTILINE)


class CatalogueError(PlanboundError):
    """An entry is malformed. The message names its file."""


class Program:
    def __init__(self, name: str, file: str) -> None:
        self.name = name
        self.file = file
        with open(file, encoding="utf-8") as stream:
            head, *rest = _HEADER.split(stream.read())
        self._texts = {tuple(words.split()): text for words, text in zip(rest[::2], rest[1::2], strict=True)}
        self._groups = {words[:-1] for words in self._texts}
        self._commands: dict[tuple[str, ...], Command] = {}
        if len(self._texts) * 2 < len(rest):
            raise self._error((), "a command has two tables")
        if orphans := self._groups - {(), *self._texts}:
            raise self._error(min(orphans), "it has subcommands, but no table")
        table = self._table((), head)
        self.same_as: object = table.pop("same-as", None)
        if self.same_as is not None:
            if table or rest or self.same_as not in program_names():
                raise self._error((), "`same-as` must name another entry, and stand alone")
            other = _load(str(self.same_as))
            self._texts, self._groups, self._commands = other._texts, other._groups, other._commands
            self.root: Command = other.root
        else:
            self.root = self._command((), table, None)

    def subcommand(self, parent: Command, word: str) -> Command | None:
        """The command that `word`, which may be an alias, names under `parent`."""
        words = (*parent.words, parent.aliases.get(word, word))
        if words not in self._commands and words in self._texts:
            self._command(words, self._table(words, self._texts[words]), parent)
        return self._commands.get(words)

    def has_subcommands(self, command: Command) -> bool:
        return command.words in self._groups

    def commands(self, under: Command | None = None) -> list[Command]:
        """`under`, or the program itself, and then every subcommand below it."""
        top = under or self.root
        children = (self.subcommand(top, words[-1]) for words in self._texts if words[:-1] == top.words)
        return [top, *(command for child in children if child for command in self.commands(child))]

    def possible(self, under: Command | None = None) -> frozenset[str]:
        """Every ability that the entry lists for `under` and below it."""
        stated = (under or self.root).all_abilities  # It spares a line the loading of every table.
        return stated or frozenset(ability for command in self.commands(under) for ability in command.possible)

    def _table(self, words: tuple[str, ...], text: str) -> dict[str, Any]:
        try:
            return dict(stored(text, partial(_parsed, text)))
        except ValueError as error:
            raise self._error(words, str(error)) from None

    def _command(self, words: tuple[str, ...], table: dict[str, Any], parent: Command | None) -> Command:
        try:
            command = self._commands[words] = Command(words, table, parent)
        except ValueError as error:
            raise self._error(words, str(error)) from None
        for word in filter(None, (command.default, *command.aliases.values())):
            if (*words, word) not in self._texts:
                raise self._error(words, f"it has no subcommand `{word}`")
        return command

    def _error(self, words: tuple[str, ...], message: str) -> CatalogueError:
        where = f" in the table of `{' '.join(words)}`:" if words else ""
        return CatalogueError(f"{self.file}:{where} {message}")


def _parsed(text: str) -> dict[str, Any]:
    import tomllib  # The installed hook seldom needs it.

    return tomllib.loads(text)


@cache
def program_names() -> frozenset[str]:
    return frozenset(file[:-5] for file in os.listdir(ENTRIES) if file.endswith(".toml"))


def find_program(word: str) -> Program | None:
    """The entry of a command's first word: `git`, `git.exe`, `/usr/bin/git` or `python3.12`, but not `./git`."""
    folder, slash, name = word.rpartition("/")
    if slash and folder not in SYSTEM_FOLDERS:
        return _load(name) if folder == "." and name in program_names() and _load(name).root.in_project else None
    name = "test" if name == "[" else plain_name(name)
    if name in program_names():
        return _load(name)
    stem = name.rstrip("0123456789.")
    return _load(stem) if stem in program_names() and _load(stem).root.versioned else None


def find_namesake(word: str) -> Program | None:
    """The entry with this program's name, in whichever folder it is. Good for warnings, and never for a grant."""
    return find_program(word.replace("\\", "/").rpartition("/")[2].lower())


def plain_name(name: str) -> str:
    return name[:-4].lower() if name[-4:].lower() in (".exe", ".cmd") and len(name) > 4 else name


@cache
def _load(name: str) -> Program:
    return Program(name, os.path.join(ENTRIES, f"{name}.toml"))
