from collections.abc import Iterator
from functools import partial

from planbound.algebra.abilities import in_order
from planbound.algebra.budget import Grant
from planbound.algebra.command_patterns import AbilityPattern, CommandPattern
from planbound.algebra.commands import AbilityScope, longer_words
from planbound.algebra.restrictions import Restriction
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Rule
from planbound.analysis.edits import rewrite_grant
from planbound.analysis.grant_facts import notable_grants
from planbound.analysis.hazards import Risks
from planbound.analysis.programs import KnownCommand, example_with
from planbound.analysis.snapshot import PlanSnapshot
from planbound.base.text import listing, shown
from planbound.syntax.document import Document


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    restricted: dict[object, bool] = {}
    for agent, number, grant, facts in notable_grants(snapshot.plan):
        if facts.risks is None or facts.overruled_by:
            continue
        lines = agent.permit.restrictions.about("exec")
        free: dict[str, list[KnownCommand]] = {}
        for command, ability in facts.risks.found:
            if (key := (agent, command.words, ability)) not in restricted:
                restricted[key] = any(_concerns(line, command, ability) for line in lines)
            if not restricted[key]:
                free.setdefault(ability, []).append(command)
        if free:
            examples = [f"{name} (`{shown(example_with(free[name], name))}`)" for name in in_order(frozenset(free))]
            message = f"this prefix can also {listing(examples, 'and')}, and no `ask` or `deny` restricts that"
            fixes = partial(_fixes, snapshot.document, number, grant, facts.risks)
            yield RULE.at(number, snapshot.document.lines[number].subject, message, fixes=fixes)


def _concerns(line: Restriction, command: KnownCommand, ability: str) -> bool:
    pattern = line.pattern
    if not isinstance(pattern, AbilityPattern | CommandPattern) or not longer_words(pattern.argv, command.words):
        return False
    having = AbilityScope((ability,), command.words, asked=True)
    return (
        isinstance(pattern, CommandPattern) or having.always_has(pattern.listed) or bool(command.least & pattern.listed)
    )


def _fixes(document: Document, number: int, grant: Grant, risks: Risks) -> list[Fix]:
    edit = rewrite_grant(document, number, [Grant(risks.without, grant.budget)])
    # It takes away commands that the task may need, so it is never applied unasked.
    return [Fix(f"Narrow to `{shown(risks.without)}`", (edit,))]


RULE = Rule(
    "risky-command-prefix",
    "Over-authority",
    "warning",
    "With further arguments, a command prefix can publish, destroy work or reveal a credential, and no `ask` or `deny` "
    "line restricts that. A `command:` line grants the rest, and leaves out the lines that are not known.",
    Example("allow exec-prefix:git,branch\n"),
    "allow command:write,git,branch\n",
    _check,
)
