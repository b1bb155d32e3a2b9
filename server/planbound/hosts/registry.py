"""The agents that Planbound knows."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from planbound.hosts import claude_code, codex
from planbound.hosts.claude_code import settings, settings_changes
from planbound.hosts.host import HookProtocol

if TYPE_CHECKING:
    from planbound.hosts.hook_settings import InstallProtocol

HOSTS = (claude_code.HOST, codex.HOST)
HOOKED_HOSTS = (claude_code.HOST,)
SETTINGS_FOLDERS = tuple(host.folder for host in HOSTS)

DEFAULT_HOST = claude_code.HOST.name
HOOK_EXAMPLE = """\
echo '{"session_id": "try", "tool_name": "Bash", "tool_input": {"command": "git push"}}' | planbound hook agent.plan
planbound hook "$CLAUDE_PROJECT_DIR/agent.plan" --outside deny || exit 2    # in .claude/settings.json"""
hook_settings = settings
hook_settings_changes = settings_changes


def hook_protocol_of(host: str) -> HookProtocol:
    """Only the agent that calls is imported."""
    return cast(HookProtocol, import_module(f"planbound.hosts.{host.replace('-', '_')}.hook"))


def install_protocol_of(host: str) -> "InstallProtocol":
    return cast("InstallProtocol", import_module(f"planbound.hosts.{host.replace('-', '_')}.install"))


def settings_in_force(project: str, home: str | None) -> list[str]:
    """The files that can switch the hook off, in any agent."""
    return settings.files_in_force(project, home)
