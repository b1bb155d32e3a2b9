"""From one command to the scope that names its job: its abilities if it is known, else the words that lead to it."""

import re

from planbound.actions.programs.catalogue import find_namesake, find_program
from planbound.actions.programs.entry import STARTING_ROLES
from planbound.actions.programs.launches import launch_of
from planbound.actions.programs.reading import Reading, read_command
from planbound.actions.shell.arguments import start_of
from planbound.algebra.abilities import ONLY_READ, with_brought
from planbound.algebra.commands import AbilityScope, CommandScope, Words
from planbound.algebra.effect import Effect
from planbound.algebra.view import View
from planbound.analysis.hazards import runs_arbitrary_code
from planbound.base.masking import MarkedText, masked_arguments
from planbound.hosts.own_files import MEMORY

_SUBCOMMAND = re.compile(r"[a-z]+(?:[-:][a-z]+)*")
_TASK = re.compile(r"[\w./:@-]+")
# A program with no entry may be a launcher, and these are how launchers usually say so.
_LAUNCHING = frozenset(("run", "exec", "eval", "shell", "develop", "foreach"))


def least_scope(effect: Effect, view: View) -> Effect:
    """What to infer from. A known command is its abilities, unless it starts another, which only words can cover."""
    if MEMORY in view.passed_by:
        return MEMORY
    facts = view.command
    if not isinstance(effect, CommandScope) or facts is None or not facts.known or facts.altered:
        return effect
    program = find_program(facts.words[0])
    if launch_of(effect.argv)[::2] != ("program", 0) or (program and _lacks_task(read_command(program, facts.words))):
        return effect
    return AbilityScope(facts.abilities, facts.words)


def script_kind(effect: Effect) -> str | None:
    """`inline` for a script in an argument, `input` for one on standard input, as a here-document is."""
    kind = launch_of(effect.argv).kind if isinstance(effect, CommandScope) else None
    return kind if kind in ("inline", "input") else None


def ability_scope(command: AbilityScope) -> AbilityScope:
    """Every look of its program if it only looks, and else these abilities of its subcommand and task."""
    program = find_program(command.argv[0]) if command.argv else None
    if program is None or command.allowed == ONLY_READ:
        return AbilityScope(command.listed, command.argv[:1] if program else command.argv)
    reading = read_command(program, command.argv)
    length = 1 + reading.written_depth
    if "run" in command.allowed:
        length = len(command.argv) if _names_an_interpreter(command.argv) else _after_task(reading) or length
    pairs = enumerate(zip(command.argv[:length], masked_arguments(command.argv), strict=False))
    return AbilityScope(command.listed, command.argv[: next((at for at, (a, b) in pairs if a != b), length) or 1])


def command_scope(command: CommandScope) -> CommandScope:
    """A scope that contains `command`. It holds a credential only when all that is wider would give away more."""
    length = job_length(command)
    scope = command if length is None else CommandScope(command.argv[:length], prefix=True)
    before = before_credential(scope)
    if any(isinstance(word, MarkedText) for word in scope.argv):
        scope = command  # Only its own text is marked.
    if before is None or runs_arbitrary_code(before):
        return scope
    program = find_namesake(before.argv[0])
    is_bounded = program is not None and not program.root.needs_grant  # By the grants for what it names.
    return before if is_bounded or job_length(before) is not None else scope


def before_credential(command: CommandScope) -> CommandScope | None:
    """The longest prefix with no credential, when the command has one."""
    pairs = enumerate(zip(command.argv, masked_arguments(command.argv), strict=True))
    first = next((index for index, (word, masked) in pairs if word != masked), None)
    return CommandScope(command.argv[:first], prefix=True) if first else None


def job_length(command: CommandScope) -> int | None:
    """How many words name the job; None when it takes them all."""
    argv = command.argv
    kind, start, index = launch_of(argv)
    if kind not in ("file", "program") or (index and not _is_sure_of_target(argv[start : index + 1])):
        return None
    if kind == "file":
        return index + 1
    program = find_namesake(argv[index])
    length = _of_listed_program(read_command(program, argv[index:])) if program else _of_other_program(argv[index:])
    return None if length is None else index + length


def _is_sure_of_target(words: Words) -> bool:
    """An option that the launcher's entry does not list may take the next word as its value."""
    launcher = find_namesake(words[0])
    return launcher is not None and not read_command(launcher, words).options.unlisted


def _of_listed_program(reading: Reading) -> int | None:
    command = reading.command
    is_group = reading.program.has_subcommands(command) and not command.abilities - ONLY_READ
    if reading.is_query or reading.is_vague or is_group or len(command.words) > reading.written_depth:
        return None
    roles = {value.role for value in reading.values} | {role.removesuffix("...") for role in command.operands}
    if not (command.known and command.needs_grant) or not roles.isdisjoint((*STARTING_ROLES, "code")):
        return None
    if "run" in reading.abilities:
        if _lacks_task(reading) or _names_an_interpreter(tuple(map(start_of, reading.canonical))):
            return None
        return _after_task(reading) or reading.job_length
    # `git branch` is also the start of `git branch -D main`.
    return reading.job_length if command.possible_unnamed <= with_brought(reading.abilities) else None


def _of_other_program(words: Words) -> int | None:
    """Never the program alone, which would allow all that it can do."""
    rest = words[1:]
    if not rest or rest[0] in _LAUNCHING or "--" in rest or not _SUBCOMMAND.fullmatch(rest[0]):
        return None
    return None if _names_an_interpreter(words) else 2


def _names_an_interpreter(words: Words) -> bool:
    """As `yarn node` does. What follows may then be any code."""
    readings = (find_namesake(word) for word in words[1:])
    return any(program and program.root.reads_input for program in readings)


def _lacks_task(reading: Reading) -> bool:
    """`make` alone builds one target, and as a prefix it would build any."""
    command = reading.command
    takes_tasks = "run" in reading.abilities and not command.words and command.operands == ("text...",)
    return takes_tasks and _after_task(reading) is None


def _after_task(reading: Reading) -> int | None:
    """How many words it takes to name the target or the script, as in `make test` and `npm run build`."""
    roles = reading.command.operands
    if not roles or (roles[0].endswith("...") and roles[0] != "text..."):
        return None  # Its operands are files, such as the tests to run.
    operands = (item for item in reading.options.items if item.option is None)
    return next((item.position + 1 for item in operands if _TASK.fullmatch(start_of(item.values[0]))), None)
