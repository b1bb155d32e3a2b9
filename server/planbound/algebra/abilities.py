"""What a command can do, as the catalogue of programs tells it. The algebra itself knows no program.

The need of a command is `Need(CommandScope(WRITTEN WORDS), View(command=CommandFacts(...)))`:

| Line                    | `CommandFacts`                                                                           |
|-------------------------|------------------------------------------------------------------------------------------|
| `git push -f`           | words `git push --force`, abilities `publish` and `destroy`                              |
| `git commit -m "$M"`    | words `git commit --message`, ability `write`; the effect is a prefix, so more may follow |
| `git push --odd`        | not `known`, 2 words `understood`, ability `publish`, `possible` what `git push` can have |
| `git lg`                | not `known`, 1 word `understood`, `possible` all that the entry lists                    |
| `git -c a=b push`       | not `known`, `altered`, words `git push`                                                 |
| `./git status`          | as for `git status`, and `altered`                                                       |
| a program with no entry | None                                                                                     |

A command that needs no grant (`cat a`, `rm a`) is given to `Builder.observe` with the same view, so that
`deny command:write` sees it.

A launcher (`uv run pytest`) is one need, with `launches` set. What it starts is a later need of the same action, whose
`Need.started_by` is the launcher's effect. The monitor waives that need's grant when an `exec` or `exec-prefix` line
covers the launcher. A launcher that only passes a command on (`rtk git status`) is observed and no need, and its
written words go in `View.passed_by` of the command, where an `exec` or `exec-prefix` grant for them can pay.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from planbound.algebra.errors import ScopeError
from planbound.algebra.network import DataClass
from planbound.base.text import listing, near_miss, shown

ABILITIES = ("read", "write", "run", "fetch", "publish", "destroy", "reveal")
Abilities = frozenset[str]
EVERY_ABILITY: Abilities = frozenset(ABILITIES)
ONLY_READ: Abilities = frozenset(("read",))
_BRINGS = {"publish": "fetch", "destroy": "write"}


class CommandFacts(NamedTuple):
    words: tuple[str, ...]  # Canonical, from the program's name on, as far as they are literal.
    abilities: Abilities = ONLY_READ  # Those that it surely has. Those that they bring may be left out.
    known: bool = True  # It has no others. Only then can a `command:` grant hold it.
    possible: Abilities = frozenset()  # If not known: the others that it may have.
    understood: int = 1  # If not known: how many leading words the entry accounts for. The rest rule nothing out.
    altered: bool = False  # Something else than the entry's program may run, so only restrictions heed these facts.
    launches: bool = False  # A later need is `started_by` this one.
    names_host: bool = False  # Each host that it contacts is a need of its own. Else `fetch` meets `deny net:*`.
    data_class: DataClass = DataClass.PUBLIC  # What it may send. The monitor sets this.


def unexamined(words: tuple[str, ...]) -> CommandFacts:
    """The facts of a command that nobody looked up: it may be any command of its program."""
    return CommandFacts(words, known=False, possible=EVERY_ABILITY, altered=True, names_host=True)


def with_brought(abilities: Iterable[str]) -> Abilities:
    """These, and those that a command with one of them has too."""
    return _with_brought(frozenset(abilities))


@cache
def _with_brought(named: Abilities) -> Abilities:
    return named | ONLY_READ | {_BRINGS[name] for name in named if name in _BRINGS}


def without_brought(abilities: Iterable[str]) -> Abilities:
    """The fewest that bring all of these."""
    return _without_brought(frozenset(abilities))


@cache
def _without_brought(named: Abilities) -> Abilities:
    return named - ONLY_READ - {_BRINGS.get(name) for name in named} or ONLY_READ


def in_order(abilities: Abilities) -> list[str]:
    return [name for name in ABILITIES if name in abilities]


@cache
def spell_abilities(abilities: Abilities) -> str:
    return "+".join(in_order(abilities))


def read_abilities(names: Iterable[str]) -> Abilities:
    """Raises `ScopeError` for a name that is no ability."""
    names = [name.lower() for name in names]
    for name in names:
        if name not in ABILITIES:
            meant = near_miss(name, ABILITIES)
            advice = f"did you mean `{meant}`?" if meant else f"expected {listing(ABILITIES)}"
            found = f"unknown ability `{shown(name, 40)}`" if name else "an ability is missing"
            raise ScopeError("InvalidEffect", f"{found}; {advice}")
    return frozenset(names)
