"""Reading one simple command: assignments, words, redirects and here-documents."""

import re
from abc import abstractmethod

from planbound.actions.shell.nodes import Computed, Function, Node, Redirect, Simple, UnknownSyntax, Variable, Word
from planbound.actions.shell.scanner import NAME_IN_ARITHMETIC, Scanner, WorkBudget
from planbound.base.text import printable

END = r"(?=[ \t\n|&;<>()]|\\\n[ \t]|\Z)"
BLANKS = re.compile(r"(?>(?:[ \t]++|\\\n)*)(?>(?:#[^\n]*+)?)")
_BLANK_LINES = re.compile(r"(?>(?:[ \t\n]++|\\\n|#[^\n]*+)*)")
REDIRECT = re.compile(r"([0-9]*+|\{\w++\})(<<<|<<-?|<[&>]|>[>&|]|&>>?|[<>](?!\())")
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*+)(?>(\[[\w+-]*+\]\+?|\+)?)=")
_PLAIN_KEY = re.compile(r"\[[0-9]++\]=")
_SUBSCRIPTED = re.compile(r"[A-Za-z_][A-Za-z0-9_]*+\[")
PARENTHESES = re.compile(r"\([ \t]*+\)")
_DELIMITER = re.compile(r"""(?>(?:[^ \t\n|&;<>()$`\\"']++|'[^'\n]*+'|"[^"$`\\\n]*+"|\\[^\n])+)""" + END)


class CommandParser(Scanner):
    __slots__ = ("awaited",)

    def __init__(self, text: str, budget: WorkBudget) -> None:
        super().__init__(text, budget)
        self.awaited: list[tuple[Redirect, str, bool]] = []  # Here-documents: their delimiter, and if it is quoted.

    @abstractmethod
    def _function(self, name: str) -> Function: ...

    def _simple(self) -> Node:
        text = self.text
        assignments: list[tuple[str, Word]] = []
        words: list[Word] = []
        redirects: list[Redirect] = []
        while self.position < len(text):
            start, char = self.position, text[self.position]
            if char in "\n|;)" or (char == "&" and not text.startswith("&>", self.position)):
                break
            if char == " ":
                self.position += 1
            elif char in "\t#" or (char == "\\" and text.startswith("\\\n", self.position)):
                self.take(BLANKS)
            elif not words and (assignment := _ASSIGNMENT.match(text, self.position)):
                assignments.append(self._assignment(assignment))
            elif not char.isalpha() and (redirect := REDIRECT.match(text, self.position)):
                self._redirect(redirect, redirects, words)
            elif not words and _SUBSCRIPTED.match(text, self.position):
                raise UnknownSyntax("a subscript that is not plain")
            elif (word := self.word()) is not None:
                if not words and "\\\n" in text[start : self.position].removesuffix("\\\n"):
                    raise UnknownSyntax("a line break inside what may be a keyword or an assignment")
                words.append(word)
            elif len(words) == 1 and isinstance(words[0], str) and not assignments and self.take(PARENTHESES):
                return self._function(words[0])
            else:
                raise self._unexpected()
        if not (words or assignments or redirects):
            raise self._unexpected()
        return Simple(assignments, words, redirects)

    def _assignment(self, match: re.Match[str]) -> tuple[str, Word]:
        self.position = match.end()
        subscript = match[2] or ""
        if not self.skip("("):
            value = self.word() or ""
            return match[1], _computed([value], subscript) if match[2] else value
        members: list[Word] = []
        while True:
            self._skip_lines()
            if self.skip(")"):
                return match[1], _computed(members, subscript)
            if self.text.startswith("[", self.position) and not _PLAIN_KEY.match(self.text, self.position):
                raise UnknownSyntax("a subscript in a list that is not a number")
            members.append(self._required_word())

    def _redirect(self, match: re.Match[str], redirects: list[Redirect], words: list[Word]) -> None:
        self.budget.spend()
        self.position = match.end()
        self.take(BLANKS)
        descriptor, operator = match.groups()
        if descriptor and operator[0] == "&":
            words.append(descriptor)
            descriptor = ""
        if operator not in ("<<", "<<-"):
            redirects.append(Redirect(descriptor, operator, self._required_word()))
            return
        spelled = self.take(_DELIMITER)
        delimiter = type(self)(spelled, self.budget).word()
        if not isinstance(delimiter, str):
            raise UnknownSyntax("a here-document with an unusual delimiter")
        redirects.append(Redirect(descriptor, operator, ""))
        self.awaited.append((redirects[-1], delimiter, delimiter != spelled))

    def _skip_lines(self) -> None:
        if self.awaited:
            self.take(BLANKS)
            if not self.skip("\n"):
                return
            for redirect, delimiter, quoted in self.awaited:
                redirect.target = self._here_document(delimiter, quoted, redirect.operator == "<<-")
            self.awaited = []
        if self.text.startswith((" ", "\t", "\n", "\\", "#"), self.position):
            self.take(_BLANK_LINES)

    def _here_document(self, delimiter: str, quoted: bool, strips_tabs: bool) -> Word:
        start = self.position
        self.budget.spend(20)
        if strips_tabs:
            match = re.compile(rf"^\t*+{re.escape(delimiter[:256])}$", re.MULTILINE).search(self.text, start)
            end = match.start() if match and len(delimiter) < 256 else 0
            self.position = match.end() if match else start
        else:
            end = self.text.find(f"\n{delimiter}\n", start - 1) + 1
            if not end and self.text.endswith("\n" + delimiter, start - 1):
                end = len(self.text) - len(delimiter)
            self.position = end + len(delimiter)
        if not end:
            raise UnknownSyntax("a here-document that is not closed")
        self.skip("\n")
        body = self.text[start:end]
        if strips_tabs:
            body = re.sub(r"(?m)^\t++", "", body)
        if quoted:
            return body
        if "\\\n" in body and (body.endswith("\\\n") or f"\n{delimiter}\n" in "\n" + body.replace("\\\n", "")):
            raise UnknownSyntax("a here-document whose end is joined to another line")
        return type(self)(body, self.budget).document()

    def _required_word(self) -> Word:
        if (word := self.word()) is None:
            raise self._unexpected()
        return word

    def _unexpected(self) -> UnknownSyntax:
        char = self.text[self.position : self.position + 1]
        return UnknownSyntax(f"`{printable(char)}` in this place" if char else "an early end")


def _computed(words: list[Word], subscript: str) -> Word:
    names = tuple(Variable(name, True) for name in NAME_IN_ARITHMETIC.findall(subscript))
    parts = (part for word in words if not isinstance(word, str) for part in word)
    return (Computed((*parts, *names), splits=True, evaluated=len(names)),)
