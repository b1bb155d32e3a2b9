"""Splitting a command's arguments into options and operands. `docs/programs.md` says how options are written."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from planbound.actions.shell.arguments import Argument, Open, Pattern

# The value of an option with one of these roles is what runs, and the words after it are that program's.
_LAST_ROLES = ("module", "script")
_LONGEST_CLUSTER = 64


class Option(NamedTuple):
    name: str  # Its last, long, name.
    takes: str = ""  # `=` for a value, `?` for one that may be attached.
    roles: tuple[str, ...] = ()  # Of its values.
    understood: bool = True  # False when it does more than an entry can say.


class Item(NamedTuple):
    """An option with its values, or an operand, which has no option."""

    option: Option | None
    values: tuple[Argument, ...]
    position: int  # Of the last argument that it took.


class Options(NamedTuple):
    given: Sequence[tuple[str, Argument]]  # By each option's last name. A flag's value is empty.
    operands: Sequence[Argument]
    understood: bool
    may_hide_more: bool  # A word that is not literal may be further options or operands.
    items: Sequence[Item] = ()  # Everything, in the order in which it was written.
    separator: int | None = None  # How many operands come before `--`.
    unlisted: Sequence[str] = ()

    def has(self, *names: str) -> bool:
        for name, _ in self.given:  # noqa: SIM110  # Several times as fast as `any`, and every search asks often.
            if name in names:
                return True
        return False

    def values(self, *names: str) -> list[Argument]:
        return [value for name, value in self.given if name in names] if self.given else []


def read_option_list(text: str, *, clusters: bool = True) -> dict[str, Option]:
    """Every name of the options in `text`. Raises `ValueError` for a word that is no option."""
    known: dict[str, Option] = {}
    for word in text.split():
        takes = "=" if "=" in word else "?" if "?" in word else ""
        spelled, _, roles = word.removeprefix("!").partition(takes or " ")
        option = Option("", takes, tuple(roles.split(",")) if roles else (), word[0] != "!")
        names = spelled.split("|")
        if not all(len(name) > 1 and name[0] == "-" for name in names):
            raise ValueError(f"`{word}` is no option")
        if clusters and len(names) == 1 and spelled[1] != "-":
            known |= {f"-{letter}": Option(f"-{letter}", *option[1:]) for letter in spelled[1:]}
            continue
        last = names[-1].replace("[no-]", "")
        known |= dict.fromkeys((*names[:-1], last), Option(last, *option[1:]))
        if last != names[-1]:
            known[f"--no-{last[2:]}"] = Option(f"--no-{last[2:]}")
    return known


def split_options(
    known: Mapping[str, Option],
    arguments: Sequence[Argument],
    start: int = 0,
    *,
    stop_at_operand: bool = False,
    clusters: bool = True,
) -> Options:
    """Split the arguments from `start` on."""
    items: list[Item] = []
    unlisted: list[str] = []
    may_hide_more, separator, index = False, None, start
    while index < len(arguments):
        argument = arguments[index]
        text = argument if isinstance(argument, str) else argument[0]
        if not text.startswith("-") or argument == "-":
            if stop_at_operand:
                break
            items.append(Item(None, (argument,), index))
            index += 1
            continue
        index += 1
        if argument == "--":
            separator = sum(item.option is None for item in items)
            break
        *flags, option, attached = _options_in(text, known, clusters, unlisted)
        if flags:
            items += [Item(flag, (), index - 1) for flag in flags]
        values: list[Argument] = [] if attached is None else [attached]
        if isinstance(argument, Open):
            if attached is None and not (option.takes and text[1:2] != "-" and clusters):
                may_hide_more = True
                continue
            values = [Open(attached or "", argument.splits)]
        while option.takes == "=" and len(values) < max(1, len(option.roles)):
            values.append(arguments[index] if index < len(arguments) else "")
            index += 1
        may_hide_more = may_hide_more or any(map(_may_be_several, values))
        items.append(Item(option, tuple(values), index - 1))
        if option.roles and option.roles[0] in _LAST_ROLES:
            break
    for at in range(index, len(arguments)):
        items.append(Item(None, (arguments[at],), at))
    given: list[tuple[str, Argument]] = []
    operands, understood = [], not unlisted
    for listed, taken, _ in items:
        if listed is None:
            operands.append(taken[0])
        else:
            given.append((listed.name, taken[-1] if taken else ""))
            understood = understood and listed.understood
    return Options(given, operands, understood, may_hide_more, items, separator, unlisted)


def _options_in(
    text: str, known: Mapping[str, Option], clusters: bool, unlisted: list[str]
) -> tuple[*tuple[Option, ...], Option, str | None]:
    """The options in one word, and the value that is attached to the last."""
    if "-%" in known and re.fullmatch("-[0-9]+", text):
        return Option(text), None
    if text.startswith("--") or not clusters:
        name, equals, value = text.partition("=")
        option = known.get(name) or (None if clusters else known.get(name[1:]))
        if option is None and (joined := known.get(text[:2] + "*")):
            return joined, text[2:]
        if option is None and not clusters and text[2:].isdigit() and known.get(text[:2], Option("")).takes:
            return known[text[:2]], text[2:]
        if option is None or (equals and not option.takes):  # `--dry-run=false` is not `--dry-run`.
            unlisted.append(name)
            return Option(text if option else name, "?"), value if equals and not option else None
        return option, value if equals else None
    found: list[Option] = []
    if len(text) > _LONGEST_CLUSTER and not any(known.get(f"-{c}", Option("")).takes for c in text[1:_LONGEST_CLUSTER]):
        unlisted.append(text[:_LONGEST_CLUSTER])
    for index, letter in enumerate(text[1:_LONGEST_CLUSTER], 2):
        option = known.get(f"-{letter}")
        if option is None:
            option = Option(f"-{letter}")
            if not (letter.isdigit() and "-%" in known):
                unlisted.append(option.name)
        if option.takes:
            return *found, option, text[index:] or None
        found.append(option)
    return *found[:-1], found[-1] if found else Option(text), None


def _may_be_several(value: Argument) -> bool:
    # A pattern with a path in it probably matches, and every match but the first is an operand.
    return value.splits if isinstance(value, Open) else isinstance(value, Pattern) and value.text[0] in "./~"
