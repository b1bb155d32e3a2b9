"""The `planbound` command: finds the subcommand, runs it, and turns failures into exit statuses."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

# Each is a module of `cli.commands` with `EXAMPLE`, `configure(parser)` and `run(arguments) -> int`.
# Only the one that is called is imported.
COMMANDS = {
    "init": "write a first plan from this project's recorded agent runs",
    "infer": "print a least plan for some traces",
    "lint": "report the editor's diagnostics",
    "fmt": "format plans and effect files",
    "trace": "check recorded runs against a plan",
    "runs": "forecast what a plan would have asked in this project's recent runs",
    "show": "list a trace's calls and their effects",
    "diff": "show what a change needs approval for",
    "install": "put a plan in force in this project's agents",
    "uninstall": "take the plan out of the agents' settings",
    "doctor": "say whether the plan really is in force, and if not, why",
    "hook": "enforce a plan on an agent's tool calls",
    "apply": "give a plan's runs in progress its new version",
    "audit": "replay a receipt log",
    "compile": "print the canonical permit",
    "check": "decide an effect and print its receipt",
    "explain": "decide an effect or a shell line and print the proof",
    "delegate": "print a child's permit, or why there is none",
    "demo": "take a short tour",
    "serve": "run the language server on stdio",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None and os.name == "posix" and sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # Plans are UTF-8, and in any other locale Python cannot name the files that they name.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A stream that was closed is `None`. Nothing comes from it, and what is said to it is dropped.
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="backslashreplace")
    if words[:1] == ["hook"]:
        return _hook(words)
    try:
        if sys.stdout is None:
            return _cannot_go_on("standard output is closed")
        try:
            status = _dispatch(words)
        finally:  # Also after `--help`.
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        with suppress(OSError):
            sys.stdout.flush()
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        what = f"cannot use {error.filename!r}" if error.filename else "cannot write the output"
        return _cannot_go_on(f"{what}: {str(error.strerror or error).lower()}")
    return status


def _cannot_go_on(why: str) -> int:
    with suppress(OSError):
        os.write(2, f"error: {why}\n".encode(errors="backslashreplace"))
    return 2


def _hook(words: list[str]) -> int:
    """Whatever goes wrong, even an import, the status is 2: an agent lets the call through on any other."""
    failure = 0 if "--observe" in words else 2  # A hook that only observes never stops anything.
    if sys.stdout is None and failure:
        return _cannot_go_on("standard output is closed")
    gc.disable()  # The process lives for one call, and collecting would take a sixth of it.
    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except SystemExit as exit:  # From argparse: 0 after `--help`, else 2.
        raise SystemExit(exit.code and failure) from None
    except BaseException as error:
        try:
            # The error's own text could quote the call.
            lead = "Planbound blocked the call" if failure else "Planbound could not observe the call"
            print(f"{lead}: internal error ({type(error).__name__})", file=sys.stderr, flush=True)
        except (OSError, ValueError):
            os._exit(failure)
        return failure
    finally:
        gc.freeze()
        gc.enable()
    return status


def _dispatch(words: list[str]) -> int:
    from planbound.base.errors import PlanboundError
    from planbound.base.text import printable
    from planbound.cli.arguments import parse_arguments

    name, arguments = parse_arguments(COMMANDS, words)
    try:
        return int(import_module(f"planbound.cli.commands.{name}").run(arguments))
    except PlanboundError as error:
        print("error: " + "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return 2
