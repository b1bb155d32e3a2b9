"""Codex: its tools and its rollouts."""

from planbound.hosts.host import Host, SettingsFile

HOST = Host(
    "codex",
    "Codex",
    ".codex",
    (
        SettingsFile("Codex's settings", "~/.codex/config.toml", "write-tree:~/.codex"),
        SettingsFile("Codex's settings", ".codex/config.toml", "write-tree:.codex", is_rare=True),
    ),
)
