"""The source files that a formatter or a linter is pointed at. It rewrites them when its line has `write`."""

from planbound.actions.searches import looks_like_file
from planbound.actions.shell.arguments import Argument, Home, Pattern, start_of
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
    for operand in call.operands:
        if not _is_folder(call, operand):
            call.observe("read", operand)
            if writes:
                call.output_file(_as_pattern(operand))
        elif writes:
            call.observe("write", operand)


def _add_sources(call: Invocation, operands: list[Argument], names: str) -> None:
    families = ("read", "write") if "write" in call.abilities else ("read",)
    for operand in operands:
        files = inside(operand, Pattern(f"**/{names}")) if _is_folder(call, operand) else operand
        for family in families if operand != "-" else ():
            call.file(family, files)


def _is_folder(call: Invocation, operand: Argument) -> bool:
    if not isinstance(operand, str):
        return False
    if (on_disk := call.is_folder(operand)) is not None:
        return on_disk
    name = operand.rpartition("/")[2]
    return name in ("", ".", "..") or not (name.startswith(".") or looks_like_file(operand))


def _as_pattern(file: Argument) -> Argument:
    """These tools match wildcards themselves."""
    return Pattern(file) if isinstance(file, str) and "*" in file else file


def _without_dots(package: Argument) -> Argument:
    """`./...` is every package under `./`."""
    if isinstance(package, str) and start_of(package).endswith("/..."):
        return Home(package[:-3]) if isinstance(package, Home) else package[:-3]
    return package
