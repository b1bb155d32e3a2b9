"""Codex: its tools and its rollouts."""

import os
import re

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

IN_A_WORK_TREE = re.compile(r"(.+?[/\\]\.codex[/\\]worktrees[/\\][^/\\]+[/\\][^/\\]+)")  # The group is its top.


def own_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"))


def files_in_force(tops: list[str]) -> list[str]:
    """The files that can switch the hook off."""
    folders = [*(os.path.join(top, ".codex") for top in tops), own_folder()]
    return [os.path.join(folder, name) for folder in folders for name in ("hooks.json", "config.toml")]
