"""The places of this machine."""

import os

from planbound.actions.places import Places, places_for


def local_places(project: str) -> Places:
    """The plan's project, and the user's home folder wherever that is."""
    return places_for(project if os.path.isabs(project) else None, os.path.expanduser("~"))
