"""Questions about literal words, as a plan or a log has them, that follow one program into the next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planbound.actions.programs.catalogue import find_namesake
from planbound.actions.programs.reading import Reading, read_command
from planbound.actions.shell.arguments import start_of
from planbound.base import limits


class Launch(NamedTuple):
    """What a command runs in the end, behind its launchers and interpreters."""

    # program: a program or a module. file: a script file. inline: a script that is an argument.
    # input: a script on standard input. query: a version or help. open: the words end before they tell.
    kind: str
    start: int  # Where the last launcher or interpreter stands.
    target: int  # Where the thing that runs stands.


def launch_of(words: Sequence[str]) -> Launch:
    start = target = 0
    for offset, reading, following in _readings(words):
        command = reading.command
        runs = next((value for value in reading.values if value.role in ("code", "shell", "script")), None)
        if following is not None:
            start, target = offset, following
            if tuple(words[target:]) == ("--",):
                return Launch("open", offset, len(words))
            if " " in words[target]:
                return Launch("inline", start, target)
        elif runs and offset + runs.position >= len(words):
            return Launch("open", offset, len(words))
        elif runs:
            is_input = runs.argument in ("-", "/dev/stdin") or start_of(runs.argument).startswith("+")
            kind = "input" if is_input else "file" if runs.role == "script" else "inline"
            return Launch(kind, offset, offset + runs.position)
        elif command.reads_input or reading.started or _awaits_what_to_run(reading):
            if reading.is_query:
                return Launch("query", offset, len(words) - 1)
            if command.reads_input and reading.known and not reading.started:
                break  # It runs something of its own, as `node --test` does.
            return Launch("input" if command.reads_input and not reading.started else "open", offset, len(words))
    return Launch("program", start, target)


def _awaits_what_to_run(reading: Reading) -> bool:
    roles = {*reading.command.operands}
    if reading.command.own_command and reading.options.operands:
        image = find_namesake(start_of(reading.options.operands[0]))  # That of `python` runs Python.
        return image is not None and image.root.reads_input
    if reading.command.runs_operand:
        return not reading.options.operands
    return bool(roles & {"command", "remote-command"}) or ("code" in roles and not reading.options.operands)


def _readings(words: Sequence[str]) -> Iterator[tuple[int, Reading, int | None]]:
    """Each program with an entry: where it stands, its reading, and where the command that it starts stands."""
    offset: int | None = 0
    for _ in range(limits.SHELL_DEPTH):
        if offset is None or (program := find_namesake(words[offset])) is None:
            return
        reading = read_command(program, words[offset:])
        started, following = reading.started, None
        if started and started.role in ("command", "module", "remote-command"):
            positions = range(offset + started.position, len(words))
            following = next((at for at in positions if "=" not in words[at] or " " in words[at]), None)
        yield offset, reading, following
        offset = following
