"""The standing plan for a project's everyday work."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from planbound.algebra.abilities import ONLY_READ
from planbound.algebra.commands import AbilityScope
from planbound.algebra.paths import PathScope
from planbound.algebra.permit import Permit
from planbound.analysis.inference.commands import script_kind
from planbound.analysis.inference.habits import habits_in
from planbound.analysis.inference.toolchains import toolchains_of
from planbound.analysis.inference.uses import Use, uses_of_run
from planbound.analysis.inference.writing import plan_of_text
from planbound.base.masking import mask_credentials
from planbound.base.text import count
from planbound.hosts.registry import HOSTS
from planbound.runs.run import Run
from planbound.syntax.formatter import format_text
from planbound.syntax.values import spell_name

_MOST_STATEMENTS = 40  # What a person still reads.
_MOST_KINDS = 3
_MOST_DELEGATES = 2
_USES_OF_A_CLEAR_ROLE = 20
# What is in such a file cannot be written again, or decides later runs.
_NEVER_DELETED = ("plan", "db", "sqlite", "sqlite3", "env", "key", "pem")
_ALWAYS = (
    "use secrets  # never reads credentials",
    "use protected  # asks before changing plans, CI workflows, .git, shell profiles and agents' settings",
    "use scratch  # the temporary folder",
)
_LOOKS = ("allow read-tree:.", "allow command:read")


class ProjectPlan(NamedTuple):
    text: str
    notes: list[str]


def project_plan(name: str, runs: Sequence[Run], files: Collection[str] = ()) -> ProjectPlan:
    """`files` are the names at the project's top, where those are at hand."""
    uses = [use for number, run in enumerate(runs) for use in uses_of_run(run, number)]
    sets = [*_ALWAYS, *(f"use {each}  # runs the project's code" for each in toolchains_of(uses, files))]
    paths = ["allow read-tree:.", "allow write-tree:.", *_deletions(uses)]
    commands = list(_usual_commands(uses, files))
    formats = {run.format for run in runs}
    others = [line for host in HOSTS if host.name in formats for line in host.everyday_lines]
    base = plan_of_text("\n".join((*sets, *paths, *commands, *others)))
    # Under those lines, since a launcher that they grant leaves what it starts to a line of its own.
    uses = [use for number, run in enumerate(runs) for use in uses_of_run(run, number, base)]
    left = [use for use in uses if not use.payers(base.permit.index)]
    delegates = _readers(uses, base.permit)
    gone = frozenset("/".join(path.segments) for path in _files(uses, "delete"))
    habits = [habit for habit in habits_in(left, gone) if not _is_said(habit.scope, base.permit)]
    room = max(0, _MOST_STATEMENTS - 1 - sum(map(len, (sets, paths, commands, others, *delegates))))
    for verb, scope, remark in sorted(habits[:room], key=lambda habit: (habit.verb, habit.scope.text)):
        group = commands if scope.family == "exec" else paths if isinstance(scope, PathScope) else others
        group.append(f"{verb} {scope.text.removesuffix(',public')}" + f"  # {remark}" * bool(remark))
    heading = [
        f"# Everyday work in this project, inferred from {count(len(runs), 'recorded run')}.",
        "# Whatever no line allows needs a person's yes. `planbound runs` shows how often that would be.",
        f"plan {spell_name(name.strip() or 'project')}",
    ]
    groups = filter(None, (heading, sets, paths, commands, others, *delegates))
    text = format_text("\n\n".join("\n".join(group) for group in groups), "plan")
    return ProjectPlan(text, list(_notes(runs, left, len(habits) - room)))


def _files(uses: Sequence[Use], *families: str) -> set[PathScope]:
    paths = (use.effect for use in uses if isinstance(use.effect, PathScope) and not use.stand_in)
    return {path for path in paths if path.family in families and path.anchor == "." and not path.is_set}


def _deletions(uses: Sequence[Use]) -> Iterator[str]:
    """The kinds of file that make up a tenth or more of those that the runs changed."""
    names = (
        segments[-1].rpartition(".")
        for segments in {each.segments for each in _files(uses, "write", "delete")}
        if segments
    )
    kinds = Counter(
        ending for stem, _, ending in names if stem and ending.isalnum() and ending.lower() not in _NEVER_DELETED
    )
    ranked = sorted(kinds, key=lambda kind: (-kinds[kind], kind))[:_MOST_KINDS]
    common = [kind for kind in ranked if kinds[kind] > 1 and 10 * kinds[kind] >= kinds.total()]
    for kind in common:
        remark = "  # single files of the commonest kinds; a folder asks" * (kind == common[0])
        yield f"allow {PathScope('delete', '.', (), name=('', f'.{kind}'), deep=True)}{remark}"
    if common:
        yield "ask command:destroy,find  # it would delete all of a kind at once"
        yield r'ask command:destroy,rm with "*\u002a*"  # so would a word with a star'


def _usual_commands(uses: Sequence[Use], files: Collection[str]) -> Iterator[str]:
    programs = {use.view.command.words[0] for use in uses if use.view.command}
    yield "allow command:read  # any known command that only looks"
    if programs & {"git", "gh"} or ".git" in files:
        yield "allow command:write+fetch,git  # commit, switch, pull"
        yield "ask command:publish+destroy,git  # push, reset --hard, clean"
        yield "allow command:fetch,gh  # looking at pull requests, issues and CI"
        yield "ask command:publish+destroy,gh"


def _is_said(scope: object, base: Permit) -> bool:
    return any(isinstance(scope, AbilityScope) and line.pattern.text == scope.text for line in base.restrictions.own)


def _readers(uses: Sequence[Use], base: Permit) -> list[list[str]]:
    """A block for each type of sub-agent that did much in several runs, and only ever looked."""
    by_type: defaultdict[str, list[Use]] = defaultdict(list)
    for use in uses:
        for name in use.agent:
            by_type[name].append(use)
    blocks = []
    for name, own in sorted(by_type.items()):
        is_clear = len(own) >= _USES_OF_A_CLEAR_ROLE and len({use.run for use in own}) > 1
        if is_clear and all(map(_only_looks, own)) and name.strip() and mask_credentials(name) == name:
            reads = (use.payers(base.index) for use in own if use.effect.family == "read")
            drawn = sorted({f"allow {base.grants[payers[0]]}" for payers in reads if payers})
            blocks.append([f"delegate {spell_name(name)} {{  # it only looks", *dict.fromkeys((*_LOOKS, *drawn)), "}"])
    return blocks[:_MOST_DELEGATES]


def _only_looks(use: Use) -> bool:
    facts = use.view.command
    return use.effect.family == "read" or bool(facts and facts.known and facts.abilities <= ONLY_READ)


def _notes(runs: Sequence[Run], left: Sequence[Use], over: int) -> Iterator[str]:
    if partial := [run.path for run in runs if run.problems]:
        others = f" and {count(len(partial) - 1, 'other run')}" * (len(partial) > 1)
        yield f"{partial[0]}{others} could not be read whole, so some calls may be missing"
    if scripts := sum(bool(script_kind(use.effect)) for use in left):
        yield f"the runs had {count(scripts, 'inline script')}; each such script will need a yes"
    if over > 0:
        yield f"{count(over, 'rarer line')} left out to keep the plan short; `planbound runs` offers them"
