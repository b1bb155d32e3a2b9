"""What an entry says of one command line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from planbound.actions.programs.catalogue import Program, plain_name
from planbound.actions.programs.entry import STARTING_ROLES, Command, Rule, abilities_in
from planbound.actions.shell.arguments import Argument, Open, start_of, text_of
from planbound.actions.shell.options import Item, Option, Options, split_options


class Value(NamedTuple):
    """An operand, or the value of an option."""

    role: str
    argument: Argument
    position: int  # In the line's words. That of an operand which was left out is past their end.


class Reading(NamedTuple):
    program: Program
    command: Command  # The deepest that the words name.
    options: Options  # The options of every level, and the operands of the last.
    values: Sequence[Value]
    canonical: Sequence[Argument]
    job_length: int  # How many of the written words it takes to name the subcommand.
    known: bool
    abilities: frozenset[str]  # Of a line that is not known, those that it has at least.
    needs_grant: bool
    # False when an option that is not harmless was skipped: then the canonical words are for restrictions alone.
    canonical_is_same: bool = True
    # The words do not show which subcommand runs, so it may be any below `command`.
    is_vague: bool = False
    is_query: bool = False  # It asks for the version or for help.

    @property
    def written_depth(self) -> int:
        """How many of the command's words the line has. `git stash` leaves out `push`."""
        words = self.command.words
        return len(words) - (tuple(self.canonical[1 : 1 + len(words)]) != words)

    @property
    def possible(self) -> frozenset[str]:
        """The abilities that the line may have, if it is not known."""
        runs_more = any(item.option and not item.option.understood for item in self.options.items)
        runs_more = runs_more or any(value.role == "code" for value in self.values)
        listed = self.program.possible(self.command) if self.is_vague else self.command.possible
        return listed | self.abilities | abilities_in("run" if runs_more and self.needs_grant else "")

    @property
    def started(self) -> Value | None:
        """The first word of the command, module or script that this one runs."""
        return _first_started(self.values)


def read_command(program: Program, words: Sequence[Argument]) -> Reading:
    """Read a command line, whose first word names `program`."""
    is_common = len(words) < 5 and all(type(word) is str and len(word) < 64 for word in words)
    return _read_common(program, tuple(words)) if is_common else _read(program, words)


def _read(program: Program, words: Sequence[Argument]) -> Reading:
    command, index, skipped, is_vague = _find_subcommand(program, words)
    canonical: list[Argument] = [plain_name(start_of(words[0]).rpartition("/")[2])]
    # A subcommand that was left out stays out, so that `git stash` is still the start of `git stash -u`.
    canonical += command.words[: sum(item.option is None for item in skipped.items)]
    rest = words[index:]
    same = skipped.understood and not skipped.may_hide_more
    if len(rest) == 1 and rest[0] in command.queries and same:
        values = list(_option_values(skipped.items))
        abilities, needs_grant = abilities_in(""), command.needs_grant
        return Reading(
            program, command, skipped, values, [*canonical, *rest], index, True, abilities, needs_grant, is_query=True
        )
    if command.plain_words:
        items = [Item(None, (word,), at) for at, word in enumerate(rest, index)]
        own = Options([], list(rest), True, False, items)
    else:
        first = command.options_first or is_vague
        own = split_options(command.options, words, index, stop_at_operand=first, clusters=command.clusters)
    options = own._replace(
        given=[*skipped.given, *own.given],
        items=[*(item for item in skipped.items if item.option), *own.items],
        understood=same and (own.understood or (command.other_options and _all_are_understood(own.items))),
        may_hide_more=own.may_hide_more or skipped.may_hide_more,
    )
    canonical += _spelled(own) if not own.may_hide_more else rest
    known = command.known and options.understood and not is_vague
    abilities, roles, needs_grant = command.abilities, command.operands, command.needs_grant
    given = {name for name, _ in options.given} | ({"--"} if options.separator is not None else set())
    for rule in command.rules:
        applies = _applies(rule, options, given)
        known = known and applies is not None and (rule.known or not applies)
        if applies:
            abilities = (rule.abilities or abilities) | rule.added
            roles = roles if rule.operands is None else rule.operands
            needs_grant = needs_grant if rule.needs_grant is None else rule.needs_grant
            canonical += [rule.word] if rule.word and rule.word not in canonical else []
    values = [*_option_values(options.items), *_operand_values(roles, own, command.if_no_operand, len(words))]
    started = _first_started(values)
    runs_input = command.reads_input and started is None and roles is command.operands
    if runs_input or any(value.role in ("", "code") for value in values):
        known = False
    # Whatever a hidden option is, it changes nothing for a command that takes any and has one set of abilities.
    is_indifferent = command.other_options and command.possible == abilities and all(r.known for r in command.rules)
    if needs_grant and not is_indifferent and _may_hide_options(options, started):
        known = False
    return Reading(program, command, options, values, canonical, index, known, abilities, needs_grant, same, is_vague)


_read_common = lru_cache(maxsize=1024)(_read)  # A run repeats its short commands, such as `head -20`.


def _find_subcommand(program: Program, words: Sequence[Argument]) -> tuple[Command, int, Options, bool]:
    """The command, where its own words start, what came before them, and whether the words leave it open."""
    command, index = program.root, 1
    skipped = Options([], [], True, False)
    if command.toolchains and len(words) > 1 and isinstance(words[1], str) and words[1].startswith("+"):
        index, skipped = 2, skipped._replace(understood=re.fullmatch(command.toolchains, words[1][1:]) is not None)
    while program.has_subcommands(command):
        before = split_options(command.options, words, index, stop_at_operand=True, clusters=command.clusters)
        if command.harmless and not before.understood:
            before = _without_harmless(before, command.harmless)
        word = before.operands[0] if before.operands and before.separator is None else None
        child = program.subcommand(command, word) if isinstance(word, str) else None
        if child is None or before.unlisted or before.may_hide_more:
            if command.default and (index == len(words) or start_of(words[index]).startswith("-")):
                return program.subcommand(command, command.default) or command, index, skipped, False
            if child is None:
                is_open = not isinstance(word, str | None) or before.may_hide_more
                is_odd = bool(before.operands) and (not command.operands or bool(before.unlisted))
                return command, index, skipped, is_open or is_odd
            # An option that is not listed may take the next word, which then is no subcommand.
            return command, index, skipped, True
        count = len(before.items) - len(before.operands) + 1
        items = [*skipped.items, *before.items[:count]]
        skipped = Options([*skipped.given, *before.given], [], skipped.understood and before.understood, False, items)
        command, index = child, len(words) - len(before.operands) + 1
    return command, index, skipped, False


def _without_harmless(options: Options, patterns: Mapping[str, str]) -> Options:
    def is_harmless(name: str, values: Sequence[Argument]) -> bool:
        value = values[0] if values else None
        return name in patterns and isinstance(value, str) and re.fullmatch(patterns[name], value) is not None

    items = [each for each in options.items if not (each.option and is_harmless(each.option.name, each.values))]
    given = [(name, value) for name, value in options.given if not is_harmless(name, [value])]
    return options._replace(given=given, items=items, understood=not options.unlisted and _all_are_understood(items))


def _first_started(values: Sequence[Value]) -> Value | None:
    for value in values:
        if value.role in STARTING_ROLES:
            return value
    return None


def _all_are_understood(items: Sequence[Item]) -> bool:
    return all(item.option.understood for item in items if item.option)


def _spelled(options: Options) -> Iterator[Argument]:
    operands = 0
    for option, values, _ in options.items:
        if option is None:
            if operands == options.separator:
                yield "--"
            operands += 1
            yield values[0]
        elif option.takes == "?" and values:
            yield _attached(option, values[0])
        else:
            yield from (option.name, *values)


def _attached(option: Option, value: Argument) -> Argument:
    text = option.name + "=" * (len(option.name) > 2) + start_of(value)
    return Open(text, value.splits) if isinstance(value, Open) else text


def _applies(rule: Rule, options: Options, given: set[str]) -> bool | None:
    """None when that depends on a word that is not literal."""
    if (rule.options and given.isdisjoint(rule.options)) or not given.isdisjoint(rule.unless):
        return False
    is_short = len(options.operands) < rule.least_operands
    if is_short and not any(map(_is_several, options.operands)):
        return False
    tests = (
        (rule.value, options.values(*rule.options)),
        (rule.operand, options.operands),
        (rule.first_operand, options.operands[:1]),
    )
    answers = [_some_match(pattern, arguments) for pattern, arguments in tests if pattern is not None]
    return False if False in answers else None if None in answers or is_short else True


def _some_match(pattern: str, arguments: Sequence[Argument]) -> bool | None:
    texts = [text_of(argument) for argument in arguments]
    if any(text is not None and re.fullmatch(pattern, text, re.DOTALL) for text in texts):
        return True
    return None if None in texts else False


def _option_values(items: Sequence[Item]) -> Iterator[Value]:
    for option, values, position in items:
        if option and option.roles:
            yield from (Value(role, value, position) for role, value in zip(option.roles, values, strict=False))


def _operand_values(roles: Sequence[str], options: Options, if_none: str | None, end: int) -> Iterator[Value]:
    """An operand for which the entry has no role gets an empty one."""
    items = [item for item in options.items if item.option is None]
    if not items and if_none:
        items = [Item(None, (if_none,), end)]
    if not items or any(item.option and not STARTING_ROLES.isdisjoint(item.option.roles) for item in options.items):
        return  # After an option that starts something, they are its arguments.
    parts = [(roles, items)]
    if "--" in roles:
        cut, count = roles.index("--"), len(items) if options.separator is None else options.separator
        parts = [(roles[:cut], items[:count]), (roles[cut + 1 :], items[count:])]
    for listed, operands in parts:
        spread = [
            role.removesuffix("...")
            for role in listed
            for _ in range(len(operands) - len(listed) + 1 if role.endswith("...") else 1)
        ]
        for at, item in enumerate(operands):
            role = spread[at] if at < len(spread) else ""
            if role in STARTING_ROLES and item.values[0] == "--" and at + 1 < len(operands):
                item = operands[at + 1]
            yield Value(role, item.values[0], item.position)
            if role in STARTING_ROLES:
                return
            if at < len(listed) - 1 and _is_several(item.values[0]):  # Its later words take the later roles.
                later = (each.removesuffix("...") for each in listed[at + 1 :])
                others = dict.fromkeys(each for each in later if each != role and each not in STARTING_ROLES)
                yield from (Value(each, item.values[0], item.position) for each in others)


def _is_several(argument: Argument) -> bool:
    return argument.splits if isinstance(argument, Open) else not isinstance(argument, str)


def _may_hide_options(options: Options, started: Value | None) -> bool:
    operands = [item for item in options.items if item.option is None][: options.separator]
    own = (item.values[0] for item in operands if started is None or item.position <= started.position)
    return options.may_hide_more or any(isinstance(word, Open) and (word.splits or not word.start) for word in own)
