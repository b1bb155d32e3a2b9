"""`planbound fmt`: format plans and effect files."""

import argparse
import sys

from planbound.analysis.file_search import has_our_ending
from planbound.base.errors import InputError
from planbound.base.terminal import shown_path
from planbound.base.text import count, printable
from planbound.cli.files import find_files, is_surely_ours
from planbound.cli.rewriting import rewrite
from planbound.plans.disk import DiskSource
from planbound.syntax.document import Document, language_of
from planbound.syntax.formatter import format_text

EXAMPLE = "planbound fmt --check plans/"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; the default is this folder")
    parser.add_argument("--check", action="store_true", help="change nothing; exit 1 if a file would change")


def run(arguments: argparse.Namespace) -> int:
    given = find_files(arguments.paths)
    changed, unchanged, failures = 0, 0, given.problems
    for path in given.to_rewrite():
        try:
            text = DiskSource().read(path)
            if not is_surely_ours(path, Document(text, language_of(path))):
                why = f"{shown_path(path)} does not read as a plan or an effect file, and is left alone"
                if not has_our_ending(path):
                    raise InputError(why)
                print(f"note: {printable(why)}", file=sys.stderr)
                continue
            formatted = format_text(text, language_of(path))
            if formatted != text and not arguments.check:
                rewrite(path, text, formatted)
        except InputError as error:
            failures.append(str(error))
            continue
        unchanged += formatted == text
        if formatted != text:
            changed += 1
            print("would format" if arguments.check else "formatted", printable(shown_path(path)))
    if failures:
        raise InputError("\nerror: ".join(failures))
    print(f"{count(unchanged, 'file')} already formatted")
    return int(arguments.check and changed > 0)
