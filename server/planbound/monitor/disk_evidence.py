"""What the disk adds to a call that is about to happen."""

from collections.abc import Callable, Mapping, Sequence

from planbound.actions.action import Action, Need
from planbound.algebra.permit import Permit
from planbound.monitor.call import CallEvidence
from planbound.monitor.disk_survey import settle, with_sizes
from planbound.monitor.protection import Protected, objections
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.ruling import Ruling, Status


class DiskEvidence(CallEvidence):
    """One look at the disk, for one call, whose action must have been worked out in these `places`."""

    places: RealPlaces

    def __init__(
        self,
        places: RealPlaces,
        arguments: object,
        protected: Callable[[], Sequence[Protected]],
        *,
        learns_ending: bool,
    ) -> None:
        super().__init__(learns_ending=learns_ending)
        self.places = places
        self._protected = protected
        fields = arguments if isinstance(arguments, Mapping) else {}
        self._command = " ".join(str(fields[key]) for key in ("command", "cmd", "commands", "action") if key in fields)

    def complete(self, action: Action, permit: Permit) -> Action:
        needs = (*action.needs, *(Need(effect, view) for effect, view in action.observed_views))
        action = action._replace(needs=(*needs, *self.places.other_names(need.effect for need in needs)))
        return with_sizes(settle(action, self.places, permit.restrictions, self._command), self.places)

    def review(self, rulings: list[Ruling], action: Action, permit: Permit) -> list[Ruling]:
        return [
            *map(_unless_bytes_count, rulings),
            *(Ruling(Status.UNPROVEN, permit, note=doubt) for doubt in self.places.doubts),
            *objections(action, self.places, permit, self._protected),
        ]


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
