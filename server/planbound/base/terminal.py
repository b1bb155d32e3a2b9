"""How paths and severities look in a report for a terminal."""

import os

SEVERITY_STYLES = {"error": "red", "warning": "yellow", "info": "blue", "hint": "cyan"}


def shown_path(path: str) -> str:
    """A path as the user would type it: relative when it is under the working folder."""
    here = os.path.join(os.getcwd(), "")
    return path.removeprefix(here) if len(here) > 1 else path
