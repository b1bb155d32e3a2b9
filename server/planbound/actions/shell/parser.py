"""How commands are joined and nested in a shell line: POSIX, and the parts of bash that agents use."""

import re

from planbound.actions.shell.command_parser import BLANKS, END, PARENTHESES, REDIRECT, CommandParser
from planbound.actions.shell.nodes import (
    Case,
    Chain,
    Computed,
    For,
    Function,
    If,
    Loop,
    Node,
    Pipeline,
    Redirect,
    Redirected,
    Series,
    Subshell,
    Test,
    UnknownSyntax,
    Word,
)
from planbound.actions.shell.scanner import WorkBudget

_OPERATOR = re.compile(r"&&|\|\||\|&?|;;&?|;&?|&(?!>)|\n")
_KEYWORD = "if|while|until|for|case|function|select|coproc|then|elif|else|fi|do|done|esac"
_CLOSER = re.compile(r"(?:then|elif|else|fi|do|done|esac|\})" + END + r"|\)|;;|;&|\Z")
_OPENER = re.compile(
    rf"(?:{_KEYWORD}|\{{|\}}|\[\[|!)" + END + r"|\(\(?"
    r"|time(?>(?: -p)?)[ \t]++(?=[^-\n;|&)#])"
)
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*+" + END)
_IN = re.compile("in" + END)
_TEST_END = re.compile(r"\]\]" + END)
_TEST_OPERATOR = re.compile(r"&&|[|()]|[<>](?!\()")
_ANY_ARGUMENTS: Word = (Computed((), splits=True),)


def parse(text: str, budget: WorkBudget) -> tuple[Series, str | None]:
    """The commands of `text`, and what stopped the parser, if anything. The commands before that are kept."""
    commands: list[Node] = []
    depth = budget.depth
    try:
        _Parser(text, budget).whole(commands)
    except UnknownSyntax as error:
        budget.depth = depth
        return Series(commands), str(error)
    return Series(commands), None


class _Parser(CommandParser):
    __slots__ = ()

    def whole(self, commands: list[Node]) -> None:
        self._series(commands)
        if self.position < len(self.text):
            raise self._unexpected()
        if self.awaited:
            raise UnknownSyntax("a here-document that is not closed")

    def script_of(self, text: str) -> Node:
        commands: list[Node] = []
        _Parser(text, self.budget).whole(commands)
        return Series(commands)

    def script_in_parentheses(self) -> Node:
        outer, self.awaited = self.awaited, []
        body = self._series_until(")")
        if self.awaited:
            raise UnknownSyntax("a here-document that is not closed")
        self.awaited = outer
        return body

    def _series(self, commands: list[Node]) -> str:
        """Read commands up to a closing word, which is returned and not consumed. It is empty at the end."""
        self.budget.descend()
        while True:
            self._skip_lines()
            if closer := _CLOSER.match(self.text, self.position):
                self.budget.depth -= 1
                return closer[0]
            command, operator = self._chain()
            commands.append(Subshell(command) if operator == "&" else command)
            if operator in ("", "\n", ";;", ";;&", ";&"):
                self.position -= len(operator)
                if not operator and self.position < len(self.text) and not _CLOSER.match(self.text, self.position):
                    raise self._unexpected()
            if self.position == len(self.text):
                self.budget.depth -= 1
                return ""

    def _series_until(self, closer: str) -> Series:
        commands: list[Node] = []
        self._series(commands)
        self._expect(closer)
        return Series(commands)

    def _chain(self) -> tuple[Node, str]:
        first, operator = self._pipeline()
        rest: list[tuple[str, Node]] = []
        while operator in ("&&", "||"):
            self._skip_lines()
            command, following = self._pipeline()
            rest.append((operator, command))
            operator = following
        return Chain(first, rest) if rest else first, operator

    def _pipeline(self) -> tuple[Node, str]:
        commands: list[Node] = []
        negated = False
        while True:
            self.budget.spend()
            self.take(BLANKS)
            opener = self.take(_OPENER)
            if commands and opener.startswith("time"):  # After a pipe it is the program, and no keyword.
                self.position, opener = self.position - len(opener), ""
            if opener == "!" or opener.startswith("time"):
                negated ^= opener == "!"
                continue
            commands.append(self._compound(opener) if opener else self._simple())
            self.take(BLANKS)
            operator = self.take(_OPERATOR)
            if operator not in ("|", "|&"):
                return Pipeline(commands, negated) if negated or len(commands) > 1 else commands[0], operator
            self._skip_lines()

    def _compound(self, opener: str) -> Node:
        body: Node
        if opener in ("(", "{"):
            body = Subshell(self._series_until(")")) if opener == "(" else self._series_until("}")
        elif opener in ("((", "[["):
            body = Test([(self.arithmetic(),)]) if opener == "((" else self._test()
        elif opener in ("while", "until"):
            body = Loop(self._series_until("do"), self._series_until("done"))
        elif opener == "if":
            body = self._if()
        elif opener == "for":
            body = self._for()
        elif opener == "case":
            body = self._case()
        elif opener == "function":
            self.take(BLANKS)
            name = self._required_word()
            self.take(BLANKS)
            self.take(PARENTHESES)
            if not isinstance(name, str):
                raise self._unexpected()
            return self._function(name)
        else:
            raise UnknownSyntax(f"`{opener}` in this place")
        redirects: list[Redirect] = []
        while True:
            self.take(BLANKS)
            if not (redirect := REDIRECT.match(self.text, self.position)):
                return Redirected(body, redirects) if redirects else body
            self._redirect(redirect, redirects, [])

    def _function(self, name: str) -> Function:
        self._skip_lines()
        opener = self.take(_OPENER)
        if opener not in ("{", "("):
            raise self._unexpected()
        return Function(name, self._compound(opener))

    def _if(self) -> If:
        branches: list[tuple[Node, Node]] = []
        while True:
            condition = self._series_until("then")
            body: list[Node] = []
            closer = self._series(body)
            branches.append((condition, Series(body)))
            if closer == "elif":
                self._expect("elif")
            elif self.skip("else"):
                return If(branches, self._series_until("fi"))
            else:
                self._expect("fi")
                return If(branches, Series([]))

    def _for(self) -> For | Loop:
        self.take(BLANKS)
        if self.skip("(("):
            return Loop(Test([(self.arithmetic(),)]), self._loop_body())
        if not (name := self.take(_NAME)):
            raise self._unexpected()
        self._skip_lines()
        if not self.take(_IN):
            return For(name, [_ANY_ARGUMENTS], self._loop_body())
        words: list[Word] = []
        while True:
            self.take(BLANKS)
            if (word := self.word()) is None:
                return For(name, words, self._loop_body())
            words.append(word)

    def _loop_body(self) -> Series:
        self.take(BLANKS)
        self.skip(";")
        self._skip_lines()
        self._expect("do")
        return self._series_until("done")

    def _case(self) -> Case:
        self.take(BLANKS)
        words = [self._required_word()]
        self._skip_lines()
        if not self.take(_IN):
            raise self._unexpected()
        bodies: list[Node] = []
        falls_through = False
        while True:
            self._skip_lines()
            if _CLOSER.match(self.text, self.position):
                self._expect("esac")
                return Case(words, bodies, falls_through)
            self.skip("(")
            while True:
                self.take(BLANKS)
                words.append(self._required_word())
                self.take(BLANKS)
                if not self.skip("|"):
                    break
            self._expect(")")
            body: list[Node] = []
            self._series(body)
            bodies.append(Series(body))
            if self.skip(";;&") or self.skip(";&"):
                falls_through = True
            else:
                self.skip(";;")

    def _test(self) -> Test:
        words: list[Word] = []
        while True:
            self.budget.spend()
            self._skip_lines()
            if self.take(_TEST_END):
                return Test(words)
            if not self.take(_TEST_OPERATOR):
                words.append(self._required_word())

    def _expect(self, closer: str) -> None:
        if self.take(_CLOSER) != closer:
            raise UnknownSyntax(f"no `{closer}` where one is due")
