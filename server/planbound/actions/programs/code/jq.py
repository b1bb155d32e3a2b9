"""What a filter of `jq` or `yq` does beyond reading its input."""

import re

from planbound.actions.shell.arguments import Argument, Open, start_of, text_of
from planbound.actions.shell.given_paths import add_given_paths
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options

_STRING = re.compile(r'"(?>(?:[^"\\]|\\.)*)"?', re.DOTALL)
_ENVIRONMENT = re.compile(r"(?<![\w.])(?:(?<!\$)env|ENV)\b(?!\s*+:)(?>(?:\.([A-Za-z_]\w*+))?)")
_YQ_COMMANDS = (["e"], ["eval"], ["ea"], ["eval-all"])
_LOADS_FILES = re.compile(r"(?<![\w.$])(?:import|include|modulemeta)\b(?!\s*+:)")


def jq(call: Invocation, options: Options) -> None:
    has_filter = False
    are_files = True
    for option, values, _ in options.items:
        if option:
            are_files = are_files and option.name not in ("--args", "--jsonargs")
        elif not has_filter:
            has_filter = True
            if options.has("--from-file"):
                call.input_file(values[0])
            else:
                follow_filter(call, values[0])
            if isinstance(values[0], Open) and values[0].splits:
                call.input_file(values[0])
        elif are_files:
            call.input_file(values[0])


def yq(call: Invocation, options: Options) -> None:
    files = options.operands[1:] if options.operands[:1] in _YQ_COMMANDS else options.operands
    if files and not _is_yq_file(call, files[0]):
        expression, *files = files
        follow_filter(call, expression)
        code = re.sub(r"\.[A-Za-z_]\w*+", ".", _code_in(start_of(expression)))
        if isinstance(expression, Open) or re.search("load|eval|system", code):
            call.needs_exec = True
            call.file("read", Open())
        if "env" in code:
            call.reveal()
            call.builder.variables |= dict.fromkeys(re.findall(r"env\(\s*+(\w++)\s*+\)", code))
        if not call.places.sees_disk:
            add_given_paths(call, "yq", [expression], may_change=options.has("--in-place"))
    for file in files:
        call.input_file(file)
        if options.has("--in-place"):
            call.output_file(file)
            call.replace(file)


def _is_yq_file(call: Invocation, word: Argument) -> bool:
    """Its first word is a file if there is one, so `.env` may be either."""
    if isinstance(word, Open) or call.is_folder(word) is not None:
        return call.is_folder(word) is False
    return re.fullmatch(r"(?:\.{0,2}/|[\w~*])[\w./*-]*\.(?:ya?ml|json|toml|xml)", start_of(word)) is not None


def _code_in(text: str) -> str:
    # With a comment or an interpolation, a quote does not show where code is.
    return text if "#" in text or "\\(" in text else _STRING.sub('""', text)


def follow_filter(call: Invocation, argument: Argument) -> None:
    text = text_of(argument)
    if text is None:
        call.needs_exec = True
        return
    text = _code_in(text)
    call.needs_exec = call.needs_exec or _LOADS_FILES.search(text) is not None
    for use in _ENVIRONMENT.finditer(text):
        call.reveal()
        if use[1]:
            call.builder.variables[use[1]] = None
