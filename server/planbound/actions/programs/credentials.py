"""The words of a command that the catalogue marks as credentials."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from planbound.actions.programs.catalogue import ENTRIES, find_namesake, plain_name, program_names
from planbound.actions.programs.reading import Reading, read_command
from planbound.actions.shell.arguments import start_of
from planbound.actions.shell.options import Item, Option, read_option_list, split_options
from planbound.base.credential_names import is_value, may_name_credential
from planbound.base.credential_shapes import MASK

OTHER_PROGRAMS = os.path.join(os.path.dirname(ENTRIES), "credentials.txt")
# The value of these options is a name and then the credential.
_SEPARATORS = {"--user": ":", "--proxy-user": ":", "--auth": ":", "--cert": ":", "--cookie": "=", "--from-literal": "="}
_OR_A_FILE = ("--cert", "--cookie")
_NAMES_A_PLACE = ("env:", "file:", "fd:")
_APART = str.maketrans(dict.fromkeys(";&|()<>`=#\"'", " "))
_UNQUOTED = _APART | str.maketrans("", "", "\"'\\")
_READ_WHOLE, _LATER_WORDS = 8, 32  # A line that names programs over and over must not cost its square.


def mask_options(argv: Sequence[str]) -> dict[int, str]:
    """The masked words, by position. A program is looked for in every word, since anything may be a launcher."""
    masked: dict[int, str] = {}
    found = 0
    for start, word in enumerate(argv[:-1]):
        if _takes_credentials(word):
            found += 1
            words = argv[start:] if found <= _READ_WHOLE else argv[start : start + _LATER_WORDS]
            for position, option, value in _credentials(words):
                if position < len(words) and (hidden := _masked_value(option, value)) != value:
                    masked.setdefault(start + position, words[position].removesuffix(value) + hidden)
    return masked


def may_take_credentials(text: str) -> bool:
    """A quick test for a program that does, which spares most text the reading of its words."""
    return any(map(_takes_credentials, {*text.translate(_APART).split(), *text.translate(_UNQUOTED).split()}))


def _takes_credentials(word: str) -> bool:
    name = _name_of(word)
    return name in _other_programs() or (name in program_names() and _marks_credentials(name))


def _name_of(word: str) -> str:
    word = word.rpartition("=")[2]  # As in `alias m='mysql -p…'`.
    return plain_name(word.rpartition("/")[2].rpartition("\\")[2].lower()) if len(word) < 256 else ""


def _credentials(words: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    name = _name_of(words[0])
    if program := find_namesake(name):
        reading = read_command(program, words)
        options = {item.position: item.option.name for item in reading.options.items if item.option}
        for value in reading.values:
            if value.role == "secret" and (value.position in options or not _is_plain_setting(reading)):
                yield value.position, options.get(value.position, ""), start_of(value.argument)
        if reading.is_vague:  # An option that is not listed hides the subcommand, so any word may name it.
            for at, word in enumerate(words[1:_LATER_WORDS], 1):
                if command := program.subcommand(reading.command, word):
                    yield from _of_options(split_options(command.options, words, at + 1).items)
    for subcommand, listed in _other_programs().get(name, ()):
        start = next((at for at, word in enumerate(words, 1) if _is_subcommand(subcommand, word)), 0)
        if start:
            yield from _of_other_program(listed, words, start)


def _is_subcommand(subcommand: str, word: str) -> bool:
    if len(subcommand) == 2 and subcommand[0] == "-":
        return word.startswith("-") and word[1:].isalpha() and subcommand[1] in word
    return subcommand in ("", word)


def _is_plain_setting(reading: Reading) -> bool:
    """Whether the operands are a setting's name and its value, and that name does not tell of a credential."""
    if reading.command.operands[:1] != ("text",):
        return False
    name = start_of(reading.options.operands[0]).lower()
    return not (may_name_credential(name) or "basic" in name)


def _of_other_program(listed: Sequence[str], words: Sequence[str], start: int) -> Iterator[tuple[int, str, str]]:
    """Its other options are not known, so each word is tried by itself."""
    options = _options(tuple(listed))
    for at, word in enumerate(words[start:], start):
        if word.startswith("-hp") and "-hp" in options:  # The one long name whose value is attached.
            yield at, "", word[3:]
        elif word.startswith("/") and word[: word.find(":") + 1] in listed:
            yield at, "", word.partition(":")[2]
        elif "user/password" in listed and word.partition("/")[0].removeprefix("userid=").isidentifier():
            yield at, "", word.partition("/")[2]
        elif word.startswith("-") and (word.partition("=")[0] in options or word[:2] in options):
            clusters = word.partition("=")[0] not in options or len(word) == 2 or word[2] == "="
            items = split_options(options, words[at : at + 2], clusters=clusters).items[:1]
            yield from ((at + position, name, value) for position, name, value in _of_options(items))
    if "next-word" in listed and start < len(words):
        yield start, "", words[start]
    operands = [at for at in range(start, len(words)) if not words[at].startswith("-") and not _is_pair(words[at])]
    if "last-operand" in listed and operands:
        yield operands[-1], "", words[operands[-1]]


def _is_pair(word: str) -> bool:
    """As in `vault login role=dev`. Padding at the end of a key makes no pair."""
    name, _, value = word.partition("=")
    return name.isidentifier() and name.islower() and bool(value.strip("="))


def _of_options(items: Sequence[Item]) -> Iterator[tuple[int, str, str]]:
    for option, values, position in items:
        if option and values and "secret" in option.roles:
            yield position, option.name, start_of(values[-1])


def _masked_value(option: str, value: str) -> str:
    if value.startswith("pass:"):
        return f"pass:{MASK}" if is_value(value[5:]) else value
    if separator := _SEPARATORS.get(option):
        name, found, rest = value.partition(separator)
        if rest:
            return name + found + MASK if is_value(rest) else value
        if option in _OR_A_FILE:
            return value
    return MASK if is_value(value) and not value.startswith(_NAMES_A_PLACE) else value


@cache
def _marks_credentials(name: str) -> bool:
    """Told without parsing the entry, which most words that happen to name a program do not need."""
    with open(os.path.join(ENTRIES, f"{name}.toml"), encoding="utf-8") as stream:
        text = stream.read()
    return _marks_credentials(text.split('"')[1]) if text.startswith("same-as") else "secret" in text


@cache
def _options(listed: tuple[str, ...]) -> dict[str, Option]:
    return read_option_list(" ".join(f"{word}secret" for word in listed if word.startswith("-")), clusters=False)


@cache
def _other_programs() -> dict[str, list[tuple[str, list[str]]]]:
    programs: dict[str, list[tuple[str, list[str]]]] = {}
    with open(OTHER_PROGRAMS, encoding="utf-8") as stream:
        for line in stream:
            head, colon, listed = line.partition("#")[0].partition(":")
            names, _, subcommands = head.partition(" ")
            for name in names.split(",") if colon else ():
                programs.setdefault(name, []).extend((each, listed.split()) for each in subcommands.split(","))
    return programs
