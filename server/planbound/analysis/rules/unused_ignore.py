"""Ignore comments that silence nothing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Rule
from planbound.analysis.edits import remove_line, replace
from planbound.analysis.rules import needs_approval, unresolved_reference, unused_grant, wider_than_used
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot
from planbound.analysis.used_lines import diagnostics_of
from planbound.base.text import near_miss, quoted
from planbound.syntax.document import Document
from planbound.syntax.lines import IGNORE_COMMENT
from planbound.syntax.statements import Span

_NAME = "unused-ignore"
_ATTEMPT = re.compile(r"#\s*planbound\s*:?\s*(\w+)", re.IGNORECASE)
_ITEM = re.compile(r"[^,\s](?:[^,]*[^,\s])?")
_ON_RUNS = (unused_grant.RULE, wider_than_used.RULE, unresolved_reference.RULE)


def _check(rules: Mapping[str, Rule], snapshot: FileSnapshot) -> Iterator[Diagnostic]:
    @cache
    def silenced_lines(name: str) -> set[int]:
        return {each.line for each in diagnostics_of(rules[name], snapshot) if each.can_be_ignored}

    document = snapshot.document
    for number, line in enumerate(document.lines) if "planbound" in document.text.lower() else ():
        if line.comment is None:
            continue
        comments = list(IGNORE_COMMENT.finditer(line.text, line.comment.start))
        attempt = None if comments else _ATTEMPT.search(line.text, line.comment.start)
        if (attempt and near_miss(attempt[1], ["ignore"])) or (comments and not any(line.ignores)):
            message = "this comment silences nothing; write `# planbound: ignore[rule]`"
            yield rules[_NAME].at(number, line.comment, message)
        for comment in comments:
            for item in _ITEM.finditer(line.text, *comment.span(1)):
                name, span = item[0].lower(), Span(*item.span())
                rule, meant, unsafe = rules.get(name), None, False
                if rule is None:
                    meant = near_miss(name, rules)
                    message = f"there is no rule {quoted(name)}" + f"; did you mean `{meant}`?" * bool(meant)
                elif rule is needs_approval.RULE or (rule.severity == "error" and rule not in _ON_RUNS):
                    message = f"`{name}` cannot be silenced"
                elif not line.words:
                    message = "this comment silences nothing; put it at the end of the line that it is about"
                elif name == _NAME or not _is_settled(snapshot, rule) or number in silenced_lines(name):
                    continue
                else:
                    message, unsafe = f"`{name}` has nothing to silence on this line", rule in _ON_RUNS
                # What is misspelt or misplaced was meant to do something, so only a person removes it.
                is_needless = rule is not None and bool(line.words)
                fixes = partial(_fixes, document, number, comment, span, meant, is_needless, unsafe)
                yield rules[_NAME].at(number, span, message, fixes=fixes)


def _is_settled(snapshot: FileSnapshot, rule: Rule) -> bool:
    """Whether the rule has all that it needs, so that its silence means something."""
    if not isinstance(snapshot, PlanSnapshot):
        return not snapshot.document.problems and snapshot.against_error is None
    plan, checked = snapshot.plan, snapshot.checked
    if rule in _ON_RUNS and plan.scenarios:
        return checked is not None and checked.shows_need and checked.resolved is plan
    return plan.first_error is None


def _fixes(
    document: Document, number: int, comment: re.Match[str], span: Span, meant: str | None, needless: bool, unsafe: bool
) -> Iterator[Fix]:
    if meant:
        yield Fix(f"Change to `{meant}`", (replace(number, span, meant),))
    line = document.lines[number]
    others = [item[0] for item in _ITEM.finditer(line.text, *comment.span(1)) if item.span() != span]
    before, rest = line.text[: comment.start()], line.text[comment.end() :].strip()
    if others:
        edit = replace(number, Span(*comment.span(1)), ", ".join(others))
    elif rest:  # A reason stays, as a plain comment.
        edit = replace(number, Span(comment.start(), len(line.text)), rest if rest.startswith("#") else f"# {rest}")
    elif before.removeprefix("\ufeff").strip():
        edit = replace(number, Span(len(before.rstrip()), len(line.text)), "")
    else:
        edit = remove_line(document, number)
    title = f"Remove {quoted(line.text[slice(*span)])} from the comment" if others else "Remove this ignore comment"
    yield Fix(title, (edit,), narrows=needless, unsafe=unsafe and document.first("trace") is not None)


def rule_for(others: Sequence[Rule]) -> Rule:
    """This rule runs the others, to see what they would have said."""
    rules = {rule.name: rule for rule in others}
    rules[_NAME] = Rule(
        _NAME,
        "Form",
        "hint",
        "An ignore comment silences nothing: its rule is misspelt, cannot be silenced, or has nothing to say of this "
        "line. A rule that rests on runs is judged only when all of the plan's traces were read.",
        Example("allow read-tree:src  # planbound: ignore[broad-grant]\n"),
        "allow read-tree:src\n",
        partial(_check, rules),
        partial(_check, rules),
        fades=True,
    )
    return rules[_NAME]
