"""What `sed` reads and writes, which its script has a say in."""

import re
from itertools import pairwise

from planbound.actions.shell.arguments import Argument, Open, text_of
from planbound.actions.shell.invocation import Invocation, with_suffix
from planbound.actions.shell.options import Options
from planbound.base import limits


def _delimited(group: str, *, brackets: bool) -> str:
    # Inside `[...]` a delimiter is an ordinary character.
    bracket = r"\[\^?+\]?+(?>(?:\[:[a-z]++:\]|[^\]\n])*)\]|" if brackets else ""
    plain = r"[^\\\n\[]" if brackets else r"[^\\\n]"
    return rf"(?>(?:(?!(?P={group}))(?:{bracket}\\.|{plain}))*)(?P={group})"


def _address(group: str) -> str:
    pattern = rf"(?:(?=/)|\\)(?P<{group}>[^\\\n]){_delimited(group, brackets=True)}[IM]*+"
    return rf"(?:[0-9$+~]++|{pattern})"


_COMMAND = (
    rf"[\s;]*+(?>(?:{_address('a')}(?>(?:[ ]*+,[ ]*+{_address('b')})?))?)[ !]*+(?:"
    r"[{}=dDgGhHnNpPxzF]|[qQl][ ]*+[0-9]*+|[:btT][^\n;]*+|#[^\n]*+|[aic](?>(?:[^\\\n]|\\.)*)"
    r"|(?P<file>[rRwW][^\n]*+)|(?P<runs>e[^\n]*+)"
    rf"|y(?P<y>[^\\\n]){_delimited('y', brackets=False) * 2}"
    rf"|s(?P<d>[^\\\n]){_delimited('d', brackets=True)}{_delimited('d', brackets=False)}[gpiImM0-9]*+"
    r"|\Z)"
)
_LINE_RANGE = re.compile(r"[0-9]++(?>(?:,[0-9$]++)?)p")


def sed(call: Invocation, options: Options) -> None:
    operands = list(options.operands)
    suffixes = options.values("--in-place")
    if suffixes == [""] and (suffix := _word_after_in_place(options)) is not None:
        suffixes = [suffix]  # BSD's `-i` takes its suffix as the next word.
        if suffix == "" or not options.has("--expression", "--file"):  # Otherwise, GNU's takes that word for a file.
            operands.remove(suffix)
    scripts = options.values("--expression")
    if not scripts and not options.has("--file") and operands:
        scripts = [operands.pop(0)]
    texts = [text_of(script) for script in scripts]
    if None in texts:
        call.builder.doubt("the script of `sed` is not literal, and may write files or run programs")
    else:
        _follow_script(call, "\n".join(filter(None, texts)))
    for operand in operands:
        call.input_file(operand)
        if suffixes:
            call.file("write", operand)
            call.replace(operand)
        if suffixes and suffixes[-1] != "":
            call.file("write", _backup(operand, suffixes[-1]))


def _word_after_in_place(options: Options) -> str | None:
    for item, following in pairwise(options.items):
        if item.option and item.option.name == "--in-place" and following.option is None:
            word = following.values[0]
            return word if isinstance(word, str) and re.fullmatch(r"(\.\w+)?", word) else None
    return None


def _backup(file: Argument, suffix: Argument) -> Argument:
    if isinstance(file, Open) or not isinstance(suffix, str) or "*" in suffix or "/" in suffix:
        return Open()
    return with_suffix(file, suffix)


def _follow_script(call: Invocation, script: str) -> None:
    if len(script) > limits.SED_SCRIPT_CHARACTERS:
        call.builder.doubt(f"a script of `sed` is longer than {limits.SED_SCRIPT_CHARACTERS:,} characters")
        return
    position = len(script) if _LINE_RANGE.fullmatch(script) else 0  # The usual script is not worth a large pattern.
    while position < len(script):
        command = re.compile(_COMMAND, re.DOTALL).match(script, position)
        if command is None or command["runs"]:
            call.needs_exec = True
        if command is None:
            return
        if file := command["file"]:
            call.needs_exec = call.needs_exec or file[0] in "wW"
            call.file("write" if file[0] in "wW" else "read", file[1:].lstrip())
        position = command.end()
