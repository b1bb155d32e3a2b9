"""The agents that Planbound knows."""

from planbound.hosts import claude_code, codex
from planbound.hosts.claude_code import hook, settings, settings_changes, tools

HOSTS = (claude_code.HOST, codex.HOST)
SETTINGS_FOLDERS = tuple(host.folder for host in HOSTS)

# The agent in which the hook runs.
HOOKED = claude_code.HOST
HOOK_TOOLS = tools.TOOLS
hook_protocol = hook
hook_settings = settings
hook_settings_changes = settings_changes
