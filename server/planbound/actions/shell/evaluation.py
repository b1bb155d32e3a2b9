"""Text that bash evaluates. Arithmetic and subscripts run any `$(...)` in a value such as `a[$(m)]`, quoted or not."""

import re

from planbound.actions.builder import Builder
from planbound.actions.shell.arguments import Argument, Open
from planbound.actions.shell.nodes import Node, Pipeline, Series, Simple
from planbound.actions.shell.scanner import NAME_IN_ARITHMETIC

# bash sets these from text that the line or a file chooses.
SET_FROM_TEXT = frozenset(("_", "REPLY", "OPTARG", "MAPFILE", "PWD", "OLDPWD", "FUNCNAME", "DIRSTACK"))
# bash evaluates whatever is assigned to these.
INTEGER_VARIABLES = frozenset(("RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS", "MAILCHECK"))

_COUNTS = r"wc(?:\n-[lcwm])+|date\n\+%s|nproc|id\n-[ug]|seq(?:\n[0-9]+){1,3}|grep\n-c\n[^-\n\0][^\n\0]*"
_NUMBERS = re.compile(r"[-+0-9\s.]*+")
_PLAIN_NAME = re.compile(r"[^\[]*+(?>(?:\[(?:[0-9]++|[@*])\])?)")


def is_inert(value: Argument | None) -> bool:
    """Whether evaluating it can run nothing: it is a number, or comes from the environment."""
    return value.is_inert if isinstance(value, Open) else isinstance(value, str) and bool(_NUMBERS.fullmatch(value))


def holds_text(builder: Builder, name: str) -> bool:
    return name in builder.text_variables or name in SET_FROM_TEXT or name.startswith("BASH_")


def check_arithmetic(builder: Builder, value: Argument | None) -> None:
    text = value if isinstance(value, str) else None
    if text is not None and not re.search(r"[$`]", text):
        is_safe = not any(holds_text(builder, name) for name in NAME_IN_ARITHMETIC.findall(text))
    else:
        is_safe = is_inert(value)
    if not is_safe:
        builder.doubt("arithmetic is done on text that may not be a number, and the shell runs commands in such text")


def check_name(builder: Builder, name: Argument) -> None:
    if not isinstance(name, str) or not _PLAIN_NAME.fullmatch(name):
        builder.doubt("the name of a variable is not plain, and the shell may run what is in it")


def prints_numbers(script: Node) -> bool:
    """Whether a substitution surely gives numbers, as `$(wc -l < a)` and `$(date +%s)` do."""
    if not isinstance(script, Series) or len(script.commands) != 1:
        return False
    commands = script.commands[0].commands if isinstance(script.commands[0], Pipeline) else script.commands
    for command in reversed(commands):
        if not isinstance(command, Simple) or any(
            redirect.descriptor == "2" and redirect.target != "/dev/null" for redirect in command.redirects
        ):
            return False
        words = [word if isinstance(word, str) else "\0" for word in command.words]
        if words[:2] != ["tr", "-d"]:
            return re.fullmatch(_COUNTS, "\n".join(words)) is not None
    return False
