"""Collecting the pieces of an action."""

from enum import IntEnum

from planbound.actions.action import Action, GivenPath, Need, Search, Unknown, UnsureCheckout
from planbound.actions.command_log import CommandLog
from planbound.algebra.effect import Effect
from planbound.algebra.paths import ANCHORS, PathScope
from planbound.algebra.view import View
from planbound.base import limits


class PastLimit(Exception):
    """A call is too large to follow. The message is the doubt."""


class OutputRoute(IntEnum):
    """How much of what a command prints comes to be the call's result."""

    LOST = 0  # Or changed.
    FILTERED = 1  # Some of its lines.
    WHOLE = 2
    WHOLE_AND_STATUS = 3  # The line also acts on the command's status.


class Builder:
    __slots__ = (
        "command_log",
        "doubts",
        "given_paths",
        "joins_lines",
        "local_variables",
        "needs",
        "observed",
        "observed_views",
        "relies_on_cd",
        "repeated",
        "route",
        "searches",
        "text_variables",
        "unknowns",
        "unsure_checkouts",
        "variables",
    )

    def __init__(self) -> None:
        self.needs: list[Need] = []
        self.observed: list[Effect] = []
        self.observed_views: dict[Effect, View] = {}
        self.unknowns: list[Unknown] = []
        self.searches: list[Search] = []
        self.variables: dict[str, None] = {}
        self.text_variables: set[str] = set()  # Those to which the line gives anything but a number.
        self.local_variables: set[str] = set()  # Those that a function may declare for itself.
        self.doubts: dict[str, None] = {}
        self.repeated = False  # Whether what is added now happens an unknown number of times.
        self.relies_on_cd = False
        self.route = OutputRoute.LOST  # Of the command whose effects are added now.
        self.joins_lines = False
        self.command_log = CommandLog()
        self.given_paths: list[GivenPath] = []
        self.unsure_checkouts: list[UnsureCheckout] = []

    def add(self, found: Need | Unknown) -> None:
        if len(self.needs) + len(self.unknowns) >= limits.EFFECTS_PER_CALL:
            raise PastLimit(f"the call has more than {limits.EFFECTS_PER_CALL:,} effects")
        if isinstance(found, Unknown):
            self.unknowns.append(found)
        else:
            self.needs.append(found._replace(repeated=True) if self.repeated else found)

    def observe(self, found: Need | Unknown) -> None:
        """Show restrictions an effect that no grant has to pay for."""
        if isinstance(found, Need):
            self.observed.append(found.effect)
            if not (found.view.name_only and found.effect in self.observed_views):
                self.observed_views[found.effect] = found.view._replace(observed=True)

    def observe_any_path(self, family: str) -> None:
        self.observed += [PathScope(family, anchor, (), deep=True) for anchor in ANCHORS]

    def lose_output(self) -> None:
        """The call's result will not be what its commands print."""
        self.searches = [search._replace(shows_matches=False) for search in self.searches]

    def doubt(self, reason: str) -> None:
        self.doubts[reason] = None

    def mark(self) -> tuple[int, int, int, int]:
        return len(self.needs), len(self.observed), len(self.unknowns), len(self.searches)

    def go_back(self, mark: tuple[int, int, int, int]) -> None:
        """Drop the effects that were added since `mark`."""
        del self.needs[mark[0] :], self.observed[mark[1] :], self.unknowns[mark[2] :], self.searches[mark[3] :]

    def action(self) -> Action:
        action = Action(
            tuple(self.needs),
            tuple(self.observed),
            tuple(self.unknowns),
            tuple(self.variables),
            tuple(self.doubts),
            tuple(self.searches),
            tuple(self.observed_views.items()),
            self.relies_on_cd,
            self.joins_lines,
            (),
            tuple(self.given_paths),
            tuple(self.unsure_checkouts),
        )
        return self.command_log.mark(action) if self.command_log.commands else action


def byte_size(text: object) -> int | None:
    if not isinstance(text, str):
        return None
    return len(text) if text.isascii() else len(text.encode(errors="surrogatepass"))
