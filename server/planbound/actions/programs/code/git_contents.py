"""The git commands that show what is in files."""

import re

from planbound.actions.programs.code.git import add_pathspecs
from planbound.actions.shell.arguments import Argument, Open, start_of
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options

_PATCH_OPTIONS = (
    *("--patch", "--unified", "--patch-with-stat", "--patch-with-raw", "--binary", "--function-context", "-c", "--cc"),
    *("--word-diff", "--color-words", "--remerge-diff", "--diff-merges", "--check", "-S", "-G", "-L"),
)
_SUMMARY_OPTIONS = ("--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--summary", "--no-patch")
_FILE_AT_REVISION = re.compile(r"(?>:[0-3]:|(?>(?:[^:{]|\{[^}]*+\})*):)(?![/!^(])(.*)", re.DOTALL)


def diff(call: Invocation, options: Options) -> None:
    # Given two paths of which one is outside the work tree, or run outside one, git compares the files themselves.
    are_files = any(re.match(r"[/~]|\.\.(?:/|$)", start_of(operand)) for operand in options.operands)
    if options.has("--no-index") or (are_files and len(options.operands) == 2):
        for operand in options.operands:
            call.tree("read", operand)
    else:
        show(call, options)


def show(call: Invocation, options: Options) -> None:
    _add_operands(call, options, options.has(*_PATCH_OPTIONS) or not options.has(*_SUMMARY_OPTIONS))


def log(call: Invocation, options: Options) -> None:
    for span in options.values("-L"):
        call.file("read", span.rpartition(":")[2] if isinstance(span, str) else Open())
    if options.has(*_PATCH_OPTIONS):
        _add_operands(call, options, shows_contents=True)


def cat_file(call: Invocation, options: Options) -> None:
    if not options.has("-e", "-t", "-s"):
        _add_operands(call, options._replace(operands=options.operands[-1:], separator=None), shows_contents=True)


def blame(call: Invocation, options: Options) -> None:
    for operand in options.operands[-1:]:
        call.file("read", operand)
    for operand in options.operands[:-1] if options.separator is None else ():
        call.observe("read", operand)  # `git blame FILE REVISION` works too.


def grep(call: Invocation, options: Options) -> None:
    skipped = 0 if options.has("-e", "-f") else 1
    operands = options.operands[skipped:]
    if options.has("--no-index", "--untracked"):
        add_pathspecs(call, "read", operands or ["."])
    else:
        separator = None if options.separator is None else max(options.separator - skipped, 0)
        _add_operands(call, options._replace(operands=operands, separator=separator), shows_contents=True)


def _add_operands(call: Invocation, options: Options, shows_contents: bool) -> None:
    for index, operand in enumerate(options.operands):
        is_path = options.separator is not None and index >= options.separator
        if not is_path and (file := _FILE_AT_REVISION.match(start_of(operand))):
            _add_file_at_revision(call, file[1] if isinstance(operand, str) else Open())
        elif shows_contents and (is_path or isinstance(operand, str)) and not start_of(operand).startswith(":"):
            call.observe("read", operand)  # It may be a revision, which no grant should have to name.


def _add_file_at_revision(call: Invocation, path: Argument) -> None:
    """In `HEAD:src/a.py` the path starts at the top of the work tree, unless it starts with a dot and a slash."""
    if not isinstance(path, str) or path.startswith(("./", "../")):
        call.file("read", path)
        return
    call.observe("read", f"./{path}")
    here = call.need("read", ".")
    is_in_project = getattr(getattr(here, "effect", None), "anchor", None) == "."
    call.builder.add(call.places.need("read", f"./{path}") if is_in_project else call.need("read", f"./{path}"))
