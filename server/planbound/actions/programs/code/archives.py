"""The files of the programs that pack and compress."""

import re
from functools import partial

from planbound.actions.programs.catalogue import find_program
from planbound.actions.shell.arguments import Argument, Open, start_of
from planbound.actions.shell.invocation import Invocation, inside, with_suffix
from planbound.actions.shell.options import Options, split_options


def tar(call: Invocation, options: Options) -> None:
    program, words = find_program("tar"), options.operands
    if program is None or not words:
        return
    known = program.root.options
    if isinstance(words[0], str) and words[0].isalpha():  # In `tar czf a.tgz src`, the values follow all the letters.
        rest = iter(words[1:])
        valued = {name for name, option in known.items() if option.takes == "="}
        words = [w for c in words[0] for w in ((f"-{c}", next(rest, "")) if f"-{c}" in valued else (f"-{c}",))]
        words += rest
    options = split_options(known, words)
    is_open = options.may_hide_more or any(isinstance(word, Open) and not word.start for word in options.operands)
    call.needs_exec = is_open or not options.understood
    creates = options.has("--create", "--append", "--update")
    for archive in options.values("--file"):
        call.needs_exec = call.needs_exec or bool(re.match("[^/]+:", start_of(archive)))  # It is on another machine.
        (call.output_file if creates else call.input_file)(archive)
    for file in options.values("--exclude-from", "--files-from"):
        call.input_file(file)
    folder: Argument = "."
    for option, values, _ in options.items:
        path = values[0] if values else ""
        path = path if folder == "." or call.places.is_anchored(start_of(path)) else inside(folder, path)
        if option and option.name == "--directory":
            folder = path
        elif option is None and creates:
            call.tree("read", path)
        elif option is None and options.has("--extract") and not options.has("--to-stdout"):
            call.file("write", folder, tree=True, uncertain=True)
    if options.has("--extract") and not options.has("--to-stdout") and not options.operands:
        call.file("write", folder, tree=True, uncertain=True)


def _compress(suffix: str, call: Invocation, options: Options, *, expands: bool = False) -> None:
    for operand in options.operands:
        call.input_file(operand)
        if operand == "-" or options.has("--stdout", "--list", "--test"):
            continue
        if not expands and not options.has("--decompress"):
            call.file("write", with_suffix(operand, suffix))
        elif isinstance(operand, str) and operand.endswith(suffix):
            call.file("write", type(operand)(operand.removesuffix(suffix)))
        else:
            call.file("write", Open())
        if not options.has("--keep"):
            call.file("delete", operand)


gzip, gunzip = partial(_compress, ".gz"), partial(_compress, ".gz", expands=True)
xz, bzip2 = partial(_compress, ".xz"), partial(_compress, ".bz2")


def zip_archive(call: Invocation, options: Options) -> None:
    for archive in options.operands[:1]:
        has_suffix = archive == "-" or "." in start_of(archive).rpartition("/")[2]
        call.output_file(archive if has_suffix else with_suffix(archive, ".zip"))


def unzip(call: Invocation, options: Options) -> None:
    if not options.has("-l", "-p", "-t", "-v", "-z", "-Z"):
        call.file("write", (options.values("-d") or ["."])[-1], tree=True, uncertain=True)
