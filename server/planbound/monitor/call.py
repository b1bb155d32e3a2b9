"""A call as the monitor takes it, and the evidence that comes with it."""

from collections.abc import Mapping
from typing import NamedTuple

from planbound.actions.action import Action
from planbound.actions.places import Places
from planbound.algebra.permit import Permit
from planbound.monitor.ruling import Ruling


class MonitoredCall(NamedTuple):
    action: Action  # What it does, unless a `define` line says otherwise.
    tool: str | None = None  # None where contract lines have nothing to go by, as for a bare effect.
    agent: tuple[str, ...] = ()  # Sub-agent types, outermost first.
    time: int = 0
    identity: str = ""  # From `identity_of`. Empty when no other call can be told to be the same.
    id: str = ""
    arguments: Mapping[str, object] | None = None  # None where no `define` line applies.
    folder: str | None = None
    # The type of the sub-agent that it starts, where that one's calls will not say who started it.
    starts: str | None = None
    number: int = 0  # Tells it from the other calls of its run.
    fields: Mapping[str, object] | None = None  # Its arguments, for any tool. None when they were not recorded.
    salt: str = ""  # For digests that are stored.


class TrackedCall(NamedTuple):
    """All that the contract lines remember of a call. The hook logs it, so it holds digests and never a value."""

    number: int
    id: str
    tool: str
    identity: str
    changes_files: bool
    keys: Mapping[str, str]  # What a contract line compares of the call besides, by the tool as the line names it.


class Ending(NamedTuple):
    """What became of a call."""

    failed: bool | None  # None when only the text can tell, by the plan's `fails-when` lines.
    text: str | None = None
    is_cut: bool = False  # The middle of the text is left out.


SUCCEEDED, FAILED = Ending(False), Ending(True)


class CallEvidence:
    """What is known of a call beyond its own words. This one knows nothing; others see the disk or a result.

    Evidence may add to what a call does, and may settle or raise a doubt. It never decides.
    """

    __slots__ = ("ending", "learns_ending", "result_size")

    places: Places | None = None  # Where paths land, if not in the run's own places.

    def __init__(self, result_size: int = 0, ending: Ending | None = None, *, learns_ending: bool = True) -> None:
        self.result_size = result_size  # The reads of unknown size share it.
        self.ending = ending  # Known beforehand only in a recording.
        self.learns_ending = learns_ending  # Whether `Monitor.finish` will be told.

    @property
    def was_refused(self) -> bool:
        """Known only in a recording. Such a call failed, yet it shows what the agent tried."""
        return False

    def redefined(self, action: Action) -> Action:
        """A `define` line has given the call this action, in place of the one that it came with."""
        return action

    def complete(self, action: Action, permit: Permit) -> Action:
        """The action with all that this evidence shows of it."""
        return action

    def review(self, rulings: list[Ruling], action: Action, permit: Permit) -> list[Ruling]:
        """The rulings without the doubts that this evidence settles, and with those that it raises."""
        return rulings
