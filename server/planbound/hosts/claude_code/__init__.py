"""Claude Code: its tools, its hook and its transcripts."""

import os
import re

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
    everyday_lines=("allow tool:Skill/*  # skills are instructions, and the calls that follow are still checked",),
    sub_agent_types=("Explore", "Plan", "general-purpose"),
)

WORK_TREES = ".claude/worktrees"  # Where it makes them, from the top of the project.
IN_A_WORK_TREE = re.compile(r"(.+?)[/\\]\.claude[/\\]worktrees[/\\].")  # The group is a top of the project.


def own_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def files_in_force(tops: list[str], home: str | None) -> list[str]:
    """The files that can switch the hook off."""
    folders = [*(os.path.join(top, ".claude") for top in (*tops, home) if top), own_folder()]
    return [os.path.join(folder, name) for folder in folders for name in ("settings.json", "settings.local.json")]
