"""Copilot CLI: its tools, its hook and its recordings."""

import os
from binascii import crc32

from planbound.hosts.host import Host, SettingsFile

HOST = Host(
    "copilot",
    "Copilot CLI",
    ".copilot",
    (SettingsFile("Copilot CLI's settings", "~/.copilot/settings.json", "write-tree:~/.copilot", is_rare=True),),
)


def own_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot"))


def hook_file_of(top: str) -> str:
    """Copilot loads every file of this folder, so each project has one of its own."""
    return os.path.join(own_folder(), "hooks", f"planbound-{crc32(os.fsencode(top)):08x}.json")


def switch_files(top: str) -> list[str]:
    """Where `disableAllHooks` may stand. It also obeys that in a project's settings for Claude Code."""
    folders = (os.path.join(top, ".github", "copilot"), os.path.join(top, ".claude"))
    shared = [os.path.join(folder, name) for folder in folders for name in ("settings.json", "settings.local.json")]
    return [*(os.path.join(own_folder(), name) for name in ("settings.json", "config.json")), *shared]


def files_in_force(tops: list[str]) -> list[str]:
    """What can switch the hook off. A folder ends in a separator."""
    return [os.path.join(own_folder(), "hooks", ""), *(path for top in tops for path in switch_files(top))]
