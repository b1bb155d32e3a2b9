import re
from collections.abc import Iterator
from functools import partial

from planbound.algebra.command_patterns import CommandException, CommandPattern
from planbound.algebra.commands import CommandScope
from planbound.algebra.network import METHODS
from planbound.algebra.pattern import Pattern
from planbound.algebra.patterns import HostPattern, PathPattern
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Rule
from planbound.analysis.edits import replace
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import near_miss, shown
from planbound.syntax.statements import Span

_SHELL_PATTERN = re.compile(r"\?|\{[^{}]*,[^{}]*\}")
_VARIABLE = re.compile(r"\$\{?[A-Z_]+\}?|%[A-Z_]+%")


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for agent in snapshot.plan.agents:
        for number, restriction in agent.block.restrictions:
            line = snapshot.document.lines[number]
            if slip := _slip(restriction.pattern, line.text[slice(*line.subject)]):
                yield RULE.at(number, line.subject, slip[0], fixes=partial(_fixes, number, line.subject, slip[1]))


def _slip(pattern: Pattern, written: str) -> tuple[str, str | None] | None:
    """What the line does not mean, and what was probably meant."""
    kind, _, scope = written.partition(":")
    if isinstance(pattern, CommandPattern | CommandException) and isinstance(pattern.scope, CommandScope):
        program, *arguments = pattern.scope.argv
        if " " in program.strip() and not re.search(r"[/\\]", program):
            meant = CommandScope((*program.split(), *arguments), prefix=pattern.scope.is_set)
            return "this is one program with a space in its name; arguments are joined by commas", meant.text
        if arguments[-1:] == ["*"]:
            message = "in a command, a star is only a star; `exec-prefix` takes any further arguments"
            return message, CommandScope((program, *arguments[:-1]), prefix=True).text
    elif isinstance(pattern, PathPattern):
        path = pattern.written
        if path.segments and _VARIABLE.fullmatch(path.segments[0]):
            home = re.sub(r"\$HOME\b|\$\{HOME\}|%USERPROFILE%", "~", written, count=1)
            return "variables are not expanded in a path", home if home != written else None
        if _SHELL_PATTERN.search(scope):
            return "`*` is the only wildcard, so `?` and `{a,b}` stand for themselves; write a line for each name", None
        if not path.is_set and scope.rstrip('"').endswith("/"):
            return f"this is the folder itself; `{path.family}-tree` also reaches what is in it", f"{kind}-tree:{scope}"
    elif isinstance(pattern, HostPattern):
        for method in sorted(set(pattern.methods or ()) - set(METHODS)):
            if len(method) > 2 and (known := near_miss(method, map(str.lower, METHODS))) and len(known) == len(method):
                host, methods, *rest = written.split(",")
                meant_text = ",".join([host, methods.upper().replace(method, known.upper()), *rest])
                return f"`{method}` is not an HTTP method; did you mean `{known.upper()}`?", meant_text
    return None


def _fixes(number: int, span: Span, meant: str | None) -> list[Fix]:
    return [Fix(f"Change to `{shown(meant)}`", (replace(number, span, meant),))] if meant else []


RULE = Rule(
    "misleading-restriction",
    "Containment",
    "warning",
    "A `deny`, `ask` or `classify` line is well formed, but is written as it would be in a shell, and so misses what "
    "it seems to stop.",
    Example('deny  exec-prefix:"git push"\n'),
    "deny  exec-prefix:git,push\n",
    _check,
)
