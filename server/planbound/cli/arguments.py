"""The argument parser."""

import argparse
import sys
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import NoReturn

from planbound import __version__
from planbound.base.masking import masked_arguments
from planbound.base.text import printable


class _Parser(argparse.ArgumentParser):
    words: tuple[str, ...] = ()

    def error(self, message: str) -> NoReturn:
        """The message quotes words out of their command, as when a shell line was given without quotes."""
        parts = [
            part for word in self.words for part in word.removeprefix("exec:").removeprefix("exec-prefix:").split(",")
        ]
        if message.startswith("unrecognized arguments") and masked_arguments(parts) != tuple(parts):
            message = "too many arguments; put a shell line in quotes, and commas between the words of an effect"
        super().error(printable(message))


def parse_arguments(commands: Mapping[str, str], words: list[str]) -> tuple[str, argparse.Namespace]:
    if not words or words[0] not in commands:
        overview = _Parser(
            prog="planbound",
            description="Least-authority plans for AI agents.",
            epilog="Exit status: 0 fine, 1 the answer is no, 2 unusable input. See `planbound COMMAND --help`.",
        )
        overview.add_argument("--version", action="version", version=f"planbound {__version__}")
        choices = overview.add_subparsers(title="commands", metavar="COMMAND")
        for name, summary in commands.items():
            choices.add_parser(name, help=summary)
        overview.parse_args(words)
        overview.print_help(sys.stderr)
        raise SystemExit(2)
    name = words[0]
    command = import_module(f"planbound.cli.commands.{name}")
    parser = _Parser(
        prog=f"planbound {name}",
        description=commands[name][0].upper() + commands[name][1:] + ".",
        epilog="\n  ".join(["example:", *command.EXAMPLE.split("\n")]),
        # Asking for the terminal's width imports more than a call of the hook can afford.
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=100 if name == "hook" else None),
        allow_abbrev=False,
    )
    parser.words = tuple(words)
    command.configure(parser)
    return name, (parser.parse_args if name == "hook" else parser.parse_intermixed_args)(words[1:])
