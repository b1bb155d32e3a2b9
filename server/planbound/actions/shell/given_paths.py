"""The words of a command that the catalogue does not explain. Any of them may be a file."""

import re
from collections.abc import Iterable, Iterator, Sequence

from planbound.actions.action import GivenPath, Need
from planbound.actions.programs.reading import Reading
from planbound.actions.searches import looks_like_file
from planbound.actions.shell.arguments import Argument, Home, Pattern, start_of
from planbound.actions.shell.invocation import Invocation
from planbound.algebra.paths import ANCHORS, PathScope
from planbound.base import limits

_NO_FILE = ("", "text", "name", "project")  # Restrictions see no file in a value with one of these roles.
_URL = r"(?!file:)[A-Za-z][\w+]*+://"


def add_given_paths(call: Invocation, program: str, words: Iterable[Argument], *, may_change: bool = True) -> None:
    given, places = call.builder.given_paths, call.places
    if call.state.folder is None:  # A restriction on a name holds in any folder.
        call = Invocation(call.builder, places, call.state._replace(folder="."), None)
    relies_on_cd = call.builder.relies_on_cd
    for path in (path for word in dict.fromkeys(words) for path in _paths_in(word)):
        if len(given) >= limits.EFFECTS_PER_CALL:
            given += (GivenPath(program, Need(PathScope("read", top, (), deep=True)), may_change) for top in ANCHORS)
            break
        text = start_of(path)
        is_path = "/" in text or text[0] == "." or looks_like_file(text) or call.is_folder(path) is not None
        # A bare word is most often a subcommand. Without a disk, it may still be a file to keep secret.
        if (is_path or not places.sees_disk or isinstance(path, Pattern)) and isinstance(
            read := call.need("read", path), Need
        ):
            names = (read, *places.other_names([read.effect]))
            given += (GivenPath(program, name, may_change and is_path) for name in names)
    call.builder.relies_on_cd = relies_on_cd  # No grant rests on these paths.


def add_unexplained(call: Invocation, reading: Reading, argv: Sequence[Argument]) -> None:
    """Those of a program that has an entry: what it hands to code, and what follows a word that is not listed."""
    started, options, program = reading.started, reading.options, start_of(reading.canonical[0])
    end = started.position if started else len(argv)
    if started and started.role in ("script", "shell"):
        has_code = any(value.role == "code" for value in reading.values)  # Then the first operand is no script.
        add_given_paths(call, program, argv[end + (not has_code) :], may_change=not reading.known)
    is_odd = reading.is_vague or any(value.role in ("", "code") for value in reading.values)
    if options.unlisted or is_odd or not options.understood:
        explained = {value.position for value in reading.values if value.role not in _NO_FILE}
        words = (argv[at] for at in range(reading.job_length, min(end, len(argv))) if at not in explained)
        add_given_paths(call, program, words, may_change=not reading.known and reading.needs_grant)


def _paths_in(word: Argument) -> Iterator[Argument]:
    """The word, and what follows an option or a mark in it: `--file=a`, `-fa`, `@a`, `a:/b`."""
    if isinstance(word, Pattern):
        yield word
    if not isinstance(word, str) or not 0 < len(word) <= limits.PATH_CHARACTERS or "\n" in word:
        return
    if re.match(_URL, word):
        return
    pieces = [word[2:], word.partition("=")[2]][word.startswith("--") :] if word[0] == "-" else []
    if " " not in word:
        pieces += re.split("[=@:,]", word)[word[0] == "-" :]
    if word[0] != "-" and not Invocation.is_stream(word):
        yield word
    for piece in dict.fromkeys(pieces):
        if piece and piece != word and not Invocation.is_stream(piece):
            yield Home(piece) if piece.startswith("~/") else piece
