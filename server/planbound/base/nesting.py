"""The limit on how deeply a call's arguments nest."""

from typing import Any

from planbound.base import limits


def is_shallow(value: dict[str, Any] | list[Any]) -> bool:
    level = [value]
    for _ in range(limits.JSON_DEPTH):
        members = (member for one in level for member in (one.values() if isinstance(one, dict) else one))
        if not (level := [member for member in members if isinstance(member, dict | list)]):
            return True
    return False
