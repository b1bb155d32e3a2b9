"""The source files that a formatter or a linter is pointed at. It rewrites them when its line has `write`."""

import re

from planbound.actions.action import Narrowing, Need, Search
from planbound.actions.searches import looks_like_file
from planbound.actions.shell.arguments import Argument, Home, Open, Pattern, start_of
from planbound.actions.shell.invocation import Invocation, inside
from planbound.actions.shell.options import Options


def go(call: Invocation, options: Options) -> None:
    _add_sources(call, [_without_dots(operand) for operand in call.operands], "*.go")


def python(call: Invocation, options: Options) -> None:
    _add_sources(call, call.operands, "*.py")


def rust(call: Invocation, options: Options) -> None:
    _add_sources(call, call.operands, "*.rs")


def named_files(call: Invocation, options: Options) -> None:
    """For a tool whose configuration chooses the files in a folder. Its messages may quote a file that is named."""
    writes = options.has("--fix", "--write")
    for operand in map(_as_pattern, call.operands):
        if start_of(operand).startswith(("!", "@")):  # Files to leave out, or further options.
            continue
        if not _is_folder(call, operand):
            call.input_file(operand)
            if writes:
                call.output_file(operand)
        elif writes:
            call.observe("write", operand)


def _add_sources(call: Invocation, operands: list[Argument], names: str) -> None:
    families = ("read", "write") if "write" in call.abilities else ("read",)
    for operand in operands:
        for family in families if operand != "-" else ():
            if not _is_folder(call, operand):
                call.file(family, operand)
                continue
            found = call.need(family, inside(operand, Pattern(f"**/{names}")), uncertain=True)
            # Unlike a shell's wildcard, these tools enter hidden folders. A recording cannot show what those held.
            if isinstance(found, Need) and (family == "write" or call.places.sees_disk):
                narrowing = Narrowing(follows_links=True, only_rewrites=True)
                found = found.with_hidden_files()._replace(narrowing=narrowing)
            elif isinstance(found, Need):
                every = found.with_hidden_files()._replace(narrowing=Narrowing())
                call.builder.searches.append(Search(every, call.state.folder, folder_guess="hidden"))
            call.builder.add(found)


def _is_folder(call: Invocation, operand: Argument) -> bool:
    if not isinstance(operand, str):
        return False
    if (on_disk := call.is_folder(operand)) is not None:
        return on_disk
    name = operand.rpartition("/")[2]
    return name in ("", ".", "..") or not (name.startswith(".") or looks_like_file(operand))


def _as_pattern(file: Argument) -> Argument:
    """These tools match wildcards themselves."""
    if isinstance(file, str) and re.search(r"[*?{]", file):
        return Open() if re.search(r"\{[^}]*/", file) else Pattern(re.sub(r"\{[^/]*\}", "*", file))
    return file


def _without_dots(package: Argument) -> Argument:
    """`./...` is every package under `./`."""
    if isinstance(package, str) and package.endswith("/..."):
        return Home(package[:-3]) if isinstance(package, Home) else package[:-3]
    return package
