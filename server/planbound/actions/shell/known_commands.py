"""From the catalogue's reading of a command to its effects on files and hosts, and to the facts that grants see."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module

from planbound.actions.action import Need, Unknown
from planbound.actions.places import is_in_project
from planbound.actions.programs.catalogue import Program, find_program
from planbound.actions.programs.reading import Reading, Value
from planbound.actions.shell.arguments import Argument, Home, Open, literal_start
from planbound.actions.shell.folders import change_folder
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options
from planbound.algebra.abilities import CommandFacts, with_brought
from planbound.algebra.commands import CommandScope
from planbound.algebra.network import NetworkScope


def scope_of(words: Sequence[Argument]) -> CommandScope:
    known = literal_start(words)
    return CommandScope(known, prefix=len(known) < len(words))


def project_tool(call: Invocation, word: str) -> Program | None:
    """The entry of a program in a folder that the project's package manager fills, such as `.venv/bin/pytest`."""
    folder, _, name = word.rpartition("/")
    if not re.search(r"(?:^|/)(?:\.?venv/(?:bin|Scripts)|node_modules/\.bin)\Z", folder):
        return None
    program, found = find_program(name), call.need("read", Home(folder) if isinstance(word, Home) else folder)
    return program if program and program.root.needs_grant and is_in_project(found) else None


def add_named(call: Invocation, reading: Reading, argv: Sequence[Argument]) -> None:
    """Add the files and hosts that the line names, and note in `call` what it starts."""
    builder, name = call.builder, reading.canonical[0]
    needs, unknowns = len(builder.needs), len(builder.unknowns)
    call.needs_exec, call.needs_grant = not reading.known, reading.needs_grant
    if builder.text_variables and (pattern := reading.command.variables):
        call.needs_exec |= any(re.fullmatch(pattern, variable) for variable in builder.text_variables)
    # Folders come first, since the other paths are relative to them.
    values = [value for value in reading.values if value.role != "text"]
    for value in sorted(values, key=lambda each: (each.role != "folder", not each.role.startswith("read"))):
        _add_value(call, value, argv)
    if started := reading.started:
        own = (item.values[0] for item in reading.options.items if not item.option and item.position < started.position)
        is_lost = any(isinstance(word, Open) and word.splits for word in own) or reading.options.may_hide_more
        if (is_lost or not reading.options.understood) and not reading.needs_grant:
            builder.doubt(f"it cannot be told which command `{name}` runs")
            call.started = []
    elif "command" in reading.command.operands and not reading.options.understood and not reading.needs_grant:
        builder.doubt(f"it cannot be told which command `{name}` runs")
    elif reading.options.may_hide_more and not reading.needs_grant:
        builder.doubt(f"an option of `{name}` is not literal, and may stand for further arguments")
    call.abilities |= reading.abilities
    call.operands = [*(reading.options.operands or filter(None, [reading.command.if_no_operand]))]
    for code in () if reading.is_query else reading.command.code:
        _function_of(code)(call, reading.options)
    if "run" in call.abilities and reading.needs_grant and call.script is None and outside_folder(call):
        call.needs_exec = True  # What it runs there is not the project's code.
    families = {unknown.family for unknown in builder.unknowns[unknowns:]}
    for need in builder.needs[needs:]:
        families.add(need.effect.family)
        if isinstance(need.effect, NetworkScope) and not need.effect.methods <= {"GET", "HEAD", "OPTIONS", "CONNECT"}:
            call.abilities.add("publish")
    call.abilities.update(map(_SHOWN_BY.__getitem__, families.intersection(_SHOWN_BY)))
    call.names_host = "net" in families


@cache
def _function_of(code: str) -> Callable[[Invocation, Options], None]:
    module, _, name = code.partition(":")
    function: Callable[[Invocation, Options], None] = getattr(import_module(f"planbound.actions.{module}"), name)
    return function


_SHOWN_BY = {"write": "write", "delete": "write", "net": "fetch"}


def facts_of(call: Invocation, reading: Reading) -> CommandFacts:
    known = reading.known and not call.needs_exec
    return CommandFacts(
        tuple(literal_start(reading.canonical)),
        with_brought(reading.abilities | call.abilities),
        known,
        frozenset() if known else reading.possible,
        1 + reading.written_depth,
        altered=not reading.canonical_is_same,
        names_host=call.names_host,
    )


def other_spellings(reading: Reading) -> tuple[CommandScope, ...]:
    """After an option that is not listed, and may take a value, any subcommand may follow."""
    words = literal_start(reading.canonical)[: 1 + reading.written_depth]
    return (CommandScope(words, prefix=True),) if reading.is_vague and reading.options.unlisted else ()


def written_out(reading: Reading, argv: Sequence[Argument]) -> Iterator[list[Argument]]:
    """The line with each option that `--forc` may stand for. Many programs take the start of one for the whole."""
    if reading.known:
        return
    starts = [word for word in reading.options.unlisted[:64] if re.match("--.", word)]
    listed = reading.command.options
    meant = {start: [name for name in listed if name.startswith(start)] for start in starts if start not in listed}
    meant = {start: names for start, names in meant.items() if names}
    for choice in range(min(max(map(len, meant.values()), default=0), 4)):
        words = list(argv)
        for at, word in enumerate(argv):
            start, equals, value = word.partition("=") if isinstance(word, str) else ("", "", "")
            if start in meant:
                words[at] = meant[start][choice % len(meant[start])] + equals + value
        if words != list(argv):
            yield words


def outside_folder(call: Invocation) -> Need | Unknown | None:
    """The read of the working folder, unless that is in the project."""
    folder = call.state.folder
    if folder == ".":
        return None
    found = call.places.need("read", ".", folder, size=0) if folder else Unknown("read", "the folder is not known")
    return None if is_in_project(found) else found


def _add_value(call: Invocation, value: Value, argv: Sequence[Argument]) -> None:
    role, argument = value.role, value.argument
    if role in ("read", "edit"):
        call.input_file(argument)
    if role in ("write", "edit"):
        call.output_file(argument)
    elif role == "delete":
        call.file(role, argument)
    elif role.endswith("-tree") and argument != "-":
        call.tree(role.removesuffix("-tree"), argument)
    elif role == "seen":
        call.observe("read", argument)
    elif role == "list":
        call.listing(argument)
    elif role in ("url", "host"):
        call.request(argument, "GET" if role == "url" else "CONNECT")
    elif role == "folder":
        call.file("read", argument)
        call.state = change_folder(call, ["-P", "--", argument]).success or call.state
    elif role in ("command", "module", "remote-command"):
        call.started = [argument, *argv[value.position + 1 :]]
    elif role == "shell" and isinstance(argument, str):
        call.script, call.state = argument, call.state.of_new_shell()
    elif role == "shell":
        call.builder.doubt("the script of a shell is not literal")
    elif role in ("script", "project"):
        call.project_code(argument)
        if role == "script" and isinstance(argument, str):  # An interpreter quotes the lines that it cannot parse.
            call.observe("read", argument)
