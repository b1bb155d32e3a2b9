"""A shell line with its credentials masked where they stand.

The words are read by the shell's own scanner. Unlike the parser, this goes on past whatever it does not know, since
the text may be cut short, or be a sentence that quotes a command.
"""

import re
import shlex
from collections.abc import Callable
from typing import NamedTuple

from planbound.actions.builder import PastLimit
from planbound.actions.shell.command_parser import REDIRECT, CommandParser
from planbound.actions.shell.nodes import Bare, Function, Node, Part, Series, UnknownSyntax, Variable
from planbound.actions.shell.piped_credentials import passes_input_on, piped_words, reads_credential
from planbound.actions.shell.scanner import WorkBudget
from planbound.base.masking import MASK, mask_credentials, masked_arguments, masked_span

# In a word's text, an expansion is its number between two characters that no text uses.
_EXPANSION = re.compile("\ue000([0-9]{1,9})\ue001")
_CONTRACTION = re.compile(r"[A-Za-z]++'(?:[stdm]|re|ll|ve)(?=[ .,])")
_QUOTING = str.maketrans("", "", "\"'\\")


class _Word(NamedTuple):
    start: int
    end: int
    text: str


class _Command(NamedTuple):
    words: list[_Word]
    inputs: list[_Word]  # Here-strings and here-documents.
    substitutions: list[str]  # Those that it stands in, by number.


class _Backtick(Exception):
    """It ends a word, whose parts are the argument."""


def mask_line(line: str, depth: int, hide: Callable[[str], str] = str) -> str:
    """`hide` masks the values that are known to be credentials."""
    return _masked(line, depth, hide, set())


def credential_variables(line: str) -> set[str]:
    """Those that the line expands where a credential stands."""
    variables: set[str] = set()
    _masked(line, 0, str, variables)
    return variables


def _masked(line: str, depth: int, hide: Callable[[str], str], variables: set[str]) -> str:
    """From the last command to the first, so that a variable's use is known before its value is met."""
    reader = _Reader(line)
    try:
        reader.read()
    except (PastLimit, RecursionError):
        return MASK
    edits = [(start, end, mask_credentials(hide(line[start:end]), depth + 1)) for start, end in reader.passages]
    takes_input = False
    giving: set[str] = set()  # The substitutions, by number, that stand where a credential does.
    for words, inputs, substitutions in reversed(reader.commands):
        texts = [word.text for word in words]
        masked = list(masked_arguments([hide(text) for text in texts], depth))
        for at in piped_words(texts) if takes_input or not giving.isdisjoint(substitutions) else ():
            masked[at] = MASK
        is_filter, takes_input = takes_input and passes_input_on(texts), reads_credential(texts)
        if takes_input or is_filter:
            words, masked = words + inputs, masked + [MASK] * len(inputs)
        takes_input = takes_input or (is_filter and not inputs)
        for word, text in reversed(list(zip(words, masked, strict=True))):
            name, equals, value = word.text.partition("=")
            if value and name and name in variables:
                text = name + equals + MASK
            if text != word.text:
                kept = set(_EXPANSION.findall(text))
                giving.update(hidden := set(_EXPANSION.findall(word.text)) - kept)
                variables.update(reader.names.get(number, "") for number in hidden)
                edits.append((word.start, word.end, reader.respelled(word, text, kept)))
    pieces, position = [], 0
    for start, end, text in sorted(edits, key=lambda edit: (edit[0], -edit[1], edit[2] != MASK)):
        if start >= position and text != line[start:end]:
            pieces += [line[position:start], text]
            position = end
    return "".join((*pieces, line[position:]))


class _Reader(CommandParser):
    __slots__ = ("commands", "expansions", "names", "passages", "readers")

    def __init__(self, text: str, budget: WorkBudget | None = None) -> None:
        super().__init__(text, budget or WorkBudget())
        self.commands: list[_Command] = []
        self.passages: list[tuple[int, int]] = []  # Texts of their own: comments, and what redirects name.
        self.expansions: dict[str, str] = {}  # As they are shown, by number.
        self.names: dict[str, str] = {}  # Of those that are variables.
        self.readers: list[_Command] = []  # The commands whose here-documents are awaited.

    def read(self, closer: str = "") -> None:
        text, command, open_parentheses = self.text, _Command([], [], []), 0
        while self.position < len(text):
            start, char = self.position, text[self.position]
            if char in " \t" or text.startswith("\\\n", start):
                self.position += 1 + (char == "\\")
            elif char == "#":
                self.position = self._end_of_line()
                self.passages.append((self.position - len(text[start : self.position].lstrip("# ")), self.position))
            elif char in "<>&0123456789" and (redirect := REDIRECT.match(text, start)):
                self._read_redirect(redirect, command)
            elif char in "\n;&|()`<>":
                self.commands += [command] * bool(command.words)
                command, self.position = _Command([], [], []), start + 1
                if char == closer and not open_parentheses:
                    return
                open_parentheses = max(0, open_parentheses + (char == "(") - (char == ")"))
                if char == "\n" and self.awaited:
                    self._read_documents()
            else:
                command.words.append(self._read_word())
        self.commands += [command] * bool(command.words)

    def respelled(self, word: _Word, masked: str, kept: set[str]) -> str:
        """The masked word, in the quotes that it had where that can be done."""
        source = self.text[word.start : word.end]
        if _EXPANSION.sub(lambda each: each[0] if each[1] in kept else MASK, word.text) == masked:
            return source  # It only refers to a credential.
        old, new = (_EXPANSION.sub(lambda each: self.expansions.get(each[1], ""), text) for text in (word.text, masked))
        start, end = masked_span(old, new)
        spelled = source.replace(old[start:end], new[start : len(new) - len(old) + end], 1)
        return spelled if spelled.translate(_QUOTING) == new.translate(_QUOTING) else shlex.quote(new)

    def _read_word(self) -> _Word:
        start, known, depth = self.position, len(self.commands), self.budget.depth
        if contraction := self.take(_CONTRACTION):
            return _Word(start, self.position, contraction)
        try:
            word = self.word() or ""
        except _Backtick as ending:
            word = ending.args[0]
        except UnknownSyntax:  # Mostly a quote that is not closed. The rest of the line is then one word.
            self.budget.spend((len(self.text) - start) // 64)
            self.position, self.budget.depth = start, depth
            self.position = self._end_of_line()
            del self.commands[known:]
            word = re.sub("[\"']", "", self.text[start : self.position], count=1)
        text = "".join(part.text if isinstance(part, Bare) else part for part in word if isinstance(part, str | Bare))
        return _Word(start, self.position, text)

    def _read_redirect(self, redirect: re.Match[str], command: _Command) -> None:
        if redirect[2] in ("<<", "<<-"):
            try:
                self._redirect(redirect, [], [])
                self.readers.append(command)
            except UnknownSyntax:
                self.position = redirect.end()
            return
        self.position = redirect.end()
        while self.skip(" "):
            pass
        target = self._read_word()
        self.passages.append((target.start, target.end))
        command.inputs.extend([target] * (redirect[2] == "<<<"))

    def _read_documents(self) -> None:
        for (redirect, delimiter, _), command in zip(self.awaited, self.readers, strict=False):
            start = self.position
            try:
                self._here_document(delimiter, True, redirect.operator == "<<-")
                end = max(start, self.text.rfind("\n", start, self.position - 1))
            except UnknownSyntax:
                end = self.position = len(self.text)
            self.passages.append((start, end))
            command.inputs.append(_Word(start, end, self.text[start:end]))
        self.awaited, self.readers = [], []

    def _end_of_line(self) -> int:
        end = self.text.find("\n", self.position)
        return len(self.text) if end < 0 else end

    def _expansion(self, parts: list[Part], quoted: bool) -> None:
        start, count, known = self.position, len(parts), len(self.commands)
        if self.text[start] == "`":
            if not quoted:
                raise _Backtick(parts)
            self.position += 1
            parts.append("`")
            return
        super()._expansion(parts, quoted)
        if len(parts) > count and not isinstance(part := parts[-1], str):
            number, source = str(len(self.expansions)), self.text[start : self.position]
            if isinstance(part, Variable):
                self.names[number] = part.name
            for command in self.commands[known:]:
                command.substitutions.append(number)
            self.expansions[number] = source if isinstance(part, Variable) else "$(…)"
            has_default = re.match(r"\$\{\w++:?[-=][^}$]", source) is not None  # Which may be the credential.
            parts[-1] = f"\ue000{number}\ue001" + "…" * has_default

    def script_in_parentheses(self) -> Node:
        self.budget.descend()
        self.read(")")
        self.budget.depth -= 1
        return Series([])

    def script_of(self, text: str) -> Node:
        raise UnknownSyntax("a backtick")

    def _function(self, name: str) -> Function:
        raise UnknownSyntax("a function")
