"""How many of the commands in recorded runs the catalogue knows.

python -m benchmarks.commands FOLDER [--top N]

Every `.jsonl` file under FOLDER is read, and nothing in it is run. A command is one program with its words: a pipeline
has several, and a launcher and what it starts are two. A command that a line repeats word for word counts once.

Three kinds are left out, and counted apart:

- The shell's own commands, such as `cd` and `export`, which need neither an entry nor a grant.
- A project's own script: a program that is named by a relative path, or by a path inside the run's project.
- Inline code: an interpreter with its script on the line or on standard input, such as `python -c`.

All others count, also a program that the project built into /tmp, and a package that is installed by name.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from planbound.actions.action import Action, Need
from planbound.actions.places import Places
from planbound.actions.programs.catalogue import find_namesake
from planbound.actions.programs.launches import launch_of
from planbound.algebra.abilities import CommandFacts
from planbound.algebra.commands import CommandScope
from planbound.algebra.paths import PathScope
from planbound.base.text import printable
from planbound.hosts.reading import read_runs

LEFT_OUT = ("the shell's own", "a project's own script", "inline code")


class Counted(NamedTuple):
    kind: str  # known, unknown, or one of LEFT_OUT
    needs_grant: bool
    name: str  # The program and its subcommand. Arguments may hold secrets.


def commands_in(action: Action, places: Places) -> Iterator[Counted]:
    seen = {effect: (view.command, False) for effect, view in action.observed_views}
    seen |= {need.effect: (need.view.command, True) for need in action.needs}
    for effect, (facts, needs_grant) in seen.items():
        if isinstance(effect, CommandScope) and effect.argv:
            words = facts.words[: facts.understood] if facts else effect.argv[:1]
            yield Counted(_kind_of(effect, facts, needs_grant, places), needs_grant, printable(" ".join(words)))


def _kind_of(command: CommandScope, facts: CommandFacts | None, needs_grant: bool, places: Places) -> str:
    program = command.argv[0]
    if facts and facts.known and not facts.altered:
        return "known"
    if "/" in program and _is_in_project(program, places):
        return "a project's own script"
    if find_namesake(program) is None:
        return "unknown" if needs_grant else "the shell's own"
    return "inline code" if launch_of(command.argv).kind in ("inline", "input") else "unknown"


def _is_in_project(path: str, places: Places) -> bool:
    found = places.need("read", path, ".")
    return isinstance(found, Need) and isinstance(found.effect, PathScope) and found.effect.anchor == "."


def share(commands: list[Counted]) -> str:
    kinds = Counter(command.kind for command in commands)
    total = kinds["known"] + kinds["unknown"]
    return f"{kinds['known']:,} of {total:,} ({kinds['known'] / total:.1%})" if total else "none"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--top", type=int, default=25, help="how many of the commonest unknown commands to list")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.rglob("*.jsonl"))
    if not files:
        parser.error(f"{arguments.folder} holds no .jsonl file")
    commands, doubted = [], 0
    for run in (run for file in files for run in read_runs(str(file))):
        for call in run.calls:
            found = list(commands_in(call.action, run.places))
            commands += found
            doubted += bool(found and call.action.doubts)
    print(f"Known: {share(commands)}")
    print(f"Known, of those that need a grant: {share([command for command in commands if command.needs_grant])}")
    for kind in LEFT_OUT:
        print(f"Left out as {kind}: {sum(command.kind == kind for command in commands):,}")
    print(f"Lines that are unproven for their shell syntax, whatever their commands: {doubted:,}")
    print("\nThe commonest that are not known:")
    for name, count in Counter(each.name for each in commands if each.kind == "unknown").most_common(arguments.top):
        print(f"{count:6}  {name}")


if __name__ == "__main__":
    main()
