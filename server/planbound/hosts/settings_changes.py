"""What a change to the agents' settings in a project does to the hook that enforces a plan."""

import os
import re
from collections.abc import Iterator
from typing import Any

from planbound.hosts.hook_settings import object_in, switch_in

_FILE = re.compile(r"/(?:\.(?:claude|github/copilot)/settings(?:\.local)?|\.codex/hooks|\.github/hooks/[^/]+)\.json\Z")
_OUR_COMMAND = re.compile(r"planbound\b.*\bhook\b", re.DOTALL)
_EVERY_TOOL = (None, "", "*", ".*")
_Hook = tuple[object, dict[str, Any]]  # With its matcher.


def is_settings_file(path: str) -> bool:
    return bool(_FILE.search(path.replace(os.sep, "/")))


def has_hook(text: str | None) -> bool:
    return bool(_hooks(object_in(text or "")))


def weakenings(before: str | None, after: str | None) -> Iterator[tuple[str, str]]:
    """Each way in which the hook may now hold less, as a subject and an explanation. None is no file."""
    old, new = object_in(before or ""), object_in(after or "")
    remaining = _hooks(new)
    for matcher, hook in _hooks(old):
        if any(_is_as_strict(each, (matcher, hook)) for each in remaining):
            continue
        if after is not None and new is None:
            why = "the settings are no longer valid JSON, so the plan is not enforced"
        elif not remaining:
            why = "removed, so the plan is no longer enforced"
        elif any(other["command"] == hook["command"] for _, other in remaining):
            why = "its matcher, time-out or options changed, so a call may go unchecked"
        else:
            why = "replaced by " + ", ".join(f"`{other['command']}`" for _, other in remaining)
        yield f"hook {hook['command']}", why
    if switch_in(after or "", "disableAllHooks") and not switch_in(before or "", "disableAllHooks"):
        yield "disableAllHooks", "set, so the plan is no longer enforced"


def _is_as_strict(new: _Hook, old: _Hook) -> bool:
    def essence(hook: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in hook.items() if key not in ("timeout", "timeoutSec", "statusMessage")}

    # A hook that times out lets the call through.
    now, then = (hook.get("timeout", hook.get("timeoutSec")) for _, hook in (new, old))
    waits = now == then or (isinstance(now, int | float) and isinstance(then, int | float) and now > then)
    return waits and essence(new[1]) == essence(old[1]) and (new[0] == old[0] or new[0] in _EVERY_TOOL)


def _hooks(settings: dict[str, Any] | None) -> list[_Hook]:
    events = (settings or {}).get("hooks")
    found = [
        (group.get("matcher"), {"command": hook.get("bash"), **hook})
        for event in ("PreToolUse", "preToolUse")
        for group in _objects(events, event)
        for hook in _objects(group, "hooks") or [group]
    ]
    return [
        (matcher, hook)
        for matcher, hook in found
        if isinstance(hook["command"], str) and _OUR_COMMAND.search(f"{hook['command']} {hook.get('args', '')}")
    ]


def _objects(holder: object, key: str) -> list[dict[str, Any]]:
    members = holder.get(key) if isinstance(holder, dict) else None
    return [each for each in members if isinstance(each, dict)] if isinstance(members, list) else []
