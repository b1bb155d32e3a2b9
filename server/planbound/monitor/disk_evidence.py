"""What the disk adds to a call that is about to happen."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from planbound.actions.action import Action
from planbound.algebra.effect import Effect
from planbound.algebra.permit import Permit
from planbound.monitor.call import CallEvidence
from planbound.monitor.protection import Protected, objections
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.ruling import Ruling, Status

if TYPE_CHECKING:
    from planbound.monitor.disk_listing import DiskListing
    from planbound.monitor.tracked_files import Listed


class DiskEvidence(CallEvidence):
    """One look at the disk, for one call, whose action must have been worked out in these `places`."""

    places: RealPlaces

    def __init__(
        self,
        places: RealPlaces,
        protected: Callable[[], Sequence[Protected]],
        *,
        learns_ending: bool,
        listing: "DiskListing | None" = None,
    ) -> None:
        """Calls that are replayed against one state of the disk may share a `listing`."""
        super().__init__(learns_ending=learns_ending)
        self.places = places
        self._protected = protected
        self._listing = listing
        self._advice: Mapping[Effect, str] = {}
        self.searched: Sequence[str | Listed] | None = ()  # See `DiskSurvey`.

    def complete(self, action: Action, permit: Permit) -> Action:
        needs = action.needs_and_observed
        named = (*needs, *(given.read for given in action.given_paths)) if action.given_paths else needs
        if not action.searches and not any(need.effect.is_set and need.effect in self.places.paths for need in named):
            others = self.places.other_names(need.effect for need in needs)
            return _with_sizes(action._replace(needs=(*needs, *others)), self.places)
        from planbound.monitor.disk_listing import DiskListing  # Most calls name only single files.
        from planbound.monitor.disk_survey import DiskSurvey

        survey = DiskSurvey(action, self.places, permit.restrictions, self._listing or DiskListing())
        action = survey.settled()
        self._advice, self.searched = survey.advice, survey.searched
        return _with_sizes(action, self.places)

    def review(self, rulings: list[Ruling], action: Action, permit: Permit) -> list[Ruling]:
        return [
            *(self._with_advice(_unless_bytes_count(ruling)) for ruling in rulings),
            *(Ruling(Status.UNPROVEN, permit, note=doubt) for doubt in self.places.doubts),
            *objections(action, self.places, permit, self._protected),
        ]

    def _with_advice(self, ruling: Ruling) -> Ruling:
        advice = self._advice.get(ruling.effect) if ruling.effect and ruling.restriction else None
        return ruling._replace(advice=advice) if advice else ruling


def _with_sizes(action: Action, places: RealPlaces) -> Action:
    """A read of a regular file costs that file's size. Any other read keeps its unknown size."""
    needs = []
    for need in action.needs:
        is_unsized = need.size is None and need.effect.family == "read" and not need.effect.is_set
        path = places.paths.get(need.effect) if is_unsized else None
        needs.append(need._replace(size=os.path.getsize(path)) if path and os.path.isfile(path) else need)
    return action._replace(needs=tuple(needs))


def _unless_bytes_count(ruling: Ruling) -> Ruling:
    """A read of unknown size would be sized by its result, which does not exist yet."""
    if (
        ruling.status is not Status.ALLOWED
        or ruling.position is None
        or not ruling.need
        or ruling.need.size is not None
    ):
        return ruling
    grant = ruling.permit.grants[ruling.position]
    if grant.budget.bytes is None:
        return ruling
    return ruling._replace(status=Status.UNPROVEN, note=f"has an unknown size, and `{grant}` counts bytes")
