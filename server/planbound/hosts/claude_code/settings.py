"""Claude Code's settings: where they are, and the snippet that puts a plan in force."""

import json
import os
import re

from planbound.base import limits
from planbound.hosts.claude_code.hook import starting_folder

ADVICE = "To enforce the plan in Claude Code, merge this into .claude/settings.json"


def files_in_force(project: str, home: str | None) -> list[str]:
    """The files that can switch the hook off."""
    folders = [os.path.join(top, ".claude") for top in (project, starting_folder(), home) if top]
    folders += filter(None, [os.environ.get("CLAUDE_CONFIG_DIR")])
    names = ("settings.json", "settings.local.json")
    return [os.path.join(os.path.abspath(folder), name) for folder in dict.fromkeys(folders) for name in names]


def snippet(plan_path: str, project: str) -> str:
    """The snippet names the plan from the project's folder, so that it can be committed."""
    plan, inside = os.path.abspath(plan_path), os.path.join(os.path.abspath(project), "")
    start = "$CLAUDE_PROJECT_DIR/" if plan.startswith(inside) else ""
    # Only status 2 blocks. Without `|| exit 2`, a missing or killed program would allow everything.
    command = f'{_program()} hook "{start}{_escaped(plan.removeprefix(inside))}" || exit 2'
    hook = {"type": "command", "command": command, "timeout": 2 * limits.HOOK_SECONDS}
    return json.dumps({"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [hook]}]}}, indent=2)


def _program() -> str:
    """By name if the shell will find it, else where it is installed."""
    import shutil
    import sysconfig  # The hook does not pay for these imports.

    installed = None if shutil.which("planbound") else shutil.which("planbound", path=sysconfig.get_path("scripts"))
    return f'"{_escaped(installed)}"' if installed else "planbound"


def _escaped(path: str) -> str:
    """For use between double quotes in a POSIX shell, which Claude Code uses on Windows too."""
    return re.sub(r'(["$`\\])', r"\\\1", path.replace(os.sep, "/"))
