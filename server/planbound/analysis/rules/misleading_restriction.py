import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from planbound.actions.programs.catalogue import find_program
from planbound.algebra.abilities import CommandFacts
from planbound.algebra.command_patterns import AbilityPattern, CommandPattern
from planbound.algebra.commands import AbilityScope, CommandScope, longer_words, spell_command
from planbound.algebra.network import METHODS
from planbound.algebra.path_patterns import PathPattern
from planbound.algebra.paths import PathScope
from planbound.algebra.patterns import HostPattern
from planbound.algebra.permit import Permit
from planbound.algebra.restrictions import Restriction
from planbound.algebra.view import View
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Rule
from planbound.analysis.edits import replace, rewrite
from planbound.analysis.programs import read_prefix
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.masking import masked_arguments
from planbound.base.text import near_miss, shown
from planbound.plans.used_files import UseLineNumber
from planbound.syntax.document import Document
from planbound.syntax.statements import Span

_SHELL_PATTERN = re.compile(r"\?|\{[^{}]*,[^{}]*\}")
_VARIABLE = re.compile(r"\$\{?[A-Z_]+\}?|%[A-Z_]+%")
_CHOICE = re.compile(r"\{[\w.:-]+(?:,[\w.:-]+)+\}")
_STARRED = re.compile(r"[\w:-]+\*")
_SERVER_ALONE = re.compile(r"tool:mcp__([A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*)")


class _Slip(NamedTuple):
    message: str  # What the line does not mean.
    meant: str | None = None  # What was probably meant.


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    for agent in snapshot.plan.agents:
        for number, restriction in agent.restrictions:
            line = number.used.line if isinstance(number, UseLineNumber) else snapshot.document.lines[number]
            if slip := _slip(restriction, agent.permit, line.subject_text):
                yield RULE.at(
                    number, line.subject, slip.message, fixes=partial(_fixes, number, line.subject, slip.meant)
                )
            elif other := _other_spelling(restriction, agent.permit):
                yield RULE.at(
                    number, line.subject, other.message, fixes=partial(_additions, snapshot.document, number, other)
                )


def _other_spelling(restriction: Restriction, permit: Permit) -> _Slip | None:
    """A granted command, such as `gh api`, that can do whatever the program's other commands publish."""
    pattern = restriction.pattern
    if restriction.verb != "deny" or not isinstance(pattern, CommandPattern | AbilityPattern) or len(pattern.argv) < 2:
        return None
    denied = read_prefix(pattern.argv)
    if denied is None or not any("publish" in command.most for command in denied.commands):
        return None
    from planbound.algebra.ledger import Ledger  # Few plans come this far, and the first diagnostics would wait.
    from planbound.algebra.records import Verdict

    whole = read_prefix(denied.canonical[:1])
    for command in (command for command in (whole.commands if whole else ()) if command.entry.general):
        view = View(command=CommandFacts(command.words, frozenset(("publish",)), names_host=True))
        decision = Ledger(permit).decide(CommandScope(command.words), 0, view, False)
        if decision.verdict is Verdict.ALLOW and not longer_words(command.words, denied.canonical):
            message = f"`{' '.join(command.words)}` is granted, and can do what this line forbids"
            return _Slip(message, f"deny  {AbilityScope(('publish',), command.words)}")
    return None


def _additions(document: Document, number: int, slip: _Slip) -> list[Fix]:
    line = document.lines[number]
    edit = rewrite(document, number, [slip.meant or "", line.text[slice(*line.span)]])
    return [Fix(f"Add `{' '.join((slip.meant or '').split())}`", (edit,), narrows=True)]


def _slip(restriction: Restriction, permit: Permit, written: str) -> _Slip | None:
    pattern = restriction.pattern
    if isinstance(pattern, CommandPattern | AbilityPattern):
        return _shell_words(pattern) or _too_exact(restriction, permit)
    if isinstance(pattern, PathPattern):
        return _path_slip(restriction, pattern.written, written)
    if isinstance(pattern, HostPattern):
        return _method_slip(pattern, written)
    if server := _SERVER_ALONE.fullmatch(pattern.text):
        return _Slip(f"this is the server `{server[1]}`, and no tool has that name", f"{pattern.text}__*")
    return None


def _shell_words(pattern: CommandPattern | AbilityPattern) -> _Slip | None:
    def spelled(*words: str, prefix: bool = False) -> str:
        if isinstance(pattern, AbilityPattern):
            return spell_command(pattern.listed, words)
        return CommandScope(words, prefix=prefix or pattern.scope.is_set).text

    if not pattern.argv:
        return None
    program, *arguments = pattern.argv
    if " " in program.strip() and not re.search(r"[/\\]", program):
        message = "this is one program with a space in its name; arguments are joined by commas"
        return _Slip(message, spelled(*program.split(), *arguments))
    if arguments[-1:] == ["*"]:
        kind = "command" if isinstance(pattern, AbilityPattern) else "exec-prefix"
        message = f"in a command, a star is only a star; `{kind}` takes any further arguments"
        return _Slip(message, spelled(program, *arguments[:-1], prefix=True))
    if _CHOICE.search(",".join(pattern.argv)):
        return _Slip("braces stand for themselves, so this line matches no command; write a line for each word")
    if isinstance(pattern, AbilityPattern) and find_program(program) is None:
        message = f"`{shown(program)}` is not in the catalogue, so no `command:` line reaches it"
        return _Slip(message, CommandScope(pattern.argv, prefix=True).text)
    if starred := next((word for word in masked_arguments(pattern.argv) if _STARRED.fullmatch(word)), None):
        message = f"in a command, a star is only a star, so `{shown(starred)}` matches no other word"
        if arguments[-1:] != [starred] or pattern.argument:
            return _Slip(message)
        return _Slip(
            f"{message}; `with` takes a pattern", f"{spelled(program, *arguments[:-1], prefix=True)}  with {starred}"
        )
    return None


def _too_exact(restriction: Restriction, permit: Permit) -> _Slip | None:
    pattern = restriction.pattern
    if not isinstance(pattern, CommandPattern) or pattern.scope.is_set:
        return None
    prefix = CommandScope(pattern.argv, prefix=True)
    # An exact `ask` is a way to permit one command. It misleads only where a grant lets longer ones by.
    if restriction.verb == "ask" and not permit.index.containing(prefix):
        return None
    if permit.restrictions.holding(prefix):
        return None
    words = shown(" ".join(masked_arguments(pattern.argv)), 60)
    return _Slip(f"this stops only `{words}` with no further argument; `exec-prefix` stops it with any", prefix.text)


def _path_slip(restriction: Restriction, path: PathScope, written: str) -> _Slip | None:
    kind, _, scope = written.partition(":")
    if path.segments and _VARIABLE.fullmatch(path.segments[0]):
        home = re.sub(r"\$HOME\b|\$\{HOME\}|%USERPROFILE%", "~", written, count=1)
        return _Slip("variables are not expanded in a path", home if home != written else None)
    if _SHELL_PATTERN.search(scope):
        return _Slip("`*` is the only wildcard, so `?` and `{a,b}` stand for themselves; write a line for each name")
    if restriction.permits and not path.is_set and scope.rstrip('"').endswith("/"):
        message = f"a yes permits only the folder itself; `{path.family}-tree` also permits what is in it"
        return _Slip(message, f"{kind}-tree:{scope}")
    return None


def _method_slip(pattern: HostPattern, written: str) -> _Slip | None:
    for method in sorted(set(pattern.methods or ()) - set(METHODS)):
        if len(method) > 2 and (known := near_miss(method, map(str.lower, METHODS))) and len(known) == len(method):
            host, methods, *rest = written.split(",")
            meant = ",".join([host, methods.upper().replace(method, known.upper()), *rest])
            return _Slip(f"`{method}` is not an HTTP method; did you mean `{known.upper()}`?", meant)
    return None


def _fixes(number: int, span: Span, meant: str | None) -> list[Fix]:
    return [Fix(f"Change to `{shown(meant)}`", (replace(number, span, meant),))] if meant else []


RULE = Rule(
    "misleading-restriction",
    "Containment",
    "warning",
    "A `deny`, `ask` or `classify` line is well formed, but misses what it seems to stop. It is written as it would "
    "be in a shell, it can never match, it stops one exact command and no longer one, or another granted "
    "command does the same thing.",
    Example('deny  exec-prefix:"git push"\n'),
    "deny  exec-prefix:git,push\n",
    _check,
)
