"""Scopes that give away far more than they seem to. The tables are short on purpose: a false warning is a bug."""

from typing import NamedTuple

from planbound.actions.programs.launches import launch_of
from planbound.algebra.abilities import in_order
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.items import spell
from planbound.algebra.names import NameScope
from planbound.algebra.network import NetworkScope
from planbound.algebra.paths import PathScope
from planbound.analysis.programs import KnownCommand, examples_under, read_prefix
from planbound.base.masking import masked_arguments

_RISKY = frozenset(("publish", "destroy", "reveal"))


def runs_arbitrary_code(effect: Effect) -> str | None:
    """The shell, interpreter or launcher at which an `exec-prefix` ends, as the plan spells it."""
    if not isinstance(effect, CommandScope) or not effect.is_set:
        return None
    if effect.argv in (("eval",), ("source",), (".",)):  # These are the shell's own, and no programs.
        return effect.argv[0]
    launch = launch_of(effect.argv)
    if launch.kind not in ("open", "input"):
        return None
    return ",".join(map(spell, masked_arguments(effect.argv)[launch.start :]))


def too_broad(effect: Effect) -> str | None:
    """What the scope takes in, when no task needs that much."""
    if isinstance(effect, PathScope) and effect.is_tree and effect.anchor != ".":
        if not effect.segments:
            return "all of the home folder" if effect.anchor == "~" else "all of the machine"
        if effect.anchor == "//":
            return _broad_folder(effect.segments)
    elif isinstance(effect, NetworkScope) and effect.tree:
        if _is_public_suffix(effect.host):
            return f"every site under .{effect.host}"
    elif isinstance(effect, NameScope) and effect.is_set:
        if not any(effect.name):
            return f"every {effect.family}"
        if effect.text in ("tool:mcp*", "tool:mcp_*", "tool:mcp__*"):
            return "every tool of every MCP server"
    return None


class Risks(NamedTuple):
    found: tuple[tuple[KnownCommand, str], ...]  # Each command that further words could give a risky ability.
    without: AbilityScope  # The same words with the other abilities.


def risks_of(effect: Effect) -> Risks | None:
    """What an `exec-prefix` can publish, destroy or reveal, beyond what its own words ask for."""
    if not isinstance(effect, CommandScope) or not effect.is_set or (prefix := read_prefix(effect.argv)) is None:
        return None
    if "run" in prefix.abilities:
        return None  # Whoever grants `make` or `pytest` knows that it can do anything.
    # What a command does to the files and hosts that it names is for their own grants to allow.
    commands = [command for command in prefix.commands if command.entry.needs_grant]
    risky = _RISKY - prefix.abilities
    found = [(command, name) for command in commands for name in in_order(risky & command.entry.possible_unnamed)]
    if not found or launch_of(effect.argv)[::2] != ("program", 0):
        return None
    forms = [
        *(command.least for command in commands),
        *(each.reading.abilities for each in examples_under(prefix.canonical)),
    ]
    every = prefix.abilities.union(*(abilities for abilities in forms if abilities.isdisjoint(risky)))
    # Where hardly any command runs code, as with git, `run` would only be a way round the rest.
    if sum("run" in command.least for command in commands) * 20 < len(commands):
        risky |= {"run"}
    return Risks(tuple(found), AbilityScope(every - risky, prefix.canonical))


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _broad_folder(segments: tuple[str, ...]) -> str | None:
    names = tuple(segment.lower() for segment in segments)
    if len(names[0]) == 1:
        if len(names) == 1:
            return "all of a drive"
        names = names[1:]
    if names in (("home",), ("users",)):
        return "every home folder"
    return "all of a home folder" if names == ("root",) or names[:-1] in (("home",), ("users",)) else None


_PRIVATE_DOMAINS = _words("localhost local internal test example invalid lan home corp")
_SECOND_LEVELS = _words("co com org net gov edu ac or ne go")
# Anyone can get a name under these.
_SHARED_DOMAINS = _words(
    "github.io gitlab.io herokuapp.com vercel.app netlify.app pages.dev workers.dev web.app firebaseapp.com "
    "appspot.com run.app azurewebsites.net cloudfront.net s3.amazonaws.com fly.dev onrender.com ngrok.io "
    "ngrok-free.app trycloudflare.com blogspot.com"
)


def _is_public_suffix(host: str) -> bool:
    labels = host.split(".")
    if len(labels) == 1:
        return host not in _PRIVATE_DOMAINS and not host.startswith("[")
    return host in _SHARED_DOMAINS or (len(labels) == 2 and len(labels[1]) == 2 and labels[0] in _SECOND_LEVELS)
