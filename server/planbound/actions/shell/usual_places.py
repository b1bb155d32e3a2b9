"""Substitutions that print a place whose name is not known, but whose meaning to a plan is."""

import re
from collections.abc import Collection

from planbound.actions.shell.arguments import Home
from planbound.actions.shell.nodes import Node, Series, Simple

NEW_TEMPORARY = "/tmp/tmp.XXXXXXXXXX"
# Each command, with the variables that would move the place, and the path that stands for it.
_PLACES = (
    (r"mktemp(?: -[dqu]+| --directory)*(?: -t [\w.-]+)?", ("TMPDIR",), NEW_TEMPORARY),
    ("go env GOMODCACHE", ("GOMODCACHE", "GOPATH", "GOENV", "GOFLAGS", "HOME"), Home("~/go/pkg/mod")),
    ("go env GOPATH", ("GOPATH", "GOENV", "GOFLAGS", "HOME"), Home("~/go")),
)


def place_printed_by(script: Node, assigned: Collection[str]) -> str | None:
    """`assigned` are the variables that the line may have set."""
    if not isinstance(script, Series) or len(script.commands) != 1:
        return None
    command = script.commands[0]
    if not isinstance(command, Simple) or command != Simple([], command.words, []):
        return None
    line = " ".join(word if isinstance(word, str) and " " not in word else "\0" for word in command.words)
    for pattern, variables, path in _PLACES:
        if re.fullmatch(pattern, line) and not any(name in assigned for name in (*variables, "PATH", "IFS")):
            return path
    return None
