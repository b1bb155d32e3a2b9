"""The three rules that report what the parser found."""

from collections.abc import Iterator
from functools import partial

from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Rule
from planbound.analysis.edits import replace
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.base.text import shown
from planbound.syntax.statements import Problem


def _check(name: str, snapshot: FileSnapshot) -> Iterator[Diagnostic]:
    rule = next(rule for rule in (SYNTAX, INVALID_SCOPE, INVALID_BUDGET) if rule.name == name)
    problems = snapshot.plan.form_problems if isinstance(snapshot, PlanSnapshot) else snapshot.document.problems
    for number, problem in problems:
        if problem.rule == name:
            yield rule.at(number, problem.span, problem.message, fixes=partial(_fixes, number, problem))


def _fixes(number: int, problem: Problem) -> Iterator[Fix]:
    choices = [] if problem.replacement is None else [problem.replacement]
    # A single leading slash has two readings, and only the author knows which.
    if choices and "leading `/`" in problem.message:
        choices.append(choices[0].replace("//", "./", 1))
    for text in choices:
        yield Fix(f"Change to `{shown(text)}`" if text else "Remove this limit", (replace(number, problem.span, text),))


def _rule(name: str, explanation: str, bad: str, good: str) -> Rule:
    return Rule(name, "Form", "error", explanation, Example(bad), good, partial(_check, name), partial(_check, name))


SYNTAX = _rule(
    "syntax",
    "The line is not a statement, or does not belong where it stands. A plan with an error decides nothing, since a "
    "broken `deny` would otherwise vanish.",
    bad="alow read-tree:src\n",
    good="allow read-tree:src\n",
)
INVALID_SCOPE = _rule(
    "invalid-scope",
    "An effect is not well formed. The message says how to write it.",
    bad="allow read:/etc/hosts\n",
    good="allow read://etc/hosts\n",
)
INVALID_BUDGET = _rule(
    "invalid-budget",
    "A number, a size or a time is not valid. Numbers are whole, except in a `total`, and `calls` is at least 1.",
    bad="allow write-tree:build  bytes 1.5MB\n",
    good="allow write-tree:build  bytes 1500kB\n",
)
