"""What a `jq` filter does beyond reading its input."""

import re

from planbound.actions.shell.arguments import Argument, Open, text_of
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options

_STRING = re.compile(r'"(?>(?:[^"\\]|\\.)*)"?', re.DOTALL)
_ENVIRONMENT = re.compile(r"(?<![\w.])(?:(?<!\$)env|ENV)\b(?!\s*+:)(?>(?:\.([A-Za-z_]\w*+))?)")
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


def follow_filter(call: Invocation, argument: Argument) -> None:
    text = text_of(argument)
    if text is None:
        call.needs_exec = True
        return
    if "#" not in text and "\\(" not in text:  # Otherwise a quote does not show where code is.
        text = _STRING.sub('""', text)
    call.needs_exec = call.needs_exec or _LOADS_FILES.search(text) is not None
    for use in _ENVIRONMENT.finditer(text):
        call.reveal()
        if use[1]:
            call.builder.variables[use[1]] = None
