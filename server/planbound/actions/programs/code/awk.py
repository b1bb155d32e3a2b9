"""What an `awk` script does beyond reading its input and printing."""

import re

from planbound.actions.shell.arguments import Open, start_of, text_of
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options

_TOKEN = re.compile(
    r'[ \t]++|\\\n|#[^\n]*+|"(?>(?:[^"\\\n]|\\.)*)"|[A-Za-z_]\w*+|[0-9.]++|\|\||&&|>>|>=|\+\+|--|(?s:.)'
)
_REGEX = re.compile(r"/(?>(?:[^/\\\n]|\\.)*)/")
_RUNS_OR_OPENS = ("system", "getline", "|", "@", '"', "ARGV", "ARGC", "SYMTAB", "extension")
_MAY_DO_MORE = re.compile("[|>@]|system|getline|ARG[VC]|ENVIRON|SYMTAB|extension")
_KEYWORDS = frozenset(("print", "printf", "return", "else", "do", "in", "exit", "case", "delete"))
_PLAIN_FILE = re.compile(r'"(?!/inet)[^\\"]++"')


def awk(call: Invocation, options: Options) -> None:
    operands = list(options.operands)
    scripts = options.values("--source")
    if not scripts and not options.has("--file") and operands:
        scripts = [operands.pop(0)]
    for script in scripts:
        text = text_of(script)
        tokens = None if text is None else _tokens(text)
        if tokens is None or any(token in _RUNS_OR_OPENS for token in tokens):
            call.needs_exec = True
        if tokens and "ENVIRON" in tokens:
            call.reveal()
        _add_redirects(call, tokens or [])
    for operand in operands:
        if not re.match(r"[A-Za-z_]\w*=", start_of(operand), re.ASCII):
            call.needs_exec = call.needs_exec or start_of(operand).startswith("/inet")  # gawk's name for a socket.
            call.input_file(operand)


def _tokens(script: str) -> list[str] | None:
    """None where awks disagree about a slash, and that could hide something."""
    tokens: list[str] = []
    position, is_checked = 0, False
    while match := _TOKEN.match(script, position):
        if match[0] == "/":
            last = tokens[-1] if tokens else ";"
            divides = last not in _KEYWORDS and (last[-1].isalnum() or last[-1] in '_.")]/' or last in ("++", "--"))
            is_unclear = last in (")", "++", "--", "length", "$") or last[0] == "/"
            if not divides:
                if (match := _REGEX.match(script, position)) is None:
                    return None
                is_unclear = is_unclear or re.search(r"\[(?!\^?.[^\[]*?\])", match[0][:-1]) is not None
            if is_unclear and not is_checked and _MAY_DO_MORE.search(script, position):
                return None
            is_checked = is_checked or is_unclear
        position = match.end()
        if match[0][0] not in " \t#\\":
            tokens.append(match[0])
    return tokens


def _add_redirects(call: Invocation, tokens: list[str]) -> None:
    depth: int | None = None  # Of parentheses, inside a `print`.
    for index, token in enumerate(tokens):
        if token in ("print", "printf"):
            depth = 0
        elif depth is None:
            continue
        elif token in ("(", ")", "[", "]"):
            depth += 1 if token in "([" else -1
        elif token in (";", "}") or (token == "\n" and tokens[index - 1] not in (",", "&&", "||", "?", ":", "\n")):
            depth = None
        elif token in (">", ">>") and depth <= 0:
            target, after, *_ = *tokens[index + 1 : index + 3], ";", ";"
            is_literal = _PLAIN_FILE.fullmatch(target) and after in (";", "}", "\n")
            call.file("write", target[1:-1] if is_literal else Open())
            call.needs_exec = call.needs_exec or not is_literal
