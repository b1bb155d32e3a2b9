"""What a shell line runs, sets and expands, from which its credentials follow."""

import re
from collections.abc import Callable, Sequence

from planbound.actions.action import Action
from planbound.base.credential_names import may_name_credential
from planbound.base.credential_shapes import MASK

_SHORT = 6  # A shorter value counts only where no letter or digit touches it.
_MOST_VALUES = 200
_HINTS = ("@", "sudo -", " su -", "kinit", "cryptsetup", "env add")  # Of a credential that no name gives away.


class CommandLog:
    __slots__ = ("commands", "expanded", "is_any_lost", "scripts", "values")

    def __init__(self) -> None:
        self.commands: list[tuple[Sequence[str | tuple[object, ...]], object]] = []  # Expanded words, and input.
        self.expanded: set[str] = set()  # The values that the line itself sets, and uses.
        self.values: dict[str, set[str]] = {}  # All that it gives to each variable.
        self.is_any_lost = False  # Some variable is used where it cannot be told which value it has.
        self.scripts: list[str] = []

    def assigned(self, name: str, value: object) -> None:
        if isinstance(value, str):
            self.values.setdefault(name, set()).add(value)

    def used(self, name: str, value: object) -> None:
        """A variable is expanded, to this value if it is known."""
        if isinstance(value, str):
            self.expanded.add(value)
        elif name in self.values:
            self.is_any_lost = True

    def mark(self, action: Action) -> Action:
        """The same action, in which all that holds a credential says so when it is masked."""
        text = " ".join([word[:64] for words, _ in self.commands for word in words if isinstance(word, str)]).lower()
        if not (self.expanded or self.is_any_lost or may_name_credential(text) or any(map(text.__contains__, _HINTS))):
            return action
        from planbound.actions.credential_marks import with_marks  # Few calls pay for the import.

        return with_marks(action, self)


def hider_of(values: Sequence[str]) -> Callable[[str], str]:
    """What masks these values in any text. Letter case is ignored, since a host's name loses it."""
    if not values:
        return str
    if len(values) > _MOST_VALUES:
        return lambda text: MASK
    longest_first = sorted(values, key=len, reverse=True)
    choices = (
        re.escape(value) if len(value) >= _SHORT else rf"(?<![^\W_]){re.escape(value)}(?![^\W_])"
        for value in longest_first
    )
    pattern = re.compile("|".join(choices), re.IGNORECASE)
    return lambda text: pattern.sub(MASK, text)
