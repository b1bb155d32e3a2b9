"""Claude Code: its tools, its hook and its transcripts."""

from planbound.hosts.host import Host, SettingsFile

HOST = Host(
    "claude-code",
    "Claude Code",
    ".claude",
    (
        SettingsFile("Claude Code's settings", ".claude/settings.json", "write-tree:.claude"),
        SettingsFile("Claude Code's settings", ".claude/settings.local.json", "write-tree:.claude"),
        SettingsFile("Claude Code's settings", "~/.claude/settings.json", "write-tree:~/.claude"),
        SettingsFile("the list of MCP servers", ".mcp.json", "write:.mcp.json", is_rare=True),
    ),
)
