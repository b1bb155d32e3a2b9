"""What a `command:` or an `exec-prefix` line takes in, by the catalogue's own examples."""

from collections.abc import Callable, Iterable, Sequence

from planbound.actions.programs.catalogue import find_program, program_names
from planbound.actions.programs.launches import launch_of
from planbound.algebra.abilities import EVERY_ABILITY, ONLY_READ, in_order, with_brought, without_brought
from planbound.algebra.command_patterns import AbilityPattern
from planbound.algebra.commands import AbilityScope, CommandScope, Words
from planbound.algebra.effect import Effect
from planbound.algebra.restrictions import Restriction
from planbound.analysis.editor.markdown import code, paragraphs, table
from planbound.analysis.programs import ExampleLine, example_with, examples_under, read_prefix
from planbound.base.masking import masked_arguments
from planbound.base.text import listing

_MOST_NAMES = 10
_MOST_EXAMPLES = 3
_LONGEST = 4  # Words, past which an example is about some detail.


def about_grant(scope: Effect) -> str | None:
    if isinstance(scope, AbilityScope):
        return _lets_in(scope)
    return _gives_away(scope.argv) if isinstance(scope, CommandScope) and scope.is_set else None


def about_restriction(line: Restriction) -> str | None:
    pattern = line.pattern
    if not isinstance(pattern, AbilityPattern):
        return None
    if pattern.argv and read_prefix(pattern.argv) is None:
        return _not_listed(pattern.argv)
    reached, others = _split(pattern.argv, lambda each: line.holds((CommandScope(each.written), each.reading)))
    abilities = listing([f"**{name}**" for name in in_order(pattern.listed)])
    return paragraphs(
        f"It reaches the commands that can {abilities}{_such_as(reached)}.",
        f"It leaves alone {code(_nearest(others, reached))}." if others else None,
    )


def _lets_in(scope: AbilityScope) -> str:
    prefix = read_prefix(scope.argv)
    if scope.argv and prefix is None:
        return _not_listed(scope.argv)
    inside, outside = _split(scope.argv, lambda each: scope.contains(each.reading))
    ranked = sorted(inside, key=lambda each: each.reading.abilities <= ONLY_READ)  # Mere looks matter least.
    names = [" ".join(each.command.words[1:] if prefix else each.command.words[:1]) for each in ranked]
    for command in prefix.commands[1:] if prefix else ():
        names += [" ".join(command.words[1:])] * (command.entry.known and command.least <= scope.allowed)
    listed = _some(list(dict.fromkeys(filter(None, names)))) if not prefix or len(prefix.commands) > 1 else ""
    parts = [f"**Lets in** forms of {listed}{_such_as(inside)}." if listed else ""]
    if inside and not listed:
        parts = [f"**Lets in** lines{_such_as(inside).removeprefix(',')}."]
    if outside:
        nearest = _nearest(outside, inside)
        extra = in_order(without_brought(nearest.reading.abilities - scope.allowed))
        parts.append(f"**Does not let in** {code(nearest)}, which can {listing(extra, 'and')}.")
    return paragraphs(*parts, "The files and hosts that a line names need their own grants.")


def _gives_away(words: Words) -> str | None:
    kind, _, target = launch_of(words)
    prefix = read_prefix(words[target:]) if kind == "program" else None
    if prefix is None:
        return None
    rows = []
    for ability in in_order(EVERY_ABILITY - ONLY_READ):
        if able := [command for command in prefix.commands if ability in with_brought(command.entry.possible_unnamed)]:
            rows.append([f"**{ability}**", code(example_with(able, ability))])
    unknown = "It also allows the lines that the catalogue does not know."
    if not rows:
        name = code(" ".join(prefix.canonical))
        return f"Apart from the files and hosts that it names, a known {name} only **reads**. {unknown}"
    return paragraphs(table(["gives away", "as in"], rows), unknown)


def _split(words: Words, is_inside: Callable[[ExampleLine], bool]) -> tuple[list[ExampleLine], list[ExampleLine]]:
    lines = examples_under(words) if words else _of_every_program()
    return [each for each in lines if is_inside(each)], [each for each in lines if not is_inside(each)]


def _of_every_program() -> list[ExampleLine]:
    """Those with the most to say come first."""
    programs = (find_program(name) for name in sorted(program_names()))
    groups = [examples_under((each.name,)) for each in programs if each and each.root.needs_grant and not each.same_as]
    return [line for group in sorted(groups, key=len, reverse=True) for line in group]


def _nearest(outside: Sequence[ExampleLine], inside: Iterable[ExampleLine]) -> ExampleLine:
    """By preference another form of a command that is partly inside."""
    partly = {each.command.words for each in inside}

    def distance(line: ExampleLine) -> tuple[bool, ...]:
        return line.names_more, len(line.written) > _LONGEST, line.command.words not in partly

    return min(outside, key=distance)


def _such_as(lines: Sequence[ExampleLine]) -> str:
    """The first line of each kind, and then others."""
    plain = sorted(lines, key=lambda line: (line.names_more, len(line.written) > _LONGEST))
    kinds = {line.reading.abilities: line for line in reversed(plain)}
    chosen = dict.fromkeys(map(str, (*sorted(kinds.values(), key=_by_ability), *plain)))
    return f", such as {listing([code(line) for line in list(chosen)[:_MOST_EXAMPLES]], 'and')}" if lines else ""


def _by_ability(line: ExampleLine) -> tuple[bool, int, str]:
    return line.names_more, len(line.reading.abilities), str(line)


def _some(names: Sequence[str]) -> str:
    more = [f"{len(names) - _MOST_NAMES} more"] * (len(names) > _MOST_NAMES)
    return listing([*map(code, names[:_MOST_NAMES]), *more], "and")


def _not_listed(words: Words) -> str:
    return (
        f"The catalogue does not list {code(' '.join(masked_arguments(words)))}, so this line matches no known command."
    )
