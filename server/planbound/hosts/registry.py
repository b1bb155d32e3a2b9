"""The agents that Planbound knows."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from planbound.hosts import claude_code, codex, copilot
from planbound.hosts.host import HookProtocol

if TYPE_CHECKING:
    from planbound.hosts.hook_settings import InstallProtocol

HOSTS = (claude_code.HOST, codex.HOST, copilot.HOST)
SETTINGS_FOLDERS = tuple(host.folder for host in HOSTS)

DEFAULT_HOST = claude_code.HOST.name
HOOK_EXAMPLE = """\
echo '{"session_id": "try", "tool_name": "Bash", "tool_input": {"command": "git push"}}' | planbound hook agent.plan"""


def hook_protocol_of(host: str) -> HookProtocol:
    """Only the agent that calls is imported."""
    return cast(HookProtocol, import_module(f"planbound.hosts.{host.replace('-', '_')}.hook"))


def install_protocol_of(host: str) -> "InstallProtocol":
    return cast("InstallProtocol", import_module(f"planbound.hosts.{host.replace('-', '_')}.install"))


def sender_of(event: dict[str, Any]) -> str | None:
    """The agent in whose shape a hook's event is, if its keys tell."""
    if "turn_id" in event and "prompt_id" not in event:
        return codex.HOST.name
    if "prompt_id" in event or "permission_mode" in event:
        return claude_code.HOST.name
    return copilot.HOST.name if "timestamp" in event else None


def settings_in_force(tops: list[str], home: str | None) -> list[str]:
    """What can switch the hook off, in any agent that starts in one of these folders. A folder ends in a separator."""
    tops = list(dict.fromkeys(os.path.abspath(top) for top in tops if top))
    found = (*claude_code.files_in_force(tops, home), *codex.files_in_force(tops), *copilot.files_in_force(tops))
    return list(dict.fromkeys(found))
