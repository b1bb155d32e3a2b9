"""One command of the catalogue, made from its table."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from planbound.actions.shell.options import Option, read_option_list
from planbound.algebra.abilities import ABILITIES, with_brought

# What is done with a value, and the ability that this shows.
ROLES = {
    **dict.fromkeys(("text", "name", "secret", "read", "read-tree", "seen", "list", "folder", "project"), "read"),
    **dict.fromkeys(("write", "write-tree", "edit", "delete", "delete-tree"), "write"),
    **dict.fromkeys(("url", "host"), "fetch"),
    **dict.fromkeys(("command", "module", "remote-command", "shell", "script", "code"), "read"),
}
# From an operand with one of these roles on, the words are not the program's own.
STARTING_ROLES = frozenset(("command", "module", "remote-command", "shell", "script"))

_TEXT_KEYS = (
    "summary source abilities may options shared-options operands if-no-operand default queries code shared-code "
    "examples variables all-abilities toolchains"
)
_FLAG_KEYS = (
    "known needs-grant covers other-options plain-words clusters reads-input in-shell versioned options-first general "
    "own-command project-tool runs-operand"
)
_COMMAND_KEYS: dict[str, type] = {
    **dict.fromkeys(_TEXT_KEYS.split(), str),
    **dict.fromkeys(_FLAG_KEYS.split(), bool),
    "in-project": bool,
    "when": list,
    "aliases": dict,
    "option-sets": dict,
    "harmless": dict,
}
_RULE_KEYS: dict[str, type] = {
    **dict.fromkeys(("option", "value", "unless", "operand", "first", "abilities", "add", "operands", "word"), str),
    "count": int,
    "known": bool,
    "needs-grant": bool,
}


class Example(NamedTuple):
    line: str
    abilities: frozenset[str] | None  # None when the line is not known.
    effects: tuple[str, ...]  # On files and hosts.
    canonical: str | None


class Rule(NamedTuple):
    """One of `when`: its conditions, which must all hold, and then what it changes."""

    options: tuple[str, ...]
    value: str | None
    unless: tuple[str, ...]
    operand: str | None
    first_operand: str | None
    least_operands: int
    abilities: frozenset[str] | None
    added: frozenset[str]
    operands: tuple[str, ...] | None
    word: str | None
    known: bool
    needs_grant: bool | None


class Command:
    """A program, or one of its subcommands. Raises `ValueError` when the table is malformed."""

    def __init__(self, words: tuple[str, ...], table: Mapping[str, Any], parent: "Command | None") -> None:
        _check_keys(table, _COMMAND_KEYS)
        self.words = words  # Those of the subcommand. The program itself has none.
        self.summary: str = table.get("summary", "")
        self.source: str = table.get("source", "")
        self.abilities = abilities_in(table.get("abilities", ""))
        self.known: bool = table.get("known", True)
        self.needs_grant: bool = table.get("needs-grant", parent.needs_grant if parent else True)
        self.covers: bool = table.get("covers", self.needs_grant or bool(parent and parent.covers))
        self.other_options: bool = table.get("other-options", False)
        self.plain_words: bool = table.get("plain-words", False)
        self.clusters: bool = table.get("clusters", parent.clusters if parent else True)
        self.reads_input: bool = table.get("reads-input", False)
        self.in_shell: bool = table.get("in-shell", False)
        self.own_command: bool = table.get("own-command", False)  # It has one to run when it is given none.
        self.general: bool = table.get("general", False)  # It can do what any other command of its program does.
        self.in_project: bool = table.get("in-project", False)
        self.project_tool: bool = table.get("project-tool", False)  # Projects install it in their own tool folders.
        self.runs_operand: bool = table.get("runs-operand", False)  # Its first operand may name any code.
        self.versioned: bool = table.get("versioned", False)
        self._shared_code: list[str] = [*(parent._shared_code if parent else ()), *table.get("shared-code", "").split()]
        self.code: list[str] = [*self._shared_code, *table.get("code", "").split()]  # Each is `module:function`.
        # The names of the variables that change what it does.
        self.variables: str = table.get("variables", parent.variables if parent else "")
        self.toolchains: str = table.get("toolchains", "")  # Those that a first word `+NAME` may choose.
        self.default: str | None = table.get("default")
        self.if_no_operand: str | None = table.get("if-no-operand")
        self.aliases: Mapping[str, str] = table.get("aliases", {})
        self.harmless: Mapping[str, str] = table.get("harmless", {})  # Values with which a `!` option is understood.
        self.operands = _operand_roles(table.get("operands", "text..." if self.plain_words else ""))
        before_separator = self.operands[: self.operands.index("--")] if "--" in self.operands else self.operands
        self.options_first: bool = table.get("options-first", not STARTING_ROLES.isdisjoint(before_separator))
        usual = "" if "run" in self.abilities or self.plain_words else "--help" if parent else "--help --version"
        self.queries: list[str] = table.get("queries", usual).split()
        self._option_sets: Mapping[str, str] = parent._option_sets if parent else table.get("option-sets", {})
        inherited = parent.shared_options if parent else {}
        self.shared_options: dict[str, Option] = inherited | self._options(table.get("shared-options", ""))
        self.options = self.shared_options | self._options(table.get("options", ""))
        self.rules = [self._rule(rule) for rule in table.get("when", ())]
        self._may = abilities_in(table.get("may", ""))
        self.all_abilities = abilities_in(table["all-abilities"]) if "all-abilities" in table else None
        self._examples: str = table.get("examples", "")

    @cached_property
    def possible(self) -> frozenset[str]:
        """Every ability that this command has with some options or operands, leaving out its subcommands."""
        roles = [*self.operands, *(role for option in self.options.values() for role in option.roles)]
        roles += (role for rule in self.rules for role in rule.operands or ())
        return self.possible_unnamed | {ROLES[role.removesuffix("...")] for role in roles if role != "--"}

    @property
    def possible_unnamed(self) -> frozenset[str]:
        """Without those that come from a file or a host that the line names, which needs its own grant."""
        found = self.abilities | self._may
        for rule in self.rules:
            found |= rule.added | (rule.abilities or found)
        return found

    @property
    def examples(self) -> list[Example]:
        found = []
        for row in filter(None, map(str.strip, self._examples.splitlines())):
            line, arrow, expected = row.rpartition(" => ")
            if not arrow:
                raise ValueError(f"the example `{row}` has no ` => `")
            expected, _, canonical = expected.partition(" as ")
            names = " ".join(word for word in expected.split() if word.isalpha())
            effects = tuple(word for word in expected.split() if not word.isalpha())
            found.append(Example(line, None if names == "unknown" else abilities_in(names), effects, canonical or None))
        return found

    def _options(self, text: str) -> dict[str, Option]:
        if missing := [word for word in text.split() if word[0] == "@" and word[1:] not in self._option_sets]:
            raise ValueError(f"`{missing[0]}` is not in `option-sets`")
        words = (self._option_sets[word[1:]] if word[0] == "@" else word for word in text.split())
        options = read_option_list(" ".join(words), clusters=self.clusters)
        _check_roles([role for option in options.values() for role in option.roles])
        return options

    def _rule(self, table: object) -> Rule:
        if not isinstance(table, dict):
            raise ValueError("each of `when` must be a table")
        _check_keys(table, _RULE_KEYS)
        options, unless = tuple(table.get("option", "").split()), tuple(table.get("unless", "").split())
        for name in (*options, *unless):
            if name != "--" and (name not in self.options or self.options[name].name != name):
                raise ValueError(f"`{name}` in `when` is not the last name of an option")
        for pattern in filter(None, (table.get("value"), table.get("operand"), table.get("first"))):
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"`{pattern}` is no regular expression: {error}") from None
        return Rule(
            options,
            table.get("value"),
            unless,
            table.get("operand"),
            table.get("first"),
            table.get("count", 0),
            abilities_in(table["abilities"]) if "abilities" in table else None,
            abilities_in(table.get("add", "")),
            _operand_roles(table["operands"]) if "operands" in table else None,
            table.get("word"),
            table.get("known", True),
            table.get("needs-grant"),
        )


def abilities_in(text: str) -> frozenset[str]:
    """The abilities that `text` names, with those that they bring."""
    names = set(text.split())
    if odd := names.difference(ABILITIES):
        raise ValueError(f"`{min(odd)}` is no ability")
    return with_brought(names)


def _operand_roles(text: str) -> tuple[str, ...]:
    _check_roles([role.removesuffix("...") for role in text.split() if role != "--"])
    if any(part.count("...") > 1 for part in text.split("--")):
        raise ValueError(f"`{text}` repeats more than one role")
    return tuple(text.split())


def _check_roles(roles: list[str]) -> None:
    if odd := set(roles).difference(ROLES):
        raise ValueError(f"`{min(odd)}` is no role")


def _check_keys(table: Mapping[str, object], types: Mapping[str, type]) -> None:
    for key, value in table.items():
        if key not in types:
            raise ValueError(f"`{key}` is not a key here")
        if type(value) is not types[key] or (isinstance(value, dict) and {*map(type, value.values())} - {str}):
            kind = {str: "a string", bool: "true or false", int: "a number", list: "a list", dict: "a table of strings"}
            raise ValueError(f"`{key}` must be {kind[types[key]]}")
