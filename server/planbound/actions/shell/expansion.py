"""Expanding the words and redirects of one command, which may run other commands and read variables."""

import re
from collections.abc import Callable, Iterable, Sequence

from planbound.actions.builder import Builder, byte_size
from planbound.actions.places import Places
from planbound.actions.shell.arguments import (
    Argument,
    Home,
    Open,
    Pattern,
    argument_of,
    brace_expansions,
    literal_start,
    start_of,
    text_of,
)
from planbound.actions.shell.builtins import check_variable
from planbound.actions.shell.evaluation import check_arithmetic, check_name, holds_text, prints_numbers
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.nodes import Bare, Computed, Node, Part, Redirect, Series, Simple, Variable, Word
from planbound.actions.shell.scanner import NAME_IN_ARITHMETIC, WorkBudget
from planbound.actions.shell.state import Outcome, State
from planbound.actions.shell.usual_places import NEW_TEMPORARY, place_printed_by

_SET_BY_THE_SHELL = frozenset(("_", "RANDOM", "SECONDS", "LINENO", "PWD", "OLDPWD", "REPLY", "OPTARG", "BASH_REMATCH"))


class Expansion:
    __slots__ = ("budget", "builder", "places", "state", "visit")

    def __init__(
        self,
        builder: Builder,
        places: Places,
        budget: WorkBudget,
        visit: Callable[[Node, State], Outcome],
        state: State,
    ) -> None:
        self.builder = builder
        self.places = places
        self.budget = budget
        self.visit = visit
        self.state = state

    def arguments(self, words: Iterable[Word]) -> list[Argument]:
        found: list[Argument] = []
        for word in words:
            if isinstance(word, str):
                found.append(word)
            elif any(isinstance(part, Bare) and "{" in part.text for part in word):
                for parts in brace_expansions(word, self.budget):
                    found += self._fields(parts)
            else:
                found += self._fields(word)
        return found

    def value(self, word: Word) -> Argument:
        """A word that is neither split nor matched against files, as in an assignment."""
        if isinstance(word, str):
            return word
        pieces = [self._piece(part, quoted=True) for part in word]
        argument = argument_of(pieces, "HOME" not in self.state.values)
        text = text_of(argument)
        if isinstance(argument, Open):
            return Open(is_inert=argument.is_inert)
        if text is None or (not isinstance(argument, str) and text.startswith(("~", "./~"))):
            return Open()
        return text

    def look_at(self, words: Iterable[Word]) -> State:
        values = [self.value(word) for word in words]
        for index, operator in enumerate(values):  # Those of `[[ ... ]]`.
            if operator in ("-eq", "-ne", "-lt", "-le", "-gt", "-ge"):
                for operand in (*values[index - 1 : index], *values[index + 1 : index + 2]):
                    check_arithmetic(self.builder, operand)
                    if isinstance(operand, str) and re.search(r"=|\+\+|--", operand):
                        self.state = self.state.forgetting(*NAME_IN_ARITHMETIC.findall(operand))
            elif operator == "-v" and index + 1 < len(values):
                check_name(self.builder, values[index + 1])
        return self.state

    def redirect(self, redirects: list[Redirect], argv: list[Argument], given: Argument | None) -> Argument | None:
        """Add the effects of redirects, and return the command's standard input."""
        outputs: list[tuple[Redirect, Argument]] = []
        for redirect in redirects:
            self.budget.spend()
            operator, is_input = redirect.operator, redirect.descriptor in ("", "0")
            if redirect.descriptor.startswith("{"):
                self.state = self.state.setting(redirect.descriptor[1:-1], None)
            if operator.startswith("<<"):
                text = self.value(redirect.target)
                if is_input:
                    given = text + "\n" if operator == "<<<" and isinstance(text, str) else text
                continue
            for target in self.arguments([redirect.target]):
                if operator[-1] == "&" and isinstance(target, str) and (target == "-" or target.rstrip("-").isdigit()):
                    given = None if operator == "<&" and is_input else given
                    continue
                if operator[0] == "<":
                    self._call().redirect("read", target, None)
                    # ripgrep searches the working folder unless its input is a file or a pipe.
                    is_none = start_of(target).startswith("/dev/") and target != "/dev/fd/63"
                    given = (None if is_none or self._call().is_folder(target) else Open()) if is_input else given
                if operator not in ("<", "<&"):
                    outputs.append((redirect, target))
        for redirect, target in outputs:
            is_output = redirect.descriptor in ("", "1") and redirect.operator != "<>"
            self._call().redirect("write", target, _output_size(argv, given) if is_output else None)
        return given

    def _call(self) -> Invocation:
        return Invocation(self.builder, self.places, self.state, None)

    def _fields(self, word: Sequence[Part]) -> list[Argument]:
        if len(word) == 1 and isinstance(word[0], Variable) and not word[0].quoted and "IFS" not in self.state.values:
            value = self.state.values.get(word[0].name)
            if type(value) is str and value.isascii() and value.isprintable() and not _is_special(value, "*?[\\"):
                self.budget.spend(value.count(" "))
                self.builder.command_log.used(word[0].name, value)
                return list(value.split()) if word[0].name not in _SET_BY_THE_SHELL else [Open(splits=True)]
            if isinstance(value, Pattern):
                return [value]
        if len(word) == 3 and word[0] == word[2] == "" and isinstance(word[1], Variable):
            matched = self.state.values.get(word[1].name)
            if isinstance(matched, Pattern):
                return [matched]
        pieces = [self._piece(part) for part in word]
        return [argument_of(pieces, "HOME" not in self.state.values)] if pieces else []

    def _piece(self, part: Part, quoted: bool = False) -> str | Bare | Open:
        if isinstance(part, str | Bare):
            self.budget.spend(1 + len(part if isinstance(part, str) else part.text) // 1024)
            return part
        self.budget.spend()
        if isinstance(part, Variable):
            return self._variable(part.name, quoted or part.quoted)
        if isinstance(part, Computed):
            for index, inner in enumerate(part.inner):
                piece = self._piece(inner, quoted=True)
                if index >= len(part.inner) - part.evaluated:
                    check_arithmetic(self.builder, piece.text if isinstance(piece, Bare) else piece)
            for name in part.assigns:
                check_variable(self._call(), name, Open(is_inert=part.is_number))
            if part.assigns:
                self.state = self.state.forgetting(*part.assigns)
            if part.doubt:
                self.builder.doubt(part.doubt)
            return Open(splits=part.splits, is_inert=part.is_number)
        self.visit(part.script, self.state._replace(exits_on_error=False))
        if part.is_file:
            return "/dev/fd/63"
        quoted = quoted or part.quoted
        if any(name.endswith("()") for name in self.state.values):  # A function may stand in for any program.
            return Open(splits=not quoted)
        if _is_pwd(part.script):
            return self._as_fields(self._call().working_folder(), quoted)
        place = place_printed_by(part.script, {*self.state.values, *self.builder.text_variables})
        # Whatever really has the stand-in's name must not be taken for the new folder.
        if place and (place != NEW_TEMPORARY or self.places.is_folder(place) is None):
            return place
        text = _quoted_document(part.script) if quoted else None
        return Open(splits=not quoted, is_inert=prints_numbers(part.script)) if text is None else text

    def _variable(self, name: str, quoted: bool) -> str | Open:
        values = self.state.values
        unknown = Open(splits=not quoted, is_inert=not holds_text(self.builder, name))
        if name == "PWD" and name not in self.builder.text_variables and name not in values:
            return self._as_fields(self._call().working_folder(), quoted)
        if name not in values:
            self.builder.variables[name] = None
            self.builder.command_log.used(name, None)
            return Home("~") if name == "HOME" else unknown
        value = values[name]
        self.builder.command_log.used(name, value)
        return self._as_fields(value, quoted) if isinstance(value, str) and name not in _SET_BY_THE_SHELL else unknown

    def _as_fields(self, value: str | None, quoted: bool) -> str | Open:
        if value is None:
            return Open(splits=not quoted)
        if not quoted and ("IFS" in self.state.values or _is_special(value, " \t\n*?[")):
            return Open(splits=True)
        self.budget.spend(len(value) // 256)
        return value


def _is_special(value: str, characters: str) -> bool:
    return any(character in value for character in characters)


def _is_pwd(script: Node) -> bool:
    return isinstance(script, Series) and script.commands == [Simple([], ["pwd"], [])]


def _quoted_document(script: Node) -> str | None:
    """The text of `$(cat <<'END' ... END)`, the usual way to write a long argument."""
    if isinstance(script, Series) and len(script.commands) == 1 and isinstance(command := script.commands[0], Simple):
        redirects = command.redirects
        if command.words == ["cat"] and len(redirects) == 1 and not redirects[0].descriptor:
            body = redirects[0].target
            return body.rstrip("\n") if redirects[0].operator in ("<<", "<<-") and isinstance(body, str) else None
    return None


def _output_size(argv: list[Argument], standard_input: Argument | None) -> int | None:
    """How much a command prints, where the line itself holds the text."""
    if argv == ["cat"]:
        return byte_size(standard_input)
    if argv in ([":"], ["true"]):
        return 0
    known = literal_start(argv)
    if known[:1] == ["echo"] and len(known) == len(argv) and not any(isinstance(word, Home) for word in known):
        return byte_size(" ".join(known[2:]) if known[1:2] == ["-n"] else " ".join(known[1:]) + "\n")
    return None
