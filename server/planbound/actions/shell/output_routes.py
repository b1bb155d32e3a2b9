"""Which commands of a line print straight to the call's result, so that the result tells all that they showed."""

import re
from collections.abc import Sequence
from typing import TypeGuard

from planbound.actions.builder import Builder, OutputRoute
from planbound.actions.shell import nodes
from planbound.actions.shell.arguments import Argument, start_of
from planbound.actions.shell.nodes import Node

_SEARCHERS = frozenset(("grep", "egrep", "fgrep", "ugrep", "rg", "ag", "diff", "git"))
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh"))
_WRAPPERS = frozenset(("command", "env", "nice", "time", "timeout"))
_END_THEIR_LINES = frozenset(("cd", "echo", "ls", "pwd", "true", "wc")) | _SEARCHERS - {"git"} | _SHELLS
_MAY_SEARCH = re.compile("|".join(sorted(_SEARCHERS)))
# A status that is looked at later, or output that is sent elsewhere for good.
_HIDES_ROUTES = re.compile(r"\$\{?\?|\$\{?status\b|(?i:pipestatus|pipe_?fail)|\bexec\s++[0-9&]*+[<>]|\bERR\b|\bZERR\b")
# Each stands for a command's words, with a line break before each argument.
_BY_POSITION = re.compile(
    r"(?:head|tail)(?:\n-[0-9]++|\n(?:-n\n?|--lines[=\n])[+-]?[0-9]++)?|sed\n-n\n[0-9]++(?:,[0-9]++)?p"
)
_MATCHING_OPTION = re.compile(
    r"-[aEFGiPvwx]++|--(?:invert-match|ignore-case|extended-regexp|fixed-strings|word-regexp|line-buffered|color=never)"
)


class OutputRoutes:
    """Whatever is not found to reach the result, such as a substitution or a function's body, is lost."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._routes: dict[
            int, tuple[nodes.Simple, OutputRoute]
        ] = {}  # The node is held, so that its id stays its own.
        self._filters: dict[int, nodes.Simple] = {}
        self._has_functions = False

    def add_script(self, text: str, script: Node, route: OutputRoute) -> None:
        if route and _MAY_SEARCH.search(text) and not _HIDES_ROUTES.search(text):
            self._follow(script, min(route, OutputRoute.WHOLE), status_is_used=route > OutputRoute.WHOLE)

    def of(self, node: nodes.Simple, argv: Sequence[Argument]) -> OutputRoute:
        name = start_of(argv[0]).rpartition("/")[2]
        has_odd_end = name == "echo" and any(re.search(r"^-[Een]++$|\\c", start_of(word)) for word in argv[1:])
        if (name not in _END_THEIR_LINES or has_odd_end) and id(node) not in self._filters:
            self._builder.joins_lines = True
        if id(node) not in self._routes or self._has_functions:  # One of them may be called `head`.
            return OutputRoute.LOST
        return route_through(argv, self._routes[id(node)][1])

    def _follow(self, node: Node, route: OutputRoute, *, status_is_used: bool) -> None:
        match node:
            case nodes.Simple() if _keeps_output(node.redirects) and (route is OutputRoute.WHOLE or not status_is_used):
                self._routes[id(node)] = node, OutputRoute.WHOLE_AND_STATUS if status_is_used else route
            case nodes.Series():
                for command in node.commands:
                    self._follow(command, route, status_is_used=status_is_used and command is node.commands[-1])
            case nodes.Chain():
                *earlier, last = node.first, *(command for _, command in node.rest)
                drops_status = node.rest[-1][0] == "||" and isinstance(last, nodes.Simple) and last.words == ["true"]
                for command in earlier:
                    self._follow(command, route, status_is_used=not (drops_status and command is earlier[-1]))
                self._follow(last, route, status_is_used=status_is_used)
            case nodes.Pipeline():
                self._follow_pipeline(node, route, status_is_used or node.negated)
            case nodes.Redirected() if _keeps_output(node.redirects):
                self._follow(node.body, route, status_is_used=status_is_used)
            case nodes.Subshell() | nodes.For():
                self._follow(node.body, route, status_is_used=status_is_used)
            case nodes.If():
                for body in (*(body for _, body in node.branches), node.otherwise):
                    self._follow(body, route, status_is_used=status_is_used)
            case nodes.Function():
                self._has_functions = True

    def _follow_pipeline(self, pipeline: nodes.Pipeline, route: OutputRoute, status_is_used: bool) -> None:
        """From the last command back, for as long as each only drops lines."""
        for command in reversed(pipeline.commands):
            self._follow(command, route, status_is_used=status_is_used)
            if not isinstance(command, nodes.Simple) or not all(map(_is_about_errors, command.redirects)):
                return
            words = [] if command.assignments else _literal_words(command)
            if words != ["cat"]:
                # After a filter that goes by position, another could drop the line that took a restricted one's place.
                is_positional = route is OutputRoute.WHOLE and _BY_POSITION.fullmatch("\n".join(words))
                if not is_positional and not _drops_by_pattern(words):
                    return
                route = OutputRoute.FILTERED
            self._filters[id(command)] = command
            status_is_used = False


def route_through(argv: Sequence[Argument], route: OutputRoute) -> OutputRoute:
    """A launcher may do anything with what its command prints. Only shells and plain wrappers pass it on."""
    words = [start_of(word) for word in argv[:16]]
    for at, word in enumerate(words):
        name = word.rpartition("/")[2]
        if name in _SHELLS:
            return OutputRoute.LOST if "pipefail" in words else route
        if name in _SEARCHERS:
            return route
        if name not in _WRAPPERS and not (at and (word[:1] in "-0123456789" or "=" in word)):
            break
    return OutputRoute.LOST


def _keeps_output(redirects: list[nodes.Redirect]) -> bool:
    return all(
        _is_about_errors(each) or (each.operator in ("<", "<<", "<<-", "<<<") and each.descriptor in ("", "0"))
        for each in redirects
    )


def _is_about_errors(redirect: nodes.Redirect) -> bool:
    """Errors may not go to a file, since grep tells there of a binary file that matches."""
    harmless = ((">", "/dev/null"), (">>", "/dev/null"), (">&", "1"))
    return redirect.descriptor == "2" and (redirect.operator, redirect.target) in harmless


def _literal_words(command: nodes.Simple) -> list[str]:
    """Empty unless all are."""
    words = []
    for word in command.words:
        parts = (word,) if isinstance(word, str) else word
        texts = [part if isinstance(part, str) else part.text for part in parts if _is_literal(part)]
        if len(texts) < len(parts):
            return []
        words.append("".join(texts))
    return words


def _is_literal(part: nodes.Part) -> TypeGuard[str | nodes.Bare]:
    return isinstance(part, str) or (isinstance(part, nodes.Bare) and not re.search(r"[*?\[{]", part.text))


def _drops_by_pattern(words: list[str]) -> bool:
    if not words or words[0] not in ("grep", "egrep", "fgrep", "rg"):
        return False
    patterns, operands = 0, 0
    rest = iter(words[1:])
    for word in rest:
        if word == "--":
            operands += len(list(rest))
        elif re.fullmatch("-[aFiPvwx]*+e", word):
            patterns += next(rest, None) is not None
        elif not word.startswith("-"):
            operands += 1
        elif not _MATCHING_OPTION.fullmatch(word) or (words[0] == "rg" and "E" in word):
            return False
    return operands == (0 if patterns else 1)
